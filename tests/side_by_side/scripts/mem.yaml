before: |-
  mem.write(topic="any", content="so that there is one to delete")
  mem.delete(topic="*", confirm=True)
  mem.write(topic="p/guide", content="# Guide\nintro\n## Install\npip it\nTODO one\n## Use\nrun it", category="rule", tags=["ops", "vpn"], relevance=8)
  mem.write(topic="p/config", content='{"ports": [80, 443], "name": "zzshop"}')
scripts:
- run: mem.write(topic="q", content="text", toc=False)
  why: [mem-sentence]
  onetool: {returns: Stored memory <id> in topic 'q'}
  pegboard: {returns: 'OK: stored q (4 bytes)'}
- |-
  mem.write(topic="q", file="docs/more/notes.md")
  mem.read(topic="q")
- run: |-
    mem.write(topic="q", content="old")
    mem.write(topic="q", content="new")
    [mem.count(topic="q"), mem.read(topic="q")]
  why: [mem-replace, mem-number]
  onetool: {returns: ['2', old]}
  pegboard: {returns: [1, new]}
- run: |-
    mem.write(topic="q", content="The key is sk-abcdefghijklmnopqrstuvwxyz123456")
    mem.read(topic="q")
  why: [mem-keys]
  onetool: {returns: 'The key is [REDACTED:api_key]'}
  pegboard: {returns: The key is sk-abcdefghijklmnopqrstuvwxyz123456}
- mem.read(topic="p/guide")
- run: mem.read(topic="p/guide", meta=True)
  why: [mem-data]
  onetool:
    returns: |-
      Topic: p/guide
      Category: rule
      Tags: ops, vpn
      Relevance: 8
      Accessed: 1 times
      Created: <date> <time>
      Updated: <date> <time>
      ID: <id>

      # Guide
      intro
      ## Install
      pip it
      TODO one
      ## Use
      run it
  pegboard:
    returns:
      topic: p/guide
      content: |-
        # Guide
        intro
        ## Install
        pip it
        TODO one
        ## Use
        run it
      category: rule
      tags: [ops, vpn]
      created: <date>T<time>Z
      updated: <date>T<time>Z
      previous: null
- mem.read(topic="other", id=mem.inspect(topic="p/config")["id"])
- |-
  mem.append(topic="p/config", content="more", separator="; ")
  mem.read(topic="p/config")
- run: mem.append(topic="p/config", content="more")
  why: [mem-sentence]
  onetool: {returns: Appended to memory <id> in topic 'p/config' (now 44 chars)}
  pegboard: {returns: 'OK: updated p/config (44 bytes)'}
- |-
  mem.update(topic="p/config", content="new")
  mem.read(topic="p/config")
- run: mem.update(topic="p/config", content="new", id=mem.inspect(topic="p/config")["id"])
  why: [mem-sentence]
  onetool: {returns: Updated memory <id> in topic 'p/config'}
  pegboard: {returns: 'OK: updated p/config (3 bytes)'}
- run: '[mem.delete(topic="p/config"), mem.count()]'
  why: [mem-number]
  onetool: {returns: [Deleted 1 memories matching topic 'p/config', '1']}
  pegboard: {returns: [1, 1]}
- run: |-
    mem.delete(id=mem.inspect(topic="p/config")["id"])
    mem.count()
  why: [mem-number]
  onetool: {returns: '1'}
  pegboard: {returns: 1}
- run: '[mem.count(), mem.count(topic="p/"), mem.count(category="rule")]'
  why: [mem-number]
  onetool: {returns: ['2', '2', '1']}
  pegboard: {returns: [2, 2, 1]}
- run: mem.count(topic="p")
  why: [mem-filter, mem-number]
  onetool: {returns: '0'}
  pegboard: {returns: 2}
- run: |-
    mem.delete(topic="p", confirm=True)
    int(mem.count())
  why: [mem-filter]
  onetool: {returns: 2}
  pegboard: {returns: 0}
