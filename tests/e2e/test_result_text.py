"""A server's JSON arrives parsed and remembers its text. Text in stored JSON is read by its own lines."""

import re

import pytest

from agent import Agent, whole_text
from real_servers import five_servers

TEXT = '\n{ "name":\t"d\\u00e9mo é",\r\n  "size": 1.50, "big": 1e30, "tags": [1, {"a": 2}] }\n\n'
READ = "filesystem.read_text_file(path='package.json')"
WRITERS = ["filesystem.write_file", "file.write"]
LONG = r"{'stdout': ''.join(f'line {n}\n' for n in range(1, 3001)), 'exit_code': 0}"


@pytest.fixture(scope="module")
def config(shared_home):
    (shared_home.project / "package.json").write_bytes(TEXT.encode())
    return {
        "servers": {"filesystem": five_servers(shared_home)["filesystem"], "probe": shared_home.probe()},
        "profiles": {"other": {"deny": ["probe:*"]}},
    }


@pytest.fixture
def copy(shared_home):
    path = shared_home.project / "copy.json"
    path.unlink(missing_ok=True)
    return path


@pytest.mark.parametrize(
    ("earlier", "route"),
    [
        ("1", READ),
        ("1", "ot.parallel(calls=[('filesystem.read_text_file', {'path': 'package.json'})] * 2)[1]"),
        ("1", f"(await asyncio.gather(probe.echo(text='[1]'), {READ}))[1]"),
        ("1", "ot.call(name='filesystem.read_text_file', args={'path': 'package.json'})"),
        ("1", "node.route(address='o://filesystem/read_text_file', params={'path': 'package.json'})"),
        ("1", f"copy.deepcopy({READ})"),
        (f"probe.echo(text='a, b'); {READ}", "ot.previous()[1]"),
        (f"ot.keep(files=[{READ}])", "files[0]"),
    ],
)
def test_every_route_gives_a_dict_whose_text_is_written_unchanged(agent, copy, earlier, route):
    agent.text(earlier)
    write = "filesystem.write_file(path='copy.json', content=r)"
    found = agent.value(f"import asyncio, copy\nr = {route}\n{write}\n[r['name'], r.text]")
    assert (found, copy.read_bytes().decode()) == (["démo é", TEXT], TEXT)


def test_it_serves_as_text_and_as_a_dict(agent):
    uses = "json.loads(r) == r, yaml.safe_load(probe.echo(text='[1]')), r.splitlines(), isinstance(r, dict)"
    assert agent.value(f"import json, yaml\nr = {READ}\n[{uses}]") == [True, [1], TEXT.splitlines(), True]


@pytest.mark.parametrize(
    "write",
    [
        "file.write('copy.json', r)",
        "ot.call(name='file.write', args=dict(path='copy.json', content=r))",
        "ot.parallel(calls=[(filesystem.write_file, dict(path='copy.json', content=r))])",
        "await asyncio.gather(file.write(path='copy.json', content=r))",
        "file.write('copy.json', 'x')\n"
        "filesystem.edit_file(path='copy.json', edits=[dict(oldText='x', newText=r)])",
    ],
)
def test_any_string_parameter_is_sent_the_text(agent, copy, write):
    agent.text(f"import asyncio\nr = probe.echo(text='[1,  2.50]')\n{write}")
    assert copy.read_text() == "[1,  2.50]"


@pytest.mark.parametrize(
    "change",
    [
        "r['size'] = 2",
        "r['tags'][1]['a'] = 3",
        "r['tags'][0] = True",
        "r['name'] = r.pop('name')",
        "r.clear()",
    ],
)
def test_stale_text_is_never_given_or_written(agent, copy, change):
    uses = ["r.text", "json.loads(r)", "r.strip()", *(f"{w}(path='copy.json', content=r)" for w in WRITERS)]
    for use in uses:
        assert re.search(r"\.text|json\.dumps", agent.error(f"import json\nr = {READ}\n{change}\n{use}")), use
    agent.text(f"r = {READ}\n{change}\not.keep(changed=r)")
    agent.error("file.write(path='copy.json', content=changed)")
    assert not copy.exists()


def test_of_two_equal_values_in_one_call_neither_is_sent_the_others_text(agent, copy):
    read = """read = [probe.echo(text=text) for text in ('[1]', '[ 1 ]')]"""
    writes = "[(file.write, dict(path='copy.json', content=r)) for r in read]"
    hints = agent.value(f"{read}\n[error.hint for error in ot.parallel(calls={writes})]")
    assert all(".text" in hint for hint in hints) and not copy.exists()


@pytest.mark.parametrize("misuse", ["r[:10]", "'a' + r", "re.search('a', r)", "'\\n'.join([r])", "r.lines"])
def test_another_misuse_names_the_text(agent, misuse):
    assert ".text" in agent.error(f"import re\nr = {READ}\n{misuse}").split("Completed calls")[0]


def test_a_file_can_be_read_without_line_numbers(agent):
    agent.text("file.write(path='a.yaml', content='replicas: 4\\n')")
    read = agent.value("[file.read(path='a.yaml', line_numbers=False), file.read(path='a.yaml')]")
    assert read[0] == "replicas: 4\n" and read[1].lstrip().startswith("1\treplicas")


def test_text_inside_stored_json_is_read_by_its_own_lines(agent):
    stored = agent.value(LONG)
    handle = stored["handle"]
    assert f"{handle}-text" in stored["next_query"] and "stdout" in stored["preview"]
    assert "line 50" in agent.text(stored["next_query"])
    for each in (handle, f"{handle}-text"):
        for option, wanted in [("search='^line 1234$'", "line 1234"), ("tail=5", "line 3000")]:
            page = agent.text(f"ot.result(handle='{each}', {option})")
            assert wanted in page and "line 1000" not in page
    assert agent.text(f"ot.load(handle='{handle}') == {LONG}").lower() == "true"


def test_the_second_handle_is_as_private_and_as_guarded_as_the_first(agent, shared_home):
    handle = agent.value(f"probe.echo(text='outside')\n{LONG}")["handle"]
    other = Agent(shared_home, args=["--profile", "other"])
    for each in (handle, f"{handle}-text"):
        read = f"ot.result(handle='{each}', tail=1)"
        assert other.error_code(read) == "NOT_AUTHORIZED"
        assert "<external-content" in whole_text(agent.run(read))


@pytest.mark.parametrize("text", ["", '"quoted"', "a\\nb\n\r\t\x00\x1f", "\ufeffé😀\u2028", " string "])
def test_a_text_reaches_a_script_as_it_is(agent, text):
    code = f"text = {text!a}\n[probe.echo(text=text) == text, await probe.echo(text=text) == text]"
    assert agent.value(code) == [True, True]
