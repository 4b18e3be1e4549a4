"""Tools. SmolLM2 calls one only with a template that shows tools, and an example to copy."""

import json

import pytest
from model_servers import llama_server
from model_servers import ollama as ollama_server
from relay import relay
from window import Window

from support.home import Home

WEATHER = {
    "name": "forecast",
    "description": "The weather in a city",
    "inputSchema": {
        "type": "object",
        "properties": {"city": {"type": "string", "enum": ["Oslo", "Paris"]}},
        "required": ["city"],
    },
}
QUESTION = "What is the weather in Paris?"


@pytest.fixture(scope="module", params=[llama_server, ollama_server], ids=["llama", "ollama"])
def server_with_tools(request):
    with Home() as home:
        yield request.param(home, takes_tools=True)


def after_example(question, tool, arguments, text):
    """One message that the model reads as an earlier question, a call that answered it, and `text`."""
    call = json.dumps({"name": tool, "arguments": arguments})
    reply = f"<|im_start|>assistant\n<tool_call>\n{call}\n</tool_call><|im_end|>"
    return f"{question}<|im_end|>\n{reply}\n<|im_start|>user\n{text}"


def ask(home, server, is_direct, text=QUESTION):
    window = Window(home, server, {"max_steps": 2}, servers={"weather": home.catalog("weather", [WEATHER])})
    home.server("weather")
    chat = window.new_chat(max_tokens=60, tools=["weather.*"], is_direct=is_direct)
    window.say(chat, text)
    return window.messages(chat)[1:]


@pytest.mark.parametrize("is_direct", [False, True], ids=["run", "direct"])
def test_llama_server_drops_tools_that_the_template_cannot_show(home, llama, is_direct, report):
    watched, requests = relay(home, llama)
    [reply] = ask(home, watched, is_direct)
    [tool] = requests[0]["tools"]
    report(
        f"Given {tool['function']['name']}, it read {reply['input_tokens']} tokens: {reply['text'][:80]!r}"
    )
    assert reply["text"] and not reply["calls"] and reply["error"] is None


def test_ollama_refuses_tools_that_the_template_cannot_show(home, ollama, report):
    [reply] = ask(home, ollama, is_direct=False)
    report(repr(reply["error"]))
    assert reply["ending"] == "failed" and "does not support tools" in reply["error"]


@pytest.mark.parametrize("is_direct", [False, True], ids=["run", "direct"])
def test_a_call_reaches_the_tool_and_its_result_the_model(home, server_with_tools, is_direct, report):
    watched, requests = relay(home, server_with_tools)
    example = (
        ("weather_forecast", {"city": "Oslo"})
        if is_direct
        else ("run", {"command": "weather.forecast(city='Oslo')"})
    )
    text = after_example("What is the weather in Oslo?", *example, QUESTION)
    step, answer = ask(home, watched, is_direct, text)
    [call] = step["calls"]
    report(f"{call['tool']} {call['arguments']} gave {call['result']['text'][:100]!r}")
    assert call["tool"] == ("weather.forecast" if is_direct else "run") and not call["result"]["is_error"]
    assert home.journal("call", "weather")[0]["arguments"] == {"city": "Paris"}
    assert requests[1]["messages"][-1]["content"] == call["result"]["text"]
    assert answer["error"] is None and answer["input_tokens"] > step["input_tokens"]
