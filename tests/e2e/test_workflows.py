"""Arazzo workflows, run against a service that records their steps."""

import json

import pytest

from openapi_support import (
    HANG_UP,
    Recorder,
    Reply,
    arazzo,
    body,
    failure,
    openapi,
    operation,
    parameter,
    printed,
    public_data,
    record,
    service,
    source_of,
)

pytest_plugins = ["openapi_fixtures"]

FORM = "application/x-www-form-urlencoded"
API = openapi(
    {
        **{f"/{name}": {"get": operation(name)} for name in "abc"},
        "/tickets": {
            "post": operation("create", requestBody=body(record(title="string"))),
            "delete": operation("purge"),
        },
        "/tickets/{id}": {
            "get": operation(
                "read", parameter("id", "path"), parameter("view"), parameter("X-Trace", "header")
            )
        },
        "/form": {"post": operation("submit", requestBody=body(record(q="string"), FORM))},
        "/denied": {"get": operation("denied")},
    }
)


def step(name, **keys):
    """Calls the operation of its own name, unless `keys` bind it."""
    is_bound = keys.keys() & {"operationId", "operationPath", "workflowId"}
    return {"stepId": name} | ({} if is_bound else {"operationId": name}) | keys


def flow(*steps, **keys):
    return {"steps": list(steps)} | keys


def given(name, value, place=None):
    return {"name": name, "value": value} | ({"in": place} if place else {})


def when(*conditions):
    return [{"condition": condition} for condition in conditions]


def action(kind, *conditions, **keys):
    return {"name": kind, "type": kind, "criteria": when(*conditions)} | keys


def sending(name, payload, media_type="application/json", **keys):
    return flow(step(name, requestBody={"contentType": media_type, "payload": payload} | keys))


