"""Pegboard's HTTP listener: its tokens, its guards and its sessions."""

import json
import socket
import stat
import time

import pytest

from agent import HttpAgent, inner_text
from helpers import Gate
from http_client import HttpClient, http_address, messages, new_token
from support.paths import PEGBOARD
from support.waiting import until, until_gone

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "wire", "version": "1"}}


@pytest.fixture(scope="module")
def config(shared_home):
    http = {"listen": "127.0.0.1:0", "allowed_hosts": ["pegboard.test"]}
    return {"servers": {"probe": shared_home.probe()}, "http": http}


@pytest.fixture(scope="module")
def address(agent, shared_home):
    return http_address(shared_home)


@pytest.fixture(scope="module")
def token(address, shared_home):
    return new_token(shared_home, "plain")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Authorization": None}, 401),
        ({"Authorization": "Bearer "}, 401),
        ({"Authorization": "Bearer pgb_wrong"}, 401),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "pegboard.test"}, 200),
        ({"Host": "pegboard.test", "Origin": "https://pegboard.test"}, 200),
        ({"Host": "other.test"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Origin": "http://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_who_is_let_in(shared_home, address, token, headers, status):
    assert (
        HttpClient(shared_home, f"{address}/mcp", token).post("initialize", HELLO, **headers).status == status
    )


@pytest.mark.parametrize("path", ["/", "/mcp/other", "/mcp/servers/absent"])
def test_a_wrong_path_names_the_right_ones(shared_home, address, token, path):
    response = HttpClient(shared_home, address + path, token).post("initialize", HELLO)
    assert response.status == 404 and b"/mcp/direct" in response.read()


def test_the_api_needs_a_token_made_for_it(shared_home, address, token):
    assert HttpClient(shared_home, f"{address}/api/rpc", token).send({"command": "status"}).status == 403
    assert HttpClient(shared_home, f"{address}/api/events", token).send(verb="GET").status == 403
    api = HttpClient(shared_home, f"{address}/api/rpc", new_token(shared_home, "admin", "--api"))
    assert api.command("status")["pid"] == shared_home.status()["pid"]


def test_a_token_is_shown_once_stored_hashed_and_revoked_at_once(shared_home, address):
    secret = new_token(shared_home, "brief")
    client = HttpClient(shared_home, f"{address}/mcp", secret)
    client.initialize()
    listing = shared_home.cli("token", "list", "--format", "json")
    assert "brief" in [each["name"] for each in json.loads(listing)] and secret not in listing
    files = [path for path in shared_home.root.rglob("*") if path.is_file()]
    assert [path for path in files if secret.encode() in path.read_bytes()] == []
    assert stat.S_IMODE((shared_home.data_dir() / "tokens.json").stat().st_mode) == 0o600
    assert "already" in shared_home.attempt("token", "create", "brief").stderr
    shared_home.cli("token", "revoke", "brief")
    assert client.post("ping").status == 401
    assert shared_home.attempt("token", "revoke", "brief").returncode != 0


def test_a_session_belongs_to_its_token_and_ends_on_delete(shared_home, address, token):
    client, other = HttpClient(shared_home, f"{address}/mcp", token), new_token(shared_home, "other")
    client.initialize()
    assert client.post("ping", Authorization=f"Bearer {other}").status == 404
    assert client.send(verb="DELETE").status < 300
    assert client.post("ping").status == 404


def test_serve_listens_where_it_is_told_and_says_when_it_cannot(home):
    home.configure(servers={"probe": home.probe()})
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = home.attempt("serve", "--http", f"127.0.0.1:{taken.getsockname()[1]}")
    assert refused.returncode != 0 and "cannot listen" in refused.stderr
    token = new_token(home, "early")
    home.serve(PEGBOARD, "serve", "--http", "127.0.0.1:0")
    assert HttpAgent(home, f"{http_address(home)}/mcp", token).text("probe.echo(text='x')") == "x"


@pytest.fixture
def impatient(home):
    """Connects clients to an engine whose sessions expire soon."""
    servers = {"probe": home.probe(), "own": home.probe("own", scope="client")}
    home.configure(servers=servers, http={"listen": "127.0.0.1:0", "session_timeout": 2})
    home.settle()
    return f"{http_address(home)}/mcp", new_token(home, "many")


def test_200_clients_that_never_close_share_one_server_and_expire(home, impatient):
    url, token = impatient
    for _ in range(200):
        client = HttpClient(home, f"{url}/servers/probe", token)
        client.initialize()
        reply = client.request("tools/call", name="echo", arguments={"text": "x"})
        assert reply["result"]["content"][0]["text"] == "x"
    assert len(home.journal("start")) == 1
    until(lambda: home.status()["clients"] == [], 15)
    assert client.post("ping").status == 404


def test_a_silent_client_without_a_session_loses_its_instance(home, impatient):
    until_gone(home.family(int(HttpAgent(home, *impatient).text("own.pid()"))))


def test_a_call_outlasts_the_session_timeout(home, impatient):
    gate, client = Gate(home), HttpClient(home, *impatient)
    client.initialize()
    with_session = client.post("tools/call", {"name": "run", "arguments": {"command": gate.call}})
    without = HttpAgent(home, *impatient).begin(gate.call)
    gate.reached(2)
    time.sleep(3)
    gate.open()
    assert inner_text(without.result()) == "opened"
    assert "opened" in str(messages(with_session))


def test_pegboard_as_its_own_server_over_http_is_refused(home):
    http, probe = {"listen": "127.0.0.1:0"}, home.probe()
    home.configure(servers={"probe": probe}, http=http)
    home.settle()
    auth = {"type": "bearer", "token": new_token(home, "me")}
    home.configure(
        servers={"probe": probe, "me": {"url": f"{http_address(home)}/mcp", "auth": auth}}, http=http
    )
    view = until(lambda: (view := home.servers().get("me")) and view["state"] != "starting" and view)
    assert view["state"] == "failed" and "its own config" in view["error"]
