"""The `ot_timer` pack."""

import re
from datetime import datetime

import pytest

from agent import Agent


@pytest.fixture(scope="module")
def config():
    return {"profiles": {"reader": {"read_only": True}}}


@pytest.fixture(autouse=True)
def no_timers(agent):
    agent.text("ot_timer.clear(results=True)")


def test_a_timer_lasts_across_runs_and_goes_on_when_read(agent):
    started = agent.value("ot_timer.start()")
    at = started["started_at"]
    assert started == {"status": "started", "name": "_default", "started_at": at}
    assert datetime.fromisoformat(at).isoformat(timespec="microseconds") == at

    first = agent.value("ot_timer.elapsed(store_as='first')")
    assert list(first) == ["name", "elapsed_seconds", "elapsed_formatted", "started_at"]
    assert re.fullmatch(r"\d+\.\dms|\d+\.\d{3}s", first["elapsed_formatted"])
    assert agent.value("ot_timer.elapsed()")["elapsed_seconds"] > first["elapsed_seconds"]
    listed = agent.value("ot_timer.list()")
    assert listed == {"stored": {"first": first}, "active": {"_default": {"started_at": at}}}
    assert agent.value("ot_timer.start()")["started_at"] > at


def test_clearing_keeps_the_readings_unless_told(agent):
    agent.text("ot_timer.start(name='a'); ot_timer.start(name='b'); ot_timer.elapsed(name='a', store_as='k')")
    assert agent.value("[ot_timer.clear(), ot_timer.clear(results=True), ot_timer.list()]") == [
        {"status": "cleared", "timers_removed": 2, "results_removed": 0},
        {"status": "cleared", "timers_removed": 0, "results_removed": 1},
        {"stored": {}, "active": {}},
    ]
    assert "No timer is named a" in agent.error("ot_timer.elapsed(name='a')")


def test_each_client_has_its_own_also_under_a_read_only_profile(agent, shared_home):
    agent.text("ot_timer.start(name='mine')")
    other = Agent(shared_home, args=["--profile", "reader"])
    assert other.error_code("ot_timer.elapsed(name='mine')") == "NOT_FOUND"
    assert other.value("ot_timer.start(name='theirs'); ot_timer.clear()")["timers_removed"] == 1
    assert list(agent.value("ot_timer.list()")["active"]) == ["mine"]


def test_their_number_and_their_names_are_bounded(agent):
    assert agent.error_code("ot_timer.start(name='n' * 201)") == "LIMIT_EXCEEDED"
    for start in (0, 500):
        agent.text(f"for n in range({start}, {start + 500}):\n    ot_timer.start(name=str(n))")
    assert "1000 timers" in agent.error("ot_timer.start(name='more')")
    assert agent.value("ot_timer.start(name='7')")["status"] == "started"
