"""Logging in, and staying logged in, against the official Python SDK's authorisation server."""

import socket
import stat
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import parse_qs, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from agent import Agent
from support.paths import FIXTURES, PEGBOARD
from support.waiting import until

browser = build_opener(ProxyHandler({}))
MASKED = "token [REDACTED:secret]"


def start(home, token_seconds=3600):
    script = FIXTURES / "oauth_server.py"
    server = home.spawn(
        sys.executable, script, home.root / "web.journal", token_seconds, stdout=subprocess.PIPE
    )
    entry = {"url": f"http://127.0.0.1:{int(server.stdout.readline().split()[1])}/mcp"}
    home.configure(servers={"web": entry})
    home.settle()
    home.server("web", "needs_login")
    return entry


def begin_login(home, name="web"):
    login = home.spawn(PEGBOARD, "server", "login", name, "--no-browser", stderr=subprocess.PIPE, text=True)
    return login, next(line for line in login.stderr if line.startswith("http")).strip()


def log_in(home, name="web"):
    login, address = begin_login(home, name)
    assert "logged in" in browser.open(address).read().decode()
    assert login.wait() == 0


def count(home, event):
    return len(home.journal(event, "web"))


def test_a_login_outlasts_the_engine_until_the_user_logs_out(home):
    start(home)
    agent = Agent(home)
    assert "pegboard server login web" in agent.error("web.whoami()")
    log_in(home)
    assert agent.text("web.whoami()") == MASKED

    home.cli("stop")
    assert agent.text("web.expire()") == "expired"
    assert agent.text("web.whoami()") == MASKED
    assert [count(home, event) for event in ("login", "refresh", "refused")] == [1, 1, 0]

    home.cli("server", "logout", "web")
    home.cli("stop")
    assert agent.error_code("web.whoami()") == "NOT_AUTHORIZED"


def test_five_calls_that_meet_an_expired_token_refresh_it_once(home):
    start(home)
    log_in(home)
    agent = Agent(home)
    agent.text("web.expire()")
    assert agent.value("ot.parallel(calls=[(web.whoami, {})] * 5)") == [MASKED] * 5
    assert [count(home, event) for event in ("refresh", "refused")] == [1, 0]

    # The new refresh token was saved before it was needed.
    agent.text("web.expire()")
    home.kill_engine()
    until(lambda: not agent.run("web.whoami()").is_error)
    assert [count(home, event) for event in ("login", "refused")] == [1, 0]


def test_a_token_is_refreshed_before_the_server_refuses_it(home):
    start(home, token_seconds=2)
    log_in(home)
    agent = Agent(home)
    until(lambda: agent.text("web.whoami()") and count(home, "refresh") >= 2)
    assert count(home, "unauthorized") == count(home, "refused") == 0


def test_a_revoked_login_asks_for_a_new_one(home):
    start(home)
    log_in(home)
    agent = Agent(home)
    agent.text("web.expire(refresh_too=True)")
    assert agent.error_code("web.whoami()") == "NOT_AUTHORIZED"
    home.server("web", "needs_login")
    log_in(home)
    assert agent.text("web.whoami()") == MASKED


def test_tokens_are_in_the_secret_store_and_nowhere_else(home):
    start(home)
    log_in(home)
    Agent(home).text("web.whoami()")
    shown = home.cli("server", "logs", "web") + home.cli("secret", "list")
    home.cli("stop")
    (access, refresh), holders = home.journal("login", "web")[0]["tokens"], []
    for file in filter(lambda path: path.is_file(), home.folder.rglob("*")):
        holders += [file] * any(token.encode() in file.read_bytes() for token in (access, refresh))
    assert [(file.name, stat.S_IMODE(file.stat().st_mode)) for file in holders] == [("secrets.json", 0o600)]
    assert "whoami" in shown and access not in shown


def test_a_fixed_client_registers_nothing(home):
    entry = start(home)
    log_in(home)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    home.cli("run", f"web.admit(port={port})")
    auth = {"type": "oauth", "client_id": "fixed", "client_secret": "fixed-secret", "callback_port": port}
    home.configure(servers={"own": entry | {"auth": auth}})
    home.server("own", "needs_login")
    log_in(home, "own")
    assert home.cli("run", "own.expire()\nown.whoami()").strip() == MASKED
    assert (count(home, "register"), home.journal("refresh", "web")[-1]["client"]) == (1, "fixed")


def test_a_stray_visit_does_not_end_a_login_and_a_refusal_does(home):
    start(home)
    login, address = begin_login(home)
    query = parse_qs(urlsplit(address).query)
    callback = query["redirect_uri"][0]
    with pytest.raises(HTTPError, match="400"):
        browser.open(f"{callback}?code=x&state=other")
    assert home.servers()["web"]["login_url"] == address
    browser.open(f"{callback}?error=access_denied&state={query['state'][0]}")
    assert (login.wait(), "access_denied" in login.stderr.read()) == (1, True)
