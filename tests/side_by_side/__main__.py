"""Prints every difference, and fails unless each is a known one, and each known one was seen."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack

from side_by_side.databases import start_servers
from side_by_side.interface import gaps
from side_by_side.known import PACKS, PAGE, REASONS, Pack, Script, page_with_table
from side_by_side.network import start_loopback, start_proxy
from side_by_side.programs import Program
from side_by_side.sample import write_sample
from support.home import Home, Json


def start(stack: ExitStack) -> tuple[Program, Program]:
    start_loopback()
    shared = stack.enter_context(Home())
    write_sample(shared.project)
    network = start_proxy(shared)
    onetool = Program(stack.enter_context(Home()), "onetool", shared.project, network)
    pegboard = Program(stack.enter_context(Home()), "pegboard", shared.project, network)
    return onetool, pegboard


def outcome(program: Program, pack: Pack, script: Script) -> Json:
    if pack.before and "returns" not in (prepared := program.evaluate(pack.before)):
        return {"refuses the script": prepared}
    return program.outcome(script.run)


def show(verdict: str, script: Script, onetool: Json, pegboard: Json) -> None:
    print(f"\n{verdict}\n  {script.run.strip().replace(chr(10), '; ')}")
    print(f"  OneTool:  {json.dumps(onetool, ensure_ascii=False)}")
    print(f"  Pegboard: {json.dumps(pegboard, ensure_ascii=False)}", flush=True)


def compare(programs: tuple[Program, Program], pack: Pack, script: Script, record: bool) -> str:
    """Prints how the two outcomes differ, and returns which count the script belongs to."""
    onetool, pegboard = (outcome(program, pack, script) for program in programs)
    differing = script.unexplained(onetool, pegboard)
    if record and script.why:
        script.onetool, script.pegboard = differing
    if complaint := script.complaint(onetool, pegboard):
        show(f"FAILED: {complaint}", script, *(differing if any(differing) else (onetool, pegboard)))
        return "unexpected"
    if script.why:
        show(f"Known: {', '.join(script.reasons())}", script, *differing)
        return "known to differ"
    if script.fails:
        show("Known: errors", script, onetool, pegboard)
        return "fail in both"
    return "equal"


def faults_of_the_list() -> Iterator[str]:
    used = {reason for name in PACKS for script in Pack(name).scripts for reason in script.reasons()}
    yield from (f"No script shows the known difference `{name}`" for name in REASONS if name not in used)
    if PAGE.read_text() != page_with_table():
        yield "The table in docs/onetool.md is not that of differences.yaml. --record writes it"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/side-by-side", description=__doc__)
    parser.add_argument("packs", nargs="*", help=f"all by default: {', '.join(PACKS)}")
    parser.add_argument(
        "--record", action="store_true", help="store the results of scripts that have a `why`"
    )
    options = parser.parse_args()
    if unknown := set(options.packs) - set(PACKS):
        parser.error(f"there are no scripts for {', '.join(sorted(unknown))}")
    if options.record:
        PAGE.write_text(page_with_table())

    counts: Counter[str] = Counter()
    faults = list(faults_of_the_list())
    with ExitStack() as stack:
        programs = start(stack)
        for pack in map(Pack, options.packs or PACKS):
            if pack.name == "db":
                start_servers(stack, programs)
            faults += gaps(*programs, pack)
            counts.update(compare(programs, pack, script, options.record) for script in pack.scripts)
            if options.record:
                pack.save()

    print("".join(f"\nFAILED: {fault}" for fault in faults))
    print(f"{counts.total()} scripts: {', '.join(f'{count} {kind}' for kind, count in counts.most_common())}")
    sys.exit(1 if faults or counts["unexpected"] else 0)


if __name__ == "__main__":
    main()
