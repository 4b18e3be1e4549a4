"""Loopback stand-ins for the services that built-in packs call, with replies in their published shapes."""

import json
import os
import sys
import threading
from dataclasses import dataclass
from email.message import Message
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from helpers import QuietHandler, serve_on_loopback

SILENCE = object()


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def reply(body="", status=200, **headers):
    """A dict is sent as JSON, and anything else as HTML."""
    if isinstance(body, dict):
        body, headers = json.dumps(body), {"content_type": "application/json"} | headers
    headers = {"content_type": "text/html"} | headers
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return status, body.encode() if isinstance(body, str) else body, named


class Service:
    """Records requests. It answers from `pages` by path, else with the next reply given to `will`.

    A reply may be a function of the request.
    """

    def __init__(self, home):
        self.pages, self.closed = {}, threading.Event()
        self.will(reply(status=404))
        self.url = serve_on_loopback(home, type("Handler", (Handler,), {"service": self}))
        home.cleanup.callback(self.closed.set)

    def will(self, *replies):
        """Forgets the requests so far. The last reply repeats."""
        self.replies, self.requests = list(replies), []

    @property
    def request(self):
        (only,) = self.requests
        return only


class Handler(QuietHandler):
    service: Service

    def do_GET(self):
        service, url = self.service, urlsplit(self.path)
        body, path = self.rfile.read(int(self.headers.get("Content-Length", 0))), unquote(url.path)
        request = Request(self.command, path, dict(parse_qsl(url.query)), self.headers, body)
        service.requests.append(request)
        replies = service.replies
        chosen = service.pages.get(path) or (replies.pop(0) if len(replies) > 1 else replies[0])
        if chosen is SILENCE:
            service.closed.wait()
        else:
            self.answer(*(chosen(request) if callable(chosen) else chosen))

    def do_POST(self):
        self.do_GET()


def pointed_at(service, **changes):
    """A `tools` section under which no pack can reach its real service."""
    names = ("brave", "context7", "ground", "image", "package", "tavily", "web")
    packs = {name: {"base_url": f"{service.url}/{name}"} for name in names}
    return {name: packs.get(name, {}) | changes.get(name, {}) for name in packs | changes}


def brave_hits(*titles):
    hits = [{"type": "search_result", "title": title, "url": f"https://{title}.test/"} for title in titles]
    return reply({"type": "search", "web": {"type": "search", "results": hits}})


def gemini_answer(text):
    candidate = {
        "content": {"role": "model", "parts": [{"text": "Musing", "thought": True}, {"text": text}]},
        "finishReason": "STOP",
        "groundingMetadata": {"groundingChunks": [{"web": {"uri": "https://a.test/", "title": "a.test"}}]},
    }
    return reply({"candidates": [candidate]})


class Registries(Service):
    """An npm registry and a Python index. `env` points npm and pip at them, and at nothing else."""

    def __init__(self, home, npm, pypi):
        super().__init__(home)
        for name, (latest, *others) in npm.items():
            versions = {each: {"name": name, "version": each, "dist": {}} for each in (latest, *others)}
            self.pages[f"/npm/{name}"] = reply(
                {"name": name, "dist-tags": {"latest": latest}, "versions": versions}
            )
        for name, versions in pypi.items():
            wheels = [f"{name.replace('-', '_')}-{version}-py3-none-any.whl" for version in versions]
            self.pages[f"/simple/{name}/"] = reply("".join(f'<a href="{each}">{each}</a>' for each in wheels))
        inherited = [name for name in home.env if name.lower().startswith(("pip_", "npm_config_"))]
        for name in inherited:
            del home.env[name]
        self.env = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "npm_config_registry": f"{self.url}/npm/",
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{self.url}/simple",
            "PIP_EXTRA_INDEX_URL": "",
            "PIP_FIND_LINKS": "",
            "no_proxy": "127.0.0.1",
        }