JUDGED = {
    "state": "Open",
    "count": 3,
    "done": False,
    "owner": None,
    "pets": [{"age": 2}, {"age": 9}],
    "it": "it's",
}
IN_BODY = {"context": "$response.body"}
CRITERIA = [
    ("$statusCode == 200", True),
    ("$statusCode != 200", False),
    ("$statusCode >= 200 && $statusCode < 300", True),
    ("$statusCode == 404 || $statusCode == 200 && $response.body#/count > 3", False),
    ("!($statusCode == 404)", True),
    ("$response.body#/state == 'OPEN'", True),
    ("$response.body#/it == 'it''s'", True),
    ("$response.body#/done == false", True),
    ("$response.body#/done", False),
    ("$response.body#/owner == null", True),
    ("$response.body#/count <= 2.5", False),
    ("$response.body#/missing > 0", False),
    ("$response.body.pets[1].age == 9", True),
    ("$response.header.x-LEFT > 9", True),
    ("$method == 'GET'", True),
    ({"type": "regex", "context": "$statusCode", "condition": "^2\\d\\d$"}, True),
    ({"type": "regex", "context": "$response.body#/state", "condition": "^Closed"}, False),
    ({"type": "jsonpath", **IN_BODY, "condition": "$.pets[?@.age > 5]"}, True),
    ({"type": "jsonpath", **IN_BODY, "condition": "$.pets[?@.age > 10]"}, False),
    ({"type": "jsonpath", **IN_BODY, "condition": "$[?length(@.pets) > 0]"}, True),
]
BINDINGS = [
    {"operationId": "purge"},
    {"operationId": "$sourceDescriptions.api.purge"},
    {"operationId": "api:purge"},
    {"operationPath": "DELETE /tickets"},
    {"operationPath": "{$sourceDescriptions.api.url}#/paths/~1tickets/delete"},
]
# Each step, and what its refusal must name.
REFUSED = {
    "xpath": (step("a", successCriteria=[{"type": "xpath", **IN_BODY, "condition": "/a"}]), "xpath"),
    "unreadable": (step("a", successCriteria=when("$statusCode ~ 200")), "$statusCode ~ 200"),
    "no_context": (step("a", successCriteria=[{"type": "regex", "condition": "a"}]), "context"),
    "no_operation": (step("a", operationId="vanished"), "vanished"),
    "no_method": (step("a", operationPath="/tickets"), "/tickets"),
    "twice_bound": (step("a", operationId="a", operationPath="GET /a"), "exactly one"),
    "no_path_value": (step("read"), "id"),
    "in_body": (step("a", parameters=[given("x", 1, "body")]), "in: body"),
    "no_component": (step("a", parameters=[{"reference": "$components.parameters.lost"}]), "lost"),
    "no_step": (step("a", onSuccess=[action("goto", stepId="nowhere")]), "nowhere"),
    "no_step_read": (step("a", outputs={"x": "$steps.ghost.outputs.x"}), "ghost"),
    "no_step_judged": (step("a", successCriteria=when("$steps.ghost.outputs.x == 1")), "ghost"),
    "retry_on_success": (step("a", onSuccess=[action("retry")]), "retry"),
    "foreign": (step("a", workflowId="$sourceDescriptions.more.login"), "other documents"),
    "channel": (step("a", channelPath="orders"), "channelPath"),
    "message": (step("a", outputs={"x": "{$message.payload}"}), "$message"),
    "bare_message": (step("a", outputs={"x": "$message.payload"}), "$message"),
    "xml": (
        step(
            "create",
            requestBody={
                "contentType": "application/xml",
                "payload": "<a/>",
                "replacements": [{"target": "/a", "value": 1}],
            },
        ),
        "XPath",
    ),
}
FLOWS = {
    "open-ticket": flow(
        step(
            "create",
            requestBody={
                "payload": {
                    "title": "$inputs.title",
                    "size": "$inputs.size",
                    "note": "Re: {$inputs.title}",
                    "cost": "$5",
                }
            },
            successCriteria=when("$statusCode == 201"),
            outputs={"id": "$response.body#/id", "trace": "$response.header.X-Trace"},
        ),
        step(
            "read",
            parameters=[
                given("id", "$steps.create.outputs.id", "path"),
                given("X-Trace", "$steps.create.outputs.trace", "header"),
                given("view", "full", "query"),
            ],
            outputs={"ticket": "$response.body"},
        ),
        summary="Open a ticket",
        inputs=record(["title"], title="string", size={"type": "integer", "default": 1}),
        outputs={"id": "$steps.create.outputs.id", "state": "$steps.read.outputs.ticket#/state"},
    ),
    "expressions": flow(
        step(
            "read",
            parameters=[
                given("id", "a/b", "path"),
                given("view", "v", "query"),
                given("X-Trace", "t", "header"),
            ],
            outputs={
                "all": [
                    "$url",
                    "$method",
                    "$statusCode",
                    "$request.path.id",
                    "$request.query.view",
                    "$request.header.X-Trace",
                    "$response.body#/a~1b/0",
                    "$sourceDescriptions.api.url",
                ]
            },
        ),
        outputs={"all": "$steps.read.outputs.all"},
    ),
    "shared": flow(
        step("a"),
        step(
            "b",
            parameters=[
                given("lang", "fr", "query"),
                {"reference": "$components.parameters.page", "value": 2},
            ],
        ),
        parameters=[
            given("lang", "en", "query"),
            given("X-Team", "blue", "header"),
            given("seen", "1", "cookie"),
        ],
    ),
    "json_text": sending("create", '{"title": "<{$inputs.text}>"}'),
    "form_map": sending("submit", {"q": "$inputs.text"}, FORM),
    "form_text": sending("submit", "q={$inputs.text}", FORM),
    "whole": sending("create", "$inputs.ticket"),
    "replaced": sending(
        "create",
        {"title": "old", "tags": ["x", "y"]},
        replacements=[{"target": "/title", "value": "$inputs.text"}, {"target": "/tags/1", "value": "z"}],
    ),
    "plain": flow(step("a"), step("b")),
    "expects_404": flow(step("a", successCriteria=when("$statusCode == 404")), step("b")),
    "retried": flow(
        step("a", onFailure=[action("retry", "$statusCode == 409", retryLimit=2, retryAfter=0.01)]), step("b")
    ),
    "retried_once": flow(step("a", onFailure=[action("retry")])),
    "repaired": flow(
        step("a", onFailure=[action("retry", stepId="c")], onSuccess=[action("end")]), step("c")
    ),
    "fallback": flow(
        step("a", onFailure=[action("retry"), action("goto", stepId="c")]), step("b"), step("c")
    ),
    "branching": flow(
        step(
            "a",
            onSuccess=[
                action("end", "$response.body#/go == 'end'"),
                action("goto", "$response.body#/go == 'c'", stepId="c"),
                action("goto", "$response.body#/go == 'again'", stepId="a"),
            ],
        ),
        step("b"),
        step("c"),
    ),
    "gives_up": flow(step("a", onFailure=[action("end")]), step("b")),
    "by_default": flow(
        step("a"), step("b"), failureActions=[{"reference": "$components.failureActions.again"}]
    ),
    "handed_over": flow(step("c", onSuccess=[action("goto", workflowId="plain")]), step("purge")),
    "child": flow(
        step("a", parameters=[given("q", "$inputs.word", "query")], outputs={"n": "$response.body#/n"}),
        outputs={"n": "$steps.a.outputs.n"},
    ),
    "parent": flow(
        step("inner", workflowId="child", parameters=[given("word", "hi")], outputs={"got": "$outputs.n"}),
        outputs={"n": "$steps.inner.outputs.got"},
    ),
    "dependent": flow(
        step("b", parameters=[given("n", "$workflows.child.outputs.n", "query")]), dependsOn=["child"]
    ),
    "endless": flow(step("a", onSuccess=[action("goto", stepId="a")])),
    "any_tool": flow(
        step(
            "say",
            operationId="probe:echo",
            parameters=[given("text", "$inputs.word")],
            outputs={"said": "$response.body"},
        ),
        outputs={"said": "$steps.say.outputs.said"},
    ),
    "recursive": flow(step("again", workflowId="recursive")),
    "forbidden": flow(step("denied", onFailure=[action("goto", stepId="a")]), step("a")),
    "neighbour_by_id": flow(step("a", operationId="$sourceDescriptions.other.a")),
    "neighbour_by_path": flow(step("a", operationPath="{$sourceDescriptions.other.url}#/paths/~1a/get")),
    "escaped_path": flow(
        step(
            "a",
            operationPath="{$sourceDescriptions.api.url}#/paths/~1tickets~1%7Bid%7D/get",
            parameters=[given("id", 7, "path")],
        )
    ),
    **{
        f"criterion{at}": flow(step("a", successCriteria=when(each) if isinstance(each, str) else [each]))
        for at, (each, _) in enumerate(CRITERIA)
    },
    **{f"binding{at}": flow(step("only", **keys)) for at, keys in enumerate(BINDINGS)},
    **{name: flow(each) for name, (each, _) in REFUSED.items()},
}


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    components = {
        "parameters": {"page": given("page", 1, "query")},
        "failureActions": {"again": action("retry")},
    }
    document = arazzo(*({"workflowId": name} | each for name, each in FLOWS.items()), components=components)
    document["sourceDescriptions"].append({"name": "other", "url": "./other.yaml", "type": "openapi"})
    twin = arazzo({"workflowId": "twin"} | flow(step("a")))
    newer = twin | {"arazzo": "1.1.0"}
    return {
        "servers": {"probe": shared_home.probe()},
        "policy": {"deny": ["api:denied"]},
        "services": {
            "api": service(shared_home, "api", API, recorders[0], workflows=[document, twin]),
            "other": service(shared_home, "other", API, recorders[1], workflows=[twin, newer]),
        },
    }


