"""What each version stored opens whole. `stored_sample.py` writes the samples, which never change."""

import shutil
import tomllib
import uuid

import pytest

from agent import Agent
from chat_support import Window, keep_on_loopback
from helpers import audit, query
from stored_sample import SAMPLES
from support.paths import ROOT

TABLES = "runs run_texts calls call_totals run_totals results notes audit pins chats chat_messages".split()


def row_counts(database):
    return {table: query(database, f"SELECT count(*) FROM {table}")[0][0] for table in TABLES}


def test_this_version_has_a_sample():
    assert (
        SAMPLES / tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["package"]["version"]
    ).is_dir()


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*")), ids=lambda sample: sample.name)
def test_a_sample_opens_whole(home, sample):
    keep_on_loopback(home)
    shutil.copy(sample / "pegboard.yaml", home.config)
    home.cli("run", "1")
    data = home.data_dir()
    home.cli("stop")
    for file in data.glob("pegboard.db*"):
        file.unlink()
    shutil.copytree(sample, data, ignore=shutil.ignore_patterns("*.yaml"), dirs_exist_ok=True)
    stored = row_counts(data / "pegboard.db")
    assert all(stored.values())

    window = Window(home)
    assert home.status()["diagnostics"] == []
    assert [(event["toolId"], event["status"]) for event in audit(home)] == [
        ("mem:write", "ok"),
        ("probe:repeat", "ok"),
        ("probe:refuse", "TOOL_FAILED"),
    ]
    assert row_counts(data / "pegboard.db") == stored
    runs = window("list_runs", text="", client="editor", failed_only=False, offset=0, limit=10)["runs"]
    called = [call["tool"] for run in runs for call in window("read_run", id=run["id"])["calls"]]
    assert called == ["probe.refuse", "probe.repeat", "mem.write"]
    assert [message["text"] for message in window("read_chat", id=1)["messages"]] == ["Hi", "Hello"]
    assert {name: server["state"] for name, server in home.servers().items()} == dict.fromkeys(
        ["time", "remote"], "disabled"
    )
    assert window("read_server", name="time")["definition"]["env"] == {"TZ": "UTC"}
    assert window("read_entry", kind="service", name="desk")["definition"]["openapi"] == "desk.json"

    agent, (result,) = Agent(home), window("list_results")
    assert result["pinned"]
    assert agent.text(f"ot.load(handle={result['handle']!r}) == 'liné\\n' * 1000") == "True"
    assert agent.value(f"ot.result(handle={result['handle']!r}, offset=1000)")["content"] == "liné"
    assert agent.text("ot.stats(tool='probe.')['total_calls']") == "2"
    assert "garden" in agent.text("mem.search(query='ferns')")
    assert "Water the férns" in agent.text("recall(topic='garden')")
    note = agent.value("mem.inspect(topic='garden')")
    assert (uuid.UUID(note["id"]).version, note["tags"], note["relevance"]) == (4, ["home"], 5)
    agent.text(f"mem.update(topic='', id={note['id']!r}, content='Prune the roses')")
    assert agent.value("[len(mem.search(query=word)) for word in ('ferns', 'roses')]") == [0, 1]
    assert agent.text("$greet name=Ada") == "Hi Ada"
    assert agent.error_code("shell.run(command='true')") == "UNAVAILABLE"
    narrow = Agent(home, args=["--profile", "narrow"])
    assert narrow.error_code("mem.write(topic='a', content='b')") == "NOT_AUTHORIZED"
    assert home.config.read_bytes() == (sample / "pegboard.yaml").read_bytes()
    assert query(data / "pegboard.db", "PRAGMA integrity_check") == [("ok",)]
