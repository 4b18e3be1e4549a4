# Each known difference is a row of docs/onetool.md. The scripts that show it hold both results in full.
errors:
  where: Any failure
  onetool: 'Most are returned, as `Error: …` or `{"error": …}`, and the script goes on'
  pegboard: Raises `ToolError`, in other words
failed-item:
  where: A failed item of `file.slice_batch` or `mem.slice_batch`
  onetool: '`Error: …`'
  pegboard: The same, in other words
brave-data:
  where: '`brave.*`'
  onetool: Text
  pegboard: A list of dicts, and for a batch a dict of lists. Pass `output_format="full"` for the text
brave-text-only:
  where: '`brave.*(output_format="text_only")`'
  onetool: An error
  pegboard: The results without their list of sources
brave-batch-count:
  where: '`brave.search_batch`'
  onetool: 2 results a query
  pegboard: '10'
convert-last-line:
  where: '`convert.*`: the last range in `.toc.md`'
  onetool: Ends one line past the file
  pegboard: Ends at its last line
convert-bookmarks:
  where: '`convert.pdf`: headings'
  onetool: From the bookmarks
  pegboard: From tags and font sizes, else the bookmarks. A comment marks each page
convert-scan:
  where: '`convert.pdf`: a scanned page'
  onetool: Its picture alone
  pegboard: Also a warning that names the page, in the result and in the file. The picture has another name
convert-label:
  where: '`convert.powerpoint`: a picture''s label'
  onetool: The saved file's name
  pegboard: The picture's description
convert-cells:
  where: '`convert.excel`'
  onetool: Keeps empty rows at the end, and writes a date with `00:00:00`
  pegboard: Does neither, and marks a hidden sheet
convert-formulas:
  where: '`convert.excel`: a formula with no stored result'
  onetool: An empty cell, also with `compute_formulas`
  pegboard: The formula and a warning, or with `compute_formulas` its result
convert-several:
  where: '`convert.*` with several files'
  onetool: An error
  pegboard: Converts each, and gives a name that is taken its extension
db-rows:
  where: '`db.query`'
  onetool: 40 rows, or 1,000 at most with `tools.db.max_chars`
  pegboard: All rows
db-values:
  where: '`db.query`: values'
  onetool: '`Decimal` and `bytes`'
  pegboard: A whole number, or exact text for a fraction; base64 text
db-columns:
  where: '`db.query`: two columns of one name'
  onetool: Loses the first
  pegboard: The second is `id_2`
db-colon:
  where: '`db.query`: `'':name''` in an SQL string'
  onetool: Taken for a parameter
  pegboard: Text
db-definition:
  where: '`db.query`: `rows_affected` of `CREATE` or `DROP` in MariaDB'
  onetool: '0'
  pegboard: -1, as in the other databases
db-order:
  where: '`db.tables` in PostgreSQL'
  onetool: In the server's order
  pegboard: Sorted
db-missing:
  where: '`db.*`: reading a missing SQLite file'
  onetool: Creates it
  pegboard: An error
excel-text:
  where: '`excel.write`: text that starts with `=`'
  onetool: A formula
  pegboard: '**Text**, unless `formulas=True`. The result says so, and likewise names `dates=True` for an ISO date'
excel-formula:
  where: '`excel.read`: a formula with no stored result'
  onetool: '`""`'
  pegboard: Its text, such as `"=B2*2"`
excel-end:
  where: '`excel.read`: the default end'
  onetool: The last used or merged cell. An empty sheet gives a sentence
  pegboard: The last value. An empty sheet gives `[]`
excel-create:
  where: '`excel.create` on an existing file'
  onetool: Replaces it
  pegboard: An error, unless `overwrite=True`
excel-copy:
  where: '`excel.copy_range`'
  onetool: Copies a formula unchanged
  pegboard: Moves its relative references, as Excel does. The result names one cell as `D2`, not `D2:D2`
excel-move:
  where: '`excel.insert_*`, `delete_*`'
  onetool: Moves the cells alone
  pegboard: Also moves references, links, names, merges and tables
file-ambiguous:
  where: '`file.edit` when `old_text` occurs twice'
  onetool: An error
  pegboard: '**Replaces the first**, and says `1 of 2`'
file-backup:
  where: '`file.write`, `edit`, `delete`'
  onetool: Leave `<name>.bak`
  pegboard: No copy, unless `delete(backup=True)`
file-sentence:
  where: '`file.read`, `write`, `edit`, `copy`, `move`, `delete`, and `ripgrep.search`'
  onetool: A sentence about what was done or left out
  pegboard: The same, in other words
file-data:
  where: '`file.list`, `search`, `toc`, `read_batch`'
  onetool: Text
  pegboard: A list, or for `read_batch` a dict. Paths start at the project
file-pattern:
  where: '`file.search(file_pattern=…)` alone'
  onetool: An error
  pegboard: Works
file-tree:
  where: '`file.tree`'
  onetool: Drawn with lines, folders first
  pegboard: Indented, by name
file-grep:
  where: '`file.grep`'
  onetool: '`path:5: text`, with an empty line between files'
  pegboard: '`path:5:text`'
