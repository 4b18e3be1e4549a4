"""`catalog list`, `tool schema`, `explain` and `call`, and their `ot` functions."""

import json
from datetime import datetime

import pytest
import yaml

from helpers import calls
from openapi_support import (
    Recorder,
    Reply,
    body,
    openapi,
    operation,
    parameter,
    printed,
    record,
    service,
    source_of,
    tool_ids,
)

pytest_plugins = ["openapi_fixtures"]

FILTERS = [
    parameter("status", schema={"type": "string", "enum": ["open", "closed"]}),
    parameter("pageSize", schema="integer"),
    parameter("mine", schema="boolean"),
    parameter("tag", schema={"type": "array", "items": {"type": "string"}}),
    parameter("format"),
    parameter("q"),
]
TICKETS = openapi(
    {
        "/tickets": {
            "get": operation("listTickets", *FILTERS, tags=["Tickets"], summary="List tickets"),
            "post": operation(
                "createTicket", requestBody=body(record(["title"], title="string", size="integer"))
            ),
        },
        "/tickets/{id}": {
            "parameters": [parameter("id", "path")],
            "put": operation(
                "putTicket", parameter("If-Match", "header"), requestBody=body(record(title="string"))
            ),
            "delete": operation("deleteTicket", parameter("force", schema="boolean")),
        },
    },
    security=[{"bearerAuth": []}],
    components={"securitySchemes": {"bearerAuth": {"type": "http", "scheme": "bearer"}}},
)
IDS = [f"tickets:{name}" for name in ("listTickets", "createTicket", "putTicket", "deleteTicket")]
LIST = ["helpdesk", "tickets", "list-tickets"]


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    skills = [{"toolGuidance": {"tickets:listTickets": {"whenToUse": ["Triage"]}}}]
    keys = {"alias": "helpdesk", "auth": {"bearerAuth": "tok-90210-abc"}, "skills": skills}
    return {
        "servers": {"probe": shared_home.probe()},
        "services": {"tickets": service(shared_home, "tickets", TICKETS, recorders[0], **keys)},
        "profiles": {"reader": {"allow": ["tickets:*"], "read_only": True}},
    }


@pytest.fixture
def home_in_use(shared_home, agent):
    return shared_home


def in_view(listing):
    return [tool["id"] for tool in listing["view"]["tools"] if not tool["id"].startswith("ot:")]


def test_the_catalog(home_in_use, agent, wire):
    listing = printed(home_in_use, "catalog", "list")
    catalog = listing["catalog"]
    assert catalog.keys() == {
        "catalogVersion",
        "generatedAt",
        "sourceFingerprint",
        "sources",
        "services",
        "tools",
        "workflows",
        "effectiveViews",
    }
    assert datetime.fromisoformat(catalog["generatedAt"]).tzinfo
    assert tool_ids(catalog, "tickets") == sorted(IDS)
    assert {*IDS, "probe:echo", "file:read"} <= set(in_view(listing))
    assert (listing["view"]["name"], listing["view"]["mode"]) == ("discover", "discover")
    assert [view["name"] for view in catalog["effectiveViews"]] == ["discover", "reader"]
    source = source_of(catalog, "tickets")
    assert (source["type"], source["provenance"]["method"]) == ("openapi", "file")
    assert agent.value("[tool['id'] for tool in ot.catalog()['catalog']['tools']]") == [
        tool["id"] for tool in catalog["tools"]
    ]
    assert wire.lines == []


@pytest.mark.parametrize("flags", [[], ["--embedded"]], ids=["engine", "embedded"])
def test_a_profile_narrows_the_view_but_not_inspection(home_in_use, flags):
    flags = [*flags, "--mode", "curated", "--profile", "reader"]
    listing = printed(home_in_use, "catalog", "list", *flags)
    assert (listing["view"]["name"], listing["view"]["mode"], in_view(listing)) == (
        "reader",
        "curated",
        IDS[:1],
    )
    allowed = {tool["id"]: tool["allowed"] for tool in listing["catalog"]["tools"]}
    assert [allowed[each] for each in IDS] == [True, False, False, False]
    for command in (["tool", "schema"], ["explain"]):
        assert printed(home_in_use, *command, "tickets:deleteTicket", *flags)["allowed"] is False


