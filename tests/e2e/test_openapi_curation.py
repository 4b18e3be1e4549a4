"""Shaping a service's tools: `x-cli-*` extensions, overlays and skill manifests."""

import pytest

from agent import whole_text
from openapi_support import (
    Recorder,
    Reply,
    failure,
    openapi,
    operation,
    overlay,
    parameter,
    printed,
    service,
    source_of,
    tool_ids,
)
from support.waiting import until

pytest_plugins = ["openapi_fixtures"]

GUIDANCE = {
    "whenToUse": ["Triaging the backlog each morning"],
    "avoidWhen": ["You already know the number"],
    "examples": [{"goal": "See what is open", "command": "desk.list_tickets()"}],
}
OUTPUT = {"defaultFields": ["id", "owner.name"], "redactions": ["owner.email", "pin"]}
PAGINATION = {"style": "cursor", "cursorParam": "cursor"}
PLAIN = openapi(
    {
        "/a": {"get": operation("getA", parameter("x"), summary="Old words"), "delete": operation("dropA")},
        "/b": {"get": operation("getB", deprecated=True)},
    }
)
DESK = openapi(
    {
        "/tickets": {
            "get": operation(
                "listTickets",
                parameter("cursor"),
                parameter("q"),
                summary="List tickets",
                x_cli_pagination=PAGINATION,
            ),
            "post": operation("findTickets", x_cli_safety={"readOnly": True}),
            "put": operation("replaceTickets"),
            "delete": operation("dropTickets", x_cli_safety={"destructive": False}),
            "patch": operation("wipeTickets", x_cli_safety={"destructive": True, "requiresApproval": True}),
        },
        "/v2/usr": {
            "get": operation(
                "usrIdx",
                description="Internal words",
                x_cli_name="everyone",
                x_cli_group="people",
                x_cli_aliases=["staff"],
                x_cli_description="List the colleagues",
                x_cli_output=OUTPUT,
            ),
            "put": operation("quietOne", x_cli_hidden=True),
            "delete": operation("goneOne", x_cli_ignore=True),
        },
    }
)
LOOSE = openapi(
    {
        "/a": {
            "get": operation("ignored", x_cli_ignore="true"),
            "put": operation("approved", x_cli_safety={"requiresApproval": "yes"}),
            "post": operation("redacted", x_cli_output={"redactions": "pin"}),
        }
    }
)
BAD_OVERLAYS = {
    "no_actions": ({"overlay": "1.0.0"}, "actions"),
    "bad_target": (overlay({"target": "$.paths[", "remove": True}), "JSONPath"),
    "early_copy": (overlay({"target": "$.paths", "copy": "$.info"}), "copy"),
    "misspelt": (overlay({"target": "$.paths.*.delete", "delete": True}), "delete"),
}


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    def plain(name, *overlays):
        return service(shared_home, name, PLAIN, recorders[0], overlays=overlays)

    skills = {"toolGuidance": {"tickets:listTickets": GUIDANCE, "probe:echo": {"whenToUse": ["Yodelling"]}}}
    first = overlay(
        {"target": "$.paths['/a'].get", "update": {"summary": "First words", "x-cli-name": "fetch"}},
        {"target": "$.paths['/a'].get.parameters", "update": parameter("y")},
        {"target": "$.paths.*.get.parameters[?@.name == 'x']", "remove": True},
        {"target": "$.paths.*[?@.deprecated == true]", "remove": True},
        {"target": "$.paths.*.delete", "update": {"x-cli-ignore": True}},
    )
    second = overlay({"target": "$.paths['/a'].get.summary", "update": "Last words"}, version="1.1.0")
    copying = overlay(
        {"target": "$.paths", "update": {"/c": {}}},
        {"target": "$.paths['/c']", "copy": "$.paths['/b']"},
        {"target": "$.paths['/b']", "remove": True},
        version="1.1.0",
    )
    careless = {"overlay": "1.0.0", "actions": [{"target": "$.paths['/z']", "remove": True}]}
    return {
        "servers": {"probe": shared_home.probe()},
        "policy": {"approval_timeout": 0.05},
        "services": {
            "tickets": service(shared_home, "tickets", DESK, recorders[0], alias="desk", skills=[skills]),
            "loose": service(shared_home, "loose", LOOSE, recorders[0]),
            "patched": plain("patched", first, second),
            "copied": plain("copied", copying),
            "careless": plain("careless", careless),
            **{name: plain(name, document) for name, (document, _) in BAD_OVERLAYS.items()},
        },
    }


