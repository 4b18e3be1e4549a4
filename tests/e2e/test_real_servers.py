"""The main job: the official SDK's client runs Python over five real servers."""

import base64
import json
import subprocess

import pytest

from agent import Agent
from helpers import query
from real_servers import everything_over_http, five_servers
from support.paths import FIXTURES

CHAIN = """
log = git.git_log(repo_path=".", max_count=2)
tokyo = time.convert_time(source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo")
subjects = [line.removeprefix("Message:").strip(" '") for line in log.splitlines() if "Message:" in line]
filesystem.write_file(path="notes.txt", content=everything.get_sum(a=len(subjects), b=40))
note = filesystem.read_text_file(path="notes.txt")
memory.create_entities(entities=[{"name": "note", "entityType": "text", "observations": [note]}])
stored = memory.open_nodes(names=["note"])["entities"][0]["observations"][0]
{"latest": subjects[0], "offset": tokyo["time_difference"], "echo": everything.echo(message=stored)}
"""


@pytest.fixture(scope="module")
def config(shared_home):
    return {"servers": five_servers(shared_home)}


def test_one_run_chains_all_five(agent, shared_home):
    total = "The sum of 2 and 40 is 42."
    assert agent.value(CHAIN) == {"latest": "Fix quoting", "offset": "+9.0h", "echo": f"Echo: {total}"}
    assert (shared_home.project / "notes.txt").read_text() == total


def count_tokens(text):
    return int(subprocess.check_output(["node", FIXTURES / "count_tokens.mjs"], input=text, text=True))


def test_a_server_over_http(home):
    home.configure(servers={"web": {"url": everything_over_http(home)}})
    agent, steps = Agent(home), []
    assert agent.text('web.echo(message="héllo")') == "Echo: héllo"
    assert agent.value("ot.servers()") == [
        {"name": "web", "type": "http", "enabled": True, "status": "connected", "state": "connected"}
    ]

    async def on_progress(progress, *_):
        steps.append(progress)

    assert (
        not agent.begin("web.trigger_long_running_operation(duration=0.3, steps=3)", on_progress)
        .result()
        .is_error
    )
    assert steps


def test_a_large_file_comes_back_as_a_handle_to_page_and_search(agent, shared_home):
    lines = [f"line {number} {'needle' if number == 1234 else 'hay'}" for number in range(1, 3001)]
    (shared_home.project / "large.txt").write_text("\n".join(lines))
    stub = agent.value('filesystem.read_text_file(path="large.txt")')
    assert (stub["status"], stub["total_lines"]) == ("ready", 3000)

    first = agent.value(stub["next_query"])
    second = agent.value(first["next_query"])
    assert (
        f"{first['content']}\n{second['content']}".split("\n")
        == lines[: first["returned"] + second["returned"]]
    )
    assert (
        "line 1234 needle" == agent.value(f"ot.result(handle={stub['handle']!r}, search='NEEDLE')")["content"]
    )


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_tool_list_and_instructions_fit_in_500_tokens(agent, shared_home, config, mode):
    client = Agent(shared_home, mode=mode)
    listing, instructions = client.ask("list_tools").tools, client.client.instructions
    assert client.client.server_info.name == "pegboard"
    assert [(tool.name, tool.input_schema["required"]) for tool in listing] == [("run", ["command"])]
    for text in (listing[0].description, instructions):
        assert len(text.encode()) < 2048
        assert [name for name in config["servers"] if name not in text] == []
    assert "$" in instructions and ">>>" in instructions

    sent = json.dumps(
        [tool.model_dump(by_alias=True, exclude_none=True) for tool in listing], separators=(",", ":")
    )
    tokens = count_tokens(sent + instructions)
    print(f"{tokens} tokens")
    assert tokens <= 500


@pytest.mark.parametrize(
    "code",
    [
        "ot.tools(info='full')",
        "ot.skills(name='ot-ref')",
        "git.git_log(repo_path='.') + git.git_show(repo_path='.', revision='HEAD')",
        "[time.get_current_time(timezone=zone) for zone in ('Asia/Tokyo', 'UTC', 'Europe/Paris')]",
        "[{'id': n * 7919, 'price': n / 8, 'ok': n % 2 == 0} for n in range(200)]",
    ],
    ids=["schemas", "prose", "git", "times", "numbers"],
)
def test_token_estimates_are_close_to_the_real_tokenizer(agent, shared_home, code):
    output = shared_home.cli("run", code)
    shared_home.cli("stats")
    latest = "SELECT reply_tokens FROM run_texts ORDER BY id DESC LIMIT 1"
    ratio = query(shared_home.data_dir() / "pegboard.db", latest)[0][0] / count_tokens(output)
    print(f"estimate / o200k = {ratio:.2f}")
    assert 0.8 < ratio < 1.2


def test_an_image_reaches_the_client_as_an_image(agent):
    (image,) = [block for block in agent.run("everything.get_tiny_image()").content if block.type == "image"]
    assert image.mime_type == "image/png"
    assert base64.b64decode(image.data).startswith(b"\x89PNG")


def test_structured_content_is_a_dict(agent):
    weather = agent.value('everything.get_structured_content(location="Chicago")')
    assert set(weather) == {"temperature", "conditions", "humidity"}


def test_a_real_refusal_is_a_tool_error(agent):
    error = agent.error('filesystem.read_text_file(path="absent.txt")')
    assert error.startswith("ToolError [TOOL_FAILED]") and "absent.txt" in error


def test_time_is_both_a_server_and_a_module(agent):
    both = '[time.get_current_time(timezone="UTC")["timezone"], time.time() > 1e9]'
    assert agent.value(both) == agent.value(f"import time\n{both}") == ["UTC", True]


def test_resources_list_and_describe_tools(agent):
    assert "ot://tools" in [str(resource.uri) for resource in agent.ask("list_resources").resources]
    assert "git.git_log" in agent.ask("read_resource", "ot://tools").contents[0].text
    assert "max_count" in agent.ask("read_resource", "ot://tool/git.git_log").contents[0].text


def test_servers_list_their_resources_and_prompts(agent):
    assert "demo://resource/" in agent.text('ot.servers(pattern="everything", info="resources")')
    assert "simple-prompt" in agent.text('ot.servers(pattern="everything", info="prompts")')


def test_search_finds_a_real_tool_by_what_it_does(agent):
    assert "git.git_log" in [hit["name"] for hit in agent.value('ot.search(query="commit logs", limit=3)')]
