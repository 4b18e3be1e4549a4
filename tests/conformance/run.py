"""Runs the required scenarios of each revision. Arguments: [server|client [REVISION [SCENARIO]]]."""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Iterator
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

import yaml

from support.home import Home, Json
from support.waiting import until

HERE = Path(__file__).parent
SUITE = HERE / "node_modules/@modelcontextprotocol/conformance"
REVISIONS = ["2025-11-25", "2026-07-28"]


def token_adder(target: str, token: str) -> ThreadingHTTPServer:
    """The suite cannot send a token. This adds one, and passes on everything else, Host and Origin too."""
    address = urlsplit(target)

    class Relay(BaseHTTPRequestHandler):
        def relay(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {**self.headers, "Authorization": f"Bearer {token}"}
            with contextlib.closing(HTTPConnection(address.netloc)) as engine, contextlib.suppress(OSError):
                engine.request(self.command, self.path, body, headers)
                response = engine.getresponse()
                self.send_response_only(response.status)
                for name, value in response.getheaders():
                    if name.lower() != "transfer-encoding":
                        self.send_header(name, value)
                self.end_headers()
                while chunk := response.read1():
                    self.wfile.write(chunk)

        do_GET = do_POST = do_DELETE = relay  # noqa: N815

    server = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


@contextlib.contextmanager
def subject(leg: str, revision: str) -> Iterator[list[str]]:
    """The suite's arguments that name what it tests."""
    if leg == "client":
        yield ["--command", f"{sys.executable} {HERE / 'client.py'}", "--timeout", "120000"]
        return
    with Home() as home:
        fixture = {"command": sys.executable, "args": [str(HERE / "server.py"), revision]}
        home.configure(servers={"fixture": fixture}, http={"listen": "127.0.0.1:0"})
        home.settle()
        url = until(lambda: (home.status() or {}).get("http_url"))
        with token_adder(url, home.cli("token", "create", "suite").strip()) as relay:
            yield ["--url", f"http://localhost:{relay.server_port}/mcp/servers/fixture"]
            relay.shutdown()


def run(leg: str, revision: str, only: str | None) -> bool:
    """One scenario at a time, since the suite would start every client at once."""
    required = cast(Json, yaml.safe_load((SUITE / f"requirements/{revision}.yaml").read_text()))[leg]
    scenarios, failed = [only] if only else required, []
    with subject(leg, revision) as target:
        for scenario in scenarios:
            chosen = ["--scenario", scenario, "--spec-version", revision]
            baseline = ["--expected-failures", str(HERE / "baseline.yml")]
            command = ["node", str(SUITE / "dist/index.js"), leg, *target, *chosen, *baseline]
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
            if done.returncode != 0 or only:
                print(done.stdout, flush=True)
            failed += [scenario] * (done.returncode != 0)
    print(f"{leg} {revision}: {len(scenarios) - len(failed)} of {len(scenarios)} pass", *failed, flush=True)
    return not failed


def main(leg: str = "", revision: str = "", scenario: str | None = None) -> int:
    legs, revisions = [leg] if leg else ["server", "client"], [revision] if revision else REVISIONS
    results = [run(leg, revision, scenario) for leg in legs for revision in revisions]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