@pytest.fixture(scope="module")
def catalog(shared_home, agent):
    return printed(shared_home, "catalog", "list")["catalog"]


@pytest.mark.parametrize(
    ("name", "marks"),
    [
        ("tickets:listTickets", {"readOnly", "idempotent"}),
        ("tickets:replaceTickets", {"idempotent"}),
        ("copied:dropA", {"destructive", "idempotent"}),
        ("tickets:findTickets", {"readOnly"}),
        ("tickets:dropTickets", {"idempotent"}),
        ("tickets:wipeTickets", {"destructive", "requiresApproval"}),
    ],
)
def test_safety_comes_from_the_method_and_is_overridden_field_by_field(agent, name, marks):
    fields = ["readOnly", "destructive", "idempotent", "requiresApproval"]
    assert agent.value(f"ot.schema(name={name!r})")["safety"] == {each: each in marks for each in fields}


def test_an_operation_can_require_approval(agent, wire):
    assert failure(agent, "desk.wipe_tickets()")["code"] == "NOT_AUTHORIZED"
    assert wire.lines == []


@pytest.mark.parametrize("name", ["ignored", "approved", "redacted"])
def test_a_guard_of_the_wrong_type_does_not_fail_open(agent, wire, name):
    wire.will_answer(Reply({"pin": "four-seven"}))
    assert "four-seven" not in whole_text(agent.run(f"loose.{name}()"))


def test_name_group_aliases_and_description(agent, shared_home, wire):
    schema = agent.value("ot.schema(name='desk.everyone')")
    assert (schema["id"], schema["description"]) == ("tickets:usrIdx", "List the colleagues")
    agent.text("desk.everyone()\ndesk.staff()")
    for command in ("everyone", "staff"):
        shared_home.cli("call", "desk", "people", command)
    assert wire.lines == ["GET /v2/usr"] * 4


def test_a_hidden_operation_can_be_called_and_an_ignored_one_cannot(agent, wire):
    listed = agent.text("[ot.tools(pattern='desk.'), ot.help(query='desk'), ot.help(query='quiet gone one')]")
    assert "list_tickets" in listed and "quiet_one" not in listed and "gone_one" not in listed
    agent.text("desk.quiet_one()")
    assert failure(agent, "ot.call(name='tickets:goneOne')")["code"] == "NOT_FOUND"
    assert wire.lines == ["PUT /v2/usr"]


def test_output_is_redacted_on_every_way_out(agent, shared_home, wire):
    people = [{"id": 1, "pin": 4711, "owner": {"name": "Ann", "email": "ann@example.com"}, "email": "kept"}]
    wire.will_answer(*[Reply(people)] * 3, Reply(people, 400))
    expected = [people[0] | {"pin": "[REDACTED]", "owner": {"name": "Ann", "email": "[REDACTED]"}}]
    assert agent.value("desk.everyone()") == expected
    assert agent.value("ot.call(name='desk.everyone', raw=True)")["body"] == expected
    assert printed(shared_home, "call", "desk.everyone") == expected
    assert failure(agent, "desk.everyone()")["details"]["body"] == expected


def test_redaction_leaves_other_numbers_exact(agent, wire):
    wire.will_answer(Reply({"id": 2**70 + 1, "pin": 1}))
    assert agent.value("desk.everyone()") == {"id": 2**70 + 1, "pin": "[REDACTED]"}


@pytest.mark.parametrize("wrap", [list, lambda rows: {"items": rows}], ids=["list", "wrapped"])
def test_default_fields_are_the_columns_of_a_table(shared_home, agent, wire, wrap):
    wire.will_answer(Reply(wrap([{"id": 1, "owner": {"name": "Ann"}, "more": "x"}, {"id": 2}])))
    rows = [line.split() for line in shared_home.cli("call", "desk.everyone").splitlines()]
    assert rows == [["id", "owner.name"], ["1", "Ann"], ["2"]]


