"""What reaches a service for each kind of parameter and body. Styles follow OpenAPI 3.1.1's examples."""

import base64
import email
import email.policy
from urllib.parse import parse_qsl

import pytest

from openapi_support import body, failure, openapi, operation, parameter, record, service, swagger

pytest_plugins = ["openapi_fixtures"]

VALUES = {"string": "blue", "array": ["blue", "black", "brown"], "object": {"R": 100, "G": 200, "B": 150}}
# Location, style and explode, then the text for each of VALUES. None is unstated, or undefined.
TABLE = [
    ("path", None, None, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("path", "simple", False, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("path", "simple", True, "blue", "blue,black,brown", "R=100,G=200,B=150"),
    ("path", "label", False, ".blue", ".blue,black,brown", ".R,100,G,200,B,150"),
    ("path", "label", True, ".blue", ".blue.black.brown", ".R=100.G=200.B=150"),
    ("path", "matrix", False, ";color=blue", ";color=blue,black,brown", ";color=R,100,G,200,B,150"),
    ("path", "matrix", True, ";color=blue", ";color=blue;color=black;color=brown", ";R=100;G=200;B=150"),
    ("query", None, None, "color=blue", "color=blue&color=black&color=brown", "R=100&G=200&B=150"),
    ("query", "form", False, "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"),
    ("query", "form", True, "color=blue", "color=blue&color=black&color=brown", "R=100&G=200&B=150"),
    (
        "query",
        "spaceDelimited",
        False,
        None,
        "color=blue%20black%20brown",
        "color=R%20100%20G%20200%20B%20150",
    ),
    (
        "query",
        "pipeDelimited",
        False,
        None,
        "color=blue%7Cblack%7Cbrown",
        "color=R%7C100%7CG%7C200%7CB%7C150",
    ),
    ("query", "deepObject", True, None, None, "color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"),
    ("header", None, None, "blue", "blue,black,brown", "R,100,G,200,B,150"),
    ("header", "simple", True, "blue", "blue,black,brown", "R=100,G=200,B=150"),
    ("cookie", None, None, "color=blue", None, None),
    ("cookie", "form", False, "color=blue", "color=blue,black,brown", "color=R,100,G,200,B,150"),
]
STYLES = {
    f"{place}_{style}_{explode}_{kind}".lower(): (place, {"style": style, "explode": explode}, kind, text)
    for place, style, explode, *texts in TABLE
    for kind, text in zip(VALUES, texts, strict=True)
    if text
}
COLLECTIONS = {
    None: "color=a,b",
    "csv": "color=a,b",
    "ssv": "color=a%20b",
    "tsv": "color=a%09b",
    "pipes": "color=a%7Cb",
    "multi": "color=a&color=b",
}
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
TEXTS, FILE = {"type": "array", "items": {"type": "string"}}, {"type": "string", "format": "binary"}
EVERY_BYTE = bytes(range(256))
ENCODED = base64.b64encode(EVERY_BYTE).decode()


def stated(keys):
    return {key: value for key, value in keys.items() if value is not None}


def styled():
    paths = {}
    for name, (place, keys, kind, _) in STYLES.items():
        path = f"/{name}/{{color}}" if place == "path" else f"/{name}"
        paths[path] = {"get": operation(name, parameter("color", place, kind, **stated(keys)))}
    return openapi(paths)


def collections():
    def color(place, form=None):
        return {"name": "color", "in": place, **TEXTS, **stated({"collectionFormat": form})}

    paths = {
        f"/{form}": {
            "get": operation(f"query_{form}".lower(), color("query", form)),
            "post": operation(f"form_{form}".lower(), color("formData", form), consumes=[FORM]),
        }
        for form in COLLECTIONS
    }
    fields = [
        {"name": name, "in": "formData", "type": kind} for name, kind in [("doc", "file"), ("note", "string")]
    ]
    whole = {"name": "pet", "in": "body", "required": True, "schema": record(name="string")}
    paths["/list/{color}"] = {"get": operation("inPath", color("path") | {"required": True})}
    paths["/header"] = {"get": operation("inHeader", color("header", "pipes"))}
    paths["/upload"] = {"post": operation("upload", *fields, consumes=[MULTIPART])}
    paths["/pets"] = {"post": operation("addPet", whole)}
    return swagger(paths, basePath="/v1")


def others():
    def posting(name, *schema, **keys):
        return {f"/{name}": {"post": operation(name, requestBody=body(*schema, **keys))}}

    ticket = record(
        ["id", "title"],
        id={"type": "integer", "readOnly": True},
        title="string",
        due={"type": ["string", "null"]},
        tags=TEXTS,
    )
    as_json = {
        "name": "where",
        "in": "query",
        "content": {"application/json": {"schema": {"type": "object"}}},
    }
    search = [
        parameter("q"),
        parameter("raw", allowReserved=True),
        parameter("on", schema="boolean"),
        parameter("ratio", schema="number"),
        parameter("size", schema={"type": "integer", "default": 20, "maximum": 100}),
        parameter("state", schema={"type": "string", "enum": ["open", "closed"]}),
        parameter("from"),
        parameter("page[size]", schema="integer"),
        parameter("X-Trace-Id", "header"),
        parameter("a", "cookie"),
        parameter("b", "cookie"),
        as_json,
    ]
    either = {
        "content": {FORM: {"schema": record(a="string")}, "application/json": {"schema": record(a="string")}}
    }
    upload = record(
        title="string", meta="object", tags=TEXTS, doc=FILE, more={"type": "array", "items": FILE}
    )
    form = record(name="string", tags=TEXTS, ids=TEXTS, meta="object", extra="object")
    form_styles = {
        "ids": {"style": "form", "explode": False},
        "meta": {"style": "deepObject", "explode": True},
        "extra": {"contentType": "application/json"},
    }
    return openapi(
        {
            "/search": {"get": operation("search", *search)},
            "/files/{name}/meta": {"get": operation("meta", parameter("name", "path"))},
            "/teams/{team}": {
                "parameters": [parameter("team", "path"), parameter("tags", schema=TEXTS)],
                "get": operation("getTeam"),
                "put": operation("putTeam", parameter("tags", schema=TEXTS, explode=False)),
                **{method: operation(f"{method}Team") for method in ("head", "options", "patch", "delete")},
            },
            "/same/{id}": {
                "put": operation(
                    "same", parameter("id", "path"), parameter("id"), requestBody=body(record(id="string"))
                )
            },
            "/either": {"post": operation("either", requestBody=either)},
            **posting("ticket", ticket),
            **posting("comment", record(["body"], body="string")),
            **posting("many", TEXTS),
            **posting("word", {"type": "string"}),
            **posting("merge", record(a="integer"), "application/merge-patch+json"),
            **posting("form", form, FORM, encoding=form_styles),
            **posting("upload", upload, MULTIPART, encoding={"doc": {"contentType": "image/png"}}),
            **posting("plain", {"type": "string"}, "text/plain"),
            **posting("xml", record(a="string"), "application/xml"),
            **posting("blob", FILE, "application/octet-stream"),
        }
    )


@pytest.fixture(scope="module")
def config(shared_home, recorders):
    descriptions, server = {"styles": styled(), "old": collections(), "api": others()}, recorders[0]
    services = {name: service(shared_home, name, each, server) for name, each in descriptions.items()}
    for name, path in {"nested": "/gateway/v2", "slashed": "/gateway/", "rooted": "/"}.items():
        services[name] = services["old"] | {"base_url": server.url + path}
    return {"services": services}


def parts(request):
    """Each part's name, file name, type and bytes, as Python's MIME parser reads them."""
    head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
    message = email.message_from_bytes(head + request.body, policy=email.policy.HTTP)
    assert message.get_content_type() == MULTIPART
    return [
        (
            part.get_param("name", header="content-disposition"),
            part.get_filename(),
            part.get_content_type(),
            part.get_payload(decode=True),
        )
        for part in message.iter_parts()
    ]


@pytest.mark.parametrize("name", STYLES)
def test_styles(agent, wire, name):
    place, _, kind, expected = STYLES[name]
    agent.text(f"styles.{name}(color={VALUES[kind]!r})")
    target = {"path": f"/{name}/{expected}", "query": f"/{name}?{expected}"}.get(place, f"/{name}")
    assert wire.only.target == target
    assert wire.only.headers["color"] == (expected if place == "header" else None)
    assert wire.only.headers["Cookie"] == (expected if place == "cookie" else None)


@pytest.mark.parametrize("form", COLLECTIONS)
def test_collection_formats(agent, wire, form):
    agent.text(f"old.query_{form}(color=['a', 'b'])\nold.form_{form}(color=['a', 'b'])".lower())
    query, posted = wire.requests
    assert query.target == f"/v1/{form}?{COLLECTIONS[form]}"
    assert (posted.headers["Content-Type"], posted.body.decode()) == (FORM, COLLECTIONS[form])


@pytest.mark.parametrize(
    ("call", "line"),
    [
        ("api.search()", "GET /search"),
        ("api.search(q=None)", "GET /search"),
        ("api.search(q='')", "GET /search?q="),
        ("api.search(q='a b&c=d#e+é%20')", "GET /search?q=a%20b%26c%3Dd%23e%2B%C3%A9%2520"),
        ("api.search(raw='/a:b?c&d')", "GET /search?raw=/a:b?c%26d"),
        # RFC 6570's reserved expansion lets what is already escaped pass.
        ("api.search(raw='a%2Bb')", "GET /search?raw=a%2Bb"),
        ("api.search(on=False, ratio=0.5, size=0)", "GET /search?on=false&ratio=0.5&size=0"),
        ("api.search(from_='x', page_size=5)", "GET /search?from=x&page%5Bsize%5D=5"),
        ("api.search(where={'a': [1]})", "GET /search?where=%7B%22a%22%3A%5B1%5D%7D"),
        ("styles.query_form_false_array(color=['a,b', 'c'])", "GET /query_form_false_array?color=a%2Cb,c"),
        # RFC 6570 counts an empty list as undefined.
        ("styles.query_form_true_array(color=[])", "GET /query_form_true_array"),
        ("api.meta(name='../../admin')", "GET /files/..%2F..%2Fadmin/meta"),
        ("api.meta(name='a?b#c\\\\d e')", "GET /files/a%3Fb%23c%5Cd%20e/meta"),
        ("api.meta(name='%2e%2e')", "GET /files/%252e%252e/meta"),
        ("api.meta(name='{name}é')", "GET /files/%7Bname%7D%C3%A9/meta"),
        ("api.meta('a')", "GET /files/a/meta"),
        ("api.get_team(team='t', tags=['a', 'b'])", "GET /teams/t?tags=a&tags=b"),
        ("api.put_team(team='t', tags=['a', 'b'])", "PUT /teams/t?tags=a,b"),
        ("api.head_team(team='t')", "HEAD /teams/t"),
        ("api.options_team(team='t')", "OPTIONS /teams/t"),
        ("api.patch_team(team='t')", "PATCH /teams/t"),
        ("api.delete_team(team='t')", "DELETE /teams/t"),
        ("old.in_path(color=['a', 'b/c'])", "GET /v1/list/a,b%2Fc"),
        ("nested.in_header()", "GET /gateway/v2/header"),
        ("slashed.in_header()", "GET /gateway/header"),
        ("rooted.in_header()", "GET /header"),
    ],
)
def test_request_lines(agent, wire, call, line):
    agent.text(call)
    assert (wire.only.line, wire.only.body) == (line, b"")


def test_headers_and_cookies(agent, wire):
    agent.text("api.search(x_trace_id='a b', a='1; admin=1', b='2')\nold.in_header(color=['a', 'b'])")
    new, old = (request.headers for request in wire.requests)
    assert (new["X-Trace-Id"], new["Cookie"], old["color"]) == ("a b", "a=1%3B%20admin%3D1; b=2", "a|b")


def test_one_name_in_three_places(agent, wire):
    agent.text("api.same(id='p', id_query='q', body_id='b')")
    assert (wire.only.line, wire.only.json) == ("PUT /same/p?id=q", {"id": "b"})


@pytest.mark.parametrize(
    ("call", "code"),
    [
        ("api.meta()", "MISSING_PARAMETERS"),
        ("api.meta(name='')", "MISSING_PARAMETERS"),
        ("api.meta(name='..')", "INVALID_PARAMETERS"),
        ("api.meta(name='.')", "INVALID_PARAMETERS"),
        ("styles.path_label_false_string(color='.')", "INVALID_PARAMETERS"),
        # This would be sent to the collection, not to a member of it.
        ("old.in_path(color=[''])", "MISSING_PARAMETERS"),
        ("api.search(x_trace_id='a\\r\\nX-Admin: 1')", "INVALID_PARAMETERS"),
        ("api.search(state='lost')", "INVALID_PARAMETERS"),
        ("api.search(size=101)", "INVALID_PARAMETERS"),
        ("api.search(colour='red')", "INVALID_PARAMETERS"),
        ("api.ticket(tags=[])", "MISSING_PARAMETERS"),
        ("api.comment()", "MISSING_PARAMETERS"),
        ("api.many()", "MISSING_PARAMETERS"),
        ("api.blob(body={'base64': '%%'})", "INVALID_PARAMETERS"),
    ],
)
def test_bad_arguments_send_nothing(agent, wire, call, code):
    assert failure(agent, call)["code"] == code
    assert wire.lines == []


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("api.ticket(title='é \"x\"', tags=['a'])", {"title": 'é "x"', "tags": ["a"]}),
        ("api.ticket(title='a', due=None, tags=None)", {"title": "a", "due": None}),
        ("api.ticket(body={'title': 'a', 'own': 1})", {"title": "a", "own": 1}),
        ("api.ticket(body={'own': 1}, title='a')", {"title": "a", "own": 1}),
        ("api.comment(body='Thanks')", {"body": "Thanks"}),
        ("api.many(body=['a', 'b'])", ["a", "b"]),
        ("api.many(body=[])", []),
        ("api.word(body='[1]')", "[1]"),
        ("api.either(a='1')", {"a": "1"}),
        ("old.add_pet(name='Rex')", {"name": "Rex"}),
    ],
)
def test_json_bodies(agent, wire, call, expected):
    agent.text(call)
    assert (wire.only.headers["Content-Type"], wire.only.json) == ("application/json", expected)


