"""Every bundled snippet, typed as a user types it."""

import json

import pytest

from web_services import Registries, Service, brave_hits, gemini_answer, pointed_at, reply

FILES = {
    "app.py": "one\n# TODO: test\nTODOS = ['todo']\n",
    "docs/notes.md": 'TODO: say "hi"\n',
    "package.json": json.dumps({"dependencies": {"react": "^17.0.0"}}),
}
PROJECT = [
    (r"$rg p=\bTODO\b", 'app.py:2:# TODO: test\ndocs/notes.md:1:TODO: say "hi"'),
    ('$rg p=say "h. glob=*.md', 'docs/notes.md:1:TODO: say "hi"'),
    ("$rg p=todo: i=true ft=py ctx=1", "app.py-1-one\napp.py:2:# TODO: test\napp.py-3-TODOS = ['todo']"),
    ("$rg p=TODO path=docs", 'docs/notes.md:1:TODO: say "hi"'),
    ("$rg_count p=TODO ft=py", '{"app.py":2}'),
    ("$f_r path=docs/notes.md", '     1\tTODO: say "hi"'),
    ("$f_r path=app.py offset=2 limit=1", "     2\t# TODO: test\n... 1 more lines from offset=3"),
    ("$f_t depth=1", "./\n  app.py\n  docs/\n  package.json"),
    ("$f_g p=TODO glob=*.md", 'docs/notes.md:1:TODO: say "hi"'),
]


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(shared_home, service):
    for name, text in FILES.items():
        shared_home.write(shared_home.project / name, text)
    registries = Registries(shared_home, {"react": ["19.1.0"], "lodash": ["4.17.21"]}, {"flask": ["3.1.2"]})
    key = {"api_key": "a-test-key"}
    tools = pointed_at(service, brave=key, ground=key, webfetch={"allow_private": True})
    return {"include": ["snippets.yaml"], "env": registries.env, "tools": tools}


@pytest.mark.parametrize(("command", "expected"), PROJECT)
def test_files(agent, command, expected):
    assert agent.text(command) == expected


@pytest.mark.parametrize(
    ("command", "latest"),
    [
        ("$pkg_npm packages=react lodash", {"react": "19.1.0", "lodash": "4.17.21"}),
        ("$pkg_py packages=flask, absent", {"flask": "3.1.2", "absent": None}),
        ("$pkg_a", {"react": "19.1.0"}),
    ],
)
def test_packages(agent, command, latest):
    assert {row["name"]: row["latest"] for row in agent.value(command)} == latest


def test_gemini(agent, service):
    service.will(gemini_answer("Many"))
    assert agent.value("$g q=latest AI tools")["answer"] == "Many"
    assert service.request.json["contents"][0]["parts"] == [{"text": "latest AI tools"}]
    assert list(agent.value("$g q=what's new? | why")) == ["what's new?", "why"]


@pytest.mark.parametrize(
    ("command", "sent"),
    [
        ('$br q="exact words" site:a.test', [('"exact words" site:a.test', "10")]),
        ("$br q=gold|silver count=2", [("gold", "2"), ("silver", "2")]),
        ("$b_q q=gold price | silver", [("gold price", "5"), ("silver", "5")]),
    ],
)
def test_brave(agent, service, command, sent):
    service.will(brave_hits("hit"))
    assert "https://hit.test/" in agent.text(command)
    assert [(each.query["q"], each.query["count"]) for each in service.requests] == sent


def test_webfetch(agent, service):
    service.will(reply("<p>Hello</p>"))
    assert agent.text(f"$wf url={service.url}/page?a=1&url=2") == "Hello"
    assert service.request.query == {"a": "1", "url": "2"}
    assert list(agent.value(f"$wf url={service.url}/a|{service.url}/b").values()) == ["Hello"] * 2


def test_the_notebook(agent):
    agent.text("$mem_w topic=api/deploy content=Releases need Ada's VPN")
    agent.text("$mem_w topic=notes file=docs/notes.md")
    assert agent.text("$mem_r topic=api/deploy") == "Releases need Ada's VPN"
    for command, topics in {
        "$mem_s q=how do releases work": ["api/deploy"],
        r"$mem_g p=\bTODO\b": ["notes"],
        "$mem_g p=. topic=api/": ["api/deploy"],
        "$mem_l": ["api/deploy", "notes"],
        "$mem_l topic=api/": ["api/deploy"],
    }.items():
        assert [row["topic"] for row in agent.value(command)] == topics


def test_reload_and_status(agent):
    assert agent.text("$reload") == agent.text("ot.reload()")
    assert list(agent.value("$status")) == list(agent.value("ot.health()"))
