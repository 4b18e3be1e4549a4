"""The real window and the real tray, with an agent connected."""

import json
import sys

import pytest

from agent import Agent, inner_text
from chat_script import Hold, Say, run
from chat_support import Provider, configure, keep_on_loopback
from desktop import Tray, Window, answer_dialog, native_window, start_desktop, xdotool
from real_servers import EVERYTHING
from support.paths import PEGBOARD_APP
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
# WebDriver's code for the key.
ENTER = "\ue007"
SWITCH = "//*[@role='switch'][@aria-label='everything']"


def test_a_first_start_runs_the_example_in_the_console(home):
    start_desktop(home)
    window = Window(home)
    window.click("//button[normalize-space()='Skip']")
    until(lambda: window.text("//main//h1") == "Console")
    window.click("//button[normalize-space()='Run']")
    until(lambda: window.text("//*[@aria-label='Result']//*[@role='status']") == "Done")
    assert '"packs"' in until(lambda: window.text("//*[@aria-label='Value text']"))


def test_a_new_user_imports_connects_and_sees_an_agents_call(home):
    servers = {"mcpServers": {"everything": {"command": EVERYTHING}}}
    file = home.write(home.user / ".cursor/mcp.json", json.dumps(servers))
    start_desktop(home)
    window = Window(home)
    until(lambda: window.text("//button[normalize-space()='Connect…']"))
    window.click("//button[normalize-space()='Import 1 server']")
    home.server("everything")
    until(lambda: not window.text("//button[normalize-space()='Import 1 server']"))
    window.click("//button[normalize-space()='Connect…']")
    until(lambda: '"pegboard"' in window.text("//dialog"))
    until(lambda: window.text("//dialog//button[normalize-space()='Connect' and not(@aria-disabled='true')]"))
    window.click("//dialog//button[normalize-space()='Connect']")
    until(lambda: list(json.loads(file.read_text())["mcpServers"]) == ["pegboard"])
    until(lambda: not window.text("//dialog"))
    window.go_to("Activity")
    Agent(home, "cursor").text(ECHO)
    until(lambda: ECHO in window.text("//main"))


@pytest.mark.parametrize("host", ["app", "headless"])
def test_switches_in_the_window_and_the_tray_reach_the_agent_and_the_file(home, host):
    home.write(home.config, CONFIG)
    start_desktop(home)
    if host == "headless":
        home.settle()
    window = Window(home)
    assert until(home.status)["host"] == host
    agent, tray = Agent(home), Tray(home, window.app.pid)
    window.go_to("Servers")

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


def launch(home, *args):
    return home.spawn(PEGBOARD_APP, *args)


@pytest.fixture
def desktop(home):
    home.write(home.config, CONFIG)
    start_desktop(home)


def test_every_view_opens_in_the_real_window(home, desktop):
    window = Window(home)
    views = "Packs Console Chat Snippets Aliases Servers Services Profiles Activity Results Stats Settings"
    for view in views.split():
        window.go_to(view)
        until(lambda view=view: window.text("//main//h1") == view)
        assert window.text("//*[@role='alert']") == ""


def test_a_chat_streams_and_unfolds_its_call_in_the_real_window(home):
    keep_on_loopback(home)
    provider, hold = Provider(home), Hold()
    provider.pages["/v1/models"] = {"data": [{"id": "small"}]}
    provider.will([run(ECHO)], [Say("It said"), hold, Say(" x.")])
    configure(home, {"local": provider}, servers={"everything": {"command": EVERYTHING}})
    start_desktop(home)
    window, messages = Window(home), "//main"
    window.go_to("Chat")
    until(lambda: window.text("//button[normalize-space()='local · small']"))
    window.type("//textarea[@aria-label='Message']", f"Echo x{ENTER}")
    until(lambda: "It said" in window.text(messages))
    hold.opened.set()
    until(lambda: "It said x." in window.text(messages))
    window.click(f"{messages}//button[contains(., 'tool call: run')]")
    until(lambda: "Echo: x" in window.text("//*[@aria-label='result']"))


ASKING = CONFIG + "policy: {approval_required: ['everything:echo'], approval_timeout: 600}\n"


def test_a_call_is_approved_in_the_window(home):
    home.write(home.config, ASKING)
    start_desktop(home)
    window = Window(home)
    home.server("everything")
    reply = Agent(home, "editor").begin("everything.echo(message='one\\ntwo')")
    window.click("//button[normalize-space()='Review']")
    pane = "//section[@aria-label='Approval']"
    assert until(lambda: window.text(f"{pane}//h2")) == "editor wants to call everything.echo"
    assert window.text(f"{pane}//*[@aria-label='Arguments']//pre") == "one\ntwo"
    assert not reply.done()
    window.click(f"{pane}//button[normalize-space()='Allow once'][not(@data-disabled)]")
    assert inner_text(reply.result()) == "Echo: one\ntwo"
    until(lambda: not window.text(pane))