@pytest.mark.parametrize("embedded", [[], ["--embedded"]], ids=["engine", "embedded"])
@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["catalog", "list", "--profile", "nobody"], "nobody"),
        (["catalog", "list", "--mode", "curated"], "profile"),
        (["tool", "schema", "tickets:listTicket"], "list_tickets"),
        (["explain", "nothing:here"], "nothing"),
    ],
)
def test_a_wrong_name_is_an_error(home_in_use, words, named, embedded):
    done = home_in_use.attempt(*words, *embedded)
    assert (done.returncode, done.stdout) == (1, "")
    assert named in done.stderr


def test_a_schema(home_in_use, agent):
    schema = printed(home_in_use, "tool", "schema", "tickets:putTicket")
    head = [schema[key] for key in ("id", "serviceId", "operationId", "method", "path")]
    assert head == ["tickets:putTicket", "tickets", "putTicket", "PUT", "/tickets/{id}"]
    described = [
        (each["name"], each["originalName"], each["location"], each["required"])
        for each in schema["pathParams"] + schema["flags"]
    ]
    assert described == [("id", "id", "path", True), ("if-match", "If-Match", "header", False)]
    assert schema["requestBody"] == {
        "required": True,
        "contentTypes": ["application/json"],
        "schema": record(title="string"),
    }
    assert [(each["name"], each["type"]) for each in schema["auth"]] == [("bearerAuth", "bearer")]
    assert agent.value("ot.schema(name='helpdesk.put_ticket')") == schema
    assert printed(home_in_use, "tool", "schema", "helpdesk.put_ticket", "--embedded") == schema


@pytest.mark.parametrize("name", ["probe:echo", "file:read"])
def test_other_tools_have_ids_of_the_same_form(home_in_use, name):
    assert printed(home_in_use, "tool", "schema", name.replace(":", "."))["id"] == name


@pytest.mark.parametrize("form", ["json", "pretty", "yaml"])
def test_explain_in_each_format(home_in_use, agent, form):
    explained = yaml.safe_load(home_in_use.cli("explain", "tickets:listTickets", "--format", form))
    assert (explained["toolId"], explained["guidance"]["whenToUse"]) == ("tickets:listTickets", ["Triage"])
    assert explained == agent.value("ot.explain(name='tickets:listTickets')")


def test_the_table_gives_the_words_that_call_takes(home_in_use):
    rows = [line.split() for line in home_in_use.cli("catalog", "list").splitlines()]
    assert ["tickets:listTickets", *LIST, "reads", "yes"] in rows


def test_embedded_starts_nothing_and_knows_cached_tools(home):
    entry = service(home, "tickets", TICKETS, Recorder(home))
    other = home.write("elsewhere/other.yaml", {"services": {"far": entry | {"openapi": "../tickets.yaml"}}})
    home.configure(servers={"probe": home.probe()}, services={"tickets": entry})

    def listed(*flags):
        return printed(home, "catalog", "list", "--embedded", *flags)["catalog"]

    assert len(tool_ids(listed("--config", other), "far")) == 4
    assert (tool_ids(listed(), "tickets"), tool_ids(listed(), "probe")) == (sorted(IDS), [])
    assert (home.status(), home.journal("start")) == (None, [])

    fingerprint = printed(home, "catalog", "list")["catalog"]["sourceFingerprint"]
    home.cli("stop")
    assert printed(home, "tool", "schema", "probe:echo", "--embedded")["id"] == "probe:echo"
    assert listed()["sourceFingerprint"] == fingerprint
    assert (home.status(), len(home.journal("start"))) == (None, 1)

    home.write("tickets.yaml", openapi({}))
    assert listed()["sourceFingerprint"] != fingerprint


