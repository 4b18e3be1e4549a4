snippets:
  g:
    description: Ask Gemini, grounded in a web search
    params:
      q: {description: The question; | separates several}
    body: |
      asked = [part.strip() for part in "{{ q }}".split("|") if part.strip()]
      ground.search(query=asked[0]) if len(asked) == 1 else ground.search_batch(queries=asked)
  br:
    description: Search the web with Brave
    params:
      q: {description: The query; | separates several}
      count: {default: 10, description: Hits for each query}
    body: |
      asked, count = [part.strip() for part in "{{ q }}".split("|") if part.strip()], int("{{ count }}")
      brave.search(query=asked[0], count=count) if len(asked) == 1 else brave.search_batch(queries=asked, count=count)
  b_q:
    description: Run several Brave searches at once
    params:
      q: {description: "The queries, separated by |"}
      count: {default: 5, description: Hits for each query}
    body: |
      brave.search_batch(queries=[part.strip() for part in "{{ q }}".split("|") if part.strip()], count=int("{{ count }}"))
  wf:
    description: Read the main content of a web page
    params:
      url: {description: The address; | separates several}
    body: |
      urls = [part.strip() for part in "{{ url }}".split("|") if part.strip()]
      webfetch.fetch(url=urls[0]) if len(urls) == 1 else webfetch.fetch_batch(urls=urls)
  rg:
    description: Search the project's files for a regex
    params:
      p: {description: The regex}
      path: {default: ., description: A file or folder}
      glob: {default: "", description: "Only files like this, such as *.md"}
      ft: {default: "", description: "Only this type of file, such as py"}
      ctx: {default: 0, description: Lines around each match}
      i: {default: false, description: Ignore letter case}
    body: |
      ripgrep.search(pattern="{{ p }}", path="{{ path }}", glob="{{ glob }}" or None, file_type="{{ ft }}" or None,
                     context=int("{{ ctx }}"), case_sensitive=not {{ i == true }})
  rg_count:
    description: Count a regex's matches in each file
    params:
      p: {description: The regex}
      path: {default: ., description: A file or folder}
      glob: {default: "", description: Only files like this}
      ft: {default: "", description: Only this type of file}
    body: |
      ripgrep.count(pattern="{{ p }}", path="{{ path }}", glob="{{ glob }}" or None, file_type="{{ ft }}" or None)
  f_r:
    description: Read a file, with line numbers
    params:
      path: {description: The file}
      offset: {default: 1, description: The first line}
      limit: {default: "", description: Lines at most}
    body: |
      file.read(path="{{ path }}", offset=int("{{ offset }}"), limit=int("{{ limit }}" or 0) or None)
  f_t:
    description: Show a folder as a tree
    params:
      path: {default: ., description: The folder}
      depth: {default: 3, description: Levels to show}
    body: |
      file.tree(path="{{ path }}", max_depth=int("{{ depth }}"))
  f_g:
    description: Find a regex in files, with the lines around it
    params:
      p: {description: The regex}
      path: {default: ., description: A file or folder}
      glob: {default: "", description: Only files like this}
    body: |
      file.grep(pattern="{{ p }}", path="{{ path }}", glob="{{ glob }}" or None)
  pkg_npm:
    description: The latest versions of npm packages
    params:
      packages: {description: "Names, separated by commas or spaces"}
    body: |
      package.npm(packages="{{ packages }}".replace(",", " ").split())
  pkg_py:
    description: The latest versions of Python packages
    params:
      packages: {description: "Names, separated by commas or spaces"}
    body: |
      package.pypi(packages="{{ packages }}".replace(",", " ").split())
  pkg_a:
    description: Compare a project's dependencies with their latest versions
    params:
      path: {default: ., description: The folder with the manifests}
    body: |
      package.audit(path="{{ path }}")
  mem_s:
    description: Search the notebook
    params:
      q: {description: What to look for}
    body: |
      mem.search(query="{{ q }}")
  mem_g:
    description: Find a regex in the notebook
    params:
      p: {description: The regex}
      topic: {default: "", description: "A topic, or a prefix that ends in /"}
    body: |
      mem.grep(pattern="{{ p }}", topic="{{ topic }}" or None)
  mem_r:
    description: Read a note
    params:
      topic: {description: Its topic}
    body: |
      mem.read(topic="{{ topic }}")
  mem_w:
    description: Write a note
    params:
      topic: {description: "Such as projects/api/deploy"}
      content: {default: "", description: Its text}
      file: {default: "", description: A file that holds its text instead}
    body: |
      mem.write(topic="{{ topic }}", content="{{ content }}" or None, file="{{ file }}" or None)
  mem_l:
    description: List the notes
    params:
      topic: {default: "", description: "A topic, or a prefix that ends in /"}
    body: |
      mem.list(topic="{{ topic }}" or None)
  reload:
    description: Read the config again
    body: |
      ot.reload()
  status:
    description: Show what works and what does not
    body: |
      ot.health()