@pytest.fixture(scope="module")
def catalog(shared_home, agent):
    return printed(shared_home, "catalog", "list")["catalog"]


def running(name, **inputs):
    return f"ot.workflow(name={name!r}, inputs={inputs!r})"


def paths(server):
    return "".join(request.target[1:] for request in server.requests)


def test_values_flow_from_inputs_through_steps_to_outputs(agent, wire):
    wire.will_answer(Reply({"id": "T/1"}, 201, {"X-Trace": "t-9"}), Reply({"state": "open"}))
    result = agent.value(running("open-ticket", title="Leak"))
    assert result["outputs"] == {"id": "T/1", "state": "open"}
    assert [(each["stepId"], each["statusCode"]) for each in result["steps"]] == [
        ("create", 201),
        ("read", 200),
    ]
    assert wire.lines == ["POST /tickets", "GET /tickets/T%2F1?view=full"]
    assert wire.requests[0].json == {"title": "Leak", "size": 1, "note": "Re: Leak", "cost": "$5"}
    assert wire.requests[1].headers["X-Trace"] == "t-9"


@pytest.mark.parametrize(
    ("inputs", "code"), [({}, "MISSING_PARAMETERS"), ({"title": "a", "size": "big"}, "INVALID_PARAMETERS")]
)
def test_inputs_are_checked_first(agent, wire, inputs, code):
    assert failure(agent, running("open-ticket", **inputs))["code"] == code
    assert wire.lines == []


