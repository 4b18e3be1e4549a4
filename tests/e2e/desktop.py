"""The real app on a private X display and session bus: its window over WebDriver, its tray over D-Bus."""

import contextlib
import json
import re
import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest
from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import Proxy, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from support.paths import PEGBOARD_APP
from support.waiting import PATIENCE, until

TRAY_ITEMS = "/org/ayatana/NotificationItem"
QUIET = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="drives WebKitGTK and D-Bus")


def start_desktop(home):
    """Points `home.env` at a new display and bus."""
    display = home.spawn(
        "Xvfb", "-noreset", "-displayfd", 1, "-screen", 0, "1280x800x24", "-nolisten", "tcp", **QUIET
    )
    home.env |= {"DISPLAY": f":{int(display.stdout.readline())}", "NO_AT_BRIDGE": "1"}
    start_bus(home)


def start_bus(home):
    hold = 'echo "$DBUS_SESSION_BUS_ADDRESS"; exec cat'
    bus = home.spawn("dbus-run-session", "--", "sh", "-c", hold, stdin=subprocess.PIPE, **QUIET)
    # It ends its daemon only when its command ends.
    home.cleanup.callback(bus.wait)
    home.cleanup.callback(bus.stdin.close)
    home.env["DBUS_SESSION_BUS_ADDRESS"] = bus.stdout.readline().decode().strip()


def xdotool(home, *args):
    return subprocess.run(["xdotool", *map(str, args)], env=home.env, capture_output=True, text=True).stdout


def native_window(home, title):
    """The id of a visible window, once there is one."""
    return until(lambda: xdotool(home, "search", "--onlyvisible", "--name", f"^{title}$").split())[0]


def _paste_path(home, dialog, path):
    """Typing would race with GTK's completion. The entry is read back through the X selection."""

    def selection(*options):
        return subprocess.run(
            ["xclip", "-out", *options], env=home.env, capture_output=True, text=True
        ).stdout

    def is_pasted():
        # A slash opens a chooser's entry.
        xdotool(home, "windowfocus", "--sync", dialog, "key", "slash", "ctrl+a", "ctrl+v", "sleep", 0.3)
        xdotool(home, "key", "ctrl+a")
        return selection().rstrip("/") == path

    clipboard = home.spawn("xclip", "-quiet", "-selection", "clipboard", stdin=subprocess.PIPE, **QUIET)
    clipboard.stdin.write(path.encode())
    clipboard.stdin.close()
    until(lambda: selection("-selection", "clipboard") == path)
    until(is_pasted)


def answer_dialog(home, title, *keys, text=""):
    """Answers a native dialog until it closes. There is no window manager, so it is focused by hand."""
    dialog = native_window(home, title)
    # A key that comes after the dialog has closed goes to the window under the pointer.
    xdotool(home, "mousemove", 1279, 799)
    if text:
        _paste_path(home, dialog, str(text))

    def is_answered():
        xdotool(home, "windowfocus", "--sync", dialog, "key", *keys, "sleep", 0.5)
        return dialog not in xdotool(home, "search", "--onlyvisible", "--name", f"^{title}$").split()

    until(is_answered)


def button(label):
    """The XPath of a button that can be pressed."""
    return f"//button[normalize-space()='{label}' and not(@aria-disabled='true')]"


def field(label):
    return f"//input[@id=//label[normalize-space()='{label}']/@for]"


class Redrawn(Exception):
    """The element was replaced after it was found, as after a switch of config."""


class Window:
    def __init__(self, home):
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self._port = spare.getsockname()[1]
        env = home.env | {"TAURI_WEBVIEW_AUTOMATION": "true"}
        self.driver = home.spawn("WebKitWebDriver", f"--port={self._port}", "--host=127.0.0.1", env=env)
        until(self._is_listening)
        options = {"webkitgtk:browserOptions": {"binary": str(PEGBOARD_APP), "args": []}}
        self._session = ""
        self._session = f"/{self._send('', capabilities={'alwaysMatch': options})['sessionId']}"
        self.app = home.family(self.driver.pid)[1]
        home.cleanup.callback(home.attempt, "stop")

    def _is_listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    def _send(self, path, **body):
        with contextlib.closing(HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE)) as connection:
            connection.request("POST", f"/session{self._session}{path}", json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        if response.status != 200 and value["error"] == "stale element reference":
            raise Redrawn
        assert response.status == 200, value
        return value

    def _element(self, xpath):
        (element,) = until(lambda: self._send("/elements", using="xpath", value=xpath))[0].values()
        return f"/element/{element}"

    def click(self, xpath):
        def is_clicked():
            with contextlib.suppress(Redrawn):
                self._send(f"{self._element(xpath)}/click")
                return True
            return False

        until(is_clicked)

    def type(self, xpath, text):
        self._send(f"{self._element(xpath)}/value", text=text)

    def go_to(self, view):
        self.click(f"//nav//button[@aria-label='{view}']")

    def text(self, xpath):
        script = "return document.evaluate(arguments[0], document, null, XPathResult.STRING_TYPE).stringValue"
        return self._send("/execute/sync", script=script, args=[xpath])

    def value(self, xpath):
        """What an input holds now."""
        script = "return document.evaluate(arguments[0], document).iterateNext()?.value"
        return self._send("/execute/sync", script=script, args=[xpath])


class Tray:
    def __init__(self, home, pid):
        self._bus = home.cleanup.enter_context(open_dbus_connection(home.env["DBUS_SESSION_BUS_ADDRESS"]))
        self._menu = until(lambda: self._find_menu(pid))

    def _call(self, address, *message, timeout=PATIENCE):
        return unwrap_msg(self._bus.send_and_get_reply(new_method_call(address, *message), timeout=timeout))

    def _find_menu(self, pid):
        daemon = Proxy(message_bus, self._bus)
        for name in daemon.ListNames()[0]:
            # GLib drops a call that reaches a connection while it is being set up, so this one is sent again.
            with contextlib.suppress(DBusErrorResponse, TimeoutError):
                if daemon.GetConnectionUnixProcessID(name) == (pid,):
                    items = DBusAddress(TRAY_ITEMS, name, "org.freedesktop.DBus.Introspectable")
                    (xml,) = self._call(items, "Introspect", timeout=3)
                    if item := re.search(r'<node name="(\w+)"', xml):
                        return DBusAddress(f"{TRAY_ITEMS}/{item[1]}/Menu", name, "com.canonical.dbusmenu")
        return None

    def _items(self, parent=0):
        _, (_, _, children) = self._call(self._menu, "GetLayout", "iias", (parent, -1, []))
        return {
            properties["label"][1]: (number, properties)
            for _, (number, properties, _) in children
            if "label" in properties
        }

    def checks(self):
        """Whether each check item is ticked, by its label."""
        return {
            label: properties["toggle-state"][1] == 1
            for label, (_, properties) in self._items().items()
            if "toggle-state" in properties
        }

    def _find(self, path):
        item = 0
        for start in path:
            (item,) = [number for label, (number, _) in self._items(item).items() if label.startswith(start)]
        return item

    def labels(self, *path):
        """Those of the menu, or of a submenu."""
        return list(self._items(self._find(path)))

    def click(self, *path):
        """`path` has the start of the item's label, after that of its submenu's if it is in one."""
        item = self._find(path)
        try:
            self._call(self._menu, "Event", "isvu", (item, "clicked", ("s", ""), 0))
        except DBusErrorResponse as error:
            # An app that quits may be gone before it has replied.
            if (path, error.name) != (("Quit",), "org.freedesktop.DBus.Error.NoReply"):
                raise
