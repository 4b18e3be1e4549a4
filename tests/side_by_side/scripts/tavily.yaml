scripts:
- tavily.search(query="tea")
- tavily.search(query="tea", max_results=1, search_depth="advanced", topic="finance", time_range="week")
- tavily.search(query="tea", topic="news", days=7, output_format="text_only")
- tavily.search(query="tea", include_domains=["a.test"], exclude_domains=["b.test"], output_format="text_only")
- tavily.search(query="tea", output_format="sources_only", max_sources=2)
- tav.search(query="tea", min_score=0.4, max_sources=1)
- tavily.search(query="nothing")
- tavily.search(query="nothing", output_format="sources_only")
- tavily.search_batch(queries=["tea", ("rice", "Grain")])
- tavily.search_batch(queries=["tea", "rice"], topic="news", time_range="day", output_format="text_only")
- tavily.extract(urls=["https://site.test/1", "https://site.test/2"])
- tavily.extract(urls=["https://site.test/1", "https://site.test/gone"], extract_depth="advanced")
- run: tavily.extract(urls=["https://site.test/1"], format="text")
  why: [tavily-format]
  onetool:
    returns: |
      1. https://site.test/1
      Text of https://site.test/1
  pegboard:
    returns: |
      1. https://site.test/1
      Text of https://site.test/1 format=text
- tavily.extract_batch(url_sets=[["https://site.test/1"], (["https://site.test/2"], "Second")])
- run: tavily.research(input="tea", model="mini", timeout_seconds=60)
  why: [tavily-sources]
  onetool: {returns: A report by mini}
  pegboard:
    returns: |
      A report by mini

      ## Sources
      1. [Source 1](https://site.test/1)
- run: tavily.search(query="tea", max_results=99)
  fails: max_results
- run: tavily.search(query="tea", topic="sport")
  fails: topic
- run: tavily.search(query="refused")
  fails: '401'
- run: tavily.extract(urls=[])
  fails: URLs is empty
