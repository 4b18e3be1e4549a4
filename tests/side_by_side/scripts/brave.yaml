scripts:
- run: brave.search(query="tea", count=2)
  why: [brave-data]
  onetool:
    returns: |
      1. tea 1
         1 days ago
         https://site.test/1
         About 1

      2. tea 2
         2 days ago
         https://site.test/2
         About 2

      ## Sources
      1. [tea 1](https://site.test/1)
      2. [tea 2](https://site.test/2)
  pegboard:
    returns:
    - {title: tea 1, url: 'https://site.test/1', description: About 1, age: 1 days ago}
    - {title: tea 2, url: 'https://site.test/2', description: About 2, age: 2 days ago}
- run: brave.search(query="tea", count=1, offset=1, country="DE", search_lang="de", safesearch="off", freshness="pw")
  why: [brave-data]
  onetool:
    returns: |
      1. tea 1 country=DE search_lang=de safesearch=off offset=1 freshness=pw
         1 days ago
         https://site.test/1
         About 1

      ## Sources
      1. [tea 1 country=DE search_lang=de safesearch=off offset=1 freshness=pw](https://site.test/1)
  pegboard:
    returns:
    - {title: tea 1 country=DE search_lang=de safesearch=off offset=1 freshness=pw, url: 'https://site.test/1', description: About 1, age: 1 days ago}
- brave.search(query="tea", output_format="sources_only")
- brave.search(query="tea", output_format="sources_only", max_sources=1, country="FR", freshness="pd")
- brave.search(query="tea", count=2, output_format="full", max_sources=1)
- run: brave.search(query="tea", count=1, output_format="text_only")
  why: [brave-text-only]
  onetool: {returns: 'Error: Invalid output_format ''text_only''. Use [''full'', ''sources_only'']'}
  pegboard:
    returns: |
      1. tea 1
         1 days ago
         https://site.test/1
         About 1
- run: brave.search(query="nothing")
  why: [brave-data]
  onetool: {returns: No results found.}
  pegboard: {returns: []}
- brave.search(query="nothing", output_format="full")
- brave.news(query="tea", count=2, output_format="full")
- brave.image(query="tea", count=2, output_format="full")
- brave.video(query="tea", count=2, output_format="full")
- brave.search_batch(queries=["tea", "rice"], count=1, output_format="full")
- run: brave.news(query="tea", count=1, freshness="pd")
  why: [brave-data]
  onetool:
    returns: |
      1. tea 1 freshness=pd
         Source: site.test (1 days ago)
         https://site.test/1
  pegboard: {returns: [{title: tea 1 freshness=pd, url: 'https://site.test/1', description: About 1, age: 1 days ago}]}
- brave.news(query="tea", output_format="sources_only", max_sources=2, offset=2)
- run: brave.image(query="tea", count=1)
  why: [brave-data]
  onetool:
    returns: |
      1. tea 1
         Size: 4x3
         Source: site.test
         Image: https://site.test/a.png
         https://site.test/1
  pegboard: {returns: [{title: tea 1, url: 'https://site.test/1', description: About 1, age: 1 days ago, image: 'https://site.test/a.png'}]}
- brave.image(query="tea", output_format="sources_only", safesearch="off")
- run: brave.video(query="tea", count=1)
  why: [brave-data]
  onetool:
    returns: |
      1. tea 1
         Creator: site.test
         Duration: 01:00
         Views: 1234
         About 1
         https://site.test/1
  pegboard: {returns: [{title: tea 1, url: 'https://site.test/1', description: About 1, age: 1 days ago, duration: '01:00'}]}
- brave.video(query="tea", output_format="sources_only", search_lang="fr")
- run: brave.search_batch(queries=["tea", "rice"], count=1)
  why: [brave-data]
  onetool:
    returns: |
      === tea ===
      1. tea 1
         1 days ago
         https://site.test/1
         About 1

      ## Sources
      1. [tea 1](https://site.test/1)


      === rice ===
      1. rice 1
         1 days ago
         https://site.test/1
         About 1

      ## Sources
      1. [rice 1](https://site.test/1)
  pegboard:
    returns:
      tea: [{title: tea 1, url: 'https://site.test/1', description: About 1, age: 1 days ago}]
      rice: [{title: rice 1, url: 'https://site.test/1', description: About 1, age: 1 days ago}]
- brave.search_batch(queries=["tea", ("rice", "Grain")], count=2, country="DE", output_format="sources_only")
- run: brave.search_batch(queries=["tea"], output_format="sources_only")
  why: [brave-batch-count]
  onetool:
    returns: |-
      === tea ===
      1. [tea 1](https://site.test/1)
      2. [tea 2](https://site.test/2)
  pegboard:
    returns: |-
      === tea ===
      1. [tea 1](https://site.test/1)
      2. [tea 2](https://site.test/2)
      3. [tea 3](https://site.test/3)
- run: brave.search(query="")
  fails: query
- run: brave.search(query="tea", count=50)
  fails: count
- run: brave.search(query="refused")
  fails: '401'
