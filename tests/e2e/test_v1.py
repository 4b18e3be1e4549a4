"""The `/v1` routes."""

import base64
import json

import pytest

from desk import Desk
from http_client import HttpClient, http_address, new_token, v1

ROUTES = [
    ("catalog/effective", None),
    ("audit/events", None),
    ("tools/execute", {"toolId": "desk:listTickets"}),
    ("workflows/run", {"workflowId": "survey"}),
]
SECRET = "s3cret-value-41"


@pytest.fixture(scope="module")
def desk(shared_home):
    return Desk(shared_home)


@pytest.fixture(scope="module")
def config(shared_home, desk):
    shared_home.write("secrets.yaml", {"API_KEY": SECRET})
    return {
        "servers": {"probe": shared_home.probe(env={"API_KEY": "${API_KEY}"})},
        "services": {"desk": desk.entry(survey={"operationId": "listTickets"})},
        "profiles": {"reader": {"allow": ["desk:*"], "read_only": True}, "wide": {}},
        "policy": {"approval_required": ["desk:purgeTickets"], "approval_timeout": 0.2},
        "http": {"listen": "127.0.0.1:0"},
    }


@pytest.fixture(scope="module")
def ask(agent, shared_home):
    address = http_address(shared_home)
    tokens = {
        "plain": new_token(shared_home, "plain"),
        "reader": new_token(shared_home, "reader", "--profile", "reader"),
    }
    return lambda path, body=None, token="plain": v1(
        shared_home, address, tokens.get(token, token), path, body
    )


def in_view(reply):
    return {each["id"] for each in reply["view"]["tools"] if each["serviceId"] != "ot"}


@pytest.mark.parametrize(("path", "body"), ROUTES)
def test_a_route_needs_a_token(ask, path, body):
    assert [ask(path, body, token)[0] for token in ("", "pgb_wrong", "plain")] == [401, 401, 200]


def test_the_catalog_has_every_tool_and_the_view_that_was_asked_for(ask, shared_home):
    _, whole = ask("catalog/effective?mode=&agentProfile=")
    _, narrow = ask("catalog/effective?mode=curated&agentProfile=reader")
    keys = "catalogVersion generatedAt sourceFingerprint sources services tools workflows effectiveViews"
    assert list(whole["catalog"]) == keys.split()
    assert [(each["view"]["name"], each["view"]["mode"]) for each in (whole, narrow)] == [
        ("discover", "discover"),
        ("reader", "curated"),
    ]
    assert in_view(narrow) == {"desk:listTickets", "desk:getTicket"} < in_view(whole)
    assert [each["id"] for each in narrow["catalog"]["tools"]] == [
        each["id"] for each in whole["catalog"]["tools"]
    ]
    assert [each["name"] for each in whole["catalog"]["effectiveViews"]] == ["discover", "reader", "wide"]
    printed = json.loads(shared_home.cli("catalog", "list", "--profile", "reader", "--format", "json"))
    assert printed["view"] == narrow["view"]


@pytest.mark.parametrize(
    ("request_body", "status", "line", "sent"),
    [
        ({"toolId": "desk:listTickets", "flags": {"status": "open"}}, 200, "GET /tickets?status=open", None),
        ({"toolId": "helpdesk.get_ticket", "pathArgs": [7]}, 200, "GET /tickets/7", None),
        ({"toolId": "desk:getTicket", "pathArgs": ["absent"]}, 404, "GET /tickets/absent", None),
        ({"toolId": "desk:createTicket", "body": {"a": 1}}, 200, "POST /tickets", {"a": 1}),
        (
            {"toolId": "desk:createTicket", "body": base64.b64encode(b'{"a":1}').decode()},
            200,
            "POST /tickets",
            {"a": 1},
        ),
        (
            {"toolId": "desk:listTickets", "pathArgs": None, "flags": None, "body": None},
            200,
            "GET /tickets",
            None,
        ),
    ],
    ids=["flags", "path", "failure", "body", "base64", "nulls"],
)
def test_execute_gives_the_services_status_and_body(ask, request_body, status, line, sent):
    assert ask("tools/execute", request_body) == (
        200,
        {"statusCode": status, "body": {"request": line, "sent": sent}},
    )


