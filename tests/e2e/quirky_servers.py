"""The quirky fixture server as a config entry over stdio, and on loopback over both HTTP transports."""

import contextlib
import json
import queue
import threading
import uuid

from fixtures.quirky import Quirky
from helpers import QuietHandler, serve_on_loopback
from support.home import fixture_command

FRAMINGS = {
    "plain": "event: message\ndata: {0}\n\n",
    "crlf": "event: message\r\ndata: {0}\r\n\r\n",
    "bare_cr": "event: message\rdata: {0}\r\r",
    "no_space": "data:{0}\n\n",
    "comments": ": ping\n\nid: 1\nretry: 10\ndata:\n\nevent: ping\ndata: alive\n\nodd: x\ndata: {0}\n\n",
    "many_lines": "{1}\n\n",
    "bom": "\ufeffdata: {0}\n\n",
    "unfinished": "data: {0}",
}


def quirky(home, name, *quirks, **keys):
    return fixture_command("quirky_server.py", home.root / f"{name}.journal", *quirks) | keys


def received(home, name, method):
    """The params of the messages of one method that reached a quirky server over stdio."""
    return [each.get("params", {}) for each in home.journal("message", name) if each.get("method") == method]


class QuirkyHttp:
    """`post_status` and `get_status` refuse those requests. A test may change them, and clear `sessions`."""

    def __init__(self, home, *quirks, post_status=None, get_status=None, forgotten_status=404):
        self.quirks, self.post_status, self.get_status = set(quirks), post_status, get_status
        self.forgotten_status = forgotten_status
        self.requests, self.messages, self.sessions = [], [], set()
        self.stream, self.closed = queue.Queue(), threading.Event()
        self.server = Quirky(quirks, self.messages.append, lambda message: self.stream.put(message))
        self.url = serve_on_loopback(home, type("Handler", (Handler,), {"site": self})) + "/mcp"
        home.cleanup.callback(self.closed.set)

    def count(self, method):
        return sum(message.get("method") == method for message in self.messages)


class Handler(QuietHandler):
    site: QuirkyHttp

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def open_stream(self, headers=None):
        self.send_response(200)
        for name, value in ({"Content-Type": "text/event-stream; charset=utf-8"} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()

    def send_event(self, message):
        message = {"jsonrpc": "2.0", **message}
        framing = next(
            (FRAMINGS[quirk] for quirk in self.site.quirks if quirk in FRAMINGS), FRAMINGS["plain"]
        )
        lines = "\n".join(f"data: {line}" for line in json.dumps(message, indent=1).splitlines())
        self.wfile.write(framing.format(json.dumps(message), lines).encode())

    def do_DELETE(self):
        self.site.requests.append("DELETE")
        self.answer(200)

    def do_GET(self):
        site = self.site
        site.requests.append("GET")
        if site.get_status:
            return self.answer(site.get_status)
        self.open_stream()
        if "sse" in site.quirks:
            site.stream = queue.Queue()
            self.wfile.write(b"event: endpoint\ndata: /messages?session=1\n\n")
        stream = site.stream
        while not site.closed.is_set():
            with contextlib.suppress(queue.Empty):
                if (message := stream.get(timeout=0.1)) is None:
                    return
                self.send_event(message)

    def do_POST(self):
        site, headers = self.site, {}
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method = message.get("method")
        site.requests.append("POST")
        if self.path == "/mcp" and "redirects" in site.quirks:
            return self.answer(307, headers={"Location": "/mcp/"})
        if self.path == "/mcp" and site.post_status:
            return self.answer(site.post_status)
        if "crashes_on_discover" in site.quirks and method == "server/discover":
            return self.answer(500, b"Internal Server Error")
        if method == "initialize":
            headers["Mcp-Session-Id"] = uuid.uuid4().hex
            site.sessions.add(headers["Mcp-Session-Id"])
        elif "sessions" in site.quirks and self.headers["Mcp-Session-Id"] not in site.sessions:
            error = {"code": -32000, "message": "Bad Request: No valid session ID provided"}
            return self.answer(site.forgotten_status, json.dumps({"jsonrpc": "2.0", "error": error}).encode())
        elif "forgets_at_each_call" in site.quirks and method == "tools/call":
            return self.answer(404)
        if mishap := message.get("params", {}).get("arguments", {}).get("mishap"):
            site.messages.append(message)
            return self.fail(mishap)
        is_detached = "sse" in site.quirks or ("replies_on_get" in site.quirks and method == "tools/call")
        if is_detached or method is None or "id" not in message:
            self.answer(202)
            site.server.handle(message, site.stream.put)
        elif "json" in site.quirks:
            replies = []
            site.server.handle(message, replies.append)
            body = json.dumps({"jsonrpc": "2.0", **replies[-1]}).encode()
            self.answer(200, body, headers | {"Content-Type": "application/json"})
        else:
            self.open_stream(headers)
            site.server.handle(message, self.send_event)
            if method == "subscriptions/listen" or "keeps_streams_open" in site.quirks:
                site.closed.wait()

    def fail(self, mishap):
        """Goes wrong after a call has arrived. Unless told otherwise, by closing the connection."""
        if mishap == "stream_ends":
            self.open_stream()
        elif mishap == "half_a_body":
            self.answer(200, b'{"jsonrpc"', {"Content-Length": 99, "Content-Type": "application/json"})
        elif mishap == "bad_gateway":
            self.answer(502)
        elif "sse" in self.site.quirks:
            self.answer(202)
            self.site.stream.put(None)
