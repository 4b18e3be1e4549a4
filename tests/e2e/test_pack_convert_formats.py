"""The Markdown that `convert` makes of each kind of document."""

import datetime
import io
import re
import zipfile

import pytest
import xlsxwriter
from openpyxl.workbook.defined_name import DefinedName
from PIL import Image

import documents
from documents import FIGURE, SCAN, line, pdf, saved, with_part, workbook
from support.paths import ROOT

SAMPLES = ROOT / "tests/fixtures/documents"
REPORT = """# Harbour report

The tide was **very high** at Brest, said tide_gauge.

\\# 5 is not a heading

## Heights

- Spring
- Neap

| Port | Metres |
| --- | --- |
| Brest \\| Roscoff | 7.5 |
| Zürich<br>lake | 0 |

[Picture]
"""
TALK = """## Tides

- Twice a day
  - Higher in spring

---

## Slide 2

[Picture: image.png]

| Port | Metres |
| --- | --- |
| Brest | 7.5 |

---

## Slide 3

---

## Spare

(hidden slide)

|  | Ships |
| --- | --- |
| May | 3 |
| June | 4 |

---
"""
LEDGER = """## Sheet: Dues

Harbour dues 2024

| Ship | Arrived | Fee | Paid | Double |
| --- | --- | --- | --- | --- |
| Ada \\| II | 2024-01-02 | 12.5 | True | 25 |
|  | 2024-01-02 03:04:05 | 0.1 | False | 0.2 |
|  |  |  |  |  |
| 007 | 01/02/2024 | 1234567890123 | 06:30:00 | 26:00:00 |

## Sheet: Old

(hidden sheet)

(empty sheet)
"""
PROSE = "The keeper writes down the height of the tide in a book"


def calculated(count, markdown):
    warning = f"Pegboard calculated {count} of the values. A spreadsheet program may give other results."
    return [warning], f"> **Warning:** {warning}\n\n{markdown}"


def sample(name):
    return (SAMPLES / name).read_bytes()


@pytest.fixture
def read(agent, shared_home):
    def markdown_of(name, content):
        shared_home.write(shared_home.project / name, content)
        return agent.value(f"[convert.text({name!r})]")[0]

    return markdown_of


@pytest.fixture
def convert(agent, shared_home):
    """Gives the warnings of the result, and the Markdown."""

    def run(function, name, content, **options):
        shared_home.write(shared_home.project / name, content)
        _, *warnings, output = agent.text(f"convert.{function}({name!r}, 'out', **{options})").splitlines()
        markdown = (shared_home.project / output.removeprefix("Output: ")).read_text()
        return [warning.removeprefix("Warning: ") for warning in warnings], markdown

    return run


def test_word_by_python_docx(read):
    assert read("report.docx", saved(documents.report())) == REPORT


@pytest.mark.parametrize("name", ["report.docx", "report.odt"])
def test_word_by_libreoffice(read, name):
    assert read(name, sample(name)) == REPORT


def test_a_doc_file_always_has_a_caution(read):
    caution, markdown = read("report.doc", sample("report.doc")).split("\n\n", 1)
    assert caution.startswith("> **Warning:** In any doc file, tracked deletions read as text, ")
    assert markdown == REPORT


def test_rtf_without_outline_levels_has_bold_headings(read):
    expected = REPORT.replace("# Harbour report", "**Harbour report**").replace("## Heights", "**Heights**")
    assert read("report.rtf", sample("report.rtf")) == expected


def test_comments_are_said_to_be_left_out(convert):
    document = documents.report()
    document.add_comment(document.paragraphs[1].runs, "Is that so?")
    warnings, markdown = convert("word", "remarks.docx", saved(document))
    assert warnings == ["The document's comments are left out."]
    assert markdown.endswith(f"> **Warning:** {warnings[0]}\n")


def test_slides(read):
    assert read("talk.pptx", saved(documents.talk())) == TALK
    # LibreOffice gives the chart a title.
    assert read("talk.pptx", sample("talk.pptx")) == TALK.replace("|  | Ships", "**Ships**\n\n|  | Ships")


def test_speaker_notes(convert):
    _, markdown = convert("powerpoint", "talk.pptx", saved(documents.talk()), include_notes=True)
    assert markdown.split("---")[0].endswith("spring\n\n**Speaker Notes:**\n\n> Mention the moon\n\n")


@pytest.mark.parametrize("name", ["ledger.xlsx", "ledger.xls", "ledger.ods"])
def test_sheets_by_libreoffice(read, name):
    # LibreOffice stored the truth values of the ods file as numbers.
    expected = LEDGER.replace("True", "1").replace("False", "0") if name.endswith("ods") else LEDGER
    assert read(name, sample(name)) == expected


def test_a_formula_without_a_result_is_named_until_it_is_calculated(convert):
    ledger = saved(documents.ledger())
    warnings, markdown = convert("excel", "dues.xlsx", ledger, include_formulas=True)
    assert warnings == [
        "No result is stored for Dues!E4, Dues!E5. convert.excel(compute_formulas=True) calculates formulas."
    ]
    assert "| True | `=C4*2` (not calculated) |\n" in markdown
    assert "\n\n**Formulas:**\n\n```\nE4: =C4*2\nE5: =C5*2\n```\n\n" in markdown
    assert convert("excel", "dues.xlsx", ledger, compute_formulas=True) == calculated(2, LEDGER)


