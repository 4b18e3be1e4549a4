"""What all built-in packs share, such as settings and names, and the small packs `util` and `ot_forge`."""

from datetime import UTC, datetime, timedelta

import pytest
import yaml

from agent import Agent
from helpers import tool
from web_services import Service, pointed_at

SHORT_NAMES = {"f": "file.read", "rg": "ripgrep.search", "wf": "webfetch.fetch", "br": "brave.search"}
SHORT_NAMES |= {"g": "ground.search", "pkg": "package.npm", "forge": "ot_forge.create_ext"}


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(service):
    return {"tools": pointed_at(service)}


@pytest.fixture
def configure(agent, shared_home, service, config):
    def configure(servers=None, **packs):
        shared_home.configure(servers=servers or {}, tools=pointed_at(service, **packs))
        agent.text("ot.reload()")

    yield configure
    configure()


@pytest.mark.parametrize(("short", "name"), SHORT_NAMES.items())
def test_short_names(agent, short, name):
    assert name in agent.error(f"{short}.{name.split('.')[1]}()")


def test_a_pack_that_is_switched_off_is_hidden_and_refused(agent, configure):
    configure(file={"enabled": False})
    assert "file" not in agent.value("ot.packs(info='min')")
    for name in ("file", "f"):
        assert "tools.file.enabled" in agent.error(f"{name}.list()")
    assert agent.error_code("ripgrep.files()") == "no error"
    configure()
    assert agent.error_code("f.list()") == "no error"


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"timeout": "soon"}, "tools.web.timeout"),
        ({"timeout": -1}, "tools.web.timeout"),
        ({"api_key": "${NOT_SET_ANYWHERE}"}, "NOT_SET_ANYWHERE"),
        ({"base_url": "no address"}, "base_url"),
    ],
)
def test_a_bad_setting_is_named_and_stops_only_its_pack(agent, configure, settings, words):
    configure(web=settings)
    error = agent.error("web.search('q')")
    assert "[NOT_CONFIGURED]" in error and words in error
    assert agent.text("util.think('fine')") == "fine"


def test_a_server_named_like_a_pack_gets_an_underscore(agent, shared_home, configure):
    configure(servers={"util": shared_home.catalog("util", [tool("think", thought="string")])})
    shared_home.settle()
    assert agent.text("util.think('ours')") == "ours"
    agent.text("util_.think(thought='theirs')")
    assert [call["arguments"] for call in shared_home.journal("call", "util")] == [{"thought": "theirs"}]


def test_date_time(agent):
    before = datetime.now(UTC).replace(microsecond=0)
    told = datetime.fromisoformat(agent.text("util.date_time('Asia/Kolkata')"))
    assert before <= told <= datetime.now(UTC) and told.utcoffset() == timedelta(hours=5.5)
    assert "Europe/Paris" in agent.error("util.date_time('Europe/Pariss')")
    assert "Asia/Tokyo" in agent.error("util.date_time('Tokyo')")


def test_date_time_is_local_by_default(home):
    home.env["TZ"] = "Asia/Tokyo"
    assert Agent(home).text("util.date_time()").endswith("+09:00")


@pytest.mark.parametrize(
    ("arguments", "client", "count"),
    [
        ("", "claude", 4),
        ("'ot-ref', tool='codex'", "codex", 1),
        ("'all', ['ot-ref'], 'opencode'", "opencode", 3),
    ],
)
def test_install_skills(agent, shared_home, arguments, client, count):
    paths = agent.value(f"ot_forge.install_skills({arguments})")
    written = sorted(shared_home.project.glob(f".{client}/skills/*/SKILL.md"))
    assert [shared_home.project / path for path in paths] == written and len(written) == count
    for skill in written:
        _, header, body = skill.read_text().split("---\n", 2)
        fields = yaml.safe_load(header)
        assert fields["name"] == skill.parent.name and fields["description"] and body.strip()


def test_an_unknown_skill_suggests_one(agent):
    assert "ot-ref" in agent.error("ot_forge.install_skills('ot-reff')")
