scripts:
- file.read(path="docs/guide.md")
- run: file.read(path="docs/guide.md", offset=3, limit=2)
  why: [file-sentence]
  onetool:
    returns: "     3\t## Install\n     4\tpip it\n\n... (5 more lines, use offset=5 to continue)"
  pegboard:
    returns: "     3\t## Install\n     4\tpip it\n... 5 more lines from offset=5"
- file.read(path="data/latin.md", encoding="latin-1")
- cat(path="data/question.txt")
- run: file.read_batch(paths=["data/question.txt", "docs/more/notes.md"])
  why: [file-data]
  onetool:
    returns: |
      Read 2 files

      ---

      # data/question.txt

      zzcontent


      ---

      # docs/more/notes.md

      # Notes
      TODO two, TODO three
  pegboard:
    returns:
      data/question.txt: |
        zzcontent
      docs/more/notes.md: |
        # Notes
        TODO two, TODO three
- run: file.read_batch(glob="docs/**/*.md", max_files=1)
  why: [file-data]
  onetool:
    returns: |
      Read 1 file

      ---

      # docs/guide.md

      # Guide
      intro
      ## Install
      pip it
      TODO one
      ### Deep
      deep
      ## Use
      run it
  pegboard:
    returns:
      docs/guide.md: |
        # Guide
        intro
        ## Install
        pip it
        TODO one
        ### Deep
        deep
        ## Use
        run it
- file.write(path="new.txt", content="héllo\n")
- file.write(path="a/b/new.txt", content="x", create_dirs=True)
- run: file.write(path="data/question.txt", content="more\n", append=True)
  why: [file-backup]
  onetool:
    ./data/question.txt.bak: |
      zzcontent
- file.write(path="new.txt", content="café", encoding="latin-1")
- run: file.write(path="new.txt", content="x", dry_run=True)
  why: [file-sentence]
  onetool: {returns: 'Dry run: Would write 1 bytes to new file new.txt'}
  pegboard: {returns: 'Dry run: would write 1 bytes to new.txt'}
- run: file.edit(path="docs/more/notes.md", old_text="TODO", new_text="DONE", occurrence=2)
  why: [file-sentence, file-backup]
  onetool:
    returns: 'OK: Replaced 1 occurrence(s) in docs/more/notes.md'
    ./docs/more/notes.md.bak: |
      # Notes
      TODO two, TODO three
  pegboard: {returns: 'OK: replaced 1 of 2 occurrences in docs/more/notes.md'}
- run: file.edit(path="docs/more/notes.md", old_text="TODO", new_text="DONE", occurrence=0)
  why: [file-sentence, file-backup]
  onetool:
    returns: 'OK: Replaced 2 occurrence(s) in docs/more/notes.md'
    ./docs/more/notes.md.bak: |
      # Notes
      TODO two, TODO three
  pegboard: {returns: 'OK: replaced 2 of 2 occurrences in docs/more/notes.md'}
- run: file.edit(path="docs/more/notes.md", old_text="TODO", new_text="DONE")
  why: [file-ambiguous]
  onetool: {returns: 'Error: Found 2 occurrences. Use occurrence=0 to replace all, or specify which (1-2).'}
  pegboard:
    returns: 'OK: replaced 1 of 2 occurrences in docs/more/notes.md'
    ./docs/more/notes.md: |
      # Notes
      DONE two, TODO three
- run: file.edit(path="data/latin.md", old_text="crème", new_text="thé", encoding="latin-1")
  why: [file-sentence, file-backup]
  onetool:
    returns: 'OK: Replaced 1 occurrence(s) in data/latin.md'
    ./data/latin.md.bak: |
      # Caf\xe9
      cr\xe8me
  pegboard: {returns: 'OK: replaced 1 of 1 occurrences in data/latin.md'}
- run: file.copy(source="data/question.txt", dest="copy.txt")
  why: [file-sentence]
  onetool: {returns: 'OK: Copied file: data/question.txt -> copy.txt'}
  pegboard: {returns: 'OK: copied data/question.txt to copy.txt'}
- run: file.copy(source="data/link.md", dest="data/copy.md", follow_symlinks=False)
  why: [file-sentence]
  onetool: {returns: 'OK: Copied file: data/link.md -> data/copy.md'}
  pegboard: {returns: 'OK: copied data/link.md to data/copy.md'}
- run: file.copy(source="docs/more", dest="copy")
  why: [file-sentence]
  onetool: {returns: 'OK: Copied directory: docs/more -> copy'}
  pegboard: {returns: 'OK: copied docs/more to copy'}
