"""What the `excel` pack's edits change, and what they keep. openpyxl reads them back."""

import datetime
import re

import openpyxl
import pytest
import xlsxwriter
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from agent import Agent
from workbooks import SHEET, by_openpyxl, crowded, found, parts, patch, plain, sample, values, with_rows


@pytest.fixture(scope="module")
def config():
    return {}


@pytest.fixture
def project(shared_home):
    return shared_home.project


def test_a_workbook_from_nothing(agent, project):
    script = """F = 'new/a.xlsx'
[
    excel.create(F, sheet_names=['A & B', 'C']),
    excel.add_sheet(F, 'D'),
    excel.write(F, [['Name', 'n'], ['Ann', 1], ['Bo', 2.5]]),
    excel.formula(F, 'C2', 'IFNA(B2*$B$2,0)'),
    excel.create_table(F, 'A1:B3'),
    excel.copy_range(F, 'B2:C2', 'A1', target_sheet='D'),
    excel.write('made.xlsx', [[True]], 'Q', 'B1', create_if_missing=True),
]"""
    assert agent.value(script) == [
        "Created workbook: new/a.xlsx",
        "Created sheet: D",
        "Wrote 3 rows to A & B",
        "Applied formula to C2: =IFNA(B2*$B$2,0)",
        "Created table 'Table1' from A1:B3",
        "Copied B2:C2 to A1:B1",
        "Wrote 1 row to Q",
    ]
    path = project / "new/a.xlsx"
    book = openpyxl.load_workbook(path)
    assert (book.sheetnames, book.active.tables.items()) == (["A & B", "C", "D"], [("Table1", "A1:B3")])
    assert values(path) == [["Name", "n", None], ["Ann", 1, "=_xlfn.IFNA(B2*$B$2,0)"], ["Bo", 2.5, None]]
    assert values(path, "D") == [[1, "=_xlfn.IFNA(A1*$B$2,0)"]]
    assert values(project / "made.xlsx", "Q") == [[None, True]]


def test_create_replaces_only_when_asked(agent, project):
    path = plain(project / "a.xlsx", [[1]])
    assert "overwrite=True" in agent.error("excel.create('a.xlsx')")
    assert values(path) == [[1]]
    agent.text("excel.create('a.xlsx', overwrite=True)")
    assert values(path, "Sheet1") == []


def test_text_stays_text(agent, project):
    path = plain(project / "a.xlsx", [])
    texts = ["=1+1", "007", "2024-02-03", "TRUE", " <a & b>\n", "#N/A", "é😀", "bell\a\r", "_x0041_"]
    assert agent.text(f"excel.write('a.xlsx', [{texts!r}])") == (
        "Wrote 1 row to Data. Stored 1 value starting with = as text: pass formulas=True for formulas. "
        "Stored 1 ISO date as text: pass dates=True for real dates"
    )
    assert agent.value("excel.read('a.xlsx')") == [texts]
    assert {cell.data_type for cell in openpyxl.load_workbook(path).active[1]} == {"s"}
    assert agent.text("excel.write('a.xlsx', [['=1+1']], formulas=True)") == "Wrote 1 row to Data"
    assert agent.value("excel.formulas('a.xlsx')") == [{"cell": "A1", "formula": "=1+1"}]


@pytest.mark.parametrize("is_1904", [False, True])
def test_dates_become_dates_and_keep_the_cell_s_look(agent, project, is_1904):
    with by_openpyxl(project / "a.xlsx") as sheet:
        sheet["A1"].font = Font(bold=True)
        sheet["B1"].number_format = "d.m.yy h:mm"
        if is_1904:
            sheet.parent.epoch = CALENDAR_MAC_1904
    row = [
        datetime.date(2024, 2, 3),
        datetime.datetime(1999, 1, 2, 3, 4, 5),
        datetime.time(1, 2),
        "2024-13-01",
    ]
    agent.text(f"import datetime\nexcel.write('a.xlsx', [{row!r}], dates=True)")
    assert values(project / "a.xlsx") == [[datetime.datetime(2024, 2, 3), *row[1:]]]
    sheet = openpyxl.load_workbook(project / "a.xlsx").active
    assert (sheet["A1"].font.b, sheet["B1"].number_format) == (True, "d.m.yy h:mm")


def test_a_decimal_is_a_number_and_its_text_stays_text(agent, project):
    path = plain(project / "a.xlsx", [[None]])
    start = "from datetime import date\nfrom decimal import Decimal\nprice = Decimal('12.50')\n"
    row = "[price, price, Decimal('1E+3'), '7.50', date(2024, 2, 3)]"
    assert "Stored 1 decimal number as text" in agent.text(f"{start}excel.write('a.xlsx', [{row}])")
    written = [[12.5, 12.5, 1000, "7.50", datetime.datetime(2024, 2, 3)]]
    assert values(path) == written
    assert "told apart" in agent.error(f"{start}excel.write('a.xlsx', [['12.50', price]])")
    assert "cannot hold" in agent.error(f"{start}excel.write('a.xlsx', [[Decimal('NaN')]])")
    assert values(path) == written


