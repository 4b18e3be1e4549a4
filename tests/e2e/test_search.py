"""Finding tools by words and, with the real embedding model, by meaning."""

import threading

import pytest

from agent import Agent
from helpers import QuietHandler, query, serve_on_loopback, tool
from support.model import MODEL_FOLDER, cached_model
from support.paths import PEGBOARD
from support.waiting import until

TOOLS = [
    tool("getForecast", "Temperature and rain for a city."),
    tool("send-mail", "Delivers a letter to an address.", recipient={"description": "Whose inbox"}),
    tool("resize_image", "Scales pictures."),
    tool("book_flight", "Reserves a seat on a plane."),
    tool("translate", "把文字翻译成英文"),
]
# Shares no word with any tool.
BY_MEANING = "will I need an umbrella tomorrow"


@pytest.fixture(scope="module")
def config(shared_home):
    return {"servers": {"kit": shared_home.catalog("kit", TOOLS)}}


def hits(agent, words):
    return [hit["wire_name"] for hit in agent.value(f"ot.search(query={words!r})") if hit["pack"] == "kit"]


def until_hybrid(agent):
    until(lambda: agent.value("ot.health()['search']") == {"mode": "hybrid", "pending": 0}, patience=240)


@pytest.mark.parametrize(
    ("words", "best"),
    [
        ("forecast", "getForecast"),
        ("scaling a picture", "resize_image"),
        ("inbox", "send-mail"),
        ("resiez_imgae", "resize_image"),
        ("翻译", "translate"),
        ('flight" AND (NOT *:^', "book_flight"),
    ],
)
def test_words_find_the_tool(agent, words, best):
    assert hits(agent, words)[0] == best


@pytest.mark.parametrize("words", ["the of a", BY_MEANING])
def test_no_shared_word_finds_nothing(agent, words):
    assert hits(agent, words) == []


def test_hits_are_ranked_and_limited(agent):
    scores = [
        hit["score"] for hit in agent.value("ot.search(query='mail a picture of a plane seat', limit=2)")
    ]
    assert len(scores) == 2 and scores[0] > scores[1]


def test_an_interrupted_fetch_is_harmless_and_a_whole_one_turns_on_search_by_meaning(home):
    model, halfway, resume = cached_model(), threading.Event(), threading.Event()

    class Hub(QuietHandler):
        def do_GET(self):
            body = (model / self.path.rpartition("/")[2]).read_bytes()
            if self.path.endswith(".safetensors") and not halfway.is_set():
                self.answer(200, body[: len(body) // 2], {"Content-Length": len(body)})
                halfway.set()
                resume.wait()
            else:
                self.answer(200, body)

    home.env["HF_ENDPOINT"] = serve_on_loopback(home, Hub)
    home.cleanup.callback(resume.set)
    home.configure(servers={"kit": home.catalog("kit", TOOLS)})
    fetch = home.spawn(PEGBOARD, "model", "fetch")
    until(halfway.is_set)
    fetch.kill()
    fetch.wait()
    agent = Agent(home)
    assert agent.value("ot.health()['search']") == {"mode": "lexical", "pending": 0}
    assert hits(agent, "forecast") == ["getForecast"]

    home.cli("model", "fetch")
    until_hybrid(agent)
    assert hits(agent, BY_MEANING)[0] == "getForecast"
    assert "kit.getForecast" in agent.text(f"ot.help(query={BY_MEANING!r})")
    assert query(home.data_dir() / "pegboard.db", "SELECT count(*) FROM vectors")[0][0] >= len(TOOLS)


def test_a_download_that_is_not_the_model_is_refused(home):
    class Portal(QuietHandler):
        def do_GET(self):
            self.answer(200, b"<html>Please log in</html>")

    done = home.attempt("model", "fetch", env={"HF_ENDPOINT": serve_on_loopback(home, Portal)})
    assert done.returncode == 1 and "checksum" in done.stderr
    assert not (home.folder / MODEL_FOLDER / "config.json").exists()


def test_a_damaged_model_folder_leaves_words_working_until_a_good_one_is_named(home):
    for file in cached_model().iterdir():
        home.write(f"damaged/{file.name}", "{")
    servers = {"kit": home.catalog("kit", TOOLS)}
    home.configure(servers=servers, search={"model_dir": "damaged"})
    agent = Agent(home)
    assert hits(agent, "forecast") == ["getForecast"]
    until(lambda: "damaged" in home.attempt("doctor").stdout)
    home.configure(servers=servers, search={"model_dir": str(cached_model())})
    until_hybrid(agent)
    assert hits(agent, "travel by air")[0] == "book_flight"
