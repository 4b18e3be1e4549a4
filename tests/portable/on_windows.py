"""What Pegboard does on Windows alone: jobs, the pipe, variables, secrets, the Path and clients' folders.

Run it only inside a throwaway Wine prefix. It changes the user's Path, the Credential Manager and
AI clients' files under AppData, and undoes that unless it is killed.

Usage: python on_windows.py PATH_OF_PEGBOARD
"""

import ctypes
import json
import os
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from main_job import ECHO_SERVER, TIMEOUT, Installation, expect

if sys.platform != "win32":
    sys.exit("This needs a Python for Windows.")

import winreg

BREAKAWAY_OK = 0x800
KILL_ON_JOB_CLOSE = 0x2000
EXTENDED_LIMIT_INFORMATION = 9
SET_QUOTA_AND_TERMINATE = 0x101

# The echo server, which first saves its variables in the file that its argument names.
RECORDING_SERVER = f"""
import json, os, pathlib, runpy, sys
pathlib.Path(sys.argv[1]).write_text(json.dumps(dict(os.environ)))
runpy.run_path({str(ECHO_SERVER)!r})
"""
# Starts Pegboard once it is told that it is in the job, and then stays until it is killed.
CLIENT = """
import subprocess, sys
input()
subprocess.run([sys.argv[1], "run", "6 * 7"], stdin=subprocess.DEVNULL)
input()
"""
DAEMON_STARTER = """
import pathlib, subprocess, sys
daemon = subprocess.Popen(
    [sys.executable, "-c", "import time; time.sleep(600)"],
    stdin=subprocess.DEVNULL, stdout=sys.stdout, stderr=sys.stderr,
    creationflags=subprocess.DETACHED_PROCESS,
)
pathlib.Path("daemon.pid").write_text(str(daemon.pid))
print("left", "a", "daemon")
"""


def expect_equal(what: str, found: object, wanted: object) -> None:
    if found != wanted:
        sys.exit(f"{what}: expected {wanted!r}, and found {found!r}")
    print(f"{what}: ok")


def home_of(pegboard: Installation) -> Path:
    return Path(pegboard.env["PEGBOARD_HOME"])


def pipe_name(pegboard: Installation) -> str:
    (file,) = home_of(pegboard).glob("data/*/pipe")
    return file.read_text(encoding="utf-8")


def engine_id(pegboard: Installation) -> int:
    """The process id of the running engine. Asking starts none."""
    status = pegboard.command("status", "--format", "json")
    if '"pid"' not in status:
        sys.exit(f"No engine is running: {status}")
    return int(json.loads(status)["pid"])


def add_to_config(pegboard: Installation, section: str, name: str, entry: object) -> None:
    file = home_of(pegboard) / "pegboard.yaml"
    config = json.loads(file.read_text(encoding="utf-8"))
    config.setdefault(section, {})[name] = entry
    file.write_text(json.dumps(config), encoding="utf-8")


def variables_of_server(pegboard: Installation, env: dict[str, str]) -> Any:
    """What a server with this `env` in the config finds in its environment."""
    script, record = pegboard.project / "server.py", pegboard.project / "variables.json"
    script.write_text(RECORDING_SERVER, encoding="utf-8")
    server = {"command": sys.executable, "args": [str(script), str(record)], "env": env}
    add_to_config(pegboard, "servers", "recorder", server)
    answer = pegboard.command("run", "recorder.echo(text='up').upper()")
    if not record.exists():
        sys.exit(f"The server did not start: {answer}")
    return json.loads(record.read_text(encoding="utf-8"))


