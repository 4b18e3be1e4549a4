"""A value that OneTool has encrypted is named as such. It is never sent, and nothing stands in for it."""

import pytest

from agent import Agent
from chat_support import cli_chat, keep_on_loopback
from web_services import Service, gemini_answer, pointed_at, reply

CIPHERTEXT = "age1enc:YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBtYWRlLXVw"
ENCRYPTED = ["TOKEN", "BRAVE_API_KEY", "CONTEXT7_API_KEY", "OPENAI_API_KEY"]
SECRETS = dict.fromkeys(ENCRYPTED, CIPHERTEXT) | {"GEMINI_API_KEY": "plain-0f9e8d7c"}
PACK = '''
from ot.config import get_secret

pack = "own"
__all__ = ["length"]


def length(name: str) -> int:
    """Measure a secret."""
    return len(get_secret(name))
'''


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(shared_home, service):
    keep_on_loopback(shared_home)
    shared_home.env |= dict.fromkeys(ENCRYPTED, "from-the-environment")
    shared_home.cli("secret", "set", "BRAVE_API_KEY", stdin="from-the-store")
    shared_home.write("secrets.yaml", SECRETS)
    shared_home.write("tools/own.py", PACK)
    servers = {
        "probe": shared_home.probe(env={"KEY": "${GEMINI_API_KEY}"}),
        "direct": shared_home.probe("direct", env={"KEY": "${TOKEN}"}),
        "default": shared_home.probe("default", env={"KEY": "${TOKEN:-none}"}),
        "indirect": shared_home.probe("indirect", env={"KEY": "${RENAMED:-none}"}),
        "remote": {"url": f"{service.url}/mcp", "headers": {"X-Key": "${TOKEN}"}},
    }
    tools = pointed_at(
        service, context7={"base_url": service.url}, ot_llm={"base_url": service.url, "model": "m"}
    )
    return {"servers": servers, "env": {"RENAMED": "${TOKEN}"}, "tools": tools, "tools_dir": ["tools/*.py"]}


@pytest.mark.parametrize(
    ("call", "name"),
    [
        *[(f"{server}.echo(text='a')", "TOKEN") for server in ("direct", "default", "indirect", "remote")],
        ("own.length(name='TOKEN')", "TOKEN"),
        ("brave.search(query='q')", "BRAVE_API_KEY"),
        ("context7.search(query='q', library_name='l')", "CONTEXT7_API_KEY"),
        ("ot_llm.transform(data='d', prompt='p')", "OPENAI_API_KEY"),
    ],
)
def test_what_needs_the_value_says_that_it_is_encrypted(agent, service, call, name):
    service.will(reply(status=500))
    assert f"{name} is encrypted by OneTool" in agent.error(call)
    assert service.requests == []


def test_a_chat_provider_says_so_too(agent, shared_home):
    done = shared_home.attempt(*cli_chat("openai", "Hi"))
    assert "OPENAI_API_KEY is encrypted by OneTool" in done.stderr


def test_plain_values_in_the_same_file_work(agent, shared_home, service):
    service.will(gemini_answer("Yes"))
    agent.text("ground.search(query='q')")
    assert service.request.headers["x-goog-api-key"] == "plain-0f9e8d7c"
    environment = shared_home.journal("start")[0]["env"]
    assert environment["KEY"] == "plain-0f9e8d7c" and "age1enc" not in str(environment)
    assert agent.text("own.length(name='GEMINI_API_KEY')") == "14"


def test_doctor_names_each_with_its_line(agent, shared_home):
    report = " ".join(shared_home.attempt("doctor").stdout.split())
    for line, name in enumerate(ENCRYPTED, 1):
        assert f"secrets.yaml:{line}:1: {name} is encrypted by OneTool" in report
    assert "age1enc" not in report


def test_a_clients_own_file_is_named_and_a_plain_value_mends_it(home):
    service = Service(home)
    home.env.pop("GEMINI_API_KEY", None)
    home.configure(tools=pointed_at(service))
    home.settle()
    file = home.write(home.root / "theirs.yaml", {"GEMINI_API_KEY": CIPHERTEXT})
    agent = Agent(home, args=["--secrets", file])
    assert "theirs.yaml:1:1: GEMINI_API_KEY is encrypted" in agent.error("ground.search(query='q')")
    home.write(file, {"GEMINI_API_KEY": "plain-0f9e8d7c"})
    service.will(gemini_answer("Yes"))
    agent.text("ot.reload()")
    agent.text("ground.search(query='q')")


def test_import_names_it_and_copies_nothing(home):
    home.configure()
    servers = {"db": {"command": "db", "enabled": False, "env": {"A": "${TOKEN}", "B": "${GEMINI_API_KEY}"}}}
    config = home.write(home.root / "onetool/onetool.yaml", {"servers": servers})
    home.write(config.with_name("secrets.yaml"), SECRETS)
    preview = home.cli("import", config, "--yes")
    assert "db: It takes TOKEN, which is encrypted in that config's secrets and is not copied" in preview
    assert "db: It takes GEMINI_API_KEY from that config's secrets" in preview
    assert [
        file for file in home.folder.rglob("*") if file.is_file() and b"age1enc" in file.read_bytes()
    ] == []
