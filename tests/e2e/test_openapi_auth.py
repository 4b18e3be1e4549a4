"""Credentials go where the description says, to the service's origin only, and are never shown."""

import base64
import json
from urllib.parse import parse_qsl, quote

import pytest

from openapi_support import HANG_UP, Reply, failure, openapi, operation, parameter, printed, service, swagger

pytest_plugins = ["openapi_fixtures"]

TOKEN, PASSWORD, KEY, CLIENT_SECRET = "tok-3f9a1c77e2", "pa:ss wörd-81", "key+5d/2b8e==", "cs-77+aa/01"
BASIC = base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
SECRETS = [TOKEN, PASSWORD, BASIC, KEY, quote(KEY, safe=""), CLIENT_SECRET]
# Each scheme's target, and its one header.
SENT = {
    "bearer": ("/bearer", {"Authorization": f"Bearer {TOKEN}"}),
    "basic": ("/basic", {"Authorization": f"Basic {BASIC}"}),
    "header": ("/header", {"X-Key": KEY}),
    "query": ("/query?key=key%2B5d%2F2b8e%3D%3D", {}),
    "cookie": ("/cookie", {"Cookie": f"session={KEY}"}),
}


def needing(name, *choices, **keys):
    security = [{scheme: [] for scheme in choice.split()} for choice in choices]
    return {f"/{name}": {"get": operation(name, security=security, **keys)}}


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    server, other = recorders
    shared_home.write("secrets.yaml", {"API_TOKEN": TOKEN})
    flow = {"tokenUrl": f"{other.url}/token", "scopes": {"read": "", "write": ""}}
    schemes = {
        "bearer": {"type": "http", "scheme": "bearer"},
        "basic": {"type": "http", "scheme": "basic"},
        "header": {"type": "apiKey", "in": "header", "name": "X-Key"},
        "query": {"type": "apiKey", "in": "query", "name": "key"},
        "cookie": {"type": "apiKey", "in": "cookie", "name": "session"},
        "unset": {"type": "apiKey", "in": "header", "name": "X-Unset"},
        "client": {"type": "oauth2", "flows": {"clientCredentials": flow}},
    }
    paths = {path: item for name in SENT for path, item in needing(name, name).items()}
    paths |= needing("both", "bearer header") | needing("either", "unset bearer", "header")
    paths |= needing("public") | needing("optional", "", "bearer") | needing("locked", "unset")
    paths |= needing("declared", "header", parameters=[parameter("X-Key", "header", required=True)])
    paths |= needing("away", "bearer", servers=[{"url": other.url}])
    paths["/inherited"] = {"get": operation("inherited")}
    paths["/scoped"] = {"get": operation("scoped", security=[{"client": ["read", "write"]}])}
    description = openapi(
        paths,
        servers=[{"url": server.url}],
        security=[{"bearer": []}],
        components={"securitySchemes": schemes},
    )
    client = {"client_id": "my app", "client_secret": CLIENT_SECRET}
    auth = {"bearer": "${API_TOKEN}", "basic": {"username": "ann", "password": PASSWORD}, "client": client}
    auth |= dict.fromkeys(["header", "query", "cookie"], KEY)
    entry = service(shared_home, "api", description, server, auth=auth)
    definitions = {"basic": {"type": "basic"}, "client": {"type": "oauth2", "flow": "application", **flow}}
    old = swagger(needing("basic", "basic") | needing("client", "client"), securityDefinitions=definitions)
    return {
        "services": {
            **dict.fromkeys(["api", "expiring", "revoked", "refused", "previewed", "moved"], entry),
            "old": service(shared_home, "old", old, server, auth={"basic": auth["basic"], "client": client}),
            "by_header": entry | {"auth": {}, "headers": {"Authorization": f"Token {TOKEN}"}},
            "lacking": entry | {"auth": {"bearer": "${NO_SUCH_TOKEN}"}},
            "as_described": {"openapi": entry["openapi"], "auth": auth},
        }
    }


def credentials(request):
    names = ["Authorization", "X-Key", "X-Unset", "Cookie"]
    return request.target, {name: request.headers[name] for name in names if name in request.headers}


def leaked(text):
    return [secret for secret in SECRETS if secret in text]


def grant(token, lifetime=3600):
    return Reply({"access_token": token, "token_type": "Bearer", "expires_in": lifetime})


def bearers(server):
    return [request.headers["Authorization"].removeprefix("Bearer ") for request in server.requests]


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        *((f"api.{name}()", sent) for name, sent in SENT.items()),
        ("api.both()", ("/both", SENT["bearer"][1] | SENT["header"][1])),
        ("api.either()", ("/either", SENT["header"][1])),
        ("api.public()", ("/public", {})),
        ("api.optional()", ("/optional", SENT["bearer"][1])),
        ("api.inherited()", ("/inherited", SENT["bearer"][1])),
        ("api.declared()", ("/declared", SENT["header"][1])),
        ("api.away()", ("/away", SENT["bearer"][1])),
        ("old.basic()", SENT["basic"]),
        ("by_header.public()", ("/public", {"Authorization": f"Token {TOKEN}"})),
    ],
)
def test_an_operation_gets_just_the_credentials_that_it_names(agent, wire, call, expected):
    agent.text(call)
    assert credentials(wire.only) == expected