def test_a_result_in_doubt_is_not_given(convert):
    results = {
        "=SUM(B1:C1)*Rate": None,  # A name may lead anywhere, and so to a failure below.
        "=B1+'Other sheet'!A1": "12",
        "=D1+30": "2024-02-01",
        '=_xlfn.CONCAT("a",E1)': "a007",
        "=0.1+0.2": "0.3",
        "=1/0": "#DIV/0!",
        "=IFERROR(NOSUCH(1),0)": None,
        "=COUNT(A8:A8)": None,
        "=A10+1": None,
        "=IFERROR([1]Far!A1,0)": None,
        "=IFERROR(SUM(Sales[Fee]),0)": None,
        "=B1:C1*2": None,
    }
    book = workbook(["Result", 2, 3, datetime.date(2024, 1, 2), "007"], *([each] for each in results))
    book.active["A4"].number_format = "yyyy-mm-dd"
    book.create_sheet("Other sheet").append([10])
    book.defined_names["Rate"] = DefinedName("Rate", attr_text="'Other sheet'!$A$1")
    warnings, markdown = convert("excel", "doubt.xlsx", saved(book), compute_formulas=True)
    cells = [row.split(" | ")[0][2:] for row in markdown.split("--- |\n")[1].splitlines()[: len(results)]]
    assert cells == [result or f"`{formula}` (not calculated)" for formula, result in results.items()]
    assert warnings[0].startswith("No result could be calculated for Sheet!A2, Sheet!A8, Sheet!A9, ")

    book.active.delete_rows(3, 20)
    assert "\n| 50 |" in convert("excel", "doubt.xlsx", saved(book), compute_formulas=True)[1]


@pytest.mark.parametrize(("stored", "warning"), [(0, "No result is stored"), (99, "may be out of date")])
def test_what_a_library_stored_in_place_of_a_result_is_not_trusted(convert, stored, warning):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write_formula("A1", "=2+3", None, stored)
    assert warning in convert("excel", "stale.xlsx", file.getvalue())[0][0]
    found = convert("excel", "stale.xlsx", file.getvalue(), compute_formulas=True)
    assert found == calculated(1, "## Sheet: Sheet1\n\n| 5 |\n| --- |\n")


def test_a_stray_cell_does_not_make_a_huge_table(read):
    book = workbook(["a", "b"])
    book.active["XFD1048576"] = "stray"
    table = "| a | b |  |\n| --- | --- | --- |\n|  |  |  |\n|  |  | stray |\n"
    assert read("stray.xlsx", saved(book)) == f"## Sheet: Sheet\n\n{table}"


def test_a_printed_pdf_keeps_its_headings_table_and_text(read):
    assert read("printed.pdf", sample("printed.pdf")).split("\n\n") == [
        "<!-- Pages 1-2 -->",
        "> **Warning:** Pages 1-2: tables may be inferred from the layout, "
        "so a value or label can be in the wrong column or row.",
        "# Almanac",
        "The tide comes in twice a day, and the keeper writes down its height in a book. "
        "Profit is income - costs, in Zürich as in Besançon.",
        "## Kinds of tide",
        "Spring tides follow the full moon Neap tides follow the quarters",
        "|Port|Metres|Ships|\n|---|---|---|\n|Brest|7.5|12|\n|Dover|6.8||\n|Cadiz|3.4|2|",
        "<!-- Page 3 -->",
        "## Outlook",
        "The gauge will be replaced next year. The number of storms was: 3\n",
    ]


def test_a_pdf_by_libreoffice(read):
    markdown = read("report.pdf", sample("report.pdf"))
    assert "\n\n# Harbour report\n\nThe tide was **very high** at Brest" in markdown
    assert "\n\n- Spring\n- Neap\n\n|Port|Metres|\n|---|---|\n|Brest \\| Roscoff|7.5|\n" in markdown
    assert set(re.findall(r"\w+", REPORT)) - set(re.findall(r"\w+", markdown)) == {"br"}


def test_a_number_at_the_edge_of_a_page_is_not_taken_for_the_pages_own(read):
    top = line("Invoice", 760) + line("1042", 760, x=480)
    middle = "".join(line(PROSE, 600 - 14 * row) for row in range(8))
    bottom = line("Total due", 90) + line("450", 90, x=480) + line("1", 30, x=300)
    assert read("invoice.pdf", pdf(top + middle + bottom)).endswith(
        "Total due\n\n(At the edge of the page: Invoice 1042)\n\n(At the edge of the page: Total due 450)\n"
    )


