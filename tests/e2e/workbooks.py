"""Workbooks for the tests of the `excel` pack."""

import base64
import contextlib
import io
import re
import shutil
import zipfile

import openpyxl
import xlsxwriter

from support.paths import FIXTURES

PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
SHEET = "xl/worksheets/sheet1.xml"


def sample(project, name):
    return shutil.copy(FIXTURES / "workbooks" / name, project / name)


@contextlib.contextmanager
def by_openpyxl(path, rows=()):
    """Gives the sheet `Data`, and saves its workbook afterwards."""
    book = openpyxl.Workbook()
    book.active.title = "Data"
    for row in rows:
        book.active.append(row)
    yield book.active
    book.save(path)


def plain(path, rows):
    with by_openpyxl(path, rows):
        return path


def crowded(path):
    """A workbook from XlsxWriter with one of nearly everything. Its table is in B3:D6."""
    with xlsxwriter.Workbook(path) as book:
        data, other = book.add_worksheet("My data"), book.add_worksheet("Other")
        data.merge_range("B1:D1", "Title", book.add_format({"bold": True}))
        columns = [{"header": header} for header in ("Item", "Count", "Price")]
        rows = [["a", 1, 10], ["b", 2, 20], ["c", 3, 30]]
        data.add_table("B3:D6", {"name": "Stock", "columns": columns, "data": rows})
        data.write_formula("C8", "=SUM(C4:C6)", None, 6)
        data.write_dynamic_array_formula("H4:H6", "=SORT(D4:D6)", None, 10)
        data.write_comment("B5", "A note")
        data.write_url("B9", "https://example.com/", string="Site")
        data.data_validation("C4:C6", {"validate": "custom", "value": "=C4<D4"})
        data.conditional_format("D4:D6", {"type": "data_bar", "data_bar_2010": True})
        data.add_sparkline("F5", {"range": "C5:D5"})
        data.insert_image("J10", "pixel.png", {"image_data": io.BytesIO(PIXEL)})
        data.set_column("D:D", 30)
        data.set_row(4, 40)
        data.freeze_panes(3, 0)
        data.print_area("A1:D9")
        data.set_h_pagebreaks([7])
        other.write_formula("A1", "='My data'!$C$6", None, 3)
        other.write_formula("A2", "=SUM(Stock[Price])", None, 60)
        other.write_formula("A3", '=LEN("C6")+B6', None, 2)
        other.write_url("A4", "internal:'My data'!C8", string="Total")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "='My data'!$C$4:$C$6"})
        other.insert_chart("E2", chart)
        book.define_name("Counts", "='My data'!$C$4:$C$6")
    patch(path, {"customXml/item1.xml": b"<unknown/>", "xl/vbaProject.bin": b"macros"})
    return path


def parts(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def patch(path, changes):
    content = parts(path) | changes
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in content.items():
            archive.writestr(name, part)


def with_rows(path, xml):
    """A workbook whose one sheet has these `row` elements."""
    sheet = parts(plain(path, [[1]]))[SHEET].decode()
    patch(path, {SHEET: re.sub("<sheetData>.*</sheetData>", f"<sheetData>{xml}</sheetData>", sheet)})
    return path


def found(path, part, pattern):
    return re.findall(pattern, parts(path)[part].decode())


def values(path, sheet=None):
    """As openpyxl reads them, with formulas as text."""
    book = openpyxl.load_workbook(path)
    return [list(row) for row in (book[sheet] if sheet else book.active).values]
