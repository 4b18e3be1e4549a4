"""Which files `convert` reads and writes, and the rules that hold for them."""

import hashlib
import os
import shutil

import pytest

import documents
from agent import Agent
from documents import PICTURE, line, pdf, saved
from web_services import Service, reply

REPORT = saved(documents.report())
PICTURE_NAME = f"img_{hashlib.sha256(PICTURE).hexdigest()[:8]}.png"


def saying(text):
    return pdf(line(text))


@pytest.fixture(scope="module")
def config():
    return {
        "tools": {"convert": {"max_file_size": 200_000}, "webfetch": {"allow_private": True}},
        "profiles": {
            "reader": {"read_only": True},
            "no_writing": {"deny": ["file:write"]},
            "no_reading": {"deny": ["file:read"]},
        },
    }


@pytest.fixture(autouse=True)
def project(shared_home):
    project = shared_home.project
    for entry in project.iterdir():
        shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
    shared_home.write(project / "report.docx", REPORT)
    return project


def names(folder):
    return sorted(each.relative_to(folder).as_posix() for each in folder.rglob("*") if each.is_file())


def test_the_markdown_its_contents_and_its_pictures(agent, project):
    os.utime(project / "report.docx", (0, 1_700_000_000.5))
    out = project / "new/out"
    result = agent.text("cv.word(pattern='report.docx', output_dir='new/out')")
    assert result == f"Converted report.docx: 7 paragraphs, 1 tables, 1 images\nOutput: {out}/report.md"
    assert names(out) == ["report.md", "report.toc.md", f"report_images/{PICTURE_NAME}"]
    assert (out / "report_images" / PICTURE_NAME).read_bytes() == PICTURE
    assert (out / "report.md").read_text().endswith(f"![{PICTURE_NAME}](report_images/{PICTURE_NAME})\n")
    _, facts, _, contents = (out / "report.toc.md").read_text().split("---\n")
    assert facts.splitlines() == [
        "source: report.docx",
        "converted: 2023-11-14T22:13:20Z",
        "pages: ~1",
        f"checksum: sha256:{hashlib.sha256(REPORT).hexdigest()}",
    ]
    assert contents.splitlines()[3:] == [
        "- [Harbour report](report.md#harbour-report) (lines 1-6)",
        "  - [Heights](report.md#heights) (lines 7-17)",
    ]
    assert agent.text("file.slice('new/out/report.md', select='7:17')").startswith("## Heights\n")


@pytest.mark.parametrize(
    ("function", "name", "content", "counts"),
    [
        ("pdf", "a [1].pdf", saying("Hello"), ": 1 pages, 0 images"),
        ("powerpoint", "a.pptx", saved(documents.talk()), ": 4 slides, 1 images"),
        ("excel", "a.xlsx", saved(documents.workbook(["a"], [], [1])), ": 1 sheets, 3 rows"),
        ("auto", "A.DOCX", REPORT, ""),
    ],
    ids=["pdf", "powerpoint", "excel", "auto"],
)
def test_the_result(agent, project, function, name, content, counts):
    (project / name).write_bytes(content)
    output = (project / "out" / name).with_suffix(".md")
    assert agent.text(f"convert.{function}({name!r}, 'out')") == f"Converted {name}{counts}\nOutput: {output}"


def test_of_several_files_a_bad_one_spares_the_rest(agent, shared_home, project):
    files = {
        "a.pdf": saying("A"),
        "deep/b.PDF": saying("B"),
        "bad.pdf": b"",
        "notes.txt": b"",
        "~$a.docx": b"",
    }
    for name, content in files.items():
        shared_home.write(project / "in" / name, content)
    assert agent.text("convert.auto('in/**/*', 'out')").splitlines() == [
        "Converted 2 files, 1 failed, 1 skipped (unsupported format)",
        "Failed: in/bad.pdf: It is empty",
        "Converted a.pdf",
        f"Output: {project}/out/a.md",
        "Converted b.PDF",
        f"Output: {project}/out/b.md",
    ]
    assert agent.text(f"convert.pdf('{project}/in/*.pdf', 'out')").startswith("Converted 1 files, 1 failed\n")
    assert "Converted 0 files, 2 failed" in agent.error("convert.word('in/*.pdf', 'out')")
    assert "No files matched pattern: zz*" in agent.error("convert.pdf('zz*', 'out')")
    assert "No PDF, Word, PowerPoint or Excel file" in agent.error("convert.auto('in/*.txt', 'out')")
    assert "in is a folder" in agent.error("convert.auto('in', 'out')")
    assert "not a folder" in agent.error("convert.auto('in/a.pdf', 'report.docx')")


