"""The app and the engine that it starts, when one of them dies or a library is missing."""

import pytest

from desktop import Tray, Window, button, native_window, needs_linux, start_desktop
from support.paths import PEGBOARD, PEGBOARD_APP
from support.waiting import until, until_gone

pytestmark = needs_linux


@pytest.fixture(autouse=True)
def desktop(home):
    home.configure(servers={"probe": home.probe()})
    start_desktop(home)


def test_a_killed_app_takes_its_engine_and_servers_along(home):
    app = home.spawn(PEGBOARD_APP)
    until(home.status)
    home.server()
    processes = home.engine_processes()
    app.kill()
    until_gone(processes)


def test_the_app_replaces_a_killed_engine(home):
    app = home.spawn(PEGBOARD_APP)
    first = until(home.status)["pid"]
    tray = Tray(home, app.pid)
    until(lambda: list(tray.checks()) == ["probe — connected"])
    home.kill_engine()
    second = until(home.status)
    assert (second["host"], second["pid"] == first, app.poll()) == ("app", False, None)


def test_without_the_trays_library_the_window_opens_even_when_hidden(home):
    # The loader gives up on a name at the first file that it finds, if that is no library.
    for name in ("libayatana-appindicator3.so", "libappindicator3.so"):
        for ending in ("", ".1"):
            folder = home.write(home.root / "libraries" / f"{name}{ending}", "").parent
    app = home.spawn(PEGBOARD_APP, "--hidden", env=home.env | {"LD_LIBRARY_PATH": str(folder)})
    native_window(home, "Pegboard")
    assert (until(home.status)["host"], app.poll()) == ("app", None)


def test_settings_puts_the_command_on_path(home):
    window = Window(home)
    window.go_to("Settings")
    until(lambda: window.text(f"{button('Add to PATH')}/@aria-disabled") != "true")
    window.click(button("Add to PATH"))
    until(lambda: "It is set up for your terminal." in window.text("//main"))
    assert (home.user / ".local/bin/pegboard").resolve() == PEGBOARD.resolve()
