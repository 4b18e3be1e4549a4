scripts:
- run: excel.read(filepath="office/sales.xlsx")
  why: [excel-formula, excel-end]
  onetool:
    returns:
    - [name, n, when, extra]
    - [Ann, 1, '2024-01-02T03:04:05', '']
    - [bob, 2.5, '2024-02-03T00:00:00', true]
    - ['', '', '', '']
    - [Zoë, '', '01:02:00', '']
    - ['', '', '', '']
    - ['', '', '', '']
  pegboard:
    returns:
    - [name, n, when, extra]
    - [Ann, 1, '2024-01-02T03:04:05', =B2*2]
    - [bob, 2.5, '2024-02-03T00:00:00', true]
    - ['', '', '', '']
    - [Zoë, '', '01:02:00', '']
- excel.read(filepath="office/sales.xlsx", sheet_name="Stock")
- xls.read(filepath="office/sales.xlsx", start_cell="B2", end_cell="C3")
- excel.read(filepath="office/plain.xlsx", start_cell="C3", end_cell="D4")
- excel.read(filepath="office/plain.xlsx", start_cell="A9")
- run: excel.read(filepath="office/sales.xlsx", sheet_name="Empty")
  why: [excel-end]
  onetool: {returns: No data in worksheet}
  pegboard: {returns: []}
- |-
  about = excel.info(filepath="office/sales.xlsx", include_ranges=True)
  about | {"size": about["size"] == f"{file.info(path='office/sales.xlsx')['size']:,} bytes"}
- excel.sheets(filepath="office/sales.xlsx")
- '[excel.used_range(filepath="office/sales.xlsx", sheet_name=name) for name in (None, "Stock", "Empty")]'
- excel.formulas(filepath="office/sales.xlsx")
- excel.hyperlinks(filepath="office/sales.xlsx")
- excel.merged_cells(filepath="office/sales.xlsx")
- excel.named_ranges(filepath="office/sales.xlsx")
- excel.search(filepath="office/sales.xlsx", pattern="*n*")
- excel.search(filepath="office/sales.xlsx", pattern="?ob")
- excel.search(filepath="office/sales.xlsx", pattern="^[12]", regex=True)
- excel.search(filepath="office/sales.xlsx", pattern="True")
- excel.search(filepath="office/sales.xlsx", pattern="*e*", sheet_name="Stock", first_only=True)
- excel.search(filepath="office/sales.xlsx", pattern="absent")
- '[excel.tables(filepath="office/sales.xlsx"), excel.tables(filepath="office/sales.xlsx", sheet_name="Stock")]'
- excel.table_info(filepath="office/sales.xlsx", table_name="Items", sheet_name="Stock")
- excel.table_data(filepath="office/sales.xlsx", table_name="Items", sheet_name="Stock")
- excel.table_data(filepath="office/sales.xlsx", table_name="Items", sheet_name="Stock", row_index=0)
- '[excel.cell_range(cell="A1", right=5, down=5), excel.cell_range(cell="B2"), excel.cell_range(cell="B2:C3", up=1, left=1)]'
- '[excel.cell_shift(cell="B2", rows=1, cols=-1), excel.cell_shift(cell="A1:B2", rows=1), excel.cell_shift(cell="Z1", cols=1)]'
- excel.create(filepath="new/book.xlsx")
- excel.create(filepath="book.xlsx", sheet_name="Mine")
- excel.create(filepath="book.xlsx", sheet_names=["A", "B"])
- run: excel.create(filepath="office/plain.xlsx")
  why: [excel-create]
  onetool:
    returns: 'Created workbook: office/plain.xlsx'
    ./office/plain.xlsx Sheet!A1: <removed>
    ./office/plain.xlsx Sheet!B1: <removed>
    ./office/plain.xlsx Sheet!C1: <removed>
    ./office/plain.xlsx Sheet!A2: <removed>
    ./office/plain.xlsx Sheet!B2: <removed>
    ./office/plain.xlsx Sheet!C2: <removed>
    ./office/plain.xlsx Sheet!A3: <removed>
    ./office/plain.xlsx Sheet!B3: <removed>
    ./office/plain.xlsx Sheet!C3: <removed>
    ./office/plain.xlsx sheets: [Sheet1 visible]
    ./office/plain.xlsx active: Sheet1
  pegboard: {raises: office/plain.xlsx already exists}