def test_namesakes_do_not_overwrite_each_other(agent, shared_home, project):
    for folder in "abc":
        shared_home.write(project / folder / "x.pdf", saying(f"From {folder}"))
    for _ in range(2):
        result = agent.text("convert.pdf('*/x.pdf', 'out')")
        assert "Warning: The name x.md is taken, so this is x.pdf-2.md." in result
        texts = [(project / "out" / name).read_text() for name in ("x.md", "x.pdf.md", "x.pdf-2.md")]
        assert [text.split()[-1] for text in texts] == ["a", "b", "c"]
        assert len(names(project / "out")) == 6


def test_the_users_own_markdown_is_not_overwritten(agent, project):
    (project / "report.md").write_text("mine")
    assert agent.text("convert.word('report.docx', '.')").endswith("report.docx.md")
    assert (project / "report.md").read_text() == "mine"
    assert f"(report.docx_images/{PICTURE_NAME})" in (project / "report.docx.md").read_text()


def test_two_clients_with_one_stem_at_once(agent, shared_home, project):
    (project / "report.pdf").write_bytes(saying("From the PDF"))
    other = Agent(shared_home, "other")
    runs = [
        agent.begin("convert.word('report.docx', 'out')"),
        other.begin("convert.pdf('report.pdf', 'out')"),
    ]
    assert [run.result().is_error for run in runs] == [False, False]
    texts = [each.read_text() for each in (project / "out").glob("*.md") if ".toc" not in each.name]
    assert sorted("From the PDF" in text for text in texts) == [False, True]


@pytest.mark.parametrize(
    ("profile", "may_read"), [("reader", True), ("no_writing", True), ("no_reading", False)]
)
@pytest.mark.usefixtures("agent")
def test_a_profile_holds(shared_home, project, profile, may_read):
    held = Agent(shared_home, args=["--profile", profile])
    assert held.error_code("convert.auto('*.docx', 'out')") == "NOT_AUTHORIZED"
    assert held.error_code("convert.text('report.docx')") == ("no error" if may_read else "NOT_AUTHORIZED")
    assert names(project) == ["report.docx"]


def test_a_rule_that_asks_about_writing_files_holds(home):
    home.configure(policy={"approval_required": ["file:write"], "approval_timeout": 1})
    home.write(home.project / "report.docx", REPORT)
    assert Agent(home).error_code("convert.word('report.docx', 'out')") == "NOT_AUTHORIZED"
    assert names(home.project) == ["report.docx"]


def test_the_guard_holds(agent, shared_home, project):
    outside = shared_home.write(shared_home.root / "outside/a.pdf", saying("Private")).parent
    (project / "link.pdf").symlink_to(outside / "a.pdf")
    (project / "trap").mkdir()
    (project / "trap/report_images").symlink_to(outside)
    calls = [
        "text('../outside/a.pdf')",
        "text('link.pdf')",
        "pdf('../outside/*.pdf', 'out')",
        "pdf('*.pdf', 'out')",
        "word('report.docx', '../outside')",
        "word('report.docx', '.git')",
        "word('report.docx', 'trap')",
    ]
    assert [call for call in calls if agent.error_code(f"convert.{call}") != "NOT_AUTHORIZED"] == []
    assert names(outside) == ["a.pdf"]
    assert sorted(each.name for each in project.iterdir()) == ["link.pdf", "report.docx", "trap"]


def test_an_oversized_file_is_refused(agent, project):
    (project / "big.pdf").write_bytes(bytes(200_001))
    error = agent.error("convert.text('big.pdf')")
    assert "over the limit of 200000" in error and "tools.convert.max_file_size" in error


def test_webfetch_reads_a_pdf(agent, shared_home):
    site = Service(shared_home)
    site.pages["/a.pdf"] = reply(saying("From the web"), content_type="application/pdf")
    assert "From the web" in agent.text(f"webfetch.fetch('{site.url}/a.pdf')")
