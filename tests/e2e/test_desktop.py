"""The real window and the real tray, with an agent connected."""

import sys

import pytest

from agent import Agent
from desktop import Tray, Window, start_desktop
from real_servers import EVERYTHING
from support.waiting import until, until_gone

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="drives WebKitGTK and D-Bus")

CONFIG = f"""\
# My servers
servers:
  everything:  # the reference server
    command: {EVERYTHING}
    enabled: true  # for now
"""
ECHO = "everything.echo(message='x')"
SWITCH = "//*[@role='switch'][@aria-label='everything']"


def test_a_first_start_runs_the_example_in_the_console(home):
    start_desktop(home)
    window = Window(home)
    window.click("//button[normalize-space()='Run']")
    until(lambda: window.text("//*[@aria-label='Result']//*[@role='status']") == "Done")
    assert '"packs"' in until(lambda: window.text("//*[@aria-label='Value text']"))


@pytest.mark.parametrize("host", ["app", "headless"])
def test_switches_in_the_window_and_the_tray_reach_the_agent_and_the_file(home, host):
    home.write(home.config, CONFIG)
    start_desktop(home)
    if host == "headless":
        home.settle()
    window = Window(home)
    assert until(home.status)["host"] == host
    agent, tray = Agent(home), Tray(home, window.app.pid)
    window.click("//nav//button[@aria-label='Servers']")

    def everywhere(enabled):
        state = "connected" if enabled else "disabled"
        until(lambda: window.text("//*[@data-server='everything']/@data-state") == state)
        assert agent.error_code(ECHO) == ("no error" if enabled else "UNAVAILABLE")
        assert home.config.read_text() == CONFIG.replace("true", str(enabled).lower())
        until(lambda: window.text(f"{SWITCH}/@aria-checked") == str(enabled).lower())
        label = "everything — " + ("connected" if enabled else "off")
        until(lambda: {name.lower(): ticked for name, ticked in tray.checks().items()} == {label: enabled})

    everywhere(True)
    for flip in (lambda: window.click(SWITCH), lambda: tray.click("everything")):
        for enabled in (False, True):
            flip()
            everywhere(enabled)


def test_an_agent_carries_on_after_the_app_has_quit(home):
    home.write(home.config, CONFIG)
    start_desktop(home)
    Window(home)
    assert until(home.status)["host"] == "app"
    agent = Agent(home)
    assert agent.text(ECHO) == "Echo: x"
    processes = home.engine_processes()
    home.cli("stop")
    until_gone(processes)
    assert agent.text(ECHO) == "Echo: x"
    assert home.status()["host"] == "headless"