- excel.add_sheet(filepath="office/sales.xlsx", sheet_name="More")
- run: excel.write(filepath="office/sales.xlsx", data=[["x", 1, 2.5], [True, None, "=B9*2"]], start_cell="A9")
  why: [excel-text]
  onetool: {returns: Wrote 2 rows to Data, ./office/sales.xlsx Data!C10: f =B9*2}
  pegboard: {returns: 'Wrote 2 rows to Data. Stored 1 value starting with = as text: pass formulas=True for formulas', ./office/sales.xlsx Data!C10: s =B9*2}
- run: excel.write(filepath="office/sales.xlsx", data=[["007", "2024-01-02"]], sheet_name="Stock", start_cell="D1")
  why: [excel-text]
  onetool: {returns: Wrote 1 row to Stock}
  pegboard: {returns: 'Wrote 1 row to Stock. Stored 1 ISO date as text: pass dates=True for real dates'}
- excel.write(filepath="office/plain.xlsx", data=[[None, "é"]])
- excel.write(filepath="book.xlsx", data=[[1]], create_if_missing=True)
- |-
  excel.write(filepath="book.xlsx", data=[[1, "a"]], sheet_name="Mine", create_if_missing=True)
  excel.read(filepath="book.xlsx")
- excel.formula(filepath="office/plain.xlsx", cell="D2", formula="SUM(A2:C2)")
- run: |-
    excel.formula(filepath="office/plain.xlsx", cell="D2", formula="=A2")
    [excel.formulas(filepath="office/plain.xlsx"), excel.read(filepath="office/plain.xlsx")]
  why: [excel-formula]
  onetool: {returns: [[{cell: D2, formula: =A2}], [[a, b, c, ''], [1, 2, 3, ''], [4, 5, 6, '']]]}
  pegboard: {returns: [[{cell: D2, formula: =A2}], [[a, b, c, ''], [1, 2, 3, =A2], [4, 5, 6, '']]]}
- excel.create_table(filepath="office/plain.xlsx", data_range="A1:C3")
- |-
  excel.create_table(filepath="office/plain.xlsx", data_range="A1:B2", table_name="Mine")
  excel.table_data(filepath="office/plain.xlsx", table_name="Mine")
- excel.copy_range(filepath="office/plain.xlsx", source_range="A1:B2", target_cell="E5")
- excel.copy_range(filepath="office/sales.xlsx", source_range="B3:C3", target_cell="A1", target_sheet="Empty")
- run: excel.copy_range(filepath="office/sales.xlsx", source_range="D2:D2", target_cell="D5")
  why: [excel-copy]
  onetool: {returns: 'Copied D2:D2 to D5:D5', ./office/sales.xlsx Data!D5: f =B2*2}
  pegboard: {returns: Copied D2 to D5, ./office/sales.xlsx Data!D5: f =B5*2}
- excel.insert_rows(filepath="office/plain.xlsx", row=2, count=2)
- excel.insert_cols(filepath="office/plain.xlsx", col="B")
- excel.insert_cols(filepath="office/plain.xlsx", col=1, count=2)
- excel.delete_rows(filepath="office/plain.xlsx", row=2)
- excel.delete_cols(filepath="office/plain.xlsx", col="A", count=2)
- run: excel.insert_rows(filepath="office/sales.xlsx", row=1)
  why: [excel-move]
  onetool: {./office/sales.xlsx Data!A2: 's name to https://site.test/', ./office/sales.xlsx Data!A3: s Ann, ./office/sales.xlsx Data!D3: f =B2*2}
  pegboard:
    ./office/sales.xlsx Data!A2: s name
    ./office/sales.xlsx Data!A3: s Ann to https://site.test/
    ./office/sales.xlsx Data!D3: f =B3*2
    ./office/sales.xlsx name Names: Data!$A$3:$A$4
    ./office/sales.xlsx Data merged: ['A8:B8']
- run: excel.insert_rows(filepath="office/sales.xlsx", row=3, sheet_name="Stock")
  why: [excel-move]
  pegboard: {./office/sales.xlsx table Items: [Stock, 'A1:B4', item, count]}
- run: excel.read(filepath="absent.xlsx")
  fails: absent.xlsx
- run: excel.read(filepath="office/sales.xlsx", sheet_name="Absent")
  fails: Absent
- run: excel.add_sheet(filepath="office/sales.xlsx", sheet_name="Data")
  fails: Data
- run: excel.write(filepath="office/plain.xlsx", data=[])
  fails: data
- run: excel.table_data(filepath="office/sales.xlsx", table_name="Items", sheet_name="Stock", row_index=9)
  fails: '9'
- run: excel.cell_shift(cell="A1", rows=-1)
  fails: A1