- run: mem.list(category="rule")
  why: [mem-data]
  onetool:
    returns: |-
      Found 1 memory:

        p/guide (id=<short id> len=54 sec=3 rel=8 category=rule tags=ops|vpn)
  pegboard: {returns: [{topic: p/guide, category: rule, tags: [ops, vpn], updated: <date>T<time>Z, size: 54}]}
- mem.list(format="tree")
- mem.list(format="tree", depth=1)
- run: mem.grep(pattern="TODO", context=1)
  why: [mem-data]
  onetool:
    returns: |-
      Found 1 match across 1 memory

      ## p/guide (1 match) [slice: 4-6]
           4 | pip it
      >    5 | TODO one
           6 | ## Use
  pegboard: {returns: [{topic: p/guide, line: 5, text: TODO one, before: [pip it], after: ['## Use']}]}
- run: mem.grep(pattern="[80", fixed_strings=True, context=0, max_per_memory=1)
  why: [mem-data]
  onetool:
    returns: |-
      Found 1 match across 1 memory

      ## p/config (1 match) [slice: 1-1]
      >    1 | {"ports": [80, 443], "name": "zzshop"}
  pegboard: {returns: [{topic: p/config, line: 1, text: '{"ports": [80, 443], "name": "zzshop"}'}]}
- run: mem.search(query="pip", mode="pattern", extract=5)
  why: [mem-data]
  onetool:
    returns: |
      Found 1 memories for: pip

      1. [rule] p/guide (score: 1.0)
         Tags: ops, vpn | Relevance: 8 | Accessed: 0x
         # Gui...
         ID: <id>
  pegboard: {returns: [{topic: p/guide, category: rule, tags: [ops, vpn], score: 1.0, preview: '# Gui…'}]}
- run: mem.export(topic="p/config")
  why: [mem-data]
  onetool:
    returns: |
      memories:
        - id: "<id>"
          topic: "p/config"
          content: |-
            {"ports": [80, 443], "name": "zzshop"}
          category: "note"
          tags: []
          relevance: 5
          access_count: 0
          created_at: "<date> <time>"
          updated_at: "<date> <time>"
          meta: '{}'
  pegboard:
    returns:
    - topic: p/config
      content: '{"ports": [80, 443], "name": "zzshop"}'
      category: note
      tags: []
      created: <date>T<time>Z
      updated: <date>T<time>Z
- run: mem.export(topic="p/config", output="out.yaml")
  why: [mem-yaml]
  onetool:
    ./out.yaml: |
      memories:
        - id: "<id>"
          topic: "p/config"
          content: |-
            {"ports": [80, 443], "name": "zzshop"}
          category: "note"
          tags: []
          relevance: 5
          access_count: 0
          created_at: "<date> <time>"
          updated_at: "<date> <time>"
          meta: '{}'
  pegboard:
    ./out.yaml: |
      memories:
      - id: <id>
        topic: p/config
        content: "{\"ports\": [80, 443], \"name\": \"zzshop\"}"
        category: note
        tags: []
        relevance: 5
        access_count: 0
        created_at: "<date> <time>"
        updated_at: "<date> <time>"
        meta: "{}"
