"""Descriptions become tools: real ones, odd ones, hostile ones, and ones that change."""

import json

import pytest
import yaml

from openapi_support import (
    HANG_UP,
    Recorder,
    Reply,
    body,
    openapi,
    operation,
    parameter,
    printed,
    public_data,
    record,
    service,
    source_of,
    tool_ids,
)
from support.waiting import until

pytest_plugins = ["openapi_fixtures"]

OPERATION_COUNTS = {
    "petstore3.yaml": 19,
    "alertmanager.yaml": 9,
    "netlify.yaml": 174,
    "slack.json": 174,
    "uspto.yaml": 3,
    "star-trek.yaml": 120,
    "qdrant.json": 69,
    "stripe-2021.yaml": 390,
    "ollama.yaml": 12,
    "synthetic-parameter-styles.yaml": 25,
    "synthetic-server-variables.yaml": 4,
}
PING = openapi({"/ping": {"get": operation("ping")}})
PING_AND_PONG = openapi(PING["paths"] | {"/pong": {"get": operation("pong")}})
HUGE = 2**70 + 1


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def taking(schema, **schemas):
    paths = {"/things": {"post": operation("add", requestBody=body(schema))}}
    return openapi(paths, components={"schemas": schemas})


def alias_bomb():
    levels = [f"x-{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 10)}]\n" for n in range(1, 12)]
    return yaml.safe_dump(PING) + "x-0: &l0 [boom]\n" + "".join(levels)


def ref_bomb():
    levels = {f"L{n}": record(**{f"p{at}": ref(f"L{n + 1}") for at in range(10)}) for n in range(30)}
    return taking(ref("L0"), **levels, L30={"type": "string"})


def all_of_bomb():
    levels = {f"L{n}": {"allOf": [ref(f"L{n + 1}")] * 10} for n in range(30)}
    return taking(ref("L0"), **levels, L30=record(name="string"))


UNUSABLE = {
    "aliases": (alias_bomb(), "aliases"),
    "deep_json": (json.dumps(PING)[:-1] + ', "x-deep": ' + "[" * 100_000 + "]" * 100_000 + "}", "JSON"),
    "deep_yaml": (yaml.safe_dump(PING) + "x-deep: " + "[" * 100_000 + "]" * 100_000, "YAML"),
    "page": ("<!doctype html><title>API</title>", "no Swagger 2.0 or OpenAPI 3"),
    "empty": ("", "no Swagger 2.0 or OpenAPI 3"),
    "cut_short": (json.dumps(PING)[:-9], "line 1"),
    "version_4": (PING | {"openapi": "4.0.0"}, "no Swagger 2.0 or OpenAPI 3"),
}
READABLE = {
    "bom_json": b"\xef\xbb\xbf" + json.dumps(PING).encode(),
    "bom_yaml": b"\xef\xbb\xbf" + yaml.safe_dump(PING).encode(),
    "utf_16": json.dumps(PING).encode("utf-16"),
    "crlf": yaml.safe_dump(PING).replace("\n", "\r\n"),
    "bare_numbers": "swagger: 2.0\npaths:\n  /ping:\n    get: {operationId: ping, responses: {200: {}}}\n",
    "merge_keys": "openapi: 3.0.0\nx-a: &a {operationId: ping}\npaths: {/ping: {get: {<<: *a}}}\n",
    "flow_yaml": "{openapi: 3.0.0, paths: {/ping: {get: {operationId: ping}}}}",
}


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    server, remote = recorders
    number = {"type": "integer", "minimum": -HUGE * 2, "maximum": HUGE * 2, "example": HUGE}
    huge = openapi(
        {"/n": {"post": operation("add", parameter("n", schema=number), requestBody=body(record(m=number)))}}
    )
    shared_home.write("parts/item.yaml", {"get": operation("fromFile", {"$ref": "../limit.json#/limit"})})
    shared_home.write("limit.json", json.dumps({"limit": parameter("limit", schema="integer")}))
    descriptions = {
        "ids": openapi(
            {
                "/a": {"get": operation("list"), "post": operation(None)},
                "/b": {"get": operation("list")},
                "/c": {"get": operation("list_2")},
                "/d/{id}": {"get": operation(None)},
                "/e": {"get": operation("getUser"), "put": operation("get_user")},
                "/f": {
                    "get": operation("repos/list-for-org"),
                    "put": operation("列出"),
                    "post": operation("import"),
                },
            }
        ),
        "marks": openapi(
            {
                "/#Action=Start": {"post": operation("start")},
                "/#Action=Stop": {"post": operation("stop")},
                "/files/{id}?alt=media": {
                    "get": operation("download", parameter("id", "path"), parameter("v"))
                },
            }
        ),
        "huge_yaml": huge,
        "huge_json": json.dumps(huge),
        "partly": openapi(
            PING["paths"]
            | {
                "/lost": {"get": operation("lost", {"$ref": "#/components/parameters/gone"})},
                "/nameless": {"get": operation("nameless", {"in": "query"})},
                "/text": {"get": "soon"},
                "/circle": {"$ref": "#/paths/~1circle"},
                "x-note": {"get": operation("noOperation")},
            }
        ),
        "tree": taking(
            ref("Node"), Node=record(["name"], name="string", kids={"type": "array", "items": ref("Node")})
        ),
        "circle": taking(ref("A"), A=ref("B"), B={"allOf": [ref("A")]}),
        "ref_bomb": ref_bomb(),
        "all_of_bomb": all_of_bomb(),
        "remote": taking({"$ref": f"{remote.url}/thing.json"}),
        "split": openapi({"/item": {"$ref": "parts/item.yaml"}}),
        **READABLE,
        **{name: text for name, (text, _) in UNUSABLE.items()},
    }
    return {
        "services": {name: service(shared_home, name, each, server) for name, each in descriptions.items()}
    }


