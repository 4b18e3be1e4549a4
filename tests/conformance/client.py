"""Uses the suite's server through the real `pegboard`, as a user and an agent would. Argument: URL."""

import json
import os
import subprocess
import sys
import urllib.request

from support.home import Home, Json
from support.paths import PEGBOARD
from support.wire import WireClient

SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]
CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
# A user gives up after this many logins.
MAX_LOGINS = 3


class Agent(WireClient):
    """Accepts every form without filling it in."""

    def on_request(self, request: Json) -> None:
        self.send(id=request["id"], result={"action": "accept", "content": {}})


def server_entry(url: str) -> Json:
    client = {key: CONTEXT[key] for key in ("client_id", "client_secret") if key in CONTEXT}
    if SCENARIO == "auth/basic-cimd":
        client["client_id"] = "https://conformance-test.local/client-metadata.json"
    return {"url": url} | ({"auth": {"type": "oauth", **client}} if client else {})


def log_in(home: Home) -> None:
    """The suite's login page approves at once, and redirects to Pegboard."""
    login = home.spawn(PEGBOARD, "server", "login", "suite", "--no-browser", stderr=subprocess.PIPE)
    for line in map(bytes.decode, login.stderr or ()):
        print(line, end="")
        if line.startswith("http"):
            urllib.request.urlopen(line.strip()).close()
    login.wait()


def use_everything(agent: Agent) -> list[Json]:
    def every(kind: str) -> list[Json]:
        return list(agent.request(f"{kind}/list")["result"][kind])

    calls = CONTEXT.get("toolCalls") or [
        {"name": tool["name"], "arguments": {"a": 2, "b": 3} if tool["name"] == "add_numbers" else {}}
        for tool in every("tools")
    ]
    replies = [agent.request("tools/call", **call) for call in calls]
    if SCENARIO == "http-standard-headers":
        replies += [agent.request("resources/read", uri=each["uri"]) for each in every("resources")]
        replies += [agent.request("prompts/get", name=each["name"]) for each in every("prompts")]
    return replies


def main(url: str) -> None:
    with Home() as home:
        home.configure(servers={"suite": server_entry(url)})
        home.settle()
        agent = Agent(home, PEGBOARD, "--server", "suite")
        agent.initialize(capabilities={"elicitation": {}})
        for logins in range(MAX_LOGINS + 1):
            replies = json.dumps(use_everything(agent))
            print(replies, home.servers())
            needs_login = "server login" in replies or home.servers()["suite"]["state"] == "needs_login"
            if not needs_login or logins == MAX_LOGINS:
                return
            log_in(home)


if __name__ == "__main__":
    main(sys.argv[1])