- run: |-
    mem.export(output="out.yaml")
    mem.delete(topic="p/", confirm=True)
    [mem.index(file="out.yaml"), mem.inspect(topic="p/guide")]
  why: [mem-yaml]
  onetool:
    ./out.yaml: |
      memories:
        - id: "<id>"
          topic: "p/config"
          content: |-
            {"ports": [80, 443], "name": "zzshop"}
          category: "note"
          tags: []
          relevance: 5
          access_count: 0
          created_at: "<date> <time>"
          updated_at: "<date> <time>"
          meta: '{}'

        - id: "<id>"
          topic: "p/guide"
          content: |-
            # Guide
            intro
            ## Install
            pip it
            TODO one
            ## Use
            run it
          category: "rule"
          tags: ["ops", "vpn"]
          relevance: 8
          access_count: 0
          created_at: "<date> <time>"
          updated_at: "<date> <time>"
          meta: '{"sections": "Guide:1-2|Install:3-5|Use:6-7", "section_count": "3"}'
  pegboard:
    ./out.yaml: |
      memories:
      - id: <id>
        topic: p/config
        content: "{\"ports\": [80, 443], \"name\": \"zzshop\"}"
        category: note
        tags: []
        relevance: 5
        access_count: 0
        created_at: "<date> <time>"
        updated_at: "<date> <time>"
        meta: "{}"
      - id: <id>
        topic: p/guide
        content: |-
          # Guide
          intro
          ## Install
          pip it
          TODO one
          ## Use
          run it
        category: rule
        tags:
        - ops
        - vpn
        relevance: 8
        access_count: 0
        created_at: "<date> <time>"
        updated_at: "<date> <time>"
        meta: "{}"
- '[mem.index(file="data/notes.yaml"), mem.index(file="data/notes.yaml"), mem.read(topic="in/b")]'
- |-
  mem.read(topic="p/guide")
  mem.inspect(topic="p/guide")
- mem.query(topic="p/config", expr="ports")
- mem.query(topic="p/config", expr="name")
- mem.ask(topic="p/config", q="zzfirst")
- mem.ask(topic="p/config", q=["zzfirst", "zzsecond"], model="large")
- mem.toc(topic="p/guide")
- mem.toc(topic="p/config")
- mem.slice(topic="p/guide", select=2)
- mem.slice(topic="p/guide", select=["use", "1:2", "-1:"])
- mem.slice(topic="p/guide", select=1)
- 'mem.slice_batch(items=[{"topic": "p/guide", "select": [3, "1:2"]}, {"topic": "p/config", "select": ":1"}])'
- run: 'mem.slice_batch(items=[{"topic": "p/guide", "select": "Install"}, {"topic": "absent", "select": 1}])'
  why: [failed-item]
  onetool:
    returns: |-
      Sliced 1 memory

      ---

      # p/guide [Install]

      ## Install
      pip it
      TODO one

      ---

      # absent [Section 1]

      Error: No memory found for topic 'absent'
  pegboard:
    returns: |-
      Sliced 1 memory

      ---

      # p/guide [Install]

      ## Install
      pip it
      TODO one

      ---

      # absent [Section 1]

      Error: No note has the topic absent
- mem.read_batch(topic="p/")
- mem.read_batch(tags=["ops"], meta=True)
- mem.read_batch(ids=[mem.inspect(topic="p/config")["id"]])
- mem.read_batch(category="decision")
- |-
  mem.read(topic="p/config")
  mem.context(limit=1)
- mem.context(topic="absent/")
- '[mem.write_batch(topic="b", glob_pattern="docs/**/*.md", tags=["docs"], relevance=3), mem.inspect(topic="b/more/notes.md")]'
- |-
  mem.write_batch(topic="b", glob_pattern="docs/*.md")
  mem.write_batch(topic="b", glob_pattern="docs/**/*.md")
- '[mem.update_batch(search_text=" it", replace_text=" this"), mem.slice(topic="p/guide", select="4:4")]'
- '[mem.update_batch(search_text="pip", replace_text="uv", topic="p/", dry_run=False), mem.slice(topic="p/guide", select="4:4")]'
- mem.update_batch(search_text="absent", replace_text="x")
- |-
  mem.write(topic="f", file="docs/guide.md")
  mem.stale()
- |-
  mem.write(topic="f", file="data/question.txt")
  file.move(source="data/question.txt", dest="old.txt")
  file.write(path="data/question.txt", content="new")
  mem.stale()
- |-
  mem.write(topic="f", file="data/question.txt")
  file.move(source="data/question.txt", dest="old.txt")
  file.write(path="data/question.txt", content="new")
  mem.stale(topic="f")
