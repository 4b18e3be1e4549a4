"""Scripts that were written for OneTool 2.2.2, or for Pegboard's first release, name what they named then.

`onetool_interface.json` has the names that OneTool's `ot.tool_info` reports. `first_parameters.json` has the
parameters of Pegboard's first release, in their order.
"""

import json
import re

import pytest

from support.paths import FIXTURES

ONETOOL = json.loads((FIXTURES / "onetool_interface.json").read_text())
FIRST = json.loads((FIXTURES / "first_parameters.json").read_text())
# Each pack's short name, and the catalogue entry that does its job.
ABSENT = {
    "aws": (None, "aws_knowledge"),
    "chrome_util": ("chrome", "chrome_devtools"),
    "diagram": ("diag", "miro"),
    "knowledge": ("kb", None),
    "ot_direct": ("direct", None),
    "ot_image": ("img", None),
    "ot_secrets": ("sec", None),
    "play_util": ("play", "playwright"),
    "whiteboard": ("wb", "miro"),
}


@pytest.fixture(scope="module")
def config():
    return {"output": {"max_inline_size": 0}}


def parameters(agent, tool):
    return [note.split(":")[0] for note in agent.value(f"ot.tool_info(name={tool!r})['args']")]


def refusals(agent, calls):
    """The first line of each call's error. The calls are all refused before their tool starts."""
    script = "found = []\n"
    for call in calls:
        script += f"try:\n    {call}\nexcept ToolError as error:\n    found.append(str(error))\n"
    return [text.splitlines()[0] for text in agent.value(script + "found")]


def test_the_list_is_whole():
    assert (len(ONETOOL), sum(len(pack["functions"]) for pack in ONETOOL.values())) == (17, 145)


@pytest.mark.parametrize("pack", ONETOOL)
def test_every_function_takes_every_parameter(agent, pack):
    for function, names in ONETOOL[pack]["functions"].items():
        tool = f"{pack}.{function}"
        ours = parameters(agent, tool)
        assert [name for name in names.split() if name not in ours] == [], tool
        if tool not in FIRST:
            assert ours[: len(names.split())] == names.split(), tool


@pytest.mark.parametrize("pack", [name for name, pack in ONETOOL.items() if pack["short_name"]])
def test_the_short_name_reaches_the_pack(agent, pack):
    function = next(iter(ONETOOL[pack]["functions"]))
    error = agent.error(f"{ONETOOL[pack]['short_name']}.{function}(no_such_parameter=1)")
    assert f"{pack}.{function} has no parameter named no_such_parameter" in error


def first_meaning(prefix, names):
    """A whole name wins, then the first name that begins so. Underscores do not count."""
    plain = {name.replace("_", ""): name for name in names}
    prefix = prefix.replace("_", "")
    return plain.get(prefix) or next(name for spelling, name in plain.items() if spelling.startswith(prefix))


@pytest.mark.parametrize("tool", FIRST)
def test_positions_and_prefixes_keep_their_meaning(agent, tool):
    names = FIRST[tool].split()
    assert parameters(agent, tool)[: len(names)] == names
    prefixes = sorted({name[:length] for name in names for length in range(1, len(name))} - set(names))
    pairs = [(prefix, first_meaning(prefix, names)) for prefix in prefixes]
    # Giving a parameter twice shows what the prefix means, and runs nothing.
    calls = [f"{tool}(**{ {prefix: 1, name: 1} })" for prefix, name in pairs]
    for (prefix, name), error in zip(pairs, refusals(agent, calls), strict=True):
        assert f"{prefix} and {name} both mean the parameter {name}" in error


def test_ctx_takes_its_leading_arguments_by_position(agent):
    script = """
handle = ctx.write('one\\ntwo\\nthree', 'counting')['handle']
[
    ctx.read(handle, 2, 1) == ctx.read(handle=handle, offset=2, limit=1) != ctx.read(handle),
    ctx.grep(handle, 'two', context=1) == ctx.grep(handle=handle, pattern='two', context=1),
    ctx.inspect(handle)['source'],
]
"""
    assert agent.value(script) == [True, True, "counting"]


@pytest.mark.parametrize("pack", ABSENT)
def test_a_missing_pack_says_what_does_its_job(agent, pack):
    short_name, entry = ABSENT[pack]
    for name in filter(None, (pack, short_name)):
        for call in (f"{name}.list()", f"ot.call('{name}.list')", f"ot.pack_info('{name}')"):
            error = agent.error(call)
            assert f"Pegboard does not have OneTool's {pack} pack." in error
            assert re.findall(r"`pegboard server install (\w+)`", error) == ([entry] if entry else [])


@pytest.mark.parametrize("entry", sorted({entry for _, entry in ABSENT.values() if entry}))
def test_each_named_entry_is_in_the_catalogue(agent, shared_home, entry):
    assert entry in shared_home.cli("server", "search", entry).split()
