"""One private installation of Pegboard: its folders, its config and the processes started in it."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import psutil
import yaml

from support.paths import FIXTURES, PEGBOARD
from support.waiting import PATIENCE, is_alive, until, until_gone

Json = dict[str, Any]

# These would lead a test to the user's own files, desktop or keychain.
PRIVATE_VARIABLES = ("PEGBOARD_", "XDG_", "DBUS_", "DISPLAY", "WAYLAND_DISPLAY", "OT_CWD")


def fixture_command(script: str, *args: object) -> Json:
    # Without `site`, Python starts in a fraction of the time.
    return {"command": sys.executable, "args": ["-S", str(FIXTURES / script), *map(str, args)]}


class Home:
    def __init__(self) -> None:
        # Not under TMPDIR, which can be too long for a socket's path.
        self.root = Path(tempfile.mkdtemp(prefix="pb-", dir="/tmp")).resolve()
        self.folder, self.user, self.project = (self.root / name for name in ("home", "user", "project"))
        for folder in (self.folder, self.user, self.project):
            folder.mkdir()
        self.config = self.folder / "pegboard.yaml"
        self.env = {name: text for name, text in os.environ.items() if not name.startswith(PRIVATE_VARIABLES)}
        self.env |= {"PEGBOARD_HOME": str(self.folder), "HOME": str(self.user), "SHELL": "/bin/sh"}
        self.env["PEGBOARD_KEYCHAIN"] = "off"
        self.flags: list[str] = []
        self.cleanup = contextlib.ExitStack()
        self._started: set[psutil.Process] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Fails if anything that the engine started outlives it."""
        try:
            self.cleanup.close()
            if status := self.status():
                self.family(status["pid"])
                self.cli("stop")
            until_gone(self._started, patience=15)
        finally:
            for process in filter(is_alive, self._started):
                process.kill()
            shutil.rmtree(self.root, ignore_errors=True)

    def write(self, name: str | Path, content: str | bytes | Json) -> Path:
        """Writes a file, by default beside the config. A dict becomes YAML."""
        if isinstance(content, dict):
            content = str(yaml.safe_dump(content, sort_keys=False, allow_unicode=True))
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, **sections: object) -> None:
        self.write(self.config, sections)

    def probe(self, name: str = "probe", **keys: object) -> Json:
        """The config entry of a fixture server that misbehaves on request."""
        return fixture_command("probe_server.py", self._journal_file(name)) | keys

    def catalog(self, name: str, tools: Sequence[Json], **keys: object) -> Json:
        """The config entry of a fixture server that lists `tools` and answers each call with the call."""
        listing = self.write(self.root / f"{name}.tools.json", json.dumps(tools))
        return fixture_command("catalog_server.py", self._journal_file(name), listing) | keys

    def catalogs(self, tools: Sequence[Json]) -> Json:
        """A `servers` section that serves each tool from the server that it names."""
        by_server: dict[str, list[Json]] = {}
        for tool in tools:
            by_server.setdefault(tool["server"], []).append(
                {key: tool[key] for key in tool if key != "server"}
            )
        return {name: self.catalog(name, listed) for name, listed in by_server.items()}

    def _journal_file(self, name: str) -> Path:
        return self.root / f"{name}.journal"

    def journal(self, event: str, name: str = "probe") -> list[Json]:
        """What a fixture server has seen of one kind: `start`, `call` or `cancelled`."""
        file = self._journal_file(name)
        whole_lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [entry for entry in map(json.loads, whole_lines) if entry["event"] == event]

    def attempt(
        self, *args: object, stdin: str = "", env: Mapping[str, str] | None = None, patience: float = PATIENCE
    ) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [str(PEGBOARD), *self.flags, *map(str, args)],
            input=stdin,
            env={**self.env, **(env or {})},
            cwd=self.project,
            capture_output=True,
            encoding="utf-8",
            timeout=patience,
        )

    def cli(self, *args: object, **options: Any) -> str:
        """Runs a `pegboard` command that must succeed, and returns its stdout."""
        done = self.attempt(*args, **options)
        if done.returncode != 0:
            raise AssertionError(
                f"pegboard {args} exited with {done.returncode}:\n{done.stdout}{done.stderr}"
            )
        return done.stdout

    def value(self, code: str, **options: Any) -> Any:
        """The dict or list that `code` gives, however large."""
        return json.loads(self.cli("run", "-", stdin=code, **options))

    def spawn(self, *command: object, **options: Any) -> subprocess.Popen[bytes]:
        """Starts a program, and ends it with this home at the latest."""
        defaults: Json = {"env": self.env, "cwd": self.project, "stdin": subprocess.DEVNULL}
        process: subprocess.Popen[Any] = subprocess.Popen(list(map(str, command)), **defaults | options)
        self.cleanup.enter_context(process)
        self.cleanup.callback(_end, process)
        return process

    def serve(self, *command: object, **options: Any) -> subprocess.Popen[bytes]:
        """Starts an engine by `command`, and waits for it: an earlier client would start one of its own."""
        process = self.spawn(*command, **options)
        until(self.status)
        return process

    def status(self) -> Json | None:
        done = self.attempt("status", "--format", "json")
        return json.loads(done.stdout) if done.returncode == 0 else None

    def data_dir(self) -> Path:
        return Path(until(self.status)["data_dir"])

    def servers(self) -> dict[str, Json]:
        return {each["name"]: each for each in json.loads(self.cli("server", "list", "--format", "json"))}

    def server(self, name: str = "probe", state: str = "connected") -> Json:
        """Waits for a server to reach `state`."""
        return until(lambda: view if (view := self.servers().get(name, {})).get("state") == state else None)

    def settle(self) -> None:
        """Starts the engine if need be, and waits until no server is still starting."""
        self.cli("run", "1")
        until(lambda: all(each["state"] != "starting" for each in self.servers().values()), 3 * PATIENCE)

    def engine_processes(self) -> list[psutil.Process]:
        """The engine, then everything below it."""
        return self.family(until(self.status)["pid"])

    def family(self, pid: int) -> list[psutil.Process]:
        parent = psutil.Process(pid)
        family = [parent, *parent.children(recursive=True)]
        self._started.update(family)
        return family

    def kill_engine(self) -> list[psutil.Process]:
        """Sends SIGKILL to the engine alone, and returns what it had started."""
        engine, *children = self.engine_processes()
        engine.kill()
        until_gone([engine])
        return children


def _end(process: subprocess.Popen[bytes]) -> None:
    process.terminate()
    try:
        process.wait(10)
    except subprocess.TimeoutExpired:
        process.kill()
