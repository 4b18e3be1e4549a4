"""The only network that the two programs see: loopback, with a proxy that answers for every web service."""

import fcntl
import json
import socket
import ssl
import struct
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from side_by_side.services import HOSTS, Refusal, Request
from support.home import Home

SET_INTERFACE_FLAGS = 0x8914
UP = 1


def start_loopback() -> None:
    """A new network namespace has loopback alone, switched off."""
    if any(Path("/proc/net/route").read_text().splitlines()[1:]):
        sys.exit("Start this with scripts/side-by-side, which leaves it no way to another host.")
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))


def start_proxy(home: Home) -> dict[str, str]:
    """Returns the variables that make a program use the proxy, and trust it."""
    authority = _certificate(home, "authority", "-addext", "keyUsage=critical,keyCertSign")
    names = ",".join(f"DNS:{host}" for host in HOSTS)
    options = ["-CA", str(authority), "-CAkey", f"{authority}.key", "-addext", f"subjectAltName={names}"]
    shown = _certificate(home, "services", *options, "-addext", "basicConstraints=critical,CA:FALSE")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(shown, f"{shown}.key")

    server = ThreadingHTTPServer(("127.0.0.1", 0), type("Proxy", (_Proxy,), {"tls": tls}))
    home.cleanup.enter_context(server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    home.cleanup.callback(server.shutdown)

    trust = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "npm_config_cafile")
    return {"HTTPS_PROXY": f"http://127.0.0.1:{server.server_port}"} | dict.fromkeys(trust, str(authority))


def _certificate(home: Home, name: str, *options: str) -> Path:
    file = home.root / f"{name}.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
    command += ["-days", "2", "-subj", f"/CN={name}", "-out", str(file), "-keyout", f"{file}.key"]
    subprocess.run([*command, *options], check=True, capture_output=True)
    return file


class _Proxy(BaseHTTPRequestHandler):
    """It passes nothing on: it is itself the far end of each tunnel."""

    tls: ssl.SSLContext

    def log_message(self, format: str, *args: object) -> None:
        """Keeps requests out of the report."""

    def do_CONNECT(self) -> None:
        if self.path.partition(":")[0] not in HOSTS:
            print(f"Refused a connection to {self.path}", file=sys.stderr)
            self.send_error(403)
            return
        self.send_response(200)
        self.end_headers()
        with self.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            type(self)(tunnel, self.client_address, self.server)

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        arguments = dict(parse_qsl(address.query)) | json.loads(sent or "{}")
        try:
            status, answer = 200, HOSTS[self.headers["Host"]](Request(unquote(address.path), arguments))
        except Refusal as refusal:
            status, answer = refusal.status, {"error": {"code": refusal.status, "message": refusal.reason}}
        self._send(status, answer)

    do_POST = do_GET

    def _send(self, status: int, answer: object) -> None:
        if not isinstance(answer, str):
            kind, text = "application/json", json.dumps(answer)
        elif answer.startswith("data: "):
            kind, text = "text/event-stream", answer
        else:
            kind, text = "text/html" if answer.startswith("<") else "text/plain", answer
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)
