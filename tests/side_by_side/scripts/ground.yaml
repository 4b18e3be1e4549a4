scripts:
- run: ground.search(query="zztea")
  why: [ground-data]
  onetool:
    returns: |
      About zztea.

      ## Sources
      1. [Source 1](https://site.test/1)
      2. [Source 2](https://site.test/2)
  pegboard:
    returns:
      answer: About zztea.
      sources:
      - {title: Source 1, url: 'https://site.test/1'}
      - {title: Source 2, url: 'https://site.test/2'}
      - {title: Source 1, url: 'https://site.test/1'}
      - {title: Source 2, url: 'https://site.test/2'}
- ground.search(query="zztea", output_format="full")
- ground.search(query="zztea", context="zzdrinks", focus="code", model="zzmodel", timeout=20, output_format="text_only")
- ground.search(query="zztea", output_format="sources_only", max_sources=1)
- run: ground.search_batch(queries=["zztea", "zzrice"])
  why: [ground-data]
  onetool:
    returns: |
      === zztea ===
      About zztea.

      ## Sources
      1. [Source 1](https://site.test/1)
      2. [Source 2](https://site.test/2)


      === zzrice ===
      About zzrice.

      ## Sources
      1. [Source 1](https://site.test/1)
      2. [Source 2](https://site.test/2)
  pegboard:
    returns:
      zztea:
        answer: About zztea.
        sources:
        - {title: Source 1, url: 'https://site.test/1'}
        - {title: Source 2, url: 'https://site.test/2'}
        - {title: Source 1, url: 'https://site.test/1'}
        - {title: Source 2, url: 'https://site.test/2'}
      zzrice:
        answer: About zzrice.
        sources:
        - {title: Source 1, url: 'https://site.test/1'}
        - {title: Source 2, url: 'https://site.test/2'}
        - {title: Source 1, url: 'https://site.test/1'}
        - {title: Source 2, url: 'https://site.test/2'}
- ground.search_batch(queries=["zztea", ("zzrice", "Grain")], context="zzfood", output_format="text_only")
- ground.dev(query="zztea")
- ground.dev(query="zztea", language="zzrust", framework="zzaxum", output_format="text_only")
- ground.docs(query="zztea", technology="zzreact", max_sources=1)
- ground.docs(query="zznothing")
- ground.reddit(query="zztea", subreddit="zzcooking")
- ground.reddit(query="zztea", output_format="sources_only")
- run: ground.dev(query="")
  fails: query
- run: ground.search(query="zzrefused")
  fails: '401'