file-paths:
  where: '`file.grep`, `ripgrep.*`'
  onetool: Paths start at `path`
  pegboard: They start at the project
file-info:
  where: '`file.info`'
  onetool: Follows a link. Has `size_readable`, `permissions`, `created`, `accessed` and `target`
  pegboard: Does not, unless `follow_symlinks=True`. Has `absolute_path` and `read_only`, and times end in `Z`
file-sections:
  where: '`file.toc`, `slice`, `slice_batch`'
  onetool: A section ends at the next heading. A final newline counts as a line
  pegboard: A section includes its subsections. There is no such line
ground-data:
  where: '`ground.search`, `search_batch`'
  onetool: Text, with each source once
  pegboard: '`{answer, sources}`, with the sources as Gemini lists them. Pass `output_format="full"` for the text'
mem-replace:
  where: '`mem.write` to a topic that has a note'
  onetool: Adds a second note
  pegboard: '**Replaces it**, and keeps the old text as `previous`'
mem-filter:
  where: '`mem.*(topic="p")` as a filter'
  onetool: The topic `p` alone
  pegboard: '**Also `p/a` and all else below it**, in `delete(confirm=True)` too'
mem-keys:
  where: '`mem.write`: text that looks like a key'
  onetool: '`[REDACTED:api_key]`'
  pegboard: '**Stored as it is**, unless [`redaction_patterns`](notes.md#settings) match it'
mem-data:
  where: '`mem.list`, `grep`, `search`, `export`, `read(meta=True)`'
  onetool: Text
  pegboard: Dicts
mem-number:
  where: '`mem.count`, `delete`'
  onetool: Text
  pegboard: A number
mem-sentence:
  where: '`mem.write`, `append`, `update`'
  onetool: A sentence with the note's id
  pegboard: One with its size. `mem.inspect` has the id
mem-yaml:
  where: The files of `mem.export` and `snap`
  onetool: '`meta` holds the note''s sections'
  pegboard: It does not. The YAML is laid out otherwise, and `index.yaml` also has ids, times and counts
mem-stats:
  where: '`mem.stats`: categories of equal size'
  onetool: In no stated order
  pegboard: By name
mem-reindex:
  where: '`mem.reindex` without embeddings'
  onetool: Says that they are off
  pegboard: An error, until `pegboard model fetch`
ot-own:
  where: '`ot.version`, `health`, `reload`'
  onetool: Describe OneTool. `reload` gives a sentence
  pegboard: Describe Pegboard, and `health` has more keys. `reload` gives a dict
ot-lists:
  where: '`ot.skills()`, `ot.server()`'
  onetool: Text
  pegboard: A list
ot-snippet:
  where: '`ot.snippet_info`'
  onetool: No `body`
  pegboard: Has `body`, and each parameter a `description`
ot-security:
  where: '`ot.security(check="os")`'
  onetool: Blocked
  pegboard: 'Allowed: [the sandbox](run.md#python) has no files or processes'
ot-debug:
  where: '`ot.debug`'
  onetool: A report
  pegboard: The switch for tracebacks. `verbose=True` adds a report, without `python` and `runtime`
ot-stats:
  where: '`ot.stats`'
  onetool: '`savings_usd` and `coffees`'
  pegboard: '[Counts from traffic](ot.md#statistics), without costs'
ot-progress:
  where: '`ot.result`: the percentage in `progress`'
  onetool: Rounded down
  pegboard: Rounded
context-json:
  where: '`ot_context`: stored JSON'
  onetool: '`\u00e9`'
  pegboard: '`é`, so it is smaller'
context-end:
  where: '`ot_context.read` past the end'
  onetool: '`lines 99-98 of 8 (1225%)`'
  pegboard: '`past the end of 8 lines`'
context-meta:
  where: '`ot_context.read(mode="meta")`'
  onetool: Counts as an access
  pegboard: Does not
forge-data:
  where: '`ot_forge.*`'
  onetool: Text
  pegboard: A dict, or a list of paths
package-unknown:
  where: '`package.npm`, `pypi`: a failed look-up'
  onetool: '`latest` is `"unknown"`'
  pegboard: It is `None`, and `error` says why
package-behind:
  where: '`package.version` with versions'
  onetool: '`current` loses its `^`'
  pegboard: It is as given, and `behind` is added
package-audit:
  where: '`package.audit`'
  onetool: '`{manifest, registry, packages, summary}`'
  pegboard: A list of rows, each with `manifest` and `behind`
ripgrep-data:
  where: '`ripgrep.count`, `files`, `types`'
  onetool: Text
  pegboard: A dict or a list
ripgrep-none:
  where: '`ripgrep.search` without a match'
  onetool: '`No matches found`'
  pegboard: '`""`'
tavily-format:
  where: '`tavily.extract(format="text")`'
  onetool: Does not send the format
  pegboard: Sends it
tavily-sources:
  where: '`tavily.research`'
  onetool: The report alone
  pegboard: Adds its sources
webfetch-data:
  where: '`webfetch.fetch_batch`'
  onetool: Text
  pegboard: A dict by URL or label
