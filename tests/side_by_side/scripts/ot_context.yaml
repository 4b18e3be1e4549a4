before: ot_context.purge(delete_all=True)
scripts:
- ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc", source="guide")
- 'ctx.write(''{"a": [1, 2]}'', verbose=True)'
- 'ot_context.write("a: 1\nb: [x]")'
- ot_context.write("")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.append(handle, "## D")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.append(handle, "## D")
  ot_context.read(handle, tail=2)
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.read(handle)
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.read(handle, offset=2, limit=2)
- run: |-
    handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
    ot_context.read(handle, offset=99)
  why: [context-end]
  onetool:
    returns:
      handle: <handle 1>
      content: ''
      total_lines: 8
      returned: 0
      offset: 99
      has_more: false
      progress: lines 99-98 of 8 (1225%)
      total_size_bytes: 34
  pegboard:
    returns:
      handle: <handle 1>
      content: ''
      total_lines: 8
      returned: 0
      offset: 99
      has_more: false
      progress: past the end of 8 lines
      total_size_bytes: 34
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.read(handle, mode="toc")
- run: |-
    handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
    ot_context.read(handle, mode="meta")
  why: [context-meta]
  onetool:
    returns:
      handle: <handle 1>
      source: ''
      format: markdown
      size_bytes: 34
      total_lines: 8
      status: ready
      created_at: <seconds>
      access_count: 1
  pegboard:
    returns:
      handle: <handle 1>
      source: ''
      format: markdown
      size_bytes: 34
      total_lines: 8
      status: ready
      created_at: <seconds>
      access_count: 0
- |-
  handle = ot_context.write("x" * 600)["handle"]
  ot_context.read(handle)["content"][495:]
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.grep(handle, "AA|cc")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.grep(handle, "intro|cc", context=1)
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.grep(handle, "absent")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.toc(handle)
- |-
  handle = ot_context.write('{"name": "é", "open": true, "rows": [{"n": 1}, {"n": 2.5}]}')["handle"]
  ot_context.toc(handle)
- |-
  handle = ot_context.write("[1, 2]")["handle"]
  ot_context.toc(handle)
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.slice(handle, "2:3")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.slice(handle, "#2")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.slice(handle, "c")
- run: |-
    handle = ot_context.write('{"name": "é", "open": true, "rows": [{"n": 1}, {"n": 2.5}]}')["handle"]
    ot_context.read(handle)
  why: [context-json]
  onetool:
    returns:
      handle: <handle 1>
      content: |-
        {
          "name": "\u00e9",
          "open": true,
          "rows": [
            {
              "n": 1
            },
            {
              "n": 2.5
            }
          ]
        }
      total_lines: 12
      returned: 12
      offset: 1
      has_more: false
      progress: lines 1-12 of 12 (100%)
      total_size_bytes: 108
  pegboard:
    returns:
      handle: <handle 1>
      content: |-
        {
          "name": "é",
          "open": true,
          "rows": [
            {
              "n": 1
            },
            {
              "n": 2.5
            }
          ]
        }
      total_lines: 12
      returned: 12
      offset: 1
      has_more: false
      progress: lines 1-12 of 12 (100%)
      total_size_bytes: 104
- |-
  handle = ot_context.write('{"name": "é", "open": true, "rows": [{"n": 1}, {"n": 2.5}]}')["handle"]
  ot_context.query(handle, "rows[].n")
- |-
  handle = ot_context.write('{"name": "é", "open": true, "rows": [{"n": 1}, {"n": 2.5}]}')["handle"]
  [ot_context.query(handle, expr)["result"] for expr in ("name", "length(rows)", "open", "rows[?n > `1`] | [0]")]
- run: |-
    handle = ot_context.write('{"name": "é", "open": true, "rows": [{"n": 1}, {"n": 2.5}]}')["handle"]
    ot_context.query(handle, "absent")
  fails: matches nothing
- |-
  handle = ot_context.write("a: 1\nb: [x]")["handle"]
  ot_context.query(handle, "b[0]")
- |-
  handle = ot_context.write("zztext")["handle"]
  ot_context.ask(handle, "zzfirst")
- |-
  handle = ot_context.write("zztext")["handle"]
  ot_context.ask(handle, ["zzfirst", "zzsecond"], model="large")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.read(handle)
  ot_context.inspect(handle)
- |-
  ot_context.write("a", source="Logs")
  ot_context.write("b", source="other")
  ot_context.list(source="log")
- |-
  ot_context.write("a")
  ot_context.list(status="failed")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  [ot_context.delete(handle), ot_context.list()]
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.purge()
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.write("b", source="other")
  ot_context.purge(delete_all=True, source="other")
- |-
  handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
  ot_context.stats()
- run: ot_context.read("0badf00d")
  fails: 0badf00d
- run: |-
    handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
    ot_context.read(handle, offset=0)
  fails: offset
- run: |-
    handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
    ot_context.grep(handle, "(")
  fails: regex
- run: |-
    handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
    ot_context.slice(handle, "#9")
  fails: '9'
- run: |-
    handle = ot_context.write("# T\nintro\n## A\naa\n### B\nbb\n## C\ncc")["handle"]
    ot_context.query(handle, "a")
  fails: not JSON
- run: |-
    handle = ot_context.write('{"name": "é", "open": true, "rows": [{"n": 1}, {"n": 2.5}]}')["handle"]
    ot_context.query(handle, "rows[")
  fails: JMESPath
