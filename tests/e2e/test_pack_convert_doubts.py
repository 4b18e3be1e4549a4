"""Text whose meaning is easily lost: `convert` keeps it, or says that it could not."""

import io

import docx
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

from documents import line, pdf, saved, with_part, workbook
from support.paths import ROOT

PROSE = "The keeper writes down the height of the tide in a book."
UNKNOWN_SYMBOLS = "Some symbols could not be read. Check them in the original."


@pytest.fixture
def convert(agent, shared_home):
    """Gives the warnings of the result, and the blocks of the Markdown."""

    def run(function, name, content, **options):
        shared_home.write(shared_home.project / name, content)
        _, *warnings, output = agent.text(f"convert.{function}({name!r}, 'out', **{options})").splitlines()
        markdown = (shared_home.project / output.removeprefix("Output: ")).read_text()
        return [warning.removeprefix("Warning: ") for warning in warnings], markdown.strip().split("\n\n")

    return run


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t xml:space='preserve'>{text}</w:t></w:r>"


def symbol(font, code):
    return f"<w:r><w:sym w:font='{font}' w:char='{code}'/></w:r>"


def word(*paragraphs):
    document = docx.Document()
    power = document.styles.add_style("Power", WD_STYLE_TYPE.CHARACTER)
    power.font.superscript = True
    document.styles.add_style("Cube", WD_STYLE_TYPE.CHARACTER).base_style = power
    document.styles.add_style("Aside", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    for content in paragraphs:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    return saved(document)


def test_words_runs_keep_their_meaning(convert):
    raised, lowered = "<w:vertAlign w:val='superscript'/>", "<w:vertAlign w:val='subscript'/>"
    cases = {
        "5-10": "<w:r><w:t>5</w:t><w:noBreakHyphen/><w:t>10</w:t></w:r>",
        "5 µg": run("5 ") + symbol("Symbol", "F06D") + run("g"),
        "≤≥±−<∫": "".join(symbol("Symbol", f"F0{code}") for code in ["A3", "B3", "B1", "2D", "3C", "F2"]),
        "✓ Paid": symbol("Wingdings", "F0FC") + run(" Paid"),
        "7 µ & Ω": run("7 ") + run("m &amp; W", "<w:rFonts w:ascii='Symbol'/>"),
        "10<sup>-2</sup>": run("10") + run("-", raised) + run("2", raised),
        "H<sub>2</sub>O": run("H") + run("2", lowered) + run("O"),
        "m<sup>3</sup>": run("m") + run("3", "<w:rStyle w:val='Cube'/>"),
        "Shown (hidden: draft)": run("Shown ") + run("draft", "<w:vanish/>"),
        "(hidden: Aside) seen": "<w:pPr><w:pStyle w:val='Aside'/></w:pPr>"
        + run("Aside")
        + run(" seen", "<w:vanish w:val='0'/>"),
        "102": run("10")
        + run("2", f"<w:rPrChange w:id='1' w:author='a'><w:rPr>{raised}</w:rPr></w:rPrChange>"),
    }
    assert convert("word", "runs.docx", word(*cases.values())) == ([], list(cases))


def test_an_unknown_symbol_leaves_a_trace(convert):
    found = convert("word", "odd.docx", word(run("Go ") + symbol("Webdings", "F021")))
    assert found == ([UNKNOWN_SYMBOLS], ["Go \ufffd", f"> **Warning:** {UNKNOWN_SYMBOLS}"])


def test_a_slides_runs_keep_their_meaning(convert):
    talk = pptx.Presentation()
    paragraph = talk.slides.add_slide(talk.slide_layouts[5]).shapes.title.text_frame.paragraphs[0]
    for text, baseline in [("10", "0"), ("2", "30000"), (" CO", "0"), ("2", "-25000"), (" in \uf06dm", "0")]:
        piece = paragraph.add_run()
        piece.text = text
        properties = piece.font._element
        properties.set("baseline", baseline)
        properties.append(properties.makeelement(properties.tag.replace("rPr", "sym"), typeface="Symbol"))
    title = "## 10<sup>2</sup> CO<sub>2</sub> in µm"
    assert convert("powerpoint", "powers.pptx", saved(talk)) == ([], [title, "---"])


def test_an_rtf_or_odt_file_says_what_reads_wrongly(convert):
    rtf = rb"{\rtf1\ansi Pay within {\deleted 30}{\revised 60}\up0\par}"
    warning = "In this rtf file, tracked deletions read as text. Save it as docx to avoid that."
    assert convert("word", "terms.rtf", rtf) == ([warning], [f"> **Warning:** {warning}", "Pay within 3060"])

    odt = with_part(
        (ROOT / "tests/fixtures/documents/report.odt").read_bytes(),
        "content.xml",
        lambda xml: xml.replace(
            b"<style:text-properties ", b'<style:text-properties style:text-position="super" '
        ),
    )
    assert convert("word", "raised.odt", odt)[0] == [
        "In this odt file, superscripts and subscripts read as plain text (10² as 102). "
        "Save it as docx to avoid that."
    ]


def test_a_pdfs_table_comes_with_a_caution(convert):
    rows = [("Account", "Debit", "Credit"), *((f"Acc{row}", 100 + row, 500 + row) for row in range(8))]
    cells = [
        line(cell, 600 - 16 * row, x=72 + 120 * column)
        for row, values in enumerate(rows)
        for column, cell in enumerate(values)
    ]
    warnings, blocks = convert("pdf", "ledger.pdf", pdf(line(PROSE, 650) + "".join(cells), line(PROSE, 650)))
    assert warnings == [
        "Page 1: tables may be inferred from the layout, "
        "so a value or label can be in the wrong column or row."
    ]
    assert blocks[1] == f"> **Warning:** {warnings[0]}"


def test_struck_text_in_a_pdf_is_named(convert):
    page = line(PROSE, 650) + line("500", 600) + "72 603.5 m 90.4 603.5 l S " + line("400 is the price", 580)
    assert convert("pdf", "price.pdf", pdf(page))[1][-1] == "(Struck out on this page: 500)"


def test_bookmarks_are_the_headings_of_a_pdf_without_any(convert):
    file = io.BytesIO()
    canvas = Canvas(file)
    for number, (title, level) in enumerate([("Tides", 0), ("Zürich", 1), ("Storms", 0)]):
        canvas.drawString(72, 600, PROSE)
        canvas.bookmarkPage(str(number))
        canvas.addOutlineEntry(title, str(number), level)
        canvas.showPage()
    canvas.save()
    assert convert("pdf", "book.pdf", file.getvalue())[1] == [
        *("<!-- Page 1 -->", "# Tides", PROSE),
        *("<!-- Page 2 -->", "## Zürich", PROSE),
        *("<!-- Page 3 -->", "# Storms", PROSE),
    ]


def test_what_would_be_rounded_differently_is_not_calculated(convert):
    doubtful = ['=TEXT(1234.5,"#,##0")', "=INT(4.35*100)", "=MOD(0.3,0.1)", '="a"&1/3', "=LEN(A4)"]
    book = workbook(*([formula] for formula in [*doubtful, '="a"&1/4']))
    warnings, blocks = convert("excel", "rounded.xlsx", saved(book), compute_formulas=True)
    cells = [row.strip("| ") for row in blocks[-1].splitlines() if row != "| --- |"]
    assert cells == [*(f"`{formula}` (not calculated)" for formula in doubtful), "a0.25"]
    assert warnings[1] == "Pegboard calculated 1 of the values. A spreadsheet program may give other results."
