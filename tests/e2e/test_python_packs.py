"""Python packs in `tools_dir`: their conventions, their helpers, and that one's trouble stays its own."""

import json

import pytest

from agent import Agent, inner_text
from support.waiting import until

SECRET = "hunter2-of-the-pack"

WEATHER = '''"""Forecasts."""
from os.path import join
from typing import Literal

pack = "sky"

def forecast(city: str, days: int = 3, *, unit: Literal["C", "F"] = "C") -> dict:
    """Tell the weather.

    Args:
        city: Where
        days: How far ahead

    Returns:
        The outlook

    Example:
        sky.forecast(city="Oslo")
    """
    return {"city": city, "days": days, "unit": unit}

def _private(): ...
'''
COUNTER = """
class Counter:
    total = 0
    def _tool_add(self, amount: int):
        self.total += amount
        return self.total
    def reset(self): ...
"""
KINDS = """
import asyncio, pathlib, threading
_pair = threading.Barrier(2)

def meet():
    return _pair.wait(30)

async def later(text):
    await asyncio.sleep(0)
    return text

def steps():
    yield "one"
    yield {"step": 2}
    return "done"

async def async_steps():
    yield "one"
    yield {"step": 2}

async def endless(path):
    try:
        yield "begun"
        await asyncio.Event().wait()
    finally:
        pathlib.Path(path).touch()
"""
HELPED = """
import dataclasses, os
from ot.config import get_secret, get_tool_config
from ot.logging import LogSpan
from ot.tools import call_tool, get_pack

@dataclasses.dataclass
class _Settings:
    city: str
    days: int = 3

def settings():
    return [get_tool_config("helped"), get_tool_config("helped", _Settings).days, get_tool_config("none")]

def size(name):
    return len(get_secret(name) or "")

def leak(how, default=get_secret("SKY_KEY")):
    with LogSpan(span="helped.leak", how=how) as span:
        span.add("key", default)
        if how == "raise":
            raise ValueError(default)
        return default

def call(name, args):
    return call_tool(name, **args)

async def async_call(name, args):
    return call_tool(name, **args)

def echo(text):
    return get_pack("probe").echo(text=text)

def again():
    return call_tool("helped.again")
"""
WILD = """
import os, subprocess, sys
print("at import")

def pid(): return os.getpid()
def fail(): return 1 / 0
def odd_name(): raise OSError(os.fsdecode(b"caf\\xe9"))
def leave(): sys.exit(2)
async def async_leave(): sys.exit(2)
def read(): return input()
def die(): os._exit(3)
def crash(): os.kill(os.getpid(), 9)

def noisy():
    print('{"jsonrpc": "2.0", "id": 1, "result": {}}')
    os.write(1, b"no newline \\xff")
    subprocess.run("echo from a child; cat", shell=True)
    return "quiet"
"""
PACKS = {
    "weather": WEATHER,
    "chosen": "from textwrap import dedent\n__all__ = ['dedent']\ndef left_out(): ...",
    "nested/counter": COUNTER,
    "kinds": KINDS,
    "helped": HELPED,
    "wild": WILD,
    "stuck": "import os, re\ndef pid(): return os.getpid()\ndef spin(): re.match('(a+)+$', 'a' * 99 + 'b')",
    "bad_syntax": "def broken(:",
    "bad_import": "import no_such_module",
    "bad_exit": "raise SystemExit('I give up')",
    "bad_death": "import os\nprint('last words')\nos._exit(1)",
}


@pytest.fixture(scope="module")
def config(shared_home):
    for name, source in PACKS.items():
        shared_home.write(f"tools/{name}.py", source)
    shared_home.write("secrets.yaml", {"SKY_KEY": SECRET})
    return {
        "servers": {"probe": shared_home.probe()},
        "tools_dir": ["tools/**/*.py"],
        "tools": {"helped": {"city": "Oslo"}, "stuck": {"timeout": 2}},
        "policy": {"deny": ["probe:pid"]},
    }


@pytest.mark.parametrize(
    ("pack", "tools"), [("sky", ["forecast"]), ("chosen", ["dedent"]), ("counter", ["add"])]
)
def test_what_becomes_a_tool(agent, pack, tools):
    assert agent.value(f"ot.tools(pattern='{pack}.', info='min')") == [f"{pack}.{tool}" for tool in tools]


