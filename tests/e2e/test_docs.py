"""The examples in the docs do what the docs say."""

import json
import re
from dataclasses import dataclass

import pytest
import yaml

from real_servers import five_servers
from support.paths import ROOT

PAGES = [ROOT / "docs" / name for name in ("run.md", "ot.md", "config.md", "profiles.md", "addresses.md")]
PYTHON_PACKS, SECURITY, CHAT, INSTALL, GUIDE, UPGRADING = (
    ROOT / "docs" / name
    for name in ("python-packs.md", "security.md", "chat.md", "install.md", "guide.md", "upgrading.md")
)
FENCE = r"^```{}\n((?:(?!```).*\n)*)```\n"
# A `text` or `json` fence right after an example is its reply.
EXAMPLE = re.compile(FENCE.format("(python|yaml)") + rf"(?:\s*{FENCE.format('(text|json)')})?", re.MULTILINE)


@dataclass
class Example:
    place: str
    source: str
    reply_language: str | None
    reply: str | None


def examples(language, pages=PAGES):
    for page in pages:
        text = page.read_text()
        for found in EXAMPLE.finditer(text):
            if found[1] == language:
                yield Example(
                    f"{page.name}:{len(text[: found.start()].splitlines()) + 1}", *found.groups()[1:]
                )


@pytest.fixture(scope="module")
def config(shared_home):
    configs = [yaml.safe_load(example.source) for example in examples("yaml")]
    merged = {
        section: {name: entry for config in configs for name, entry in (config.get(section) or {}).items()}
        for section in ("alias", "snippets")
    }
    return {"servers": five_servers(shared_home), **merged}


@pytest.mark.parametrize("example", list(examples("python")), ids=lambda example: example.place)
def test_python(agent, example):
    reply = agent.text(example.source)
    if example.reply_language == "json":
        # Compared as text, so that key order counts, though a page may wrap a long reply.
        assert json.dumps(json.loads(reply)) == json.dumps(json.loads(example.reply))
    elif example.reply_language == "text":
        assert reply.rstrip("\n") == example.reply.rstrip("\n")


@pytest.mark.parametrize(
    "example",
    list(examples("yaml", [*PAGES, PYTHON_PACKS, SECURITY, CHAT, INSTALL, GUIDE, UPGRADING])),
    ids=lambda example: example.place,
)
def test_yaml(home, example):
    home.write(home.config, example.source)
    assert json.loads(home.cli("init", "validate", "--format", "json")) == []


def test_the_first_python_pack_works_with_a_new_config(home):
    home.write("tools/dice.py", next(examples("python", [PYTHON_PACKS])).source)
    assert home.value("dice.roll(count=3, sides=1)") == [1, 1, 1]


def test_the_reference_shows_every_ot_function(agent):
    shown = "".join(page.read_text() for page in PAGES)
    assert [name for name in agent.value("ot.tools(pattern='ot.', info='min')") if name not in shown] == []


def test_the_chat_page_names_every_option_of_the_command(home):
    def options(*command):
        return set(re.findall(r"--[a-z-]+", home.cli(*command, "--help")))

    own, shown = options("chat") - options("status"), re.findall(r"--[a-z-]+", CHAT.read_text())
    assert "--provider" in own and own - set(shown) == set()
