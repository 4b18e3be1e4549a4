"""What the window does, through the API that `pegboard ui` serves."""

import contextlib
import json
import re
import subprocess
from collections.abc import Iterator
from http.client import HTTPConnection

from model_servers import MODEL, PATIENCE, ModelServer

from support.home import Home, Json
from support.paths import PEGBOARD


def streamed_text(event: Json) -> str:
    change = event.get("change", {})
    return change["text"] if change.get("kind") == "streamed" else ""


class Window:
    def __init__(self, home: Home, server: ModelServer, chat: Json | None = None, **sections: object):
        home.configure(chat={"providers": {server.provider: server.entry()}, **(chat or {})}, **sections)
        line = home.spawn(PEGBOARD, "ui", stdout=subprocess.PIPE).stdout.readline().decode()
        self.address, token = re.fullmatch(r"http://(\S+)/#token=(\S+)\n", line).groups()
        self.headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
        self.model = {"provider": server.provider, "model": MODEL}
        listening = home.cleanup.enter_context(self.connect())
        listening.request("GET", "/api/events", headers=self.headers)
        self.events: Iterator[Json] = (json.loads(line) for line in listening.getresponse() if line.strip())

    def connect(self):
        return contextlib.closing(HTTPConnection(self.address, timeout=PATIENCE))

    def call(self, command: str, **params: object):
        with self.connect() as connection:
            body = json.dumps({"command": command, "params": params})
            connection.request("POST", "/api/rpc", body, self.headers)
            response = connection.getresponse()
            assert response.status == 200, response.read()
            return json.load(response)

    def new_chat(self, max_tokens: int | None, **settings: object) -> int:
        """Without tools unless they are named, and greedy, so that a run can be repeated."""
        parameters = {"temperature": 0, "max_tokens": max_tokens}
        return self.call("create_chat", **self.model, parameters=parameters, **{"tools": []} | settings)["id"]

    def send(self, chat: int, text: str) -> Iterator[Json]:
        """Every event until the reply ends."""
        self.call("send_chat", id=chat, text=text)
        for event in self.events:
            yield event
            if event.get("change", {}).get("kind") == "ended":
                return
        raise AssertionError("The engine ended in mid-reply")

    def messages(self, chat: int) -> list[Json]:
        return self.call("read_chat", id=chat)["messages"]

    def say(self, chat: int, text: str) -> Json:
        """The last message of the reply."""
        list(self.send(chat, text))
        return self.messages(chat)[-1]
