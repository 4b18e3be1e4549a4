"""What a call returns, and progress, timeouts, cancellation and policy."""

import json

import pytest

from agent import Agent, inner_text
from helpers import Gate, calls, tool
from support.waiting import until

IMAGE = {"type": "image", "data": "aGk=", "mimeType": "image/png"}
AUDIO = {"type": "audio", "data": "aGk=", "mimeType": "audio/wav"}
LINK = {"type": "resource_link", "uri": "file:///a.txt", "name": "a"}
EMBEDDED = {"type": "resource", "resource": {"uri": "file:///a.txt", "text": "inside"}}


def text(*texts):
    return {"content": [{"type": "text", "text": each} for each in texts]}


@pytest.fixture(scope="module")
def config(shared_home):
    guarded = [tool("read"), tool("delete_all"), tool("admin_reset")]
    return {
        "servers": {
            "probe": shared_home.probe(),
            "hasty": shared_home.probe("hasty", timeout=2),
            "guarded": shared_home.catalog("guarded", guarded, disabled_tools=["admin_*"]),
        },
        "policy": {"deny": ["guarded:delete_*"]},
        "alias": {"wipe": "guarded.delete_all"},
        "snippets": {"wipe": {"body": "guarded.delete_all()"}},
    }


@pytest.mark.parametrize(
    ("result", "value"),
    [
        (text('{"a": [1]}'), {"a": [1]}),
        (text("[1, 2]"), [1, 2]),
        (text("123"), "123"),
        (text("{not json"), "{not json"),
        (text("one", "two"), "one\ntwo"),
        (text("prose") | {"structuredContent": {"a": 1, "b": 2}}, {"a": 1, "b": 2}),
        (text("prose") | {"structuredContent": {"count": 3}}, {"count": 3}),
        (text("false") | {"structuredContent": {"result": False}}, False),
        (text("same") | {"structuredContent": {"content": "same"}}, "same"),
    ],
)
def test_results_become_native_values(agent, result, value):
    assert agent.text(f"repr(probe.reply(result={result!r}))") == repr(value)


def test_blocks_other_than_text_survive_as_values(agent):
    blocks = [IMAGE, AUDIO, LINK, EMBEDDED]
    assert (
        json.loads(agent.text(f"import json\njson.dumps(probe.reply(result={{'content': {blocks!r}}}))"))
        == blocks
    )


@pytest.mark.parametrize("blocks", [[IMAGE], [AUDIO], [IMAGE, AUDIO]])
def test_images_and_sounds_reach_the_client_as_blocks(agent, blocks):
    content = agent.run(f"probe.reply(result={{'content': {blocks!r}}})").content
    media = [block.model_dump(by_alias=True, exclude_none=True) for block in content if block.type != "text"]
    assert media == blocks


def test_raw_gives_the_whole_result(agent):
    assert (
        agent.value("ot.call(name='probe.echo', args={'text': '[1]'}, raw=True)")["content"]
        == text("[1]")["content"]
    )


def test_a_tool_error_has_code_message_and_details(agent):
    failed = text("out of stock") | {"isError": True, "structuredContent": {"sku": 7}}
    call = f"probe.reply(result={failed!r})"
    code, message, details = agent.value(
        f"try:\n    {call}\nexcept ToolError as e:\n    return [e.code, e.message, e.details]"
    )
    assert (code, details) == ("TOOL_FAILED", {"sku": 7}) and "out of stock" in message
    uncaught = agent.error(call)
    assert "[TOOL_FAILED]" in uncaught and message in uncaught and 'Details: {"sku":7}' in uncaught


def test_a_protocol_error_is_a_tool_error(agent):
    assert "no can do" in agent.error("probe.refuse(message='no can' + ' do')")


def test_parallel_keeps_order_and_puts_errors_in_place(agent):
    batch = "[(echo, {'text': 'a'}), (refuse, {'message': 'b'}), (echo, {}), ('probe.echo', {'t': 'd'})]"
    names = "echo, refuse = probe.echo, probe.refuse"
    code = f"[each.code if isinstance(each, ToolError) else each for each in ot.parallel(calls={batch})]"
    assert agent.value(f"{names}\n{code}") == ["a", "TOOL_FAILED", "MISSING_PARAMETERS", "d"]


def test_parallel_runs_calls_at_once_up_to_its_limit(agent, shared_home):
    gate = Gate(shared_home, "parallel")
    run = agent.begin(f"ot.parallel(calls=[(probe.wait_for, {{'path': {str(gate.path)!r}}})] * 5, limit=3)")
    gate.reached(3)
    # The server reads its input in order, so a fourth call would be in the journal before this one returns.
    agent.text("probe.echo(text='x')")
    assert gate.arrivals() == 3
    gate.open()
    assert json.loads(inner_text(run.result())) == ["opened"] * 5


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_progress_reaches_the_client_and_only_rises(agent, shared_home, mode):
    seen = []

    async def on_progress(progress, _total, message):
        seen.append((progress, message))

    Agent(shared_home, mode=mode).begin(
        "[probe.count(steps=3, pause=0.15) for _ in range(2)]", on_progress
    ).result()
    until(lambda: sum("step 3" in message for _, message in seen) == 2)
    figures = [progress for progress, _ in seen]
    assert figures == sorted(set(figures))


def test_a_silent_call_times_out_and_is_cancelled(agent, shared_home):
    assert agent.error_code("hasty.wait_for(path='/never')") == "TIMEOUT"
    until(lambda: shared_home.journal("cancelled", "hasty"))


def test_progress_renews_the_timeout(agent):
    assert agent.text("hasty.count(steps=12, pause=0.25)") == "counted"


@pytest.mark.parametrize("how", ["cancel", "disconnect"])
def test_giving_up_stops_the_script_and_its_call(agent, shared_home, how):
    client, gate = Agent(shared_home), Gate(shared_home, how)
    before = len(shared_home.journal("cancelled"))
    run = client.begin(f"try:\n    {gate.call}\nfinally:\n    guarded.read()")
    gate.reached()
    if how == "cancel":
        run.cancel()
    else:
        client.bridge.kill()
    until(lambda: len(shared_home.journal("cancelled")) == before + 1)
    assert (client if how == "cancel" else agent).text("probe.echo(text='next')") == "next"
    assert calls(shared_home, "guarded") == []


@pytest.mark.parametrize(
    "command",
    [
        "guarded.delete_all()",
        "guarded.DeleteAll()",
        "delete_all()",
        "wipe()",
        "$wipe",
        "ot.call(name='guarded.delete_all', validate=False)",
        "raise ot.parallel(calls=[(guarded.delete_all, {})])[0]",
        "guarded.admin_reset()",
    ],
)
def test_no_route_leads_past_the_policy(agent, shared_home, command):
    assert "[NOT_AUTHORIZED]" in agent.error(command)
    assert calls(shared_home, "guarded") == []


def test_refused_tools_are_hidden(agent):
    assert agent.value("ot.tools(pattern='guarded.', info='min')") == ["guarded.read"]
    assert [
        hit for hit in agent.value("ot.search(query='delete all admin reset')") if hit["pack"] == "guarded"
    ] == []