- run: file.move(source="data/question.txt", dest="moved.txt")
  why: [file-sentence]
  onetool: {returns: 'OK: Moved: data/question.txt -> moved.txt'}
  pegboard: {returns: 'OK: moved data/question.txt to moved.txt'}
- run: file.delete(path="data/question.txt")
  why: [file-sentence, file-backup]
  onetool:
    returns: 'OK: Moved to trash: data/question.txt'
    ./data/question.txt.bak: |
      zzcontent
  pegboard: {returns: 'OK: moved data/question.txt to the trash'}
- run: file.delete(path="data/question.txt", backup=True)
  why: [file-sentence]
  onetool: {returns: 'OK: Moved to trash: data/question.txt'}
  pegboard: {returns: 'OK: moved data/question.txt to the trash, leaving a copy as data/question.txt.bak'}
- run: file.delete(path="docs/more", recursive=True, backup=False)
  why: [file-sentence]
  onetool: {returns: 'OK: Moved to trash: docs/more'}
  pegboard: {returns: 'OK: moved docs/more to the trash'}
- run: file.delete(path="data/question.txt", dry_run=True)
  why: [file-sentence]
  onetool: {returns: 'Dry run: Would trash file: data/question.txt'}
  pegboard: {returns: 'Dry run: would move data/question.txt to the trash'}
- run: file.list(path="src", include_hidden=True)
  why: [file-data]
  onetool:
    returns: |-
      f .hidden.py (9 B)
      f Test_app.py (33 B)
  pegboard:
    returns:
    - {path: src/.hidden.py, type: file, size: 9, modified: '2024-05-06T07:35:09.000Z'}
    - {path: src/Test_app.py, type: file, size: 33, modified: '2024-05-06T07:36:09.000Z'}
- run: file.list(path="docs", pattern="*.md", recursive=True, sort_by="size", reverse=True)
  why: [file-data]
  onetool:
    returns: |-
      f guide.md (69 B)
      f more/notes.md (29 B)
  pegboard:
    returns:
    - {path: docs/guide.md, type: file, size: 69, modified: '2024-05-06T07:18:09.000Z'}
    - {path: docs/more/notes.md, type: file, size: 29, modified: '2024-05-06T07:20:09.000Z'}
- run: file.list(path="data", pattern="link*", follow_symlinks=True)
  why: [file-data]
  onetool: {returns: f link.md (69 B)}
  pegboard: {returns: [{path: data/link.md, type: file, size: 69, modified: '2024-05-06T07:18:09.000Z'}]}
- run: file.tree(path="docs")
  why: [file-tree]
  onetool:
    returns: |-
      docs/
      ├── more/
      │   └── notes.md
      └── guide.md
  pegboard:
    returns: |-
      docs/
        guide.md
        more/
          notes.md
- run: file.search(pattern="test")
  why: [file-data]
  onetool: {returns: src/Test_app.py (33 B)}
  pegboard: {returns: [src/Test_app.py]}
- run: file.search(pattern="test", case_sensitive=True)
  why: [file-data]
  onetool: {returns: No files matching 'test' found in .}
  pegboard: {returns: []}
- run: file.search(glob="docs/**/*.md", max_results=1)
  why: [file-data]
  onetool:
    returns: |-
      docs/guide.md (69 B)

      ... (limited to 1 results)
  pegboard: {returns: [docs/guide.md]}
- run: file.search(pattern="notes", file_pattern="*.md")
  why: [file-data]
  onetool: {returns: docs/more/notes.md (29 B)}
  pegboard: {returns: [docs/more/notes.md]}
- run: file.search(file_pattern="*app.py")
  why: [file-pattern]
  onetool: {returns: 'Error: Either ''pattern'' or ''glob'' parameter is required'}
  pegboard: {returns: [src/Test_app.py]}
- run: file.grep(pattern="TODO", path="docs", context=0)
  why: [file-grep, file-paths]
  onetool:
    returns: |-
      guide.md:5: TODO one

      more/notes.md:2: TODO two, TODO three
  pegboard:
    returns: |-
      docs/guide.md:5:TODO one
      docs/more/notes.md:2:TODO two, TODO three
- run: file.grep(pattern="PIP", path="docs", case_sensitive=False, context=1)
  why: [file-grep, file-paths]
  onetool:
    returns: |-
      guide.md-3- ## Install
      guide.md:4: pip it
      guide.md-5- TODO one
  pegboard:
    returns: |-
      docs/guide.md-3-## Install
      docs/guide.md:4:pip it
      docs/guide.md-5-TODO one