def test_runtime_expressions(agent, wire):
    wire.will_answer(Reply({"a/b": [2**63 + 1]}))
    url = f"{wire.url}/tickets/a%2Fb?view=v"
    expected = [url, "GET", 200, "a/b", "v", "t", 2**63 + 1, "./api.yaml"]
    assert agent.value(running("expressions"))["outputs"]["all"] == expected


def test_a_step_overrides_the_parameters_of_its_workflow(agent, wire):
    agent.text(running("shared"))
    assert wire.lines == ["GET /a?lang=en", "GET /b?lang=fr&page=2"]
    assert [(each.headers["X-Team"], each.headers["Cookie"]) for each in wire.requests] == [
        ("blue", "seen=1")
    ] * 2


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("json_text", {"title": '<"&{$url}>'}),
        ("whole", {"title": "$inputs.text"}),
        ("replaced", {"title": '"&{$url}', "tags": ["x", "z"]}),
        ("form_map", b"q=%22%26%7B%24url%7D"),
        ("form_text", b"q=%22%26%7B%24url%7D"),
    ],
)
def test_an_input_stays_a_value_in_every_kind_of_body(agent, wire, name, expected):
    agent.text(running(name, text='"&{$url}', ticket={"title": "$inputs.text"}))
    sent = wire.only.headers["Content-Type"], wire.only.body if name.startswith("form") else wire.only.json
    assert sent == (FORM if name.startswith("form") else "application/json", expected)


@pytest.mark.parametrize("at", range(len(CRITERIA)), ids=[str(each) for each, _ in CRITERIA])
def test_criteria(agent, wire, at):
    wire.will_answer(Reply(JUDGED, headers={"X-Left": "10"}))
    assert agent.error_code(running(f"criterion{at}")) == ("no error" if CRITERIA[at][1] else "TOOL_FAILED")


@pytest.mark.parametrize(
    ("name", "replies", "called", "succeeds"),
    [
        ("plain", [500], "a", False),
        ("plain", [HANG_UP], "a", False),
        ("expects_404", [404], "ab", True),
        ("expects_404", [200], "a", False),
        ("retried", [409, 409], "aaab", True),
        ("retried", [409, 409, 409], "aaa", False),
        ("retried", [500], "a", False),
        ("retried_once", [500, 500], "aa", False),
        ("retried_once", [HANG_UP], "aa", True),
        ("repaired", [401], "aca", True),
        ("fallback", [500, 500], "aac", True),
        ("branching", [], "abc", True),
        ("branching", ["end"], "a", True),
        ("branching", ["again", "again", "c"], "aaac", True),
        ("gives_up", [500], "a", False),
        ("by_default", [500, 200, 500], "aabb", True),
        ("handed_over", [], "cab", True),
    ],
)
def test_actions(agent, wire, name, replies, called, succeeds):
    for each in replies:
        wire.will_answer(each and (Reply(status=each) if isinstance(each, int) else Reply({"go": each})))
    assert (agent.error_code(running(name)) == "no error", paths(wire)) == (succeeds, called)


def test_a_failure_names_its_step_and_keeps_the_reply(agent, wire):
    wire.will_answer(Reply(), Reply({"why": "full"}, 507))
    error = failure(agent, running("plain"))
    assert "Step b of plain" in error["message"]
    assert (error["details"]["status"], error["details"]["body"]) == (507, {"why": "full"})
    assert [each["succeeded"] for each in error["details"]["steps"]] == [True, False]


def test_a_workflow_is_a_step_or_a_dependency_of_another(agent, wire):
    wire.will_answer(Reply({"n": 5}), Reply({"n": 6}))
    assert agent.value(running("parent"))["outputs"] == {"n": 5}
    agent.text(running("dependent"))
    assert wire.lines == ["GET /a?q=hi", "GET /a", "GET /b?n=6"]