def test_a_function_describes_and_checks_itself(agent):
    info = agent.value("ot.tool_info(name='sky.forecast', info='full')")
    assert (
        info["signature"]
        == "sky.forecast(city: str, days: int = 3, unit: Literal['C', 'F'] = 'C') -> 'The outlook'"
    )
    assert (info["description"], info["returns"]) == ("Tell the weather.", "The outlook")
    assert info["example"] == 'sky.forecast(city="Oslo")' and "How far ahead" in str(info["args"])
    assert agent.value("sky.forecast(c='Tromsø')") == {"city": "Tromsø", "days": 3, "unit": "C"}
    assert agent.error_code("sky.forecast(city='Oslo', unit='K')") == "INVALID_PARAMETERS"
    assert agent.value("ot.search(query='tell the weather')")[0]["name"] == "sky.forecast"


def test_a_class_keeps_its_state(agent):
    assert [agent.text("counter.add(amount=2)") for _ in range(2)] == ["2", "4"]


def test_calls_run_at_once_and_text_stays_text(agent):
    assert sorted(agent.value("ot.parallel(calls=[(kinds.meet, {})] * 2)")) == [0, 1]
    assert agent.value("[kinds.later(text='[1]'), kinds.later(text={'result': 2 ** 60})]") == [
        "[1]",
        {"result": 2**60},
    ]


def begin_with_progress(agent, code):
    seen = []

    async def note(progress, total, message):
        seen.append(message)

    return agent.begin(code, note), seen


@pytest.mark.parametrize(("tool", "result"), [("steps", "done"), ("async_steps", '{"step":2}')])
def test_yields_are_progress(agent, tool, result):
    running, seen = begin_with_progress(agent, f"kinds.{tool}()")
    assert inner_text(running.result()) == result
    until(lambda: "one" in str(seen))


def test_cancelling_a_run_cancels_its_coroutine(agent, shared_home):
    mark = shared_home.root / "cancelled"
    running, seen = begin_with_progress(agent, f"kinds.endless(path='{mark}')")
    until(lambda: seen)
    running.cancel()
    until(mark.exists)


def test_settings_and_secrets(agent, shared_home):
    assert agent.value("helped.settings()") == [{"city": "Oslo"}, 3, {}]
    shared_home.cli("secret", "set", "STORED", stdin="in the store")
    sizes = agent.value("[helped.size(name=name) for name in ('SKY_KEY', 'STORED', 'UNSET')]")
    assert sizes == [len(SECRET), len("in the store"), 0]


def test_secrets_are_masked_in_results_errors_and_help(agent):
    shown = [agent.text("helped.leak(how='return')"), agent.error("helped.leak(how='raise')")]
    for text in [*shown, agent.text("ot.help(query='helped.leak')")]:
        assert "[REDACTED:secret]" in text and SECRET not in text


def test_a_span_is_in_the_log_with_secrets_masked(agent, shared_home):
    agent.text("helped.leak(how='logged')")
    log = until(lambda: "logged" in (log := shared_home.cli("server", "logs", "helped")) and log)
    assert '"how": "logged", "key": "[REDACTED:secret]", "duration_ms"' in log and SECRET not in log


@pytest.mark.parametrize("tool", ["call", "async_call"])
def test_a_pack_calls_other_tools_under_the_policy(agent, tool):
    for name in ("probe.echo", "helped.echo", "kinds.later"):
        assert agent.text(f"helped.{tool}(name='{name}', args={{'text': 'hi'}})") == "hi"
    for name, code in [("probe.pid", "NOT_AUTHORIZED"), ("probe.nothing", "NOT_FOUND")]:
        assert agent.error_code(f"helped.{tool}(name='{name}', args={{}})") == code


def test_a_pack_may_call_itself_but_not_for_ever(agent):
    inner = {"name": "probe.echo", "args": {"text": "deep"}}
    assert agent.text(f"helped.async_call(name='helped.async_call', args={inner})") == "deep"
    assert "more than 8 deep" in agent.error("helped.again()")


@pytest.mark.parametrize(
    ("pack", "cause"),
    [
        ("bad_syntax", "SyntaxError"),
        ("bad_import", 'bad_import.py", line 1'),
        ("bad_exit", "I give up"),
        ("bad_death", "last words"),
    ],
)
def test_a_pack_that_cannot_load_says_why(agent, pack, cause):
    error = agent.error(f"{pack}.anything()")
    assert cause in error and "_pegboard_host" not in error
    assert cause in agent.value("ot.health()['packs']")[pack]


@pytest.mark.parametrize(
    ("tool", "cause"),
    [
        ("fail", "ZeroDivisionError"),
        ("odd_name", "OSError: caf"),
        ("leave", "SystemExit"),
        ("async_leave", "SystemExit"),
        ("read", "EOFError"),
    ],
)
def test_a_failure_leaves_the_process(agent, tool, cause):
    before = agent.text("wild.pid()")
    assert cause in agent.error(f"wild.{tool}()")
    assert agent.text("wild.pid()") == before


