"""The stdio server with the fixed names that the suite calls through Pegboard. Argument: REVISION."""

import json
import queue
import sys
import threading
import time
import uuid
from typing import Any

import offers
from offers import Json, RpcError, text

REVISION = sys.argv[1]
IS_STATELESS = REVISION >= "2026"
META = "io.modelcontextprotocol/"
CAPABILITIES = {
    "tools": {"listChanged": True},
    "prompts": {"listChanged": True},
    "resources": {"listChanged": True, "subscribe": True},
    "completions": {},
    "logging": {},
}

output = threading.Lock()
awaited: dict[str, queue.Queue[Json]] = {}


def send(**message: object) -> None:
    with output:
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def ask(request: Json) -> Json:
    """Revisions with a session send the client a request of their own."""
    awaited[key := uuid.uuid4().hex] = queue.Queue()
    send(id=key, **request)
    return text(f"The client answered {json.dumps(awaited[key].get().get('result'))}")


def in_three_steps(method: str, steps: list[Json]) -> Json:
    for params in steps:
        send(method=method, params=params)
        time.sleep(0.05)
    return text("done")


def grow(kind: str, items: dict[str, Any], item: object) -> Json:
    items[uuid.uuid4().hex] = item
    send(method=f"notifications/{kind}/list_changed")
    return text("done")


def progress(params: Json) -> Json:
    token = params["_meta"]["progressToken"]
    steps = [{"progressToken": token, "progress": done, "total": 100} for done in (0, 50, 100)]
    return in_three_steps("notifications/progress", steps)


def log(_: Json) -> Json:
    return in_three_steps("notifications/message", [{"level": "info", "data": f"step {n}"} for n in range(3)])


def needs_sampling(params: Json) -> Json:
    if "sampling" not in params["_meta"].get(META + "clientCapabilities", {}):
        raise RpcError(-32021, "It needs sampling", {"requiredCapabilities": {"sampling": {}}})
    return text("done")


TOOLS: dict[str, offers.Handler] = offers.TOOLS | {
    "test_tool_with_progress": progress,
    "test_tool_with_logging": log,
    "test_logging_tool": log,
    "test_missing_capability": needs_sampling,
    "test_sampling": lambda _: ask(offers.SAMPLING),
    "test_elicitation": lambda _: ask(offers.form("username", "email")),
    "test_elicitation_sep1034_defaults": lambda _: ask(offers.elicit(offers.WITH_DEFAULTS)),
    "test_elicitation_sep1330_enums": lambda _: ask(offers.elicit(offers.WITH_ENUMS)),
    "test_trigger_tool_change": lambda _: grow("tools", TOOLS, lambda _: text("new")),
    "test_trigger_prompt_change": lambda _: grow("prompts", offers.PROMPTS, lambda _: {"messages": []}),
}


def answer(method: str, params: Json) -> Json:
    about = {"name": "fixture", "version": "1"}
    match method, IS_STATELESS:
        case "initialize", False:
            return {"protocolVersion": REVISION, "capabilities": CAPABILITIES, "serverInfo": about}
        case "server/discover", True:
            return {"supportedVersions": [REVISION], "capabilities": CAPABILITIES}
        case "subscriptions/listen", True:
            threading.Event().wait()
        case "tools/list", _:
            schema = {"type": "object"}
            return {"tools": [{"name": name, "description": name, "inputSchema": schema} for name in TOOLS]}
        case "tools/call", _:
            return TOOLS[params["name"]](params)
        case "prompts/list", _:
            return {"prompts": [{"name": name, "description": name} for name in offers.PROMPTS]}
        case "prompts/get", _:
            return offers.PROMPTS[params["name"]](params)
        case "resources/list", _:
            return {"resources": [{"uri": uri, "name": uri, "description": uri} for uri in offers.RESOURCES]}
        case "resources/templates/list", _:
            return {"resourceTemplates": [{"uriTemplate": "test://template/{id}/data", "name": "data"}]}
        case "resources/read", _:
            return offers.read(params["uri"])
        case "resources/subscribe" | "resources/unsubscribe", False:
            return {}
        case "completion/complete", _:
            return {"completion": {"values": ["paris", "park"], "total": 2, "hasMore": False}}
    raise RpcError(-32601, "Method not found")


def reply(request: Json) -> None:
    try:
        send(id=request["id"], result=answer(request["method"], request.get("params", {})))
    except RpcError as error:
        send(id=request["id"], error=dict(zip(("code", "message", "data"), error.args, strict=False)))


for line in sys.stdin:
    received = json.loads(line)
    if "method" not in received:
        awaited[received["id"]].put(received)
    elif "id" in received:
        threading.Thread(target=reply, args=(received,), daemon=True).start()