@pytest.mark.parametrize(
    ("call", "media_type", "expected"),
    [
        ("api.merge(a=1)", "application/merge-patch+json", b'{"a":1}'),
        (f"api.either(a='1', content_type={FORM!r})", FORM, b"a=1"),
        ("api.plain(body='é\\n')", "text/plain", "é\n".encode()),
        ("api.xml(body='<a>1</a>')", "application/xml", b"<a>1</a>"),
        pytest.param(
            f"api.blob(body={{'base64': {ENCODED!r}}})", "application/octet-stream", EVERY_BYTE, id="bytes"
        ),
        ("api.either()", None, b""),
    ],
)
def test_other_bodies(agent, wire, call, media_type, expected):
    agent.text(call)
    assert (wire.only.headers["Content-Type"], wire.only.body) == (media_type, expected)


def test_a_form_follows_its_encodings(agent, wire):
    agent.text("api.form(name='a b&c+é', tags=['x', 'y'], ids=['1', '2'], meta={'k': 'v'}, extra={'n': 1})")
    assert wire.only.headers["Content-Type"] == FORM
    assert parse_qsl(wire.only.body.decode()) == [
        ("name", "a b&c+é"),
        ("tags", "x"),
        ("tags", "y"),
        ("ids", "1,2"),
        ("meta[k]", "v"),
        ("extra", '{"n":1}'),
    ]


def test_multipart(agent, wire):
    doc = {"base64": ENCODED, "filename": "a.png"}
    more = ["one", {"content": "two", "filename": 'b"\r\n.csv', "content_type": "text/csv"}]
    agent.text(f"api.upload(title='é', meta={{'n': 1}}, tags=['x', 'y'], doc={doc}, more={more})")
    assert parts(wire.only) == [
        ("title", None, "text/plain", "é".encode()),
        ("meta", None, "application/json", b'{"n":1}'),
        ("tags", None, "text/plain", b"x"),
        ("tags", None, "text/plain", b"y"),
        ("doc", "a.png", "image/png", EVERY_BYTE),
        ("more", "more", "application/octet-stream", b"one"),
        ("more", "b%22%0D%0A.csv", "text/csv", b"two"),
    ]


def test_a_swagger_file_is_multipart_and_its_text_is_never_a_path(agent, wire, shared_home):
    agent.text(f"old.upload(doc='{shared_home.config}', note='n')")
    assert parts(wire.only) == [
        ("doc", "doc", "application/octet-stream", bytes(shared_home.config)),
        ("note", None, "text/plain", b"n"),
    ]
