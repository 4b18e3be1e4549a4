"""The project that every script starts from."""

import datetime
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import docx
import openpyxl
import pptx
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

MODIFIED = datetime.datetime(2024, 5, 6, 7, 8, 9, tzinfo=datetime.UTC).timestamp()
TEXTS = {
    "docs/guide.md": "# Guide\nintro\n## Install\npip it\nTODO one\n### Deep\ndeep\n## Use\nrun it\n",
    "docs/more/notes.md": "# Notes\nTODO two, TODO three\n",
    "src/Test_app.py": "def main():\n    return 1  # todo\n",
    "src/.hidden.py": "TODO = 4\n",
    "data/config.json": '{"ports": [80, 443], "name": "shop"}\n',
    "data/question.txt": "zzcontent\n",
    "data/notes.yaml": "memories:\n- {topic: in/a, content: first}\n- {topic: in/b, content: second}\n",
    "web/package.json": '{"dependencies": {"react": "^17.0.2"}, "devDependencies": {"lodash": "4.17.21"}}',
    "api/requirements.txt": "flask>=3.0\nrequests==2.32.0\n",
    "packs/good.py": '"""A pack."""\npack = "good"\n__all__ = ["run"]\n\n\ndef run(*, text: str) -> str:\n'
    '    """Repeat a text."""\n    return text\n',
    "packs/bad.py": "def (\n",
    "office/damaged.pdf": "not a PDF",
}
# The same statements make the tables of all three databases.
TABLES = [
    "create table users (id integer primary key, name varchar(20) not null default 'x', score real)",
    "create table orders (id integer primary key, user_id integer, total decimal(10, 2), placed date,"
    " foreign key (user_id) references users (id))",
    "insert into users values (1, 'Ann', 1.5), (2, 'Zoë', null)",
    "insert into orders values (1, 1, 19.99, '2024-01-02'), (2, 1, 5.25, '2024-02-03')",
]


def write_sample(folder: Path) -> None:
    for name, text in TEXTS.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "data/latin.md").write_text("# Café\ncrème\n", encoding="latin-1")
    (folder / "data/link.md").symlink_to("../docs/guide.md")
    Image.new("RGB", (40, 40), "red").save(folder / "office/red.png")
    for write in (_word, _slides, _pdfs, _workbook):
        write(folder / "office")
    with closing(sqlite3.connect(folder / "data/shop.db")) as database:
        database.executescript(";".join(TABLES))
    # Each a minute older than the next, so that a list by age has one order.
    for minutes, path in enumerate(sorted(folder.rglob("*"))):
        os.utime(path, (MODIFIED + 60 * minutes,) * 2, follow_symlinks=False)


def _word(folder: Path) -> None:
    document = docx.Document()
    document.add_heading("Report", 1)
    document.add_paragraph("Plain and ").add_run("bold").bold = True
    document.add_heading("Figures", 2)
    table = document.add_table(2, 2)
    for at, text in enumerate(["item", "price", "tea", "3"]):
        table.cell(at // 2, at % 2).text = text
    document.add_paragraph("A point", style="List Bullet")
    document.save(str(folder / "report.docx"))


def _slides(folder: Path) -> None:
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Plan"
    slide.placeholders[1].text = "one\ntwo"
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    second = deck.slides.add_slide(deck.slide_layouts[6])
    second.shapes.add_picture(str(folder / "red.png"), 0, 0)
    deck.save(str(folder / "deck.pptx"))


def _pdfs(folder: Path) -> None:
    for name, has_outline in [("book.pdf", True), ("plain.pdf", False)]:
        canvas = Canvas(str(folder / name))
        for page, title in enumerate(["First", "Second"], 1):
            canvas.drawString(72, 720, f"This is the text of page {page}.")
            if has_outline:
                canvas.bookmarkPage(title)
                canvas.addOutlineEntry(title, title)
            canvas.showPage()
        canvas.save()
    scan = Canvas(str(folder / "scan.pdf"))
    scan.drawImage(str(folder / "red.png"), 0, 0, 595, 842)
    scan.save()


def _workbook(folder: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Data"
    sheet.append(["name", "n", "when", "extra"])
    sheet.append(["Ann", 1, datetime.datetime(2024, 1, 2, 3, 4, 5), "=B2*2"])
    sheet.append(["bob", 2.5, datetime.date(2024, 2, 3), True])
    sheet.append([])
    sheet.append(["Zoë", None, datetime.time(1, 2)])
    sheet["A2"].hyperlink = "https://site.test/"
    sheet.merge_cells("A7:B7")
    book.defined_names["Names"] = DefinedName("Names", attr_text="Data!$A$2:$A$3")
    stock = book.create_sheet("Stock")
    for row in [["item", "count"], ["tea", 3], ["rice", None]]:
        stock.append(row)
    stock.add_table(Table(displayName="Items", ref="A1:B3"))
    book.create_sheet("Empty").sheet_state = "hidden"
    book.save(folder / "sales.xlsx")

    plain = openpyxl.Workbook()
    for row in [["a", "b", "c"], [1, 2, 3], [4, 5, 6]]:
        plain.active.append(row)
    plain.save(folder / "plain.xlsx")