@pytest.mark.parametrize(("arguments", "count"), [(", max_pages=2", 2), (", max_pages=9", 3), ("", 1)])
def test_pages_are_followed_on_request(agent, wire, arguments, count):
    pages = [
        {"items": [1], "next_cursor": "c1"},
        {"items": [2], "meta": {"nextCursor": "c/2"}},
        {"items": [3]},
    ]
    wire.will_answer(*map(Reply, pages))
    assert agent.value(f"desk.list_tickets(q='a'{arguments})") == (pages[:count] if arguments else pages[0])
    queries = ["q=a", "cursor=c1&q=a", "cursor=c%2F2&q=a"]
    assert wire.lines == [f"GET /tickets?{query}" for query in queries[:count]]


def test_the_schema_shows_the_extensions(agent):
    assert agent.value("ot.schema(name='tickets:usrIdx')")["output"] == OUTPUT
    assert agent.value("ot.schema(name='tickets:listTickets')")["pagination"] == PAGINATION


def test_overlays_apply_in_order(agent, catalog, wire):
    assert tool_ids(catalog, "patched") == ["patched:getA"]
    schema = agent.value("ot.schema(name='patched:getA')")
    assert (schema["description"], [flag["name"] for flag in schema["flags"]]) == ("Last words", ["y"])
    agent.text("patched.fetch(y='1')\ncopied.get_b()")
    assert wire.lines == ["GET /a?y=1", "GET /c"]


def test_a_missing_info_and_an_idle_action_only_warn(catalog):
    assert len(tool_ids(catalog, "careless")) == 3
    no_info, idle = source_of(catalog, "careless")["warnings"]
    assert "`info`" in no_info and "$.paths['/z']" in idle


@pytest.mark.parametrize("name", BAD_OVERLAYS)
def test_a_bad_overlay_loads_no_tools_since_it_may_hide_some(catalog, name):
    assert tool_ids(catalog, name) == []
    problem = source_of(catalog, name)["problem"]
    assert BAD_OVERLAYS[name][1] in problem.partition(f"{name}.overlays.0.yaml")[2]


def test_guidance_explains_a_tool(agent):
    assert (
        agent.value("ot.explain(name='desk.list_tickets')").items()
        >= {
            "toolId": "tickets:listTickets",
            "guidance": GUIDANCE,
            "summary": "List tickets",
            "operationId": "listTickets",
        }.items()
    )
    assert agent.value("ot.schema(name='tickets:listTickets')")["guidance"] == GUIDANCE
    assert (
        not {"guidance", "summary", "operationId"} & agent.value("ot.explain(name='tickets:usrIdx')").keys()
    )


def test_guidance_feeds_help_and_search_for_any_tool(agent):
    text = agent.text("ot.help(query='desk.list_tickets')")
    for words in (*GUIDANCE["whenToUse"], *GUIDANCE["avoidWhen"], GUIDANCE["examples"][0]["goal"]):
        assert words in text
    assert "desk.list_tickets" in agent.text("ot.help(query='morning backlog')")
    assert "probe.echo" in agent.text("ot.help(query='yodelling')")


def test_a_changed_overlay_or_manifest_is_read_again(home):
    documents = {
        "overlays": [overlay({"target": "$.paths['/b']", "remove": True})],
        "skills": [{"toolGuidance": {}}],
    }
    entry = service(home, "api", PLAIN, Recorder(home), **documents)
    home.configure(services={"api": entry})
    assert "api.get_a" not in home.cli("run", "ot.help(query='yodelling')")

    home.write(entry["skills"][0], {"toolGuidance": {"api:getA": {"whenToUse": ["Yodelling"]}}})
    until(lambda: "api.get_a" in home.cli("run", "ot.help(query='yodelling')"))
    home.write(entry["overlays"][0], overlay({"target": "$.paths['/a']", "remove": True}))
    until(lambda: tool_ids(printed(home, "catalog", "list")["catalog"], "api") == ["api:getB"])


@pytest.mark.parametrize(
    ("manifest", "named"),
    [
        ({"tools": {}}, "toolGuidance"),
        ({"toolGuidance": {"api:getA": {"whenToUse": 3}}}, "whenToUse"),
        ({"toolGuidance": {"api:getA": {"when_to_use": ["x"]}}}, "when_to_use"),
    ],
)
def test_a_bad_manifest_is_reported_and_the_tools_work(home, manifest, named):
    home.configure(services={"api": service(home, "api", PLAIN, Recorder(home), skills=[manifest])})
    assert home.value("api.get_a()") == {}
    assert named in home.attempt("doctor").stdout
