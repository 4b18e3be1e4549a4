before: ot_timer.clear(results=True)
scripts:
- ot_timer.start()
- |-
  ot_timer.start(name="build")
  ot_timer.elapsed(name="build")
- |-
  ot_timer.start()
  ot_timer.elapsed(store_as="lap")
  ot_timer.list()
- ot_timer.list()
- |-
  ot_timer.start(name="a")
  ot_timer.start(name="b")
  ot_timer.elapsed(name="a", store_as="lap")
  [ot_timer.clear(), ot_timer.list()]
- |-
  ot_timer.start()
  ot_timer.elapsed(store_as="lap")
  ot_timer.clear(results=True)
- run: ot_timer.elapsed(name="absent")
  fails: absent
