scripts:
- run: convert.pdf(pattern="office/book.pdf", output_dir="out")
  why: [convert-bookmarks, convert-last-line]
  onetool:
    ./out/book.md: |
      # First

      This is the text of page 1.

      # Second

      This is the text of page 2.
    ./out/book.toc.md: |
      ---
      source: office/book.pdf
      converted: 2024-05-06T07:22:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [book.md](book.md)
      ## Contents

      - [First](book.md#first) (lines 1-4)
      - [Second](book.md#second) (lines 5-8)
  pegboard:
    ./out/book.md: |
      <!-- Page 1 -->

      # First

      This is the text of page 1.

      <!-- Page 2 -->

      # Second

      This is the text of page 2.
    ./out/book.toc.md: |
      ---
      source: office/book.pdf
      converted: 2024-05-06T07:22:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [book.md](book.md)
      ## Contents

      - [First](book.md#first) (lines 3-8)
      - [Second](book.md#second) (lines 9-11)
- run: convert.pdf(pattern="office/plain.pdf", output_dir="out")
  why: [convert-last-line]
  onetool:
    ./out/plain.toc.md: |
      ---
      source: office/plain.pdf
      converted: 2024-05-06T07:25:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

      - [Page 1](plain.md#page-1) (lines 1-4)
      - [Page 2](plain.md#page-2) (lines 5-8)
  pegboard:
    ./out/plain.toc.md: |
      ---
      source: office/plain.pdf
      converted: 2024-05-06T07:25:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

      - [Page 1](plain.md#page-1) (lines 1-4)
      - [Page 2](plain.md#page-2) (lines 5-7)
- run: convert.pdf(pattern="office/scan.pdf", output_dir="out")
  why: [convert-scan, convert-last-line]
  onetool:
    returns: |-
      Converted scan.pdf: 1 pages, 1 images
      Output: <home>/project/out/scan.md
    ./out/scan.md: |
      # Page 1

      ![img_3848d5a8.png](scan_images/img_3848d5a8.png)
    ./out/scan.toc.md: |
      ---
      source: office/scan.pdf
      converted: 2024-05-06T07:30:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [scan.md](scan.md)
      ## Contents

      - [Page 1](scan.md#page-1) (lines 1-4)
    ./out/scan_images/img_3848d5a8.png: <picture (40, 40) 49d5b067>
  pegboard:
    returns: |-
      Converted scan.pdf: 1 pages, 1 images
      Warning: Page 1: scanned, or only a picture. Reading it needs OCR.
      Output: <home>/project/out/scan.md
    ./out/scan.md: |
      # Page 1

      > **Warning:** Page 1: scanned, or only a picture. Reading it needs OCR.

      ![img_3f1bd940.png](scan_images/img_3f1bd940.png)
    ./out/scan.toc.md: |
      ---
      source: office/scan.pdf
      converted: 2024-05-06T07:30:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [scan.md](scan.md)
      ## Contents

      - [Page 1](scan.md#page-1) (lines 1-5)
    ./out/scan_images/img_3f1bd940.png: <picture (40, 40) 49d5b067>
- convert.word(pattern="office/report.docx", output_dir="out")
- run: convert.powerpoint(pattern="office/deck.pptx", output_dir="out")
  why: [convert-label, convert-last-line]
  onetool:
    ./out/deck.md: |
      ## Plan

      - one
      - two

      ---

      ## Slide 2

      ![img_26aa7e89.png](deck_images/img_26aa7e89.png)

      ---
    ./out/deck.toc.md: |
      ---
      source: office/deck.pptx
      converted: 2024-05-06T07:24:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [deck.md](deck.md)
      ## Contents

        - [Plan](deck.md#plan) (lines 1-7)
        - [Slide 2](deck.md#slide-2) (lines 8-13)
  pegboard:
    ./out/deck.md: |
      ## Plan

      - one
      - two

      ---

      ## Slide 2

      ![red.png](deck_images/img_26aa7e89.png)

      ---
    ./out/deck.toc.md: |
      ---
      source: office/deck.pptx
      converted: 2024-05-06T07:24:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [deck.md](deck.md)
      ## Contents

        - [Plan](deck.md#plan) (lines 1-7)
        - [Slide 2](deck.md#slide-2) (lines 8-12)
- run: convert.powerpoint(pattern="office/deck.pptx", output_dir="out", include_notes=True)
  why: [convert-label, convert-last-line]
  onetool:
    ./out/deck.md: |
      ## Plan

      - one
      - two

      **Speaker Notes:**

      > Speak slowly

      ---

      ## Slide 2

      ![img_26aa7e89.png](deck_images/img_26aa7e89.png)

      ---
    ./out/deck.toc.md: |
      ---
      source: office/deck.pptx
      converted: 2024-05-06T07:24:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [deck.md](deck.md)
      ## Contents

        - [Plan](deck.md#plan) (lines 1-11)
        - [Slide 2](deck.md#slide-2) (lines 12-17)
  pegboard:
    ./out/deck.md: |
      ## Plan

      - one
      - two

      **Speaker Notes:**

      > Speak slowly

      ---

      ## Slide 2

      ![red.png](deck_images/img_26aa7e89.png)

      ---
    ./out/deck.toc.md: |
      ---
      source: office/deck.pptx
      converted: 2024-05-06T07:24:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [deck.md](deck.md)
      ## Contents

        - [Plan](deck.md#plan) (lines 1-11)
        - [Slide 2](deck.md#slide-2) (lines 12-16)
- run: convert.excel(pattern="office/plain.xlsx", output_dir="out")
  why: [convert-last-line]
  onetool:
    ./out/plain.toc.md: |
      ---
      source: office/plain.xlsx
      converted: 2024-05-06T07:26:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

        - [Sheet: Sheet](plain.md#sheet-sheet) (lines 1-7)
  pegboard:
    ./out/plain.toc.md: |
      ---
      source: office/plain.xlsx
      converted: 2024-05-06T07:26:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

        - [Sheet: Sheet](plain.md#sheet-sheet) (lines 1-6)
- run: convert.excel(pattern="office/sales.xlsx", output_dir="out")
  why: [convert-cells, convert-formulas, convert-last-line]
  onetool:
    returns: |-
      Converted sales.xlsx: 3 sheets, 10 rows
      Output: <home>/project/out/sales.md
    ./out/sales.md: |
      ## Sheet: Data

      | name | n | when | extra |
      | --- | --- | --- | --- |
      | Ann | 1 | 2024-01-02 03:04:05 |  |
      | bob | 2.5 | 2024-02-03 00:00:00 | True |
      |  |  |  |  |
      | Zoë |  | 01:02:00 |  |
      |  |  |  |  |
      |  |  |  |  |

      ## Sheet: Stock

      | item | count |
      | --- | --- |
      | tea | 3 |
      | rice |  |

      ## Sheet: Empty

      (empty sheet)
    ./out/sales.toc.md: |
      ---
      source: office/sales.xlsx
      converted: 2024-05-06T07:29:09Z
      pages: 3
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [sales.md](sales.md)
      ## Contents

        - [Sheet: Data](sales.md#sheet-data) (lines 1-11)
        - [Sheet: Stock](sales.md#sheet-stock) (lines 12-18)
        - [Sheet: Empty](sales.md#sheet-empty) (lines 19-22)
  pegboard:
    returns: |-
      Converted sales.xlsx: 3 sheets, 8 rows
      Warning: No result is stored for Data!D2. convert.excel(compute_formulas=True) calculates formulas.
      Output: <home>/project/out/sales.md
    ./out/sales.md: |
      > **Warning:** No result is stored for Data!D2. convert.excel(compute_formulas=True) calculates formulas.

      ## Sheet: Data

      | name | n | when | extra |
      | --- | --- | --- | --- |
      | Ann | 1 | 2024-01-02 03:04:05 | `=B2*2` (not calculated) |
      | bob | 2.5 | 2024-02-03 | True |
      |  |  |  |  |
      | Zoë |  | 01:02:00 |  |

      ## Sheet: Stock

      | item | count |
      | --- | --- |
      | tea | 3 |
      | rice |  |

      ## Sheet: Empty

      (hidden sheet)

      (empty sheet)
    ./out/sales.toc.md: |
      ---
      source: office/sales.xlsx
      converted: 2024-05-06T07:29:09Z
      pages: 3
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [sales.md](sales.md)
      ## Contents

        - [Sheet: Data](sales.md#sheet-data) (lines 3-11)
        - [Sheet: Stock](sales.md#sheet-stock) (lines 12-18)
        - [Sheet: Empty](sales.md#sheet-empty) (lines 19-23)
- run: convert.excel(pattern="office/sales.xlsx", output_dir="out", include_formulas=True)
  why: [convert-cells, convert-formulas, convert-last-line]
  onetool:
    returns: |-
      Converted sales.xlsx: 3 sheets, 10 rows
      Output: <home>/project/out/sales.md
    ./out/sales.md: |
      ## Sheet: Data

      | name | n | when | extra |
      | --- | --- | --- | --- |
      | Ann | 1 | 2024-01-02 03:04:05 | =B2*2 |
      | bob | 2.5 | 2024-02-03 00:00:00 | True |
      |  |  |  |  |
      | Zoë |  | 01:02:00 |  |
      |  |  |  |  |
      |  |  |  |  |

      **Formulas:**

      ```
      D2: =B2*2
      ```

      ## Sheet: Stock

      | item | count |
      | --- | --- |
      | tea | 3 |
      | rice |  |

      ## Sheet: Empty

      (empty sheet)
    ./out/sales.toc.md: |
      ---
      source: office/sales.xlsx
      converted: 2024-05-06T07:29:09Z
      pages: 3
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [sales.md](sales.md)
      ## Contents

        - [Sheet: Data](sales.md#sheet-data) (lines 1-17)
        - [Sheet: Stock](sales.md#sheet-stock) (lines 18-24)
        - [Sheet: Empty](sales.md#sheet-empty) (lines 25-28)
  pegboard:
    returns: |-
      Converted sales.xlsx: 3 sheets, 8 rows
      Warning: No result is stored for Data!D2. convert.excel(compute_formulas=True) calculates formulas.
      Output: <home>/project/out/sales.md
    ./out/sales.md: |
      > **Warning:** No result is stored for Data!D2. convert.excel(compute_formulas=True) calculates formulas.

      ## Sheet: Data

      | name | n | when | extra |
      | --- | --- | --- | --- |
      | Ann | 1 | 2024-01-02 03:04:05 | `=B2*2` (not calculated) |
      | bob | 2.5 | 2024-02-03 | True |
      |  |  |  |  |
      | Zoë |  | 01:02:00 |  |

      **Formulas:**

      ```
      D2: =B2*2
      ```

      ## Sheet: Stock

      | item | count |
      | --- | --- |
      | tea | 3 |
      | rice |  |

      ## Sheet: Empty

      (hidden sheet)

      (empty sheet)
    ./out/sales.toc.md: |
      ---
      source: office/sales.xlsx
      converted: 2024-05-06T07:29:09Z
      pages: 3
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [sales.md](sales.md)
      ## Contents

        - [Sheet: Data](sales.md#sheet-data) (lines 3-17)
        - [Sheet: Stock](sales.md#sheet-stock) (lines 18-24)
        - [Sheet: Empty](sales.md#sheet-empty) (lines 25-29)
- run: |-
    convert.excel(pattern="office/sales.xlsx", output_dir="out", compute_formulas=True)
    line = file.grep(pattern="Ann", path="out", context=0)
    file.delete(path="out", recursive=True, backup=False)
    line.partition("|")[2]
  why: [convert-formulas]
  onetool: {returns: ' Ann | 1 | 2024-01-02 03:04:05 |  |'}
  pegboard: {returns: ' Ann | 1 | 2024-01-02 03:04:05 | 2 |'}
- run: convert.auto(pattern="office/plain.x*", output_dir="out")
  why: [convert-last-line]
  onetool:
    ./out/plain.toc.md: |
      ---
      source: office/plain.xlsx
      converted: 2024-05-06T07:26:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

        - [Sheet: Sheet](plain.md#sheet-sheet) (lines 1-7)
  pegboard:
    ./out/plain.toc.md: |
      ---
      source: office/plain.xlsx
      converted: 2024-05-06T07:26:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

        - [Sheet: Sheet](plain.md#sheet-sheet) (lines 1-6)
- run: cv.auto(pattern="office/plain.*", output_dir="out")
  why: [convert-several]
  onetool: {returns: 'Error: asyncio.run() cannot be called from a running event loop'}
  pegboard:
    returns: |-
      Converted 2 files, 0 failed
      Converted plain.pdf
      Output: <home>/project/out/plain.md
      Converted plain.xlsx
      Warning: The name plain.md is taken, so this is plain.xlsx.md.
      Output: <home>/project/out/plain.xlsx.md
    ./out: <folder>
    ./out/plain.md: |
      # Page 1

      This is the text of page 1.

      # Page 2

      This is the text of page 2.
    ./out/plain.toc.md: |
      ---
      source: office/plain.pdf
      converted: 2024-05-06T07:25:09Z
      pages: 2
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.md](plain.md)
      ## Contents

      - [Page 1](plain.md#page-1) (lines 1-4)
      - [Page 2](plain.md#page-2) (lines 5-7)
    ./out/plain.xlsx.md: |
      ## Sheet: Sheet

      | a | b | c |
      | --- | --- | --- |
      | 1 | 2 | 3 |
      | 4 | 5 | 6 |
    ./out/plain.xlsx.toc.md: |
      ---
      source: office/plain.xlsx
      converted: 2024-05-06T07:26:09Z
      pages: 1
      checksum: sha256:<checksum>
      ---

      # Table of Contents

      **Document:** [plain.xlsx.md](plain.xlsx.md)
      ## Contents

        - [Sheet: Sheet](plain.xlsx.md#sheet-sheet) (lines 1-6)
- run: convert.pdf(pattern="absent*.pdf", output_dir="out")
  fails: absent
- run: convert.pdf(pattern="office/damaged.pdf", output_dir="docs")
  fails: damaged.pdf