@pytest.fixture(scope="module")
def catalog(shared_home, agent):
    return printed(shared_home, "catalog", "list")["catalog"]


def embedded(home):
    return printed(home, "catalog", "list", "--embedded")["catalog"]


def test_real_descriptions_load_whole_with_unique_names(home):
    folder, server = public_data("openapi"), Recorder(home)
    files = {f"api{at}": file for at, file in enumerate(OPERATION_COUNTS)}
    entries = {name: {"openapi": str(folder / file), "base_url": server.url} for name, file in files.items()}
    home.configure(services=entries)
    catalog = embedded(home)
    assert {file: len(tool_ids(catalog, name)) for name, file in files.items()} == OPERATION_COUNTS
    for keys in (["id"], ["name"], ["serviceId", "group", "command"]):
        assert len({tuple(tool[key] for key in keys) for tool in catalog["tools"]}) == len(catalog["tools"])
    assert all(part.isidentifier() for tool in catalog["tools"] for part in tool["name"].split("."))
    assert [source for source in catalog["sources"] if "problem" in source] == []
    assert server.lines == []


def test_a_remote_ref_is_not_fetched_unasked(home):
    remote = Recorder(home)
    entry = service(home, "api", taking({"$ref": f"{remote.url}/thing.json#/Thing"}), remote)
    home.configure(services={"api": entry})
    assert "remote_refs" in source_of(embedded(home), "api")["warnings"][0]
    assert remote.lines == []

    remote.will_answer(Reply({"Thing": record(colour="string")}))
    home.configure(services={"api": entry | {"remote_refs": True}})
    schema = printed(home, "tool", "schema", "api:add", "--embedded")["requestBody"]["schema"]
    assert schema["properties"] == {"colour": {"type": "string"}}
    assert remote.lines == ["GET /thing.json"]


def test_a_description_from_the_web_cannot_read_local_files(home):
    server, private = Recorder(home), home.write("private.json", json.dumps(record(hidden_word="string")))
    server.will_answer(Reply(taking({"$ref": private.as_uri()})))
    entry = {"openapi": f"{server.url}/api.json", "base_url": server.url, "remote_refs": True}
    home.configure(services={"api": entry})
    assert "hidden_word" not in home.cli("tool", "schema", "api:add", "--embedded")


def test_missing_and_repeated_ids_give_one_callable_tool_each(agent, catalog, wire):
    tools = [tool for tool in catalog["tools"] if tool["serviceId"] == "ids"]
    by_id = {tool["id"]: f"{tool['method']} {tool['path']}" for tool in tools}
    assert len(by_id) == 10
    assert by_id.items() >= {
        ("ids:list", "GET /a"),
        ("ids:list_2", "GET /c"),
        ("ids:post:/a", "POST /a"),
        ("ids:get:/d/{id}", "GET /d/{id}"),
        ("ids:getUser", "GET /e"),
        ("ids:get_user", "PUT /e"),
        ("ids:repos/list-for-org", "GET /f"),
    }
    for tool in tools:
        arguments = {"id": "7"} if "{" in tool["path"] else {}
        agent.text(f"{tool['name']}(**{arguments})\not.call(name={tool['id']!r}, args={arguments})")
    assert wire.lines == [line.format(id=7) for line in by_id.values() for _ in range(2)]


def test_a_fragment_in_a_path_is_not_sent_and_a_query_is(agent, wire):
    agent.text("marks.start()\nmarks.stop()\nmarks.download(id='a?b', v='2')")
    assert wire.lines == ["POST /", "POST /", "GET /files/a%3Fb?alt=media&v=2"]


@pytest.mark.parametrize("name", ["huge_yaml", "huge_json"])
def test_integers_beyond_64_bits_load_and_come_back_exact(agent, wire, name):
    wire.will_answer(Reply({"n": HUGE}))
    assert agent.text(f"{name}.add(n={2**64 - 1}, m={-(2**63)})['n']") == str(HUGE)
    assert (wire.only.target, wire.only.json) == (f"/n?n={2**64 - 1}", {"m": -(2**63)})