def test_an_empty_text_empties_a_cell_and_none_or_a_short_row_leaves_it(agent, project):
    path = plain(project / "a.xlsx", [[1, 2, 3], [4, 5, 6]])
    agent.text("excel.write('a.xlsx', [[None, '', 7], [8]])")
    assert values(path) == [[1, None, 7], [8, 5, 6]]


def test_a_copy_may_overlap_its_source(agent, project):
    path = plain(project / "a.xlsx", [[1, "=A1"], [None, "b"], [3, "c"]])
    agent.text("excel.copy_range('a.xlsx', 'A1:B2', 'A2')")
    assert values(path) == [[1, "=A1"], [1, "=A2"], [None, "b"]]


def test_a_write_keeps_all_else_byte_for_byte(agent, project):
    path = crowded(project / "a.xlsx")
    before = parts(path)
    agent.text("excel.write('a.xlsx', [['x']], start_cell='A20')")
    after = parts(path)
    assert list(after) == list(before)
    assert {name for name in before if before[name] != after[name]} <= {SHEET, "xl/workbook.xml"}
    assert after[SHEET].split(b"</sheetData>")[1] == before[SHEET].split(b"</sheetData>")[1]
    assert set(re.findall(b"<c .*?</c>", before[SHEET])) < set(re.findall(b"<c .*?</c>", after[SHEET]))


def test_only_stale_results_go(agent, project):
    sample(project, "libreoffice.xlsx")
    agent.text("excel.write('libreoffice.xlsx', [[30]], start_cell='C4')")
    sales = agent.value("excel.read('libreoffice.xlsx', start_cell='C4')")
    assert (sales[0][2], sales[1][2], sales[4][0]) == ("=C4*2", 9, "=SUM(C4:C7)")
    assert agent.value("excel.read('libreoffice.xlsx', 'Summary')") == [["=Sales!C8+1", "=SUM(Counts)", 10]]


def test_results_go_stale_through_tables_and_arrays(agent, project):
    crowded(project / "a.xlsx")
    agent.text("excel.write('a.xlsx', [[5]], start_cell='D6')")
    assert agent.value("excel.read('a.xlsx', 'Other', end_cell='A3')") == [[3], ["=SUM(Stock[Price])"], [2]]
    assert agent.value("excel.read('a.xlsx', None, 'H4', 'H6')") == [["=_xlfn._xlws.SORT(D4:D6)"]] * 3


@pytest.mark.parametrize(
    "formula", ['INDIRECT("A"&1)', "OFFSET(A2,-1,0)", "SUM(A:A)", "SUMIF(C1:D1,1,Data!Z9)"]
)
def test_a_result_goes_when_it_may_be_stale(agent, project, formula):
    escaped = formula.replace("&", "&amp;")
    with_rows(project / "a.xlsx", f"<row><c><v>1</v></c><c><f>{escaped}</f><v>1</v></c></row>")
    agent.text("excel.write('a.xlsx', [[2]])")
    assert agent.value("excel.read('a.xlsx')") == [[2, f"={formula}"]]


def test_a_shared_formula_outlives_its_first_cell(agent, project):
    first = '<row><c><f t="shared" si="0" ref="A1:A2">B1+$B$1</f><v>1</v></c></row>'
    path = with_rows(project / "a.xlsx", first + '<row><c><f t="shared" si="0"/><v>1</v></c></row>')
    agent.text("excel.write('a.xlsx', [[7]])")
    assert values(path) == [[7], ["=B2+$B$1"]]


def test_a_shared_formula_counts_from_the_cell_that_holds_it(agent, project):
    first = '<row><c r="B1"><f t="shared" si="0" ref="A1:B2">D1</f></c></row>'
    with_rows(project / "a.xlsx", first + '<row><c><f t="shared" si="0"/></c></row>')
    assert agent.value("excel.formulas('a.xlsx')[1]") == {"cell": "A2", "formula": "=C2"}


def test_a_table_s_formula_stays_that_of_its_first_row(agent, project):
    with xlsxwriter.Workbook(project / "a.xlsx") as book:
        book.add_worksheet().add_table("A1:A3", {"columns": [{"header": "a", "formula": "=C2"}]})
    agent.text("excel.insert_rows('a.xlsx', 2, 2)\nexcel.insert_rows('a.xlsx', 1)")
    table = openpyxl.load_workbook(project / "a.xlsx").active.tables["Table1"]
    assert (table.ref, table.tableColumns[0].calculatedColumnFormula.attr_text) == ("A2:A6", "C3")


