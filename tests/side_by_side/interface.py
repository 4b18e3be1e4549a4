"""Holds the scripts and Pegboard against the functions and parameters that OneTool reports."""

import re
from collections.abc import Iterator

from side_by_side.known import Pack
from side_by_side.programs import Program

# Objects of OneTool's own that show in the signatures of `ot_context`. No script can make one.
INTERNAL = {"ot_context": {"store", "config"}}


def parameters(program: Program, pack: str) -> dict[str, set[str]]:
    tools = program.evaluate(f"ot.tool_info(pattern='{pack}.', info='min')")["returns"]
    return {
        tool["name"]: set(re.findall(r"(?:\(|, )(\w+): ", tool["signature"].partition(" -> ")[0]))
        for tool in tools
        if tool["name"].startswith(f"{pack}.")
    }


def gaps(onetool: Program, pegboard: Program, pack: Pack) -> Iterator[str]:
    theirs, ours = parameters(onetool, pack.name), parameters(pegboard, pack.name)
    if not theirs:
        yield f"OneTool reports no function of {pack.name}"
    for function, names in theirs.items():
        if not any(f"{function}(" in script.run for script in pack.scripts):
            yield f"No script calls {function}"
        if function not in ours:
            yield f"Pegboard has no {function}"
        elif missing := names - ours[function] - INTERNAL.get(pack.name, set()):
            yield f"Pegboard's {function} does not take {', '.join(sorted(missing))}"
