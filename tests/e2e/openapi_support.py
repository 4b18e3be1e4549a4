"""A web service that records what reaches it, and builders for the documents that describe one."""

import json
import os
import textwrap
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import ThreadingHTTPServer

import pytest

from helpers import QuietHandler
from support.paths import RETRIEVAL_DATA

HANG_UP = None


def public_data(name):
    path = RETRIEVAL_DATA.parent / name
    if not path.exists():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"The public test data is not in {path}")
    return path


@dataclass
class Reply:
    """Bytes go out as they are, and anything else as JSON."""

    body: object = field(default_factory=dict)
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def line(self):
        return f"{self.method} {self.target}"

    @property
    def json(self):
        return json.loads(self.body)


class Recorder:
    """Answers with the queued replies, then with `{}`. A reply can be a function that gives one."""

    def __init__(self, home):
        self.requests, self._replies = [], []
        recorder = self

        class Handler(QuietHandler):
            def record(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                # `self.path` has lost any repeated slash at its start.
                target = self.requestline.split(" ")[1]
                recorder.requests.append(Request(self.command, target, self.headers, body))
                reply = recorder._replies.pop(0) if recorder._replies else Reply()
                reply = reply() if callable(reply) else reply
                if reply is not HANG_UP:
                    body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
                    headers = {"Content-Type": "application/json", "Connection": "close"} | reply.headers
                    self.answer(reply.status, b"" if self.command == "HEAD" else body, headers)

            do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_OPTIONS = record

        self._server = home.cleanup.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        home.cleanup.callback(self._server.shutdown)

    def reset(self):
        self.requests.clear()
        self._replies.clear()

    def will_answer(self, *replies):
        self._replies.extend(replies)

    @property
    def only(self):
        assert len(self.requests) == 1, self.lines
        return self.requests[0]

    @property
    def lines(self):
        return [request.line for request in self.requests]


def openapi(paths, **keys):
    return {"openapi": "3.1.0", "info": {"title": "Test", "version": "1"}, "paths": paths} | keys


def swagger(paths, **keys):
    return {"swagger": "2.0", "info": {"title": "Test", "version": "1"}, "paths": paths} | keys


def operation(name, *parameters, **keys):
    """A key such as `x_cli_name` becomes `x-cli-name`."""
    stated = {"operationId": name} if name else {}
    stated |= {"parameters": list(parameters), "responses": {"200": {"description": "Done"}}}
    return stated | {key.replace("_", "-"): value for key, value in keys.items()}


def parameter(name, place="query", schema="string", **keys):
    schema = {"type": schema} if isinstance(schema, str) else schema
    return {"name": name, "in": place, "required": place == "path", "schema": schema} | keys


def record(required=(), **properties):
    schemas = {key: {"type": each} if isinstance(each, str) else each for key, each in properties.items()}
    return {"type": "object", "properties": schemas, "required": list(required)}


def body(schema, media_type="application/json", **keys):
    return {"required": True, "content": {media_type: {"schema": schema} | keys}}


def overlay(*actions, version="1.0.0"):
    return {"overlay": version, "info": {"title": "Test", "version": "1"}, "actions": list(actions)}


def arazzo(*workflows, **keys):
    sources = [{"name": "api", "url": "./api.yaml", "type": "openapi"}]
    head = {"arazzo": "1.0.1", "info": {"title": "Test", "version": "1"}, "sourceDescriptions": sources}
    return head | {"workflows": list(workflows)} | keys


def service(home, name, description, server, **keys):
    """Writes a description and the documents that go with it, and returns their config entry."""
    home.write(f"{name}.yaml", description)
    for kind in keys.keys() & {"overlays", "skills", "workflows"}:
        keys[kind] = [home.write(f"{name}.{kind}.{at}.yaml", each).name for at, each in enumerate(keys[kind])]
    return {"openapi": f"./{name}.yaml", "base_url": server.url} | keys


def failure(agent, call):
    """The `ToolError` that a call raises."""
    caught = "{'code': error.code, 'message': error.message, 'details': error.details}"
    error = agent.value(
        f"try:\n{textwrap.indent(call, '    ')}\nexcept ToolError as error:\n    return {caught}\n[]"
    )
    assert error, f"{call} did not fail"
    return error


def printed(home, *words, **options):
    return json.loads(home.cli("--format", "json", *words, **options))


def tool_ids(catalog, name):
    return sorted(tool["id"] for tool in catalog["tools"] if tool["serviceId"] == name)


def source_of(catalog, name):
    return next(source for source in catalog["sources"] if source["id"] == name)
