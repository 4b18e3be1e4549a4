scripts:
- ripgrep.search(pattern="TODO", glob="guide.md")
- sorted(ripgrep.search(pattern="TODO").splitlines())
- sorted(ripgrep.search(pattern="todo", case_sensitive=False, file_type="py", include_hidden=True).splitlines())
- ripgrep.search(pattern="pip", context=1)
- ripgrep.search(pattern="pip", before_context=2, heading=True)
- ripgrep.search(pattern="main()", fixed_strings=True, after_context=1)
- ripgrep.search(pattern="it", word_match=True, glob="guide.md", max_per_file=1)
- ripgrep.search(pattern="TODO t\\w+", only_matching=True)
- ripgrep.search(pattern="TODO", invert_match=True, glob="notes.md")
- ripgrep.search(pattern="pip it\\nTODO", multiline=True)
- run: ripgrep.search(pattern="^#", glob="guide.md", limit=2)
  why: [file-sentence]
  onetool:
    returns: |-
      docs/guide.md:1:# Guide
      docs/guide.md:3:## Install
      ... (2 more matches truncated)
  pegboard:
    returns: |-
      docs/guide.md:1:# Guide
      docs/guide.md:3:## Install
      ... more matches follow these 2
- run: ripgrep.search(pattern="TODO", path="docs/more")
  why: [file-paths]
  onetool: {returns: 'notes.md:2:TODO two, TODO three'}
  pegboard: {returns: 'docs/more/notes.md:2:TODO two, TODO three'}
- run: ripgrep.search(pattern="absent words")
  why: [ripgrep-none]
  onetool: {returns: No matches found}
  pegboard: {returns: ''}
- run: ripgrep.count(pattern="TODO", glob="notes.md")
  why: [ripgrep-data]
  onetool: {returns: 'docs/more/notes.md:1'}
  pegboard: {returns: {docs/more/notes.md: 1}}
- run: ripgrep.count(pattern="TODO", glob="notes.md", count_all=True)
  why: [ripgrep-data]
  onetool: {returns: 'docs/more/notes.md:2'}
  pegboard: {returns: {docs/more/notes.md: 2}}
- run: ripgrep.files(file_type="py", sort="path")
  why: [ripgrep-data]
  onetool:
    returns: |-
      packs/bad.py
      packs/good.py
      src/.hidden.py
      src/Test_app.py
  pegboard: {returns: [packs/bad.py, packs/good.py, src/.hidden.py, src/Test_app.py]}
- run: ripgrep.files(glob="*.md", sort="modified")
  why: [ripgrep-data]
  onetool:
    returns: |-
      data/latin.md
      docs/guide.md
      docs/more/notes.md
  pegboard: {returns: [data/latin.md, docs/guide.md, docs/more/notes.md]}
- run: |-
    found = ripgrep.types()
    [type(found).__name__, "rust" in found]
  why: [ripgrep-data]
  onetool: {returns: [str, true]}
  pegboard: {returns: [dict, true]}
- run: ripgrep.search(pattern="(")
  fails: regex
- run: ripgrep.files(sort="size")
  fails: sort
