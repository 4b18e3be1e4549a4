"""What the workflows run on every system, and what makes `pegboard` a command."""

import json
import re
import subprocess
import sys

from portable import builders_traces
from support.paths import PEGBOARD, ROOT


def test_the_main_job():
    script = ROOT / "tests/portable/main_job.py"
    done = subprocess.run([sys.executable, script, PEGBOARD], capture_output=True, text=True)
    assert (done.stderr, done.stdout.count(": ok\n")) == ("", 7)


def test_the_builders_environment_is_in_no_program():
    assert builders_traces.MARKER in (ROOT / "scripts/lib/common.sh").read_text()
    marker, home = builders_traces.MARKER, f"{builders_traces.Path.home()}/"
    assert builders_traces.traces_in(f"A={marker}".encode("utf-16-le"), [marker, home]) == [marker]
    assert builders_traces.traces_in(PEGBOARD.read_bytes(), [marker]) == []
    assert builders_traces.traces_in(builders_traces.unpacked_interpreter(PEGBOARD), [marker, home]) == []


def test_notifications_are_sent_as_the_installed_app():
    bundled = json.loads((ROOT / "src-tauri/tauri.conf.json").read_text())["identifier"]
    assert re.findall(r'APP_ID: &str = "(.*)"', (ROOT / "src-tauri/crates/api/src/lib.rs").read_text()) == [
        bundled
    ]


def test_path_add_links_the_command_and_remove_undoes_it(home):
    link = home.user / ".local/bin/pegboard"
    for _ in range(2):
        assert str(link) in home.cli("path", "add")
    assert link.resolve() == PEGBOARD.resolve()
    home.cli("path", "remove")
    assert not link.is_symlink()


def test_another_program_of_that_name_is_left_alone(home):
    other = home.write(home.user / ".local/bin/pegboard", "mine")
    assert "is another program" in home.attempt("path", "add").stderr
    home.cli("path", "remove")
    assert other.read_text() == "mine"
