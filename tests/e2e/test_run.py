"""From a command to a reply: triggers, values, formats and errors."""

import json

import pytest
import yaml

from agent import Agent, inner_text, whole_text
from helpers import Gate


@pytest.mark.parametrize(
    "command",
    [
        *(f"{trigger} 6 * 7" for trigger in (">>>", "__run", "mcp__onetool__run", "mcp__pegboard__run")),
        *(f"{trigger} 6 * 7" for trigger in ("__ot", "__onetool", "__ot__run", "__onetool__run")),
        "`6 * 7`",
        "```\n6 * 7\n```",
        ">>> ```python\nx = 6\nx * 7\n```",
        "```py3\r\nx = 6\r\nx * 7\r\n```",
        "    x = 6\n    if x:\n        x *= 7\n    x\n",
        "__runs = 42\n__runs",
        "for n in range(99):\n    if n == 42:\n        return n\n0",
    ],
)
def test_wrappings_are_stripped(agent, command):
    assert agent.text(command) == "42"


def test_a_false_trigger_names_the_real_one(agent):
    assert ">>>" in agent.error("mcp__ot__run 1")


@pytest.mark.parametrize(
    ("code", "reply"),
    [
        ("' two\\nlines '", " two\nlines "),
        ('{"z": "é中", "a": [1, None, True]}', '{"z":"é中","a":[1,null,true]}'),
        ("import datetime\n[(1, 2), {3}, datetime.date(2025, 1, 2)]", '[[1,2],[3],"2025-01-02"]'),
        ("(1, 2)", "(1, 2)"),
        ("True", "True"),
        ("1", "1"),
        ("[2**70]", "[1180591620717411303424]"),
        ("print('first')\n'second'", "first\nsecond"),
        ("__format__ = 'json_h'\n{'a': [1]}", '{\n  "a": [\n    1\n  ]\n}'),
        ("__format__ = 'raw'\n{'a': None}", "{'a': None}"),
    ],
)
def test_values_become_text(agent, code, reply):
    result = agent.run(code)
    assert (whole_text(result), result.is_error, result.structured_content) == (reply, False, None)


@pytest.mark.parametrize(("name", "is_flow"), [("yml", True), ("yml_h", False)])
def test_yaml_formats_read_back(agent, name, is_flow):
    value = {"b": ["no", "1", "a: b", "é\nx"], "a": {"n": None}}
    reply = agent.text(f"__format__ = {name!r}\n{value!r}")
    assert json.dumps(yaml.safe_load(reply)) == json.dumps(value)
    assert reply.startswith("{") == is_flow


@pytest.mark.parametrize(
    ("code", "parts"),
    [
        ("x = 1\n\nx / 0", ["ZeroDivisionError", "line 3: x / 0"]),
        ("```python\ndef f():\n    return {}['k']\nf()\n```", ["KeyError: 'k'", "line 2: return {}['k']"]),
        ("x = 1\ny = (2 +* 3)", ["SyntaxError", "line 2"]),
        ("total = 1\ntotl", ["NameError", "total"]),
        ("prob.echo(text='x')", ["line 1", "probe"]),
        ("probe.ecoh(text='x')", ["[NOT_FOUND]", "echo"]),
        ("__format__ = 'xml'\n[]", ["xml", "json_h"]),
        ("whiteboard.draw(input='x')", ["Pegboard does not have"]),
        ("print('so far')\nraise ValueError('no')", ["so far", "ValueError: no"]),
    ],
)
def test_errors_name_the_cause_the_line_and_the_next_step(agent, code, parts):
    error = agent.error(code)
    assert [part for part in parts if part not in error] == [], error


def test_an_empty_command_is_an_error(agent):
    assert agent.error("  ").strip()


def test_a_failure_lists_the_calls_that_completed(agent):
    _, completed = agent.error("probe.echo(text='written')\nraise ValueError").split("Completed calls:")
    assert "probe.echo" in completed and "written" in completed
    assert "Completed calls" not in agent.error("raise ValueError")


def test_nothing_carries_over_to_the_next_run(agent):
    agent.text("import json\nkept = 1\njson.kept = 2\nprint('noise', end='')")
    assert "NameError" in agent.error("kept")
    assert agent.text("import json\nhasattr(json, 'kept')") == "False"


def test_one_clients_runs_overlap_and_keep_their_output_apart(agent, shared_home):
    gate = Gate(shared_home)
    waiting = agent.begin(f"print('slow')\n{gate.call}")
    gate.reached()
    assert agent.text("print('quick')\n1") == "quick\n1"
    gate.open()
    assert inner_text(waiting.result()) == "slow\nopened"


def test_only_gemini_cli_gets_structured_content_so_that_it_does_not_make_its_own(agent, shared_home):
    result = Agent(shared_home, "gemini-cli-mcp-client").run("[42]")
    assert (result.content[0].text, result.structured_content) == ("[42]", {})
    assert agent.run("[42]").structured_content is None