def test_calls_are_answered_from_the_trays_submenu(home):
    home.write(home.config, ASKING)
    start_desktop(home)
    tray, entry = Tray(home, launch(home).pid), "Approve everything.echo for editor?"
    until(lambda: tray.checks() == {"everything — connected": True})
    agent = Agent(home, "editor")

    def answer(message, choice):
        reply = agent.begin(f"everything.echo(message={message!r})")
        until(lambda: entry in tray.labels())
        offered = tray.labels(entry)
        tray.click(entry, choice)
        until(lambda: entry not in tray.labels())
        return offered, inner_text(reply.result())

    offered, reply = answer("x" * 200, "Deny")
    # A menu doubles an underscore, since one alone marks a shortcut.
    assert offered[1:] == [f"In {home.folder}".replace("_", "__"), "Review in Pegboard", "Deny"]
    assert "the user denied it" in reply
    offered, reply = answer("x", "Allow once")
    assert offered[0] == '{ "message": "x" }'
    assert reply == "Echo: x"


def test_the_window_switches_configs_and_remembers_the_choice(home, desktop):
    other = home.write(home.project / "onetool.yaml", {"servers": {"probe": home.probe()}})
    home.cli("--config", other, "run", "1")
    home.cleanup.callback(home.attempt, "--config", other, "stop")
    window, agent = Window(home), Agent(home)
    window.go_to("Settings")
    window.click("//button[normalize-space()='Switch']")
    until(lambda: list(Tray(home, window.app.pid).checks()) == ["probe — connected"])
    assert agent.text(ECHO) == "Echo: x"
    assert home.status()["host"] == "headless"

    Tray(home, window.app.pid).click("Quit")
    until_gone([window.app])
    tray = Tray(home, launch(home).pid)
    until(lambda: list(tray.checks()) == ["probe — connected"])


def test_a_second_launch_goes_to_the_first(home, desktop):
    first = launch(home)
    tray = Tray(home, first.pid)
    other = home.write(home.project / "other.yaml", {"servers": {"probe": home.probe()}})
    assert launch(home, "--config", other.name).wait() == 0
    until(lambda: list(tray.checks()) == ["probe — connected"])
    assert home.status() is None and first.poll() is None


def test_start_at_login_adds_and_removes_the_desktops_entry(home, desktop):
    window = Window(home)
    window.go_to("Settings")
    switch, folder = "//*[@role='switch'][@aria-label='Start at login']", home.user / ".config/autostart"
    window.click(switch)
    (entry,) = until(lambda: list(folder.glob("*.desktop")))
    until(lambda: window.text(f"{switch}/@aria-checked") == "true")
    assert str(PEGBOARD_APP) in entry.read_text() and "--hidden" in entry.read_text()
    window.click(switch)
    until(lambda: not entry.exists())


def test_the_windows_size_is_remembered(home, desktop):
    app = launch(home)
    xdotool(home, "windowsize", "--sync", native_window(home, "Pegboard"), 1000, 640)
    tray = Tray(home, app.pid)
    until(lambda: tray.checks() == {"everything — connected": True})
    tray.click("Quit")
    assert app.wait() == 0
    launch(home)
    until(lambda: "1000x640" in xdotool(home, "getwindowgeometry", native_window(home, "Pegboard")))


def test_the_tray_exports_the_report_through_a_native_dialog(home, desktop):
    tray, report = Tray(home, launch(home).pid), home.project / "report.html"
    until(lambda: tray.checks() == {"everything — connected": True})
    home.cli("run", ECHO)
    tray.click("Export stats")
    answer_dialog(home, "Save a copy", "Return", text=report)
    until(lambda: report.exists() and "everything.echo" in report.read_text())


@pytest.mark.parametrize("how", ["stop", "tray"])
def test_an_agent_carries_on_after_the_app_has_quit(home, desktop, how):
    app = launch(home)
    assert until(home.status)["host"] == "app"
    agent, tray = Agent(home), Tray(home, app.pid)
    assert agent.text(ECHO) == "Echo: x"
    processes = home.engine_processes()
    if how == "stop":
        home.cli("stop")
    else:
        until(lambda: tray.checks() == {"everything — connected": True})
        tray.click("Quit")
        answer_dialog(home, "Quit Pegboard\\?", "Escape")
        assert home.status()["host"] == "app"
        tray.click("Quit")
        answer_dialog(home, "Quit Pegboard\\?", "Return")
    until_gone(processes)
    assert agent.text(ECHO) == "Echo: x"
    assert home.status()["host"] == "headless"