@pytest.mark.parametrize(
    ("words", "line"),
    [
        (
            [*LIST, "--status", "open", "--page-size=5", "--mine"],
            "GET /tickets?status=open&pageSize=5&mine=true",
        ),
        ([*LIST, "--mine", "false", "--q", "007"], "GET /tickets?mine=false&q=007"),
        ([*LIST, "--page-size", "-1", "--q=--x=1"], "GET /tickets?pageSize=-1&q=--x%3D1"),
        ([*LIST, "--tag", "a", "--tag", "b"], "GET /tickets?tag=a&tag=b"),
        ([*LIST, "--tag", "a,1"], "GET /tickets?tag=a&tag=1"),
        ([*LIST, "--tag", '["a,b"]'], "GET /tickets?tag=a%2Cb"),
        ([*LIST, "--format", "json"], "GET /tickets"),
        ([*LIST, "--", "--format", "csv"], "GET /tickets?format=csv"),
        (["tickets", "tickets", "list-tickets"], "GET /tickets"),
        (["tickets:listTickets"], "GET /tickets"),
        (["helpdesk.list_tickets"], "GET /tickets"),
        (["helpdesk", "list_tickets"], "GET /tickets"),
        (["helpdesk", "tickets", "delete-ticket", "a/1", "--force"], "DELETE /tickets/a%2F1?force=true"),
        (["helpdesk", "tickets", "delete-ticket", "--force", "7"], "DELETE /tickets/7?force=true"),
        (["tickets:deleteTicket", "--id", "1.10"], "DELETE /tickets/1.10"),
    ],
)
def test_call(home_in_use, wire, words, line):
    wire.will_answer(Reply([{"id": 7}]))
    assert json.loads(home_in_use.cli("call", *words)) == [{"id": 7}]
    assert wire.lines == [line]


@pytest.mark.parametrize("form", ["table", "json", "pretty", "yaml"])
def test_every_format_keeps_a_number_exact(home_in_use, wire, form):
    wire.will_answer(Reply({"id": 2**70 + 1}))
    assert yaml.safe_load(home_in_use.cli("call", *LIST, "--format", form)) == {"id": 2**70 + 1}


def test_a_body_comes_from_flags_json_a_file_or_stdin(home_in_use, wire):
    ticket = {"title": "12", "size": 3}
    text = json.dumps(ticket)
    file = home_in_use.write("ticket.json", "\ufeff" + text)
    for flags in (["--title", "12", "--size", "3"], *(["--body", each] for each in (text, f"@{file}", "-"))):
        home_in_use.cli("call", "tickets:createTicket", *flags, stdin=text)
    assert [request.json for request in wire.requests] == [ticket] * 4


@pytest.mark.parametrize("at", [0, 2, 4])
def test_a_dry_run_prints_the_request_wherever_its_flag_stands(home_in_use, wire, at):
    words = ["tickets:putTicket", "7", "--title", "New"]
    words.insert(at, "--dry-run")
    assert printed(home_in_use, "call", *words) == {
        "method": "PUT",
        "url": f"{wire.url}/tickets/7",
        "headers": {"content-type": "application/json", "authorization": "Bearer ***"},
        "body": {"title": "New"},
    }
    assert wire.lines == []


def test_call_reaches_a_server_unless_it_is_a_dry_run(home_in_use):
    assert "hello" in home_in_use.cli("call", "probe", "echo", "--text", "hello", "--dry-run")
    assert calls(home_in_use) == []
    assert "hello" in home_in_use.cli("call", "probe", "echo", "--text", "hello")
    assert calls(home_in_use) == ["echo"]


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["helpdesk", "tickets", "list-tikets"], "list-tickets"),
        ([*LIST, "--status", "lost"], "open"),
        ([*LIST, "--page-size", "many"], "many"),
        ([*LIST, "--colour", "red"], "colour"),
        ([*LIST, "stray"], "stray"),
        ([*LIST, "--q"], "q"),
        (["tickets:deleteTicket"], "id"),
        (["tickets:deleteTicket", "1", "--id", "2"], "id"),
        (["tickets:createTicket", "--body", "@missing.json"], "missing.json"),
        (["tickets:createTicket", "--body", '{"title": "a",}'], "JSON"),
        (["tickets:deleteTicket", "1", "--profile", "reader"], "not allowed"),
        (["tickets:deleteTicket", "1", "--profile", "reader", "--dry-run"], "not allowed"),
    ],
)
def test_a_wrong_call_sends_nothing(home_in_use, wire, words, named):
    done = home_in_use.attempt("call", *words)
    assert (done.returncode, done.stdout, wire.lines) == (1, "", [])
    assert named in done.stderr


def test_a_failed_call_prints_the_status_and_body(home_in_use, wire):
    wire.will_answer(Reply({"why": "locked"}, 423))
    done = home_in_use.attempt("call", *LIST)
    assert (done.returncode, done.stdout) == (1, "")
    assert "423" in done.stderr and "locked" in done.stderr
