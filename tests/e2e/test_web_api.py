"""`pegboard ui`: the API over loopback HTTP, and its guards."""

import contextlib
import json
import re
import subprocess
from http.client import HTTPConnection

import psutil
import pytest

from support.paths import PEGBOARD


@pytest.fixture(scope="module")
def request_to(agent, shared_home):
    line = shared_home.spawn(PEGBOARD, "ui", stdout=subprocess.PIPE).stdout.readline().decode()
    port, token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/#token=(\S{20,})\n", line).groups()

    def send(path, body=None, **headers):
        connection = shared_home.cleanup.enter_context(
            contextlib.closing(HTTPConnection("127.0.0.1", int(port)))
        )
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"} | headers
        sent = {name: value for name, value in headers.items() if value}
        connection.request("POST" if body else "GET", path, body and json.dumps(body), sent)
        return connection.getresponse()

    return send


def test_the_page_is_served_on_loopback_with_a_content_security_policy(request_to, shared_home):
    page = request_to("/", Authorization=None)
    assert page.status == 200 and "default-src" in page.headers["Content-Security-Policy"]
    listening = [
        each
        for each in shared_home.engine_processes()[0].net_connections()
        if each.status == psutil.CONN_LISTEN
    ]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"]


def test_a_command_runs_and_its_event_arrives(request_to):
    events = request_to("/api/events")
    reply = request_to("/api/rpc", {"command": "restart_server", "params": {"name": "probe"}})
    assert reply.status == 200
    assert {"type": "servers_changed"} in (json.loads(line) for line in events if line.strip())


def test_an_unknown_command_is_an_error_with_a_code(request_to):
    assert "NOT_FOUND" in request_to("/api/rpc", {"command": "absent"}).read().decode()


@pytest.mark.parametrize(
    "headers",
    [
        {"Authorization": None},
        {"Authorization": "Bearer wrong"},
        {"Host": "other.test"},
        {"Origin": "http://other.test"},
    ],
    ids=str,
)
def test_a_stranger_is_refused(request_to, headers):
    assert request_to("/api/rpc", {"command": "status"}, **headers).status in (401, 403)
    assert request_to("/api/events", **headers).status in (401, 403)