def test_a_filter_on_whole_columns_follows(agent, project):
    with by_openpyxl(project / "a.xlsx", [["a", "b"], [1, 2]]) as sheet:
        sheet.auto_filter.ref = "A:B"
        sheet.auto_filter.add_filter_column(1, ["2"])
    agent.text("excel.insert_cols('a.xlsx', 'B')")
    moved = openpyxl.load_workbook(project / "a.xlsx").active.auto_filter
    assert (moved.ref, moved.filterColumn[0].colId) == ("A1:C1048576", 2)


def test_a_sheet_whose_xml_has_a_prefix(agent, project):
    path = plain(project / "a.xlsx", [[1, "=A1"]])
    prefixed = re.sub(r"<(/?)(?=\w)", r"<\1x:", parts(path)[SHEET].decode()).replace("xmlns=", "xmlns:x=")
    patch(path, {SHEET: prefixed})
    agent.text("excel.insert_rows('a.xlsx', 1)\nexcel.write('a.xlsx', [['a', 2]])")
    assert values(path) == [["a", 2], [1, "=A2"]]


def layout(path):
    book = openpyxl.load_workbook(path)
    sheet = book["My data"]
    cells = [cell for row in sheet.iter_rows() for cell in row]
    return {
        "formulas": found(path, SHEET, r"<f\b.*?>(.*?)</f>") + [row[0] for row in values(path, "Other")[:3]],
        "array": found(path, SHEET, r'<f t="array" ref="(.*?)"'),
        "name": book.defined_names["Counts"].value,
        "print": sheet.print_area,
        "merge": str(sheet.merged_cells),
        "table": (sheet.tables["Stock"].ref, sheet.tables["Stock"].autoFilter.ref),
        "note": [cell.coordinate for cell in cells if cell.comment],
        "box": found(path, "xl/drawings/vmlDrawing1.vml", r"<x:(?:Row|Column)>(\d+)"),
        "links": [cell.coordinate for cell in cells if cell.hyperlink]
        + [book["Other"]["A4"].hyperlink.location],
        "validation": [(str(each.sqref), each.formula1) for each in sheet.data_validations.dataValidation],
        "extensions": found(path, SHEET, r"<xm:\w+>(.*?)<"),
        "chart": found(path, "xl/charts/chart1.xml", "<c:f>(.*?)<"),
        "picture": found(path, "xl/drawings/drawing1.xml", r"<xdr:(?:col|row)>(\d+)")[:2],
        "wide": [name for name, column in sheet.column_dimensions.items() if column.width > 30],
        "tall": [number for number, row in sheet.row_dimensions.items() if row.height],
        "page": (sheet.freeze_panes, [each.id for each in sheet.row_breaks.brk]),
    }


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_everything_follows_inserted_rows_and_columns_and_comes_back(agent, project):
    path = crowded(project / "a.xlsx")
    before = layout(path)
    assert agent.text("excel.insert_rows('a.xlsx', 2, 2)") == "Inserted 2 rows at row 2"
    assert agent.text("excel.insert_cols('a.xlsx', 1)") == "Inserted 1 column at column A"
    assert layout(path) == {
        "formulas": ["_xlfn._xlws.SORT(E6:E8)", "SUM(D6:D8)", "='My data'!$D$8", *before["formulas"][3:]],
        "array": ["I6:I8"],
        "name": "'My data'!$D$6:$D$8",
        "print": "'My data'!$B$1:$E$11",
        "merge": "C1:E1",
        "table": ("C5:E8", "C5:E8"),
        "note": ["C7"],
        "box": ["6", "2"],
        "links": ["C11", "'My data'!D10"],
        "validation": [("D6:D8", "D6<E6")],
        "extensions": ["E6:E8", "'My data'!D7:E7", "G7"],
        "chart": ["'My data'!$D$6:$D$8"],
        "picture": ["10", "11"],
        "wide": ["E"],
        "tall": [7],
        "page": ("A6", [9]),
    }
    assert agent.text("excel.delete_rows('a.xlsx', 2, 2)") == "Deleted 2 rows starting at row 2"
    assert agent.text("excel.delete_cols('a.xlsx', 'a')") == "Deleted 1 column starting at column A"
    assert layout(path) == before


@pytest.mark.filterwarnings("ignore:.*extension is not supported")
def test_what_is_on_deleted_rows_goes(agent, project):
    path = crowded(project / "a.xlsx")
    agent.text("excel.delete_cols('a.xlsx', 'H')\nexcel.delete_rows('a.xlsx', 4, 2)")
    after = layout(path)
    assert after["formulas"][:2] == ["SUM(C4:C4)", "='My data'!$C$4"]
    assert (after["table"], after["validation"]) == (("B3:D4", "B3:D4"), [("C4", "C4<D4")])
    assert (after["note"], after["box"], after["tall"], after["extensions"]) == ([], [], [], ["D4"])
    assert found(path, SHEET, "sparkline") == []


