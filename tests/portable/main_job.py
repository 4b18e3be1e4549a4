"""Pegboard's main job, an agent's script over an MCP server, with the standard library alone.

Usage: python main_job.py PATH_OF_PEGBOARD
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ECHO_SERVER = Path(__file__).resolve().parents[1] / "fixtures" / "echo_server.py"
TIMEOUT = 120


class Installation:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program = program
        self.project = folder / "my projéct"
        self.project.mkdir()
        home = folder / "home"
        home.mkdir()
        self.env = {**os.environ, "PEGBOARD_HOME": str(home), "PEGBOARD_KEYCHAIN": "off"}
        config = {
            "servers": {"demo": {"command": sys.executable, "args": [str(ECHO_SERVER)]}},
            "profiles": {"reader": {"read_only": True}},
            "policy": {"approved": ["shell:run"]},
        }
        (home / "pegboard.yaml").write_text(json.dumps(config), encoding="utf-8")

    def command(self, *arguments: str, typed: str = "") -> str:
        """The output is captured, which hangs if an engine that it starts keeps the pipe."""
        done = subprocess.run(
            [str(self.program), *arguments],
            env=self.env,
            cwd=self.project,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            timeout=TIMEOUT,
        )
        return (done.stdout + done.stderr).strip()

    def start(self, *command: str) -> "subprocess.Popen[str]":
        """Starts a program in the project, with pipes for its input and output."""
        return subprocess.Popen(
            command,
            env=self.env,
            cwd=self.project,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )

    def as_agent(self, script: str, *arguments: str) -> str:
        """The text of the reply that an AI client gets."""
        with self.start(str(self.program), *arguments) as bridge:
            hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
            request(bridge, "initialize", {**hello, "clientInfo": {"name": "main job", "version": "1"}})
            send(bridge, {"method": "notifications/initialized"})
            result = request(bridge, "tools/call", {"name": "run", "arguments": {"command": script}})
        return str(result["content"][0]["text"])


def send(bridge: "subprocess.Popen[str]", message: dict[str, Any]) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), file=bridge.stdin, flush=True)


def request(bridge: "subprocess.Popen[str]", method: str, params: dict[str, Any]) -> Any:
    send(bridge, {"id": method, "method": method, "params": params})
    for line in bridge.stdout or []:
        if (message := json.loads(line)).get("id") == method:
            return message["result"]
    sys.exit(f"Pegboard ended without answering {method}.")


def expect(what: str, found: str, wanted: str) -> None:
    if wanted not in found:
        sys.exit(f"{what}: expected {wanted!r} in {found!r}")
    print(f"{what}: ok")


def do_main_job(pegboard: Installation) -> None:
    expect("A script, with no engine running", pegboard.command("run", "f'{6 * 7} in all'"), "42 in all")
    calls = "'+'.join(demo.echo(text=word) for word in ['a', 'é']).upper()"
    expect("An agent's calls to a server", pegboard.as_agent(calls), "A+É")
    sheet = "excel.write('b.xlsx', [['n'], [2]], create_if_missing=True)\nexcel.read('b.xlsx')"
    expect("A workbook, through a worker", pegboard.as_agent(sheet), '[["n"],[2]]')
    shell = "shell.run(command='echo one')['stdout'].upper()"
    expect("A shell command", pegboard.as_agent(shell), "ONE")
    refusal = pegboard.as_agent("file.write(path='a.txt', content='x')", "--profile", "reader")
    expect("A read-only profile", refusal, "the profile reader is read-only")
    expect("The project's files", str(sorted(os.listdir(pegboard.project))), "['b.xlsx']")


def main(program: Path) -> None:
    # A stopped engine may still have its log open, and Windows then keeps the folder.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        pegboard = Installation(program, Path(folder))
        try:
            do_main_job(pegboard)
        finally:
            stopped = pegboard.command("stop")
        expect("The engine outlived its clients", stopped, "Stopped.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