@pytest.mark.parametrize("name", READABLE)
def test_every_way_of_saving_a_description_is_read(catalog, name):
    assert tool_ids(catalog, name) == [f"{name}:ping"]


def test_bad_operations_are_reported_and_the_rest_load(catalog):
    assert tool_ids(catalog, "partly") == ["partly:ping"]
    named = [warning.split(" is left out")[0] for warning in source_of(catalog, "partly")["warnings"]]
    assert named == ["GET /lost", "GET /nameless", "GET /text", "/circle"]


@pytest.mark.parametrize("name", UNUSABLE)
def test_an_unusable_description_says_why(agent, catalog, name):
    problem = source_of(catalog, name)["problem"]
    assert f"{name}.yaml" in problem and UNUSABLE[name][1] in problem
    assert UNUSABLE[name][1] in agent.error(f"{name}.ping()")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("tree", {"name": "a", "kids": [{"name": "b", "kids": [{"name": "c"}]}]}),
        ("circle", {"any": 1}),
        ("ref_bomb", {"p0": {"p1": {}}}),
        ("all_of_bomb", {"name": "a"}),
        ("remote", {"any": 1}),
    ],
)
def test_a_schema_that_cannot_be_written_out_still_takes_its_values(agent, wire, name, value):
    agent.text(f"{name}.add(body={value})")
    assert wire.only.json == value


def test_a_ref_to_a_file_starts_at_the_file_that_holds_it(agent, wire):
    agent.text("split.from_file(limit=3)")
    assert wire.only.line == "GET /item?limit=3"


def test_servers_and_their_variables_give_the_address(home):
    server = Recorder(home)
    variables = {"stage": {"default": "live"}, "version": {"default": "v1"}}
    servers = [{"url": server.url + "/{stage}/{version}", "variables": variables}]
    file = home.write("api.yaml", PING | {"servers": servers}).name
    old = {"swagger": "2.0", "schemes": ["http"], "host": server.url[7:], "basePath": "/old", "paths": {}}
    home.configure(
        services={
            "plain": {"openapi": file},
            "varied": {"openapi": file, "variables": {"version": "v2"}},
            "old": {"openapi": home.write("old.yaml", old).name},
            "homeless": {"openapi": home.write("homeless.yaml", PING).name},
        }
    )
    catalog = embedded(home)
    addresses = {each["id"]: each["servers"] for each in catalog["services"]}
    assert [addresses[name] for name in ("plain", "varied", "old")] == [
        [server.url + path] for path in ("/live/v1", "/live/v2", "/old")
    ]
    assert "base_url" in source_of(catalog, "homeless")["problem"]


@pytest.mark.parametrize(
    "outage", [HANG_UP, Reply(status=500), Reply(b"<html>Log in</html>")], ids=["down", "failing", "portal"]
)
def test_the_cached_copy_serves_when_the_url_does_not(home, outage):
    publisher, server = Recorder(home), Recorder(home)
    home.configure(services={"api": {"openapi": f"{publisher.url}/api.json", "base_url": server.url}})
    publisher.will_answer(Reply(PING), outage, Reply(PING_AND_PONG))
    assert source_of(embedded(home), "api")["provenance"]["method"] == "url"

    assert home.value("api.ping()") == {}
    assert source_of(printed(home, "catalog", "list")["catalog"], "api")["provenance"]["method"] == "cache"

    home.cli("run", "ot.reload()")
    assert home.value("api.pong()") == {}
    assert server.lines == ["GET /ping", "GET /pong"]


def test_a_url_that_was_never_fetched_says_why(home):
    publisher = Recorder(home)
    publisher.will_answer(Reply(status=404))
    home.configure(services={"api": {"openapi": f"{publisher.url}/api.json", "base_url": publisher.url}})
    assert "HTTP 404" in source_of(embedded(home), "api")["problem"]


def test_changed_files_are_read_again_and_a_broken_one_keeps_the_tools(home):
    server = Recorder(home)
    home.configure(services={"api": service(home, "api", PING, server)})

    def listed():
        return printed(home, "catalog", "list")["catalog"]

    assert tool_ids(listed(), "api") == ["api:ping"]
    home.write("api.yaml", PING_AND_PONG)
    until(lambda: tool_ids(listed(), "api") == ["api:ping", "api:pong"])

    home.write("api.yaml", "openapi: [")
    until(lambda: source_of(listed(), "api").get("problem"))
    home.cli("run", "api.pong()")
    assert server.lines == ["GET /pong"]

    home.write("api.yaml", openapi({"/item": {"$ref": "item.yaml"}}))
    until(lambda: tool_ids(listed(), "api") == [])
    home.write("item.yaml", {"get": operation("item")})
    until(lambda: tool_ids(listed(), "api") == ["api:item"])