def test_a_refusal_names_the_setting(agent, wire):
    wire.will_answer(Reply(status=401))
    assert "services.api.auth" in agent.error("api.locked()")


def test_a_missing_secret_is_named_and_nothing_is_sent(agent, wire):
    error = failure(agent, "lacking.bearer()")
    assert error["code"] == "NOT_CONFIGURED" and "NO_SUCH_TOKEN" in error["message"]
    assert wire.lines == []


@pytest.mark.parametrize("name", SENT)
@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_to_another_origin_is_handed_back(agent, wire, elsewhere, name, status):
    wire.will_answer(Reply(status=status, headers={"Location": f"{elsewhere.url}/taken"}))
    assert failure(agent, f"api.{name}()")["details"]["location"] == f"{elsewhere.url}/taken"
    assert elsewhere.lines == []


@pytest.mark.parametrize("name", SENT)
def test_a_redirect_within_the_origin_has_the_credential_once(agent, wire, name):
    target, headers = SENT[name]
    wire.will_answer(Reply(status=307, headers={"Location": f"/v2{target}"}))
    agent.text(f"api.{name}()")
    assert credentials(wire.requests[1]) == (f"/v2{target}", headers)


def test_an_operation_on_another_server_gets_no_credentials(shared_home, agent, elsewhere):
    request = printed(shared_home, "call", "as_described:away", "--dry-run")
    assert (request["url"], request["headers"]) == (f"{elsewhere.url}/away", {})


@pytest.mark.parametrize("name", [*(f"api:{name}" for name in SENT), "by_header:public"])
def test_secrets_are_in_no_output(shared_home, agent, wire, name):
    call = f"ot.call(name={name!r})"

    def echo(status):
        return lambda: Reply(json.dumps(credentials(wire.requests[-1])).encode(), status)

    preview = shared_home.cli("call", name, "--dry-run")
    wire.will_answer(echo(200), echo(500), HANG_UP, echo(403))
    outputs = [preview, agent.text(call), agent.error(call), agent.error(call)]
    outputs += [shared_home.attempt("call", name).stderr, shared_home.cli("tool", "schema", name)]
    assert len(wire.requests) == 4
    assert leaked("".join(outputs)) == []


def test_secrets_are_not_in_the_catalog_or_the_config_that_agents_see(agent, shared_home):
    assert leaked(shared_home.cli("catalog", "list", "--format", "json") + agent.text("ot.config()")) == []


def test_client_credentials_are_traded_for_one_token(agent, wire, elsewhere):
    elsewhere.will_answer(grant("access-one-4471"))
    wire.will_answer(Reply(), Reply({"seen": "access-one-4471"}))
    assert "access-one-4471" not in agent.text("api.scoped()\napi.scoped()")
    request = elsewhere.only
    assert request.line == "POST /token"
    assert dict(parse_qsl(request.body.decode())) == {
        "grant_type": "client_credentials",
        "scope": "read write",
    }
    # RFC 6749, section 2.3.1: each half is form-encoded first.
    assert request.headers["Authorization"] == "Basic " + base64.b64encode(b"my+app:cs-77%2Baa%2F01").decode()
    assert bearers(wire) == ["access-one-4471"] * 2


def test_swagger_calls_that_flow_application(agent, wire, elsewhere):
    elsewhere.will_answer(grant("access-old"))
    agent.text("old.client()")
    assert bearers(wire) == ["access-old"]


def test_an_expired_token_is_replaced(agent, wire, elsewhere):
    elsewhere.will_answer(grant("access-brief", lifetime=0), grant("access-next"))
    agent.text("expiring.scoped()\nexpiring.scoped()")
    assert bearers(wire) == ["access-brief", "access-next"]


def test_a_revoked_token_is_replaced_once(agent, wire, elsewhere):
    elsewhere.will_answer(grant("access-first"), grant("access-second"))
    wire.will_answer(*[Reply(status=401)] * 3)
    assert failure(agent, "revoked.scoped()")["code"] == "NOT_AUTHORIZED"
    assert bearers(wire) == ["access-first", "access-second"]


def test_a_refused_client_is_told_why(agent, wire, elsewhere):
    elsewhere.will_answer(*[Reply({"error": "invalid_client", "error_description": CLIENT_SECRET}, 401)] * 2)
    text = agent.error("refused.scoped()")
    assert "invalid_client" in text and leaked(text) == []
    assert wire.lines == []


def test_a_token_endpoint_cannot_pass_the_secret_on(agent, wire, elsewhere):
    elsewhere.will_answer(Reply(status=307, headers={"Location": f"{wire.url}/token"}))
    assert "307" in agent.error("moved.scoped()")
    assert wire.lines == []


def test_a_dry_run_fetches_no_token(shared_home, agent, wire, elsewhere):
    request = printed(shared_home, "call", "previewed:scoped", "--dry-run")
    assert request["headers"]["authorization"] == "Bearer ***"
    assert wire.lines + elsewhere.lines == []