- run: |-
    about = file.info(path="docs/guide.md")
    {key: value for key, value in about.items() if key != "accessed"}
  why: [file-info]
  onetool:
    returns:
      path: docs/guide.md
      type: file
      size: 69
      size_readable: 69 B
      permissions: -rw-r--r--
      created: <date>T<time>.<fraction>+00:00
      modified: '2024-05-06T07:18:09+00:00'
  pegboard:
    returns:
      path: docs/guide.md
      type: file
      size: 69
      modified: '2024-05-06T07:18:09.000Z'
      absolute_path: <home>/project/docs/guide.md
      read_only: false
- run: |-
    about = file.info(path="data/link.md", follow_symlinks=False)
    [about["type"], about.get("target")]
  why: [file-info]
  onetool: {returns: [symlink, ../docs/guide.md]}
  pegboard: {returns: [symlink, null]}
- run: file.info(path="data/link.md")["type"]
  why: [file-info]
  onetool: {returns: file}
  pegboard: {returns: symlink}
- run: file.toc(path="docs/guide.md")
  why: [file-data, file-sections]
  onetool:
    returns: |-
      Table of Contents (4 sections, 10 lines)

        1. Guide (lines 1-2)
        2. Install (lines 3-5)
        3. Deep (lines 6-7)
        4. Use (lines 8-10)
  pegboard:
    returns:
    - {number: 1, level: 1, title: Guide, start: 1, end: 9}
    - {number: 2, level: 2, title: Install, start: 3, end: 7}
    - {number: 3, level: 3, title: Deep, start: 6, end: 7}
    - {number: 4, level: 2, title: Use, start: 8, end: 9}
- run: file.toc(path="data/latin.md", encoding="latin-1")
  why: [file-data, file-sections]
  onetool:
    returns: |-
      Table of Contents (1 sections, 3 lines)

        1. Café (lines 1-3)
  pegboard: {returns: [{number: 1, level: 1, title: Café, start: 1, end: 2}]}
- run: file.slice(path="docs/guide.md", select="Use")
  why: [file-sections]
  onetool:
    returns: |
      ## Use
      run it
  pegboard:
    returns: |-
      ## Use
      run it
- run: file.slice(path="docs/guide.md", select=2)
  why: [file-sections]
  onetool:
    returns: |-
      ## Install
      pip it
      TODO one
  pegboard:
    returns: |-
      ## Install
      pip it
      TODO one
      ### Deep
      deep
- file.slice(path="docs/guide.md", select=[3, "1:2"])
- file.slice(path="data/latin.md", select=":1", encoding="latin-1")
- 'file.slice_batch(items=[{"path": "docs/guide.md", "select": "1:2"}])'
- run: 'file.slice_batch(items=[{"path": "docs/guide.md", "select": [3, "1:1"]}, {"path": "docs/more/notes.md", "select": "Notes"}])'
  why: [file-sections]
  onetool:
    returns: |
      Sliced 2 files

      ---

      # docs/guide.md [Section 3, 1:1]

      ### Deep
      deep

      # Guide

      ---

      # docs/more/notes.md [Notes]

      # Notes
      TODO two, TODO three
  pegboard:
    returns: |-
      Sliced 2 files

      ---

      # docs/guide.md [Section 3, 1:1]

      ### Deep
      deep

      # Guide

      ---

      # docs/more/notes.md [Notes]

      # Notes
      TODO two, TODO three
- run: 'file.slice_batch(items=[{"path": "docs/guide.md", "select": "Install"}])'
  why: [file-sections]
  onetool:
    returns: |-
      Sliced 1 file

      ---

      # docs/guide.md [Install]

      ## Install
      pip it
      TODO one
  pegboard:
    returns: |-
      Sliced 1 file

      ---

      # docs/guide.md [Install]

      ## Install
      pip it
      TODO one
      ### Deep
      deep
- run: 'file.slice_batch(items=[{"path": "docs/guide.md", "select": "1:1"}, {"path": "absent.md", "select": 1}])'
  why: [failed-item]
  onetool:
    returns: |-
      Sliced 1 file

      ---

      # docs/guide.md [1:1]

      # Guide

      ---

      # absent.md

      Error: Path not found: absent.md
  pegboard:
    returns: |-
      Sliced 1 file

      ---

      # docs/guide.md [1:1]

      # Guide

      ---

      # absent.md

      Error: absent.md does not exist
- run: file.slice_batch(items=[])
  fails: items
- run: file.read(path="absent.txt")
  fails: absent.txt
- run: file.read(path="../home/onetool.yaml")
  fails: onetool.yaml
- run: file.edit(path="docs/guide.md", old_text="absent", new_text="x")
  fails: old_text
- run: file.write(path="new.txt", content="€ and 中", encoding="latin-1")
  fails: €
