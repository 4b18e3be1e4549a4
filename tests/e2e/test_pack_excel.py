"""What the `excel` pack reads, and which files it refuses."""

import datetime
import zipfile

import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from workbooks import SHEET, by_openpyxl, crowded, parts, patch, plain, sample, with_rows

SALES = [
    ["", "Sales in 2024", "", "", ""],
    ["", "", "", "", ""],
    ["", "Item", "Count", "Day", "Double"],
    ["", "Tea", 3, "2024-02-03T00:00:00", 6],
    ["", "007", 4.5, "2024-01-02T03:04:05", 9],
    ["", "", "", "", ""],
    ["", "Café", 5, "3/2/2024", 10],
    ["", "Total", 12.5, "01:02:00", ""],
]


@pytest.fixture(scope="module")
def config():
    return {}


@pytest.fixture
def project(shared_home):
    return shared_home.project


@pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice.xls", "libreoffice.ods"])
def test_each_format_reads_alike(agent, project, name):
    sample(project, name)
    assert agent.value(f"excel.read('{name}')") == SALES
    assert agent.value(f"xls.read('{name}', 'summary', end_cell='C1')") == [[13.5, 12.5, 10]]
    assert agent.text(f"excel.used_range('{name}')") == "B1:E8"
    assert agent.value(f"[each['cell'] for each in excel.formulas('{name}')]") == ["E4", "E5", "E7", "C8"]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("read(F, start_cell='D7')", [["3/2/2024", 10], ["01:02:00", ""]]),
        ("read(F, None, 'E7', 'F9')", [[10, ""], ["", ""], ["", ""]]),
        ("read(F, start_cell='A9')", []),
        ("search(F, 'T*')", [{"cell": "B4", "value": "Tea"}, {"cell": "B8", "value": "Total"}]),
        ("search(F, 'T*', first_only=True)", [{"cell": "B4", "value": "Tea"}]),
        ("search(F, 'te?') + excel.search(F, 'Te') + excel.search(F, '*SUM*')", []),
        ("search(F, '4.5')", [{"cell": "C5", "value": "4.5"}]),
        ("search(F, '-01-', regex=True)", [{"cell": "D5", "value": "2024-01-02 03:04:05"}]),
        ("merged_cells(F)", ["B1:E1"]),
        ("formulas(F, 'Summary')[0]", {"cell": "A1", "formula": "=Sales!C8+1"}),
        ("cell_range('A1', right=5, down=5)", "A1:F6"),
        ("cell_range('B2:C3', up=1, left=1)", "A1:C3"),
        ("cell_range('b2')", "B2"),
        ("cell_shift('B2', rows=1, cols=-1)", "A3"),
        ("cell_shift('Z1:AA2', 1, 1)", "AA2:AB3"),
    ],
)
def test_a_question(agent, project, call, expected):
    sample(project, "libreoffice.xlsx")
    assert agent.value(f"F = 'libreoffice.xlsx'\n[excel.{call}]") == [expected]


def test_tables_names_and_links(agent, project):
    size = crowded(project / "a.xlsx").stat().st_size
    ranges = {"My data": "B1:H9", "Other": "A1:A4"}
    info = {"file": "a.xlsx", "sheets": list(ranges), "size": f"{size:,} bytes", "ranges": ranges}
    assert agent.value("excel.info('a.xlsx', include_ranges=True)") == info
    assert agent.value("excel.tables('a.xlsx')") == [{"name": "Stock", "ref": "B3:D6"}]
    headers = ["Item", "Count", "Price"]
    table = {"name": "Stock", "ref": "B3:D6", "headers": headers, "row_count": 3, "has_totals": False}
    assert agent.value("excel.table_info('a.xlsx', 'Stock')") == table
    rows = [dict(zip(headers, row, strict=True)) for row in [["a", 1, 10], ["b", 2, 20], ["c", 3, 30]]]
    assert agent.value("excel.table_data('a.xlsx', 'Stock')") == rows
    assert agent.value("excel.table_data('a.xlsx', 'Stock', 1)") == rows[1]
    assert "Row index 3 out of range (0-2)" in agent.error("excel.table_data('a.xlsx', 'Stock', 3)")
    assert "'Stock' not found" in agent.error("excel.table_info('a.xlsx', 'Stock', 'Other')")
    counts = "'My data'!$C$4:$C$6"
    names = [{"name": "Counts", "value": counts, "destinations": [counts]}]
    assert agent.value("excel.named_ranges('a.xlsx')") == names
    assert agent.value("excel.hyperlinks('a.xlsx') + excel.hyperlinks('a.xlsx', 'Other')") == [
        {"cell": "B9", "target": "https://example.com/", "display": "Site"},
        {"cell": "A4", "target": "#'My data'!C8", "display": "Total"},
    ]