def test_execute_calls_a_servers_tool_and_masks_secrets(ask):
    reply = ask("tools/execute", {"toolId": "probe:getenv", "flags": {"name": "API_KEY"}})
    assert reply == (200, {"statusCode": 200, "text": "[REDACTED:secret]"})


def test_a_dry_run_sends_nothing(ask, desk):
    before = list(desk.requests)
    _, reply = ask("tools/execute", {"toolId": "desk:purgeTickets", "dryRun": True})
    assert (reply["body"]["method"], reply["body"]["url"], desk.requests) == (
        "DELETE",
        f"{desk.url}/tickets",
        before,
    )


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("absent", None, 404, "NOT_FOUND"),
        ("catalog/effective?agentProfile=absent", None, 404, "NOT_FOUND"),
        ("catalog/effective?mode=odd", None, 400, "INVALID_PARAMETERS"),
        ("catalog/effective?mode=curated", None, 400, "INVALID_PARAMETERS"),
        ("audit/events?limit=many", None, 400, "INVALID_PARAMETERS"),
        ("audit/events?decision=odd", None, 400, "INVALID_PARAMETERS"),
        ("tools/execute", "text", 400, "INVALID_PARAMETERS"),
        ("tools/execute", {}, 400, "MISSING_PARAMETERS"),
        ("tools/execute", {"toolId": "desk:absent"}, 404, "NOT_FOUND"),
        ("tools/execute", {"toolId": "desk:getTicket"}, 400, "MISSING_PARAMETERS"),
        ("tools/execute", {"toolId": "probe:refuse", "flags": {"message": "no"}}, 502, "TOOL_FAILED"),
        ("workflows/run", {"workflowId": "absent"}, 404, "NOT_FOUND"),
    ],
    ids=str,
)
def test_an_error_has_a_status_a_code_and_a_message(ask, path, body, status, code):
    got, error = ask(path, body)
    assert (got, error["code"], bool(error["message"])) == (status, code, True)


def test_nothing_in_a_request_counts_as_approval(ask, desk):
    status, error = ask("tools/execute", {"toolId": "desk:purgeTickets", "approval": True})
    assert (status, error["code"]) == (403, "NOT_AUTHORIZED") and "DELETE /tickets" not in desk.requests


@pytest.mark.parametrize(
    ("token", "choice"),
    [
        ("reader", {}),
        ("reader", {"mode": "discover"}),
        ("reader", {"agentProfile": "wide"}),
        ("plain", {"agentProfile": "reader"}),
    ],
    ids=str,
)
def test_a_request_may_narrow_its_tokens_view_and_never_widen_it(ask, desk, token, choice):
    before = list(desk.requests)
    assert ask("tools/execute", {"toolId": "desk:createTicket", **choice}, token)[0] == 403
    assert desk.requests == before


def test_a_token_with_a_profile_reads_that_profiles_events_only(ask):
    for token in ("plain", "reader"):
        ask("tools/execute", {"toolId": "probe:pid"}, token)
    _, events = ask("audit/events?tool=probe:pid")
    assert [(each["client"], each["profile"], each["decision"]) for each in events] == [
        ("plain", None, "allowed"),
        ("reader", "reader", "denied"),
    ]
    assert ask(f"audit/events?tool=probe:pid&before={events[1]['id']}")[1] == events[:1]
    assert ask("audit/events?tool=probe:pid&profile=wide", token="reader")[1] == events[1:]


def test_a_web_page_is_refused(ask, shared_home):
    url = f"{http_address(shared_home)}/v1/catalog/effective"
    client = HttpClient(shared_home, url, new_token(shared_home, "page"))
    assert client.send(verb="GET", Origin="http://other.test").status == 403
