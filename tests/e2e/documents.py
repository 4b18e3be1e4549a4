"""Documents for the `convert` pack's tests, written by the libraries that people use."""

import datetime
import io
import zipfile
import zlib

import docx
import openpyxl
import pptx
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches


def saved(document, *format_name):
    file = io.BytesIO()
    document.save(file, *format_name)
    return file.getvalue()


PICTURE = saved(Image.new("RGB", (8, 8), "red"), "PNG")


def report():
    document = docx.Document()
    document.add_heading("Harbour report", 1)
    paragraph = document.add_paragraph("The tide was ")
    paragraph.add_run("very ").bold = True
    paragraph.add_run("high").bold = True
    paragraph.add_run(" at Brest, said tide_gauge.")
    document.add_paragraph("# 5 is not a heading")
    document.add_heading("Heights", 2)
    for item in ("Spring", "Neap"):
        document.add_paragraph(item, style="List Bullet")
    rows = [("Port", "Metres"), ("Brest | Roscoff", "7.5"), ("Zürich\nlake", "0")]
    table = document.add_table(len(rows), 2)
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    document.add_picture(io.BytesIO(PICTURE), width=Inches(0.5))
    return document


def talk():
    deck = pptx.Presentation()
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text = "Tides"
    first.placeholders[1].text = "Twice a day\nHigher in spring"
    first.placeholders[1].text_frame.paragraphs[1].level = 1
    first.notes_slide.notes_text_frame.text = "Mention the moon"
    untitled = deck.slides.add_slide(deck.slide_layouts[6])
    untitled.shapes.add_picture(io.BytesIO(PICTURE), 0, 0)
    table = untitled.shapes.add_table(2, 2, 0, Inches(1), Inches(4), Inches(1)).table
    for index, text in enumerate(["Port", "Metres", "Brest", "7.5"]):
        table.cell(*divmod(index, 2)).text = text
    deck.slides.add_slide(deck.slide_layouts[6])
    hidden = deck.slides.add_slide(deck.slide_layouts[5])
    hidden.shapes.title.text = "Spare"
    hidden.element.set("show", "0")
    series = CategoryChartData()
    series.categories = ["May", "June"]
    series.add_series("Ships", (3, 4))
    hidden.shapes.add_chart(XL_CHART_TYPE.PIE, 0, Inches(2), Inches(4), Inches(3), series)
    return deck


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def ledger():
    """A sheet as people keep them."""
    book = workbook(
        ["Harbour dues 2024"],
        [],
        ["Ship", "Arrived", "Fee", "Paid", "Double"],
        ["Ada | II", datetime.date(2024, 1, 2), 12.5, True, "=C4*2"],
        [None, datetime.datetime(2024, 1, 2, 3, 4, 5), 0.1, False, "=C5*2"],
        [],
        [],
        ["007", "01/02/2024", 1234567890123, datetime.time(6, 30), datetime.timedelta(hours=26)],
    )
    book.active.title = "Dues"
    book.active.merge_cells("A1:E1")
    book.active.merge_cells("A4:A5")
    book.create_sheet("Old").sheet_state = "hidden"
    return book


def with_part(package, name, change):
    """A copy of a zip archive with one part changed, or left out if `change` gives None."""
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(package)) as old, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            content = change(old.read(part)) if part == name else old.read(part)
            if content is not None:
                new.writestr(part, content)
    return copy.getvalue()


SCAN = "q 595 0 0 842 0 0 cm /Scan Do Q "
FIGURE = "q 60 0 0 60 72 300 cm /Scan Do Q "


def line(text, y=700, *, x=72, invisible=False):
    return f"BT /Font 11 Tf {3 if invisible else 0} Tr {x} {y} Td ({text}) Tj ET "


def pdf(*pages, picture=(8, "/DeviceGray", bytes(range(64)))):
    """A PDF with these drawing commands, one string a page. /Scan is the square `picture`."""

    def stream(keys, content):
        return b"<< %s /Length %d >>\nstream\n%s\nendstream" % (keys, len(content), content)

    side, space, pixels = picture
    layout = f"/Subtype /Image /Width {side} /Height {side} /ColorSpace {space} /BitsPerComponent 8"
    kids = b" ".join(b"%d 0 R" % (5 + 2 * index) for index in range(len(pages)))
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d /MediaBox [0 0 595 842] >>" % (kids, len(pages)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        stream(layout.encode() + b" /Filter /FlateDecode", zlib.compress(pixels)),
    ]
    for commands in pages:
        resources = b"/Resources << /Font << /Font 3 0 R >> /XObject << /Scan 4 0 R >> >>"
        objects.append(b"<< /Type /Page /Parent 2 0 R %s /Contents %d 0 R >>" % (resources, len(objects) + 2))
        objects.append(stream(b"", commands.encode()))
    file, places = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        places += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (size, len(file))
    return file + b"xref\n0 %d\n" % size + places + trailer