def test_the_active_sheet_is_the_default(agent, project):
    with by_openpyxl(project / "a.xlsx") as first:
        first.parent.create_sheet("Second").append([True, "#N/A"])
        first.parent.active = 1
        first.sheet_state = "hidden"
    states = [{"name": "Data", "state": "hidden"}, {"name": "Second", "state": "visible"}]
    assert agent.value("excel.sheets('a.xlsx')") == states
    assert agent.value("excel.read('a.xlsx')") == [[True, "#N/A"]]
    assert agent.value("[excel.read('a.xlsx', 'Data'), excel.used_range('a.xlsx', 'Data')]") == [[], "A1:A1"]


@pytest.mark.parametrize("is_1904", [False, True])
def test_dates_in_both_date_systems(agent, project, is_1904):
    row = [
        datetime.datetime(2024, 2, 29, 23, 59, 59, 250_000),
        datetime.time(0),
        datetime.timedelta(hours=26),
    ]
    with by_openpyxl(project / "a.xlsx", [row]) as sheet:
        if is_1904:
            sheet.parent.epoch = CALENDAR_MAC_1904
    assert agent.value("excel.read('a.xlsx')") == [["2024-02-29T23:59:59.250000", "00:00:00", "26:00:00"]]


def test_a_formula_that_was_never_calculated_is_not_empty_or_zero(agent, project):
    plain(project / "a.xlsx", [[0, "=A1+1"]])
    with xlsxwriter.Workbook(project / "b.xlsx") as book:
        book.add_worksheet().write_row("A1", [0, "=A1+1"])
    assert agent.value("excel.read('a.xlsx') + excel.read('b.xlsx')") == [[0, "=A1+1"]] * 2


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("read('gone.xlsx')", "gone.xlsx does not exist"),
        ("read('a.xlsx', 'z')", "Sheet 'z' not found. Available: Data"),
        ("read('a.xlsx', end_cell='XFD1048576')", "17179869184 cells, over the limit"),
        ("read('corners.xlsx')", "17179869184 cells, over the limit"),
        ("read('a.xlsx', start_cell='A0')", "'A0' is not a cell"),
        ("read('a.xlsx', None, 'B2', 'A1')", "above or left of"),
        ("search('a.xlsx', '(', regex=True)", "The pattern is unusable"),
        ("cell_shift('A1', rows=-1)", "off the sheet"),
        ("tables('libreoffice.ods')", "Tables cannot be read from this format"),
        ("write('libreoffice.ods', [[1]])", "can be read, but not edited"),
        ("read('encrypted.xlsx')", "It is encrypted"),
        ("write('encrypted.xlsx', [[1]])", "It is encrypted"),
        ("read('text.xlsx')", "It is not an .xlsx"),
        ("read('cut.xlsx')", "It is damaged"),
        ("read('unfinished.xlsx')", "It is damaged"),
        ("write('unfinished.xlsx', [[1]])", "It is damaged"),
        ("read('bomb.xlsx')", "zip bomb"),
        ("read('huge.xlsx')", "over the limit of 67108864"),
    ],
)
@pytest.mark.usefixtures("bad_files")
def test_a_refusal_names_its_cause(agent, project, call, cause):
    plain(project / "a.xlsx", [[1]])
    assert cause in agent.error(f"excel.{call}")


@pytest.fixture(scope="module")
def bad_files(shared_home):
    project = shared_home.project
    sample(project, "encrypted.xlsx")
    sample(project, "libreoffice.ods")
    (project / "text.xlsx").write_text("a,b\n")
    with_rows(project / "corners.xlsx", '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>')
    unfinished = plain(project / "unfinished.xlsx", [[1], [2]])
    (project / "cut.xlsx").write_bytes(unfinished.read_bytes()[:2000])
    patch(unfinished, {SHEET: parts(unfinished)[SHEET].split(b"</row>")[0]})
    with zipfile.ZipFile(plain(project / "bomb.xlsx", [[1]]), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(40 << 20))
    with (project / "huge.xlsx").open("wb") as huge:
        huge.truncate(65 << 20)