@contextmanager
def job_around(process_id: int) -> Iterator[None]:
    """Leaving it kills the process, and all that it started without breaking away."""
    kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    process = ctypes.c_void_p(kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, False, process_id))
    # A 64-bit JOBOBJECT_EXTENDED_LIMIT_INFORMATION, whose flags follow two 8-byte times.
    limits = (ctypes.c_uint32 * 36)(0, 0, 0, 0, KILL_ON_JOB_CLOSE | BREAKAWAY_OK)
    try:
        if not (
            kernel.SetInformationJobObject(job, EXTENDED_LIMIT_INFORMATION, limits, ctypes.sizeof(limits))
            and kernel.AssignProcessToJobObject(job, process)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        yield
    finally:
        kernel.CloseHandle(process)
        kernel.CloseHandle(job)


def check_closed_job(pegboard: Installation) -> None:
    with pegboard.start(sys.executable, "-c", CLIENT, str(pegboard.program)) as client:
        assert client.stdout
        with job_around(client.pid):
            print(file=client.stdin, flush=True)
            expect("A client in a job", client.stdout.readline(), "42")
            engine = engine_id(pegboard)
        # Its input is still open, so only the job can have ended it.
        client.wait(TIMEOUT)
    expect_equal("The engine outlived the job", engine_id(pegboard), engine)


def check_pipe_names(pegboard: Installation) -> None:
    names = set()
    for _ in range(2):
        pegboard.command("run", "1")
        names.add(pipe_name(pegboard))
        pegboard.command("stop")
    expect_equal("Two engines' pipes have two names", len(names), 2)


def check_daemon(pegboard: Installation) -> None:
    (pegboard.project / "starter.py").write_text(DAEMON_STARTER, encoding="utf-8")
    command = f'"{sys.executable}" starter.py'
    try:
        output = pegboard.command("run", f"shell.run(command={command!r})['stdout'].upper()")
    finally:
        with suppress(OSError):
            os.kill(int((pegboard.project / "daemon.pid").read_text(encoding="utf-8")), signal.SIGTERM)
    expect("A command that leaves a daemon", output, "LEFT A DAEMON")


def check_path_of_server(pegboard: Installation) -> None:
    # Python has put the name in capitals, which Windows does not.
    pegboard.env["Path"] = pegboard.env.pop("PATH")
    own = rf"C:\only here;{Path(sys.executable).parent}"
    expect_equal("A server's own PATH", variables_of_server(pegboard, {"PATH": own})["PATH"], own)


def check_long_secret(pegboard: Installation) -> None:
    del pegboard.env["PEGBOARD_KEYCHAIN"]
    name = f"LONG_{os.getpid()}"
    secret = "".join(f"s{number:04}" for number in range(600))
    try:
        pegboard.command("secret", "set", name, typed=secret)
        found = variables_of_server(pegboard, {"TOKEN": f"${{keyring:{name}}}"})["TOKEN"]
        expect_equal("A long secret reaches a server whole", found, secret)
        files = home_of(pegboard).rglob("secrets.json")
        plain = [file for file in files if secret[:50] in file.read_text(encoding="utf-8")]
        expect_equal("No plain file holds it", plain, [])
    finally:
        pegboard.command("secret", "remove", name)


def check_users_path(pegboard: Installation) -> None:
    others = r"C:\my tóols;%USERPROFILE%\bin"
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key, ExitStack() as undo:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
            undo.callback(winreg.SetValueEx, key, "Path", 0, kind, before)
        except FileNotFoundError:
            undo.callback(winreg.DeleteValue, key, "Path")
        winreg.SetValueEx(key, "Path", 0, winreg.REG_EXPAND_SZ, others)
        for action, wanted in [("add", f"{others};{pegboard.program.parent}"), ("remove", others)]:
            pegboard.command("path", action)
            found = winreg.QueryValueEx(key, "Path")
            expect_equal(f"The user's Path after `path {action}`", found, (wanted, winreg.REG_EXPAND_SZ))


@contextmanager
def clients_file(file: Path, server: str) -> Iterator[None]:
    """It replaces no file, and leaves no folder."""
    with ExitStack() as undo:
        for folder in reversed(file.parents):
            if not folder.exists():
                folder.mkdir()
                undo.callback(folder.rmdir)
        with file.open("x", encoding="utf-8") as opened:
            undo.callback(file.unlink)
            json.dump({"mcpServers": {server: {"command": f"{server}.exe"}}}, opened)
        yield


def check_clients_files(pegboard: Installation) -> None:
    roaming = Path(os.environ["APPDATA"])
    package = Path(os.environ["LOCALAPPDATA"], "Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming")
    claude = "Claude/claude_desktop_config.json"
    with (
        clients_file(roaming / "devin/mcp_config.json", "of_devin"),
        clients_file(roaming / claude, "of_installer"),
    ):
        expect("Claude Desktop's usual file", pegboard.command("connect"), str(roaming / claude))
        with clients_file(package / claude, "of_package"):
            expect("Its MSIX file comes first", pegboard.command("connect"), str(package / claude))
            plan = pegboard.command("import", "--dry-run")
    expect("An import from the MSIX file", plan, "of_package")
    expect("An import from Devin's file", plan, "of_devin")


def check_written_files(pegboard: Installation) -> None:
    pegboard.command("run", "1")
    engine = engine_id(pegboard), pipe_name(pegboard)
    for number in range(3):
        pegboard.command("run", f"mem.write(topic='note/{number}', content='text {number}')")
    expect_equal("Notes in the database", pegboard.command("run", "mem.count()"), "3")

    add_to_config(pegboard, "alias", "say", "demo.echo")
    deadline = time.monotonic() + TIMEOUT
    answer = ""
    while "SAVED" not in answer and time.monotonic() < deadline:
        answer = pegboard.command("run", "say(text='saved').upper()")
    expect("A saved config", answer, "SAVED")
    expect_equal("The same engine throughout", (engine_id(pegboard), pipe_name(pegboard)), engine)


def short_name(file: Path) -> str:
    buffer = ctypes.create_unicode_buffer(1024)
    ctypes.WinDLL("kernel32").GetShortPathNameW(str(file), buffer, len(buffer))
    return Path(buffer.value).name


def check_spellings(pegboard: Installation) -> None:
    pegboard.env["PEGBOARD_DENY_PATHS"] = '["**/hidden from agents.txt", "**/new.txt"]'
    hidden = pegboard.project / "hidden from agents.txt"
    hidden.write_text("TODO", encoding="utf-8")
    expect("The file has a short name", short_name(hidden), "~")
    moved = pegboard.command("run", f"file.move({short_name(hidden)!r}, 'open.txt')")
    expect("A denied file under its short name", moved, "matches PEGBOARD_DENY_PATHS")
    written = pegboard.command("run", "file.write('new.txt.', 'x')")
    expect("A denied name with a dot after it", written, "cannot end in a dot")
    expect_equal("Neither changed the project", os.listdir(pegboard.project), [hidden.name])

    pegboard.command("run", r"file.write(r'src\a.py', 'TODO', create_dirs=True)")
    counts = pegboard.command("run", r"ripgrep.count('TODO', glob=r'src\*.py')")
    expect_equal("A glob with a backslash", counts, '{"src/a.py":1}')
    verbatim = rf"\\?\{pegboard.project}\src\a.py"
    expect("A verbatim path", pegboard.command("run", f"file.read({verbatim!r})"), "TODO")


CHECKS: list[Callable[[Installation], None]] = [
    check_closed_job,
    check_pipe_names,
    check_daemon,
    check_path_of_server,
    check_long_secret,
    check_users_path,
    check_clients_files,
    check_written_files,
    check_spellings,
]


def main(program: Path) -> None:
    """Each check starts with no engine, and runs though an earlier one failed."""
    failures = []
    for check in CHECKS:
        # A stopped engine may still have its log open, and Windows then keeps the folder.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            pegboard = Installation(program, Path(folder))
            try:
                check(pegboard)
            except SystemExit as failure:
                failures.append(str(failure))
            finally:
                pegboard.command("stop")
    if failures:
        sys.exit("\n".join(failures))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
