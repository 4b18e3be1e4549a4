"""Five MCP servers that we did not write, as installed from their packages."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from support.paths import FIXTURES, NODE_BIN
from support.waiting import until

PYTHON_BIN = Path(sys.executable).parent
EVERYTHING = str(NODE_BIN / "mcp-server-everything")
COMMITS = [
    ("Add the README", "README.md", "# Demo\n"),
    ("Add the parser", "parser.py", "def parse(text):\n    return text.split()  # TODO: quotes\n"),
    ("Fix quoting", "parser.py", "import shlex\n\n\ndef parse(text):\n    return shlex.split(text)\n"),
]


def make_repository(folder):
    """The same commits, with the same hashes, on every machine."""

    def git(*args, **variables):
        env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", **variables}
        author = ["-c", "user.name=Fixture", "-c", "user.email=fixture@example.com"]
        subprocess.run(["git", *author, *args], cwd=folder, env=env, check=True)

    git("init", "--quiet", "--initial-branch=main")
    for day, (message, name, content) in enumerate(COMMITS, 1):
        (folder / name).write_text(content)
        git("add", name)
        date = f"2025-01-0{day}T12:00:00Z"
        git("commit", "--quiet", "--message", message, GIT_AUTHOR_DATE=date, GIT_COMMITTER_DATE=date)


def five_servers(home):
    """A `servers` section. `git` and `filesystem` work in `home.project`, which becomes a repository."""
    make_repository(home.project)
    project = str(home.project)
    return {
        "git": {
            "command": str(PYTHON_BIN / "mcp-server-git"),
            "args": ["--repository", project],
            "cwd": project,
        },
        "time": {"command": str(PYTHON_BIN / "mcp-server-time"), "args": ["--local-timezone", "UTC"]},
        "filesystem": {"command": str(NODE_BIN / "mcp-server-filesystem"), "args": [project], "cwd": project},
        "memory": {
            "command": str(NODE_BIN / "mcp-server-memory"),
            "env": {"MEMORY_FILE_PATH": str(home.root / "memory.jsonl")},
        },
        "everything": {"command": EVERYTHING},
    }


def _listening(home, *command):
    """Starts a server that prints its port, and returns its address."""
    with tempfile.NamedTemporaryFile(dir=home.root, delete=False) as output:
        home.spawn(*command, stdout=output, stderr=subprocess.DEVNULL)
    port = until(lambda: re.search(r"^port (\d+)\n", Path(output.name).read_text(), re.MULTILINE))[1]
    return f"http://127.0.0.1:{port}"


def everything_over_http(home, transport="streamableHttp"):
    """Starts server-everything on loopback, and returns its URL. The other transport is `sse`."""
    address = _listening(
        home, "node", "--require", FIXTURES / "listen_on_loopback.cjs", EVERYTHING, transport
    )
    return address + ("/sse" if transport == "sse" else "/mcp")


def sdk_server_over_http(home, transport="http"):
    """Starts the server built on the Python SDK, and returns its URL. The other transport is `sse`."""
    address = _listening(home, sys.executable, FIXTURES / "sdk_server.py", transport)
    return address + ("/sse" if transport == "sse" else "/mcp")
