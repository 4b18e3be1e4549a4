"""Stands between Pegboard and a real server, to show what was asked of it. It changes nothing."""

import contextlib
import json
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from model_servers import ModelServer

from support.home import Home, Json


def relay(home: Home, server: ModelServer) -> tuple[ModelServer, list[Json]]:
    """The relay as a server, and the list that each request's body joins."""
    bodies: list[Json] = []

    class Handler(BaseHTTPRequestHandler):
        def pass_on(self):
            if body := self.rfile.read(int(self.headers.get("Content-Length", 0))):
                bodies.append(json.loads(body))
            with contextlib.closing(HTTPConnection(server.address)) as real, contextlib.suppress(OSError):
                real.request(self.command, self.path, body or None, {"Content-Type": "application/json"})
                response = real.getresponse()
                self.send_response_only(response.status)
                self.send_header("Content-Type", response.getheader("Content-Type", ""))
                self.end_headers()
                while chunk := response.read1():
                    self.wfile.write(chunk)

        do_GET = do_POST = pass_on

    listener = home.cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
    threading.Thread(target=listener.serve_forever, daemon=True).start()
    home.cleanup.callback(listener.shutdown)
    return ModelServer(server.provider, f"127.0.0.1:{listener.server_port}"), bodies
