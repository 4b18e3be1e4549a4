"""The command that an AI client starts: its streams, and what it does when the engine goes."""

import json
import os
import socket
import subprocess

import pytest

from support.paths import PEGBOARD
from support.waiting import PATIENCE
from support.wire import WireClient

HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "raw", "version": "1"}}


def lines(command):
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "run", "arguments": {"command": command}}},
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages).encode()


def test_a_list_that_the_engine_left_unanswered_is_asked_again_and_a_call_is_not(home):
    home.configure(servers={"probe": home.probe()})
    client = WireClient(home, PEGBOARD)
    client.initialize()
    engine, *_ = home.engine_processes()
    engine.suspend()
    client.send(
        id="call", method="tools/call", params={"name": "run", "arguments": {"command": "probe.pid()"}}
    )
    client.send(id="list", method="tools/list")
    # The bridge answers this itself, and so has passed on the two before it.
    client.send_line(b"not JSON")
    assert "not JSON" in client.reply_to(None)["error"]["message"]
    engine.kill()
    assert "outcome is unknown" in client.reply_to("call")["result"]["content"][0]["text"]
    assert [tool["name"] for tool in client.reply_to("list")["result"]["tools"]] == ["run"]
    assert home.journal("call") == []


def test_one_socket_as_both_streams_carries_large_messages_and_stays_blocking(home):
    home.configure(output={"max_inline_size": 0})
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile("rb") as replies:
        ours.settimeout(PATIENCE)
        home.spawn(PEGBOARD, stdin=theirs, stdout=theirs)
        ours.sendall(lines(f"len('{'x' * 900_000}') * 'y'"))
        replies.readline()
        assert "y" * 900_000 in json.loads(replies.readline())["result"]["content"][0]["text"]
        assert os.get_blocking(theirs.fileno())


@pytest.mark.parametrize("ending", [b"\n", b""])
def test_a_file_as_input_is_read_to_its_end(home, ending):
    file = home.write("requests", lines("1").split(b"\n")[0] + ending)
    home.settle()
    with file.open() as requests:
        bridge = home.spawn(PEGBOARD, stdin=requests, stdout=subprocess.PIPE)
    output, _ = bridge.communicate(timeout=PATIENCE)
    assert json.loads(output)["result"]["serverInfo"]["name"] == "pegboard"