- '[mem.stale(topic="p/"), mem.refresh(topic="absent")]'
- |-
  mem.write(topic="f", file="data/question.txt")
  file.move(source="data/question.txt", dest="old.txt")
  file.write(path="data/question.txt", content="new")
  [mem.refresh(), mem.read(topic="f")]
- |-
  mem.write(topic="f", file="data/question.txt")
  file.move(source="data/question.txt", dest="old.txt")
  file.write(path="data/question.txt", content="new")
  [mem.refresh(topic="f", dry_run=False), mem.read(topic="f")]
- mem.decay()
- mem.decay(dry_run=False)
- run: mem.stats()
  why: [mem-stats]
  onetool:
    returns: |-
      Memory Statistics:

        Total memories: 2
        History entries: 0
        Total content: 92 chars
        Avg content: 46 chars
        Max content: 54 chars

      Embeddings: disabled
        With embeddings: 0
        Without embeddings: 2
        Pending in queue: 0
        Embedding errors: 0

      Categories:
        rule: 1
        note: 1

      Topics:
        p/: 2
  pegboard:
    returns: |-
      Memory Statistics:

        Total memories: 2
        History entries: 0
        Total content: 92 chars
        Avg content: 46 chars
        Max content: 54 chars

      Embeddings: disabled
        With embeddings: 0
        Without embeddings: 2
        Pending in queue: 0
        Embedding errors: 0

      Categories:
        note: 1
        rule: 1

      Topics:
        p/: 2
- |-
  mem.write(topic="q", content="# A\n## B\n### C\ntext\n")
  [mem.toc(topic="q"), mem.slice(topic="q", select="B")]
- mem.flush()
- run: mem.reindex()
  why: [mem-reindex]
  onetool: {returns: 'Embeddings are disabled. Enable with: tools.mem.embeddings_enabled: true'}
  pegboard: {raises: Embedding notes needs the search model}
- run: mem.snap(output="snap", topic="p/", ext=".md")
  why: [mem-yaml]
  onetool:
    ./snap/index.yaml: |
      memories:
      - category: note
        file: config.md
        meta: {}
        relevance: 5
        tags: []
        topic: p/config
      - category: rule
        file: guide.md
        meta:
          section_count: '3'
          sections: Guide:1-2|Install:3-5|Use:6-7
        relevance: 8
        tags:
        - ops
        - vpn
        topic: p/guide
      snapshot:
        count: 2
        created_at: '<date>T<time>.<fraction>+00:00'
        ext: .md
        topic_filter: p/
  pegboard:
    ./snap/index.yaml: |
      memories:
      - id: <id>
        topic: p/config
        file: config.md
        category: note
        tags: []
        relevance: 5
        access_count: 0
        created_at: "<date> <time>"
        updated_at: "<date> <time>"
        meta: {}
      - id: <id>
        topic: p/guide
        file: guide.md
        category: rule
        tags:
        - ops
        - vpn
        relevance: 8
        access_count: 0
        created_at: "<date> <time>"
        updated_at: "<date> <time>"
        meta: {}
      snapshot:
        count: 2
        created_at: "<date>T<time>Z"
        ext: .md
        topic_filter: p/
- |-
  mem.snap(output="snap", topic="p/")
  found = [mem.snap(output="snap", topic="p/"), mem.snap(output="snap", topic="p/", on_conflict="overwrite")]
  file.delete(path="snap", recursive=True, backup=False)
  found
- |-
  mem.snap(output="snap", topic="p/")
  found = [mem.restore(input="snap", topic="q"), mem.restore(input="snap"), mem.inspect(topic="q/guide")]
  file.delete(path="snap", recursive=True, backup=False)
  found
- run: mem.read(topic="absent")
  fails: absent
- run: mem.write(topic="q", content="text", relevance=11)
  fails: relevance
- run: mem.read_batch()
  fails: topic
- run: mem.query(topic="p/guide", expr="a")
  fails: JSON
- run: mem.restore(input="docs")
  fails: index.yaml
- run: mem.index(file="absent.yaml")
  fails: absent.yaml