@pytest.mark.parametrize("name", ["endless", "recursive"])
def test_a_loop_meets_a_limit(agent, wire, name):
    assert failure(agent, running(name))["code"] == "LIMIT_EXCEEDED"


def test_no_action_gets_round_policy(agent, wire):
    assert failure(agent, running("forbidden"))["code"] == "NOT_AUTHORIZED"
    assert wire.lines == []


@pytest.mark.parametrize(
    ("name", "line"),
    [
        *((f"binding{at}", "DELETE /tickets") for at in range(len(BINDINGS))),
        ("escaped_path", "GET /tickets/7"),
    ],
)
def test_ways_to_name_an_operation(agent, wire, name, line):
    agent.text(running(name))
    assert wire.lines == [line]


@pytest.mark.parametrize("name", ["neighbour_by_id", "neighbour_by_path", "other:twin"])
def test_a_name_reaches_the_service_that_it_says(agent, wire, elsewhere, name):
    agent.text(running(name))
    assert (wire.lines, elsewhere.lines) == ([], ["GET /a"])


def test_a_step_can_call_any_tool(agent):
    assert agent.value(running("any_tool", word="hi"))["outputs"] == {"said": "hi"}


def test_an_unclear_name_gets_the_candidates(agent):
    text = agent.error(running("twin"))
    assert "api:twin" in text and "other:twin" in text
    assert "open-ticket" in agent.error(running("open-tiket"))


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_run_is_refused_by_name_when_loading(agent, catalog, wire, name):
    assert name not in [each["workflowId"] for each in catalog["workflows"]]
    (warning,) = (each for each in source_of(catalog, "api")["warnings"] if f"workflow {name} " in each)
    assert REFUSED[name][1] in warning.partition("left out")[2]
    assert warning in agent.error(running(name))
    assert wire.lines == []


def test_a_newer_arazzo_is_refused_by_name(catalog):
    (warning,) = source_of(catalog, "other")["warnings"]
    assert "Arazzo 1.1.0" in warning


def test_workflows_are_in_the_catalog_and_in_help(agent, catalog):
    listed = next(each for each in catalog["workflows"] if each["workflowId"] == "open-ticket")
    assert (listed["serviceId"], listed["steps"], listed["inputs"]["required"]) == (
        "api",
        ["create", "read"],
        ["title"],
    )
    assert "api:open-ticket" in agent.text("ot.help(query='api')")


def test_the_command_takes_pairs_json_a_file_and_stdin(shared_home, agent, wire):
    text = json.dumps({"title": "007", "size": 3})
    file = shared_home.write("inputs.json", "\ufeff" + text)
    ways = [
        ["--input", "title=007", "--input", "size=3"],
        *(["--inputs", each] for each in (text, f"@{file}", "-")),
    ]
    for flags in ways:
        wire.reset()
        wire.will_answer(Reply({"id": 4}, 201), Reply({"state": "new"}))
        result = printed(shared_home, "workflow", "run", "open-ticket", *flags, stdin=text)
        assert result["outputs"] == {"id": 4, "state": "new"}
        assert wire.requests[0].json.items() >= json.loads(text).items()


def test_the_command_fails_with_its_step(shared_home, agent, wire):
    wire.will_answer(Reply({"why": "full"}, 507))
    done = shared_home.attempt("workflow", "run", "plain")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Step a of plain" in done.stderr and "full" in done.stderr


def test_the_specifications_own_example_runs(home):
    folder, server = public_data("arazzo/examples/1.0.0"), Recorder(home)
    files = {
        "openapi": str(folder / "pet-coupons.openapi.yaml"),
        "workflows": [str(folder / "pet-coupons.arazzo.yaml")],
    }
    home.configure(services={"pets": files | {"base_url": server.url}})
    server.will_answer(Reply([{"id": 8}]), Reply({"couponCode": "HALF"}), Reply({"id": 31}))
    result = home.value(running("apply-coupon", my_pet_tags=["puppy"]))
    assert result["outputs"] == {"apply_coupon_pet_order_id": 31}
    assert server.lines == ["GET /pet/findByTags?pet_tags=puppy", "GET /pet/8/coupons", "POST /store/order"]
    assert server.requests[2].json == {
        "petId": 8,
        "couponCode": "HALF",
        "status": "placed",
        "complete": False,
    }
