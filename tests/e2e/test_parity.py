"""Each script in tests/parity prints the same in the sandbox as in CPython."""

import ast
import subprocess
import sys

import pytest

from support.paths import TESTS

SCRIPTS = sorted((TESTS / "parity").glob("*.py"))
PROMISED_MODULES = """
    abc array base64 bisect calendar collections collections.abc copy csv dataclasses datetime decimal difflib
    enum fnmatch fractions functools hashlib heapq html html.parser io itertools json math operator pprint
    random re statistics string textwrap time tomllib types typing urllib.parse uuid yaml zoneinfo
""".split()


@pytest.fixture(scope="module")
def config():
    return {"output": {"max_inline_size": 0}}


def printed_by_cpython(script):
    done = subprocess.run([sys.executable, "-I", "-X", "utf8", script], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert done.stdout.strip(), "The script prints nothing to compare"
    return done.stdout


def imported_modules(script):
    for node in ast.walk(ast.parse(script.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_script_prints_what_cpython_prints(agent, script):
    printed = agent.text(script.read_text(encoding="utf-8"))
    assert printed.rstrip("\n") == printed_by_cpython(script).rstrip("\n")


def test_scripts_use_every_promised_module():
    assert {module for script in SCRIPTS for module in imported_modules(script)} == set(PROMISED_MODULES)
