scripts:
- run: webfetch.fetch(url="not an address")
  fails: not an address
- run: webfetch.fetch(url="https://site.test/", favor_precision=True, favor_recall=True)
  fails: favor_
- run: webfetch.fetch_batch(urls=["not an address"])
  why: [webfetch-data]
  onetool:
    returns: |-
      === not an address ===
      Error: Invalid URL format: not an address
  pegboard:
    returns:
      not an address:
        error: |-
          not an address is not a URL: relative URL without a base
          Start it with https://
        code: INVALID_PARAMETERS