def test_a_reference_to_a_deleted_cell_is_broken(agent, project):
    formulas = ["=A2", "=SUM(A2:A3)", "=SUM(A:A,2:4)", '=data!A3&"A3"', "=LOG10(A3)", "=[1]Data!A3"]
    path = plain(project / "a.xlsx", [formulas, [1], [2]])
    agent.text("excel.delete_rows('a.xlsx', 2)")
    assert values(path)[0] == [
        "=#REF!",
        "=SUM(A2:A2)",
        "=SUM(A:A,2:3)",
        '=data!A2&"A3"',
        "=LOG10(A2)",
        formulas[5],
    ]


def test_a_pivot_table_follows_its_source_and_its_place(agent, project):
    path = sample(project, "pivot.xlsx")
    agent.text(
        "excel.insert_rows('pivot.xlsx', 5, 1, 'Sales')\nexcel.insert_cols('pivot.xlsx', 1, 1, 'Summary')"
    )
    (pivot,) = openpyxl.load_workbook(path)["Summary"]._pivots
    assert (pivot.location.ref, pivot.cache.cacheSource.worksheetSource.ref) == ("E7:F12", "B3:C8")
    assert "cut the pivot table" in agent.error("excel.delete_rows('pivot.xlsx', 8, 1, 'Summary')")
    assert "fields of the pivot table" in agent.error("excel.delete_cols('pivot.xlsx', 'C', 1, 'Sales')")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("write(F, [])", "No data provided"),
        ("write(F, [[1, [2]]], start_cell='A20')", "B20: a cell cannot hold a list"),
        ("write(F, [[2**53 + 1]])", "would round"),
        ("write(F, [['x' * 32768]])", "32767 characters"),
        ("write(F, [['1899-01-01']], dates=True)", "before the workbook's first date"),
        ("write(F, [[1, 2]], start_cell='XFD1')", "off the sheet"),
        ("write(F, [[1]], start_cell='C1')", "merged cells B1:D1"),
        ("write(F, [['Thing']], start_cell='B3')", "header of the table Stock"),
        ("write(F, [[1]], start_cell='H5')", "array formula in H4:H6"),
        ("formula(F, 'A1', '=SUM(A2')", "unmatched parentheses"),
        ("formula(F, 'A1', '=SUM(A2;A3)')", "needs commas"),
        ("add_sheet(F, 'other')", "already exists"),
        ("add_sheet(F, 'a/b')", "cannot name a sheet"),
        ("copy_range(F, 'A1:XFD1048576', 'A1')", "over the limit"),
        ("copy_range(F, 'B4', 'A1', target_sheet='z')", "Sheet 'z' not found"),
        ("create_table(F, 'C5:E7')", "the table in B3:D6"),
        ("create_table(F, 'K1:L2')", "K1 cannot be a table's header"),
        ("create_table(F, 'B9:B10', 'counts')", "already exists"),
        ("create_table(F, 'B9:B10', 'T1')", "cannot name a table"),
        ("insert_rows(F, 0)", "rows go from 1"),
        ("insert_rows(F, 1, 1048570)", "push cells off the sheet"),
        ("insert_rows(F, 5)", "split the array formula"),
        ("insert_cols(F, 'C')", "columns of the table Stock"),
        ("delete_rows(F, 3)", "header of the table Stock"),
        ("delete_cols(F, 'A1')", "not a column"),
    ],
)
def test_a_refused_edit_changes_nothing(agent, project, call, cause):
    before = crowded(project / "a.xlsx").read_bytes()
    assert cause in agent.error(f"F = 'a.xlsx'\nexcel.{call}")
    assert (project / "a.xlsx").read_bytes() == before


def test_a_reference_over_several_sheets_cannot_follow_one(agent, project):
    with by_openpyxl(project / "a.xlsx", [["=SUM(Data:Last!B2)"]]) as sheet:
        sheet.parent.create_sheet("Last")
    assert "covers several sheets" in agent.error("excel.insert_rows('a.xlsx', 2)")


def test_two_clients_lose_no_edit(agent, shared_home, project):
    script = "for row in range(1, 7):\n    excel.write('both.xlsx', [[row]], None, f'{}{{row}}', True)"
    other = Agent(shared_home)
    for running in [agent.begin(script.format("A")), other.begin(script.format("B"))]:
        assert not running.result().is_error
    assert values(project / "both.xlsx") == [[row, row] for row in range(1, 7)]