@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_a_pdfs_pictures_are_saved(convert, shared_home, mode):
    colours = Image.merge("RGB", [Image.linear_gradient("L").rotate(turn) for turn in (0, 90, 180)])
    pixels = colours.convert(mode).tobytes()
    palette = bytes(colours.convert("P").getpalette()).hex()
    space = {"L": "/DeviceGray", "RGB": "/DeviceRGB", "P": f"[/Indexed /DeviceRGB 255 <{palette}>]"}[mode]
    convert("pdf", f"{mode}.pdf", pdf(SCAN, picture=(256, space, pixels)))
    [file] = (shared_home.project / f"out/{mode}_images").iterdir()
    assert Image.open(file).convert("RGB").tobytes() == colours.convert(mode).convert("RGB").tobytes()


def test_a_photo_is_saved_as_it_is_and_an_odd_picture_is_named(convert, shared_home):
    photo = saved(Image.new("RGB", (64, 64), "red"), "PDF")
    convert("pdf", "photo.pdf", photo)
    [file] = (shared_home.project / "out/photo_images").glob("*.jpg")
    assert file.read_bytes() in photo
    warnings, markdown = convert(
        "pdf", "ink.pdf", pdf(line(PROSE) + FIGURE, picture=(1, "/DeviceCMYK", b"cmyk"))
    )
    assert (warnings, markdown.split()[-1]) == (["1 of the pictures could not be saved."], "[Picture]")


def test_each_page_that_cannot_be_read_is_named(convert):
    pages = [SCAN, line(PROSE), SCAN, SCAN, "", SCAN + line("Exhibit 7"), SCAN + line(PROSE, invisible=True)]
    warnings, markdown = convert("pdf", "mixed.pdf", pdf(*pages, line("The end") + FIGURE))
    assert warnings == [
        "Pages 1, 3-4: scanned, or only a picture. Reading it needs OCR.",
        "Page 7: scanned. The text is from an earlier OCR, and may have mistakes.",
        "Page 6: mostly a picture, perhaps a scan. Reading the picture needs OCR.",
        "Page 5: no text was found. It is blank, drawn or damaged.",
    ]
    markdown, picture_count = re.subn(r"\n\n!\[img_\w{8}.png]\(mixed_images/img_\w{8}.png\)", "", markdown)
    assert picture_count == 6
    scanned = "scanned, or only a picture. Reading it needs OCR."
    assert [page.strip() for page in re.split(r"<!-- Page \d -->", markdown)[1:]] == [
        f"> **Warning:** Page 1: {scanned}",
        PROSE,
        f"> **Warning:** Page 3: {scanned}",
        f"> **Warning:** Page 4: {scanned}",
        f"> **Warning:** {warnings[3]}",
        f"## Exhibit 7\n\n> **Warning:** {warnings[2]}",
        f"> **Warning:** {warnings[1]}\n\n{PROSE}",
        "## The end",
    ]


@pytest.mark.parametrize(("usual", "odd"), [(line(PROSE), SCAN), (SCAN, line(PROSE))], ids=["scan", "text"])
def test_one_odd_page_among_many_is_not_missed(read, usual, odd):
    pages = [odd if number == 18 else usual for number in range(1, 41)]
    found = read("long.pdf", pdf(*pages)).split("# Page ")[1:]
    assert ["scanned" in page for page in found] == [page == SCAN for page in pages]
    assert [PROSE in page for page in found] == [page != SCAN for page in pages]


def zip_bomb():
    file = io.BytesIO(saved(documents.report()))
    with (
        zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as package,
        package.open("word/media/zeros.png", "w") as part,
    ):
        for _ in range(520):
            part.write(bytes(1 << 20))
    return file.getvalue()


def cut_short(content):
    return content[: content.index(b"<", len(content) * 4 // 5)]


REFUSED = {
    "locked.pdf": (lambda: sample("locked.pdf"), "It is encrypted"),
    "locked.docx": (lambda: sample("locked.docx"), "It is encrypted"),
    "empty.xlsx": (bytes, "It is empty"),
    "half.pdf": (lambda: sample("report.pdf")[:300], "It is damaged"),
    "half.docx": (lambda: sample("report.docx")[:9000], "It is damaged"),
    "half.xls": (lambda: sample("ledger.xls")[:3000], "It is damaged"),
    "cut.docx": (lambda: with_part(sample("report.docx"), "word/document.xml", cut_short), "It is damaged"),
    "cut.xlsx": (
        lambda: with_part(
            sample("ledger.xlsx"), "xl/worksheets/sheet1.xml", lambda xml: xml.split(b"</row>")[0]
        ),
        "It is damaged",
    ),
    "gap.pptx": (
        lambda: with_part(sample("talk.pptx"), "ppt/slides/slide2.xml", lambda _: None),
        "It is damaged (3 of its 4 slides can be read)",
    ),
    "bomb.docx": (zip_bomb, "It is too large: it unpacks to 520 MB"),
    "word.pdf": (lambda: sample("report.docx"), "It is a Word document, not a PDF"),
    "page.xls": (lambda: b"<html><table></table></html>", "It is text, not a workbook"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_refusal_names_its_cause(agent, shared_home, name):
    make, cause = REFUSED[name]
    shared_home.write(shared_home.project / name, make())
    assert f"{name}: {cause}" in agent.error(f"convert.auto({name!r}, 'refused')")
    assert not (shared_home.project / "refused").exists()