def test_printing_cannot_corrupt_the_protocol(agent):
    assert agent.value("[wild.noisy(), wild.noisy()]") == ["quiet", "quiet"]


@pytest.mark.parametrize(
    ("pack", "tool", "code"),
    [("wild", "die", "UNAVAILABLE"), ("wild", "crash", "UNAVAILABLE"), ("stuck", "spin", "TIMEOUT")],
)
def test_a_pack_that_dies_or_hangs_starts_again_alone(agent, pack, tool, code):
    before, total = agent.text(f"{pack}.pid()"), agent.text("counter.add(amount=1)")
    assert agent.error_code(f"{pack}.{tool}()") == code
    assert agent.text(f"{pack}.pid()") != before
    assert agent.text("counter.add(amount=0)") == total


def test_a_first_call_waits_for_its_pack_and_not_for_one_that_hangs(home):
    home.write("tools/weather.py", WEATHER)
    home.write("tools/asleep.py", "import time\ntime.sleep(3600)")
    home.configure(tools_dir=["tools"])
    assert home.value("sky.forecast(city='Oslo')")["city"] == "Oslo"


def test_a_missing_interpreter_is_named(home):
    home.write("tools/weather.py", WEATHER)
    home.configure(tools_dir=["tools"], python="no-such-python")
    assert "no-such-python" in Agent(home).error("sky.forecast(city='Oslo')")


def test_a_scaffolded_pack_is_valid_and_runs_at_once(home):
    home.configure(policy={"approved": ["path:*"]})
    agent = Agent(home)
    made = agent.value("ot_forge.create_ext(name='fresh')")
    assert agent.value("[fresh.greet(name='Ada')]") == ["Hello, Ada."]
    report = agent.value(f"ot_forge.validate_ext(path={made['path']!r})")
    assert report == {"valid": True, "pack": "fresh", "tools": ["greet"], "errors": [], "warnings": []}
    for name, code in [
        ("fresh", "CONFLICT"),
        ("../up", "INVALID_PARAMETERS"),
        ("class", "INVALID_PARAMETERS"),
    ]:
        assert agent.error_code(f"ot_forge.create_ext(name={name!r})") == code


def test_a_scaffolded_pack_takes_its_words_as_text(home):
    home.configure(policy={"approved": ["path:*"]}, env={"SKY_KEY": "a-key-for-the-sky"})
    agent = Agent(home)
    words = 'Say """; x = {1} \\n "'
    options = {"pack_name": "sky", "function": "run", "description": words, "function_description": words}
    made = agent.value(f"ot_forge.create_ext('weather', api_key='SKY_KEY', **{options})")
    path = home.config.parent / "tools/weather.py"
    assert made == {"pack": "sky", "path": str(path), "example": "sky.run(name='Ada')"}
    assert agent.value(f"[{made['example']}]") == ["Hello, Ada."]
    assert agent.value("ot.packs('sky')") == [{"name": "sky", "description": words}]
    assert agent.value("ot.tools('sky.')") == [{"name": "sky.run", "description": words}]
    agent.text("ot_forge.create_ext('keyless', api_key='UNSET_KEY')")
    assert "pegboard secret set UNSET_KEY" in agent.error("keyless.greet('Ada')")
    for arguments, code in [
        ("'weather', pack_name='other'", "CONFLICT"),
        ("'other', pack_name='file'", "CONFLICT"),
        ("'other', pack_name='a b'", "INVALID_PARAMETERS"),
        ("'other', function='pack'", "INVALID_PARAMETERS"),
        ("'other', function='f()'", "INVALID_PARAMETERS"),
        ("'other', description='two\\nlines'", "INVALID_PARAMETERS"),
        ("'other', api_key='sk-123'", "INVALID_PARAMETERS"),
    ]:
        assert agent.error_code(f"ot_forge.create_ext({arguments})") == code
    assert sorted(each.name for each in path.parent.glob("*.py")) == ["keyless.py", "weather.py"]


@pytest.mark.parametrize(
    ("source", "valid", "said"),
    [
        ("\ndef broken(:", False, "line 2"),
        ("x = 1", False, "no public function"),
        ("raise SystemExit\ndef bare(x): ...", True, "x has no type"),
        (COUNTER, True, '"tools": ["add"]'),
    ],
)
def test_validation_does_not_run_the_file(agent, shared_home, source, valid, said):
    shared_home.write(shared_home.project / "draft.py", source)
    report = agent.value("ot_forge.validate_ext(path='draft.py')")
    assert report["valid"] is valid and said in json.dumps(report)
