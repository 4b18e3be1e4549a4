"""What the suite's scenarios describe, where a result depends on the request alone."""

import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Handler = Callable[[Json], Json]


class RpcError(Exception):
    """Takes the code, the message and any data."""


PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
IMAGE = {"type": "image", "data": PIXEL, "mimeType": "image/png"}
AUDIO = {"type": "audio", "data": "UklGRiQAAABXQVZF", "mimeType": "audio/wav"}
ROOTS = {"method": "roots/list", "params": {}}
SAMPLING = {
    "method": "sampling/createMessage",
    "params": {"messages": [{"role": "user", "content": {"type": "text", "text": "Hi"}}], "maxTokens": 100},
}
WITH_DEFAULTS: Json = {
    "name": {"type": "string", "default": "John Doe"},
    "age": {"type": "integer", "default": 30},
    "score": {"type": "number", "default": 95.5},
    "status": {"type": "string", "enum": ["active", "inactive", "pending"], "default": "active"},
    "verified": {"type": "boolean", "default": True},
}
OPTIONS = ["option1", "option2", "option3"]
TITLED = [{"const": f"value{n}", "title": f"Value {n}"} for n in (1, 2, 3)]
WITH_ENUMS: Json = {
    "untitledSingle": {"type": "string", "enum": OPTIONS},
    "titledSingle": {"type": "string", "oneOf": TITLED},
    "legacyEnum": {"type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"]},
    "untitledMulti": {"type": "array", "items": {"type": "string", "enum": OPTIONS}},
    "titledMulti": {"type": "array", "items": {"anyOf": TITLED}},
}


def block(words: str) -> Json:
    return {"type": "text", "text": words}


def text(words: str) -> Json:
    return {"content": [block(words)]}


def embedded(uri: str) -> Json:
    return {"type": "resource", "resource": {"uri": uri, "mimeType": "text/plain", "text": "Embedded"}}


def messages(*blocks: Json) -> Json:
    return {"messages": [{"role": "user", "content": each} for each in blocks]}


def elicit(properties: Json) -> Json:
    schema = {"type": "object", "properties": properties}
    return {"method": "elicitation/create", "params": {"message": "Please", "requestedSchema": schema}}


def form(*names: str) -> Json:
    return elicit({name: {"type": "string"} for name in names})


def rounds(*wanted: Json, keeps_state: bool = False, result: Json | None = None) -> Handler:
    """Asks for each set of inputs in turn, and again for one that is not answered."""

    def handle(params: Json) -> Json:
        states = [f"round-{n}" for n in range(len(wanted))]
        if (state := params.get("requestState", states[0])) not in states:
            raise RpcError(-32602, "The requestState is not ours")
        at, given = states.index(state), params.get("inputResponses", {})
        at += all(isinstance(given.get(key), dict) for key in wanted[at])
        if at == len(wanted):
            return result or text(f"state-ok {json.dumps(given)}")
        request = {"resultType": "input_required", "inputRequests": wanted[at]}
        return request | ({"requestState": states[at]} if keeps_state else {})

    return handle


def within_capabilities(params: Json) -> Json:
    stated = params["_meta"]["io.modelcontextprotocol/clientCapabilities"]
    possible = {"sampling": SAMPLING, "elicitation": form("name")}
    return rounds({key: request for key, request in possible.items() if key in stated})(params)


ASKING = "test_input_required_result_"
TOOLS: dict[str, Handler] = {
    "test_simple_text": lambda _: text("This is a simple text response for testing."),
    "test_image_content": lambda _: {"content": [IMAGE]},
    "test_audio_content": lambda _: {"content": [AUDIO]},
    "test_embedded_resource": lambda _: {"content": [embedded("test://embedded-resource")]},
    "test_multiple_content_types": lambda _: {"content": [block("Mixed"), IMAGE, embedded("test://mixed")]},
    "test_error_handling": lambda _: text("It failed on purpose") | {"isError": True},
    "test_streaming_elicitation": rounds({"user_name": form("name")}),
    ASKING + "elicitation": rounds({"user_name": form("name")}),
    ASKING + "sampling": rounds({"capital_question": SAMPLING}),
    ASKING + "list_roots": rounds({"client_roots": ROOTS}),
    ASKING + "request_state": rounds({"confirm": form("ok")}, keeps_state=True),
    ASKING + "tampered_state": rounds({"confirm": form("ok")}, keeps_state=True),
    ASKING + "multi_round": rounds({"step1": form("name")}, {"step2": form("color")}, keeps_state=True),
    ASKING + "capabilities": within_capabilities,
    ASKING + "multiple_inputs": rounds(
        {"user_name": form("name"), "greeting": SAMPLING, "client_roots": ROOTS}, keeps_state=True
    ),
}
PROMPTS: dict[str, Handler] = {
    "test_simple_prompt": lambda _: messages(block("This is a simple prompt for testing.")),
    "test_prompt_with_arguments": lambda params: messages(block(json.dumps(params["arguments"]))),
    "test_prompt_with_embedded_resource": lambda params: messages(
        embedded(params["arguments"]["resourceUri"])
    ),
    "test_prompt_with_image": lambda _: messages(IMAGE, block("Look")),
    ASKING + "prompt": rounds({"user_context": form("context")}, result=messages(block("Filled in"))),
}
RESOURCES = {
    "test://static-text": {"mimeType": "text/plain", "text": "Static text"},
    "test://static-binary": {"mimeType": "image/png", "blob": PIXEL},
    "test://watched-resource": {"mimeType": "text/plain", "text": "Watched"},
}


def read(uri: str) -> Json:
    if uri.startswith("test://template/"):
        return {"contents": [{"uri": uri, "text": json.dumps({"id": uri.split("/")[3]})}]}
    if uri not in RESOURCES:
        raise RpcError(-32602, "Resource not found", {"uri": uri})
    return {"contents": [{"uri": uri, **RESOURCES[uri]}]}
