"""Small builders that several test files use."""

import contextlib
import json
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.waiting import until


def tool(name, description="", required=(), **properties):
    """A tool for `Home.catalog`. Each property is a schema, or the name of a type."""
    schemas = {key: {"type": each} if isinstance(each, str) else each for key, each in properties.items()}
    schema = {"type": "object", "properties": schemas, "required": list(required)}
    return {"name": name, "description": description, "inputSchema": schema}


def calls(home, server="probe"):
    """The names of the tools that reached a fixture server."""
    return [call["tool"] for call in home.journal("call", server)]


class Gate:
    """Holds a call to the probe server in flight until the test opens it."""

    def __init__(self, home, name="gate"):
        self._home, self.path = home, home.root / name
        self.call = f"probe.wait_for(path={str(self.path)!r})"

    def arrivals(self):
        return [call["arguments"] for call in self._home.journal("call")].count({"path": str(self.path)})

    def reached(self, times=1):
        until(lambda: self.arrivals() >= times)

    def open(self):
        self.path.touch()


def query(database, statement, *parameters):
    with contextlib.closing(sqlite3.connect(database, timeout=30)) as connection, connection:
        return connection.execute(statement, parameters).fetchall()


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        """Keeps requests out of the test output."""

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def serve_on_loopback(home, handler):
    """Serves HTTP for as long as `home` lasts, and returns the address."""
    server = home.cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    home.cleanup.callback(server.shutdown)
    return f"http://127.0.0.1:{server.server_port}"


def audit(home, *flags):
    """The audit log, oldest first."""
    return json.loads(home.cli("audit", "--format", "json", *flags))
