"""What the packs that call a service share, and `brave`, `ground`, `web` and `image`, on stand-ins."""

import base64
from urllib.parse import parse_qs

import pytest

from agent import Agent, whole_text
from web_services import SILENCE, Service, brave_hits, gemini_answer, pointed_at, reply

KEY = "plain-words-that-only-the-service-may-see"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(24)).decode()
RESULTS_PAGE = """<html><body><div id="links" class="results">
<div class="result results_links result--ad"><a class="result__a" href="https://ad.test/">Buy</a></div>
<div class="result results_links web-result"><h2 class="result__title">
  <a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%3Fx%3D1&amp;rut=0">Café
  &amp; tea</a></h2><a class="result__snippet">The <b>best</b> one</a></div>
<div class="result results_links web-result"><a class="result__a" href="https://b.test/">B</a></div>
</div></body></html>"""
CALLS = {
    "brave": "brave.search(query='q')",
    "ground": "ground.search(query='q')",
    "context7": "context7.doc(library_id='/a/b', query='q')",
    "tavily": "tavily.search(query='q')",
    "web": "web.search(query='q')",
    "ollama": "image.generate_image(prompt='q')",
    "openai": "image.generate_image(prompt='q')",
}
SUCCESS = {
    "brave": brave_hits("a"),
    "ground": gemini_answer("Yes"),
    "context7": reply("Docs", content_type="text/plain"),
    "tavily": reply({"answer": "Yes", "results": []}),
    "web": reply(RESULTS_PAGE),
    "ollama": reply({"model": "m", "image": PNG, "done": True}),
    "openai": reply({"created": 1, "data": [{"b64_json": PNG}]}),
}
# Each quotes the key, as some services do.
REFUSAL = {
    "brave": reply({"error": {"code": "SUBSCRIPTION_TOKEN_INVALID", "detail": f"Bad {KEY}"}}, 422),
    "ground": reply({"error": {"message": f"Bad {KEY}", "details": [{"reason": "API_KEY_INVALID"}]}}, 400),
    "context7": reply({"error": "invalid_api_key", "message": f"Bad {KEY}"}, 401),
    "tavily": reply({"detail": {"error": f"Bad {KEY}"}}, 401),
    "web": reply("<html>Forbidden</html>", 403),
    "ollama": reply({"error": f"Bad {KEY}"}, 401),
    "openai": reply({"error": {"message": f"Bad {KEY}", "code": "invalid_api_key"}}, 401),
}


@pytest.fixture(scope="module")
def service(shared_home):
    return Service(shared_home)


@pytest.fixture(scope="module")
def config(shared_home, service):
    shared_home.env |= {"BRAVE_API_KEY": KEY, "GEMINI_API_KEY": KEY, "OLLAMA_HOST": service.url}
    shared_home.env |= {"CONTEXT7_API_KEY": KEY, "TAVILY_API_KEY": KEY, "OPENAI_API_KEY": "for-openai-alone"}
    return {"tools": pointed_at(service)}


@pytest.fixture
def use(agent, shared_home, service):
    """Gives the call of one service, once its pack has these settings."""

    def use(name, **settings):
        is_image = name in ("ollama", "openai")
        changes = {"image": {"api": name, "api_key": KEY} | settings} if is_image else {name: settings}
        shared_home.configure(tools=pointed_at(service, **changes))
        agent.text("ot.reload()")
        return CALLS[name]

    return use


@pytest.mark.parametrize("name", CALLS)
class TestEveryService:
    def test_a_refusal_is_not_repeated_and_does_not_show_the_key(self, agent, service, use, name):
        call = use(name)
        service.will(REFUSAL[name])
        error = agent.error(call)
        assert "[NOT_AUTHORIZED]" in error and KEY not in error
        assert len(service.requests) == 1

    def test_a_short_rate_limit_is_waited_out(self, agent, service, use, name):
        call = use(name)
        service.will(reply(status=429, retry_after=0), SUCCESS[name])
        assert agent.error_code(call) == "no error"
        assert len(service.requests) == 2

    def test_a_long_rate_limit_says_how_long(self, agent, service, use, name):
        call = use(name)
        service.will(reply(status=429, retry_after=3600))
        error = agent.error(call)
        assert "[LIMIT_EXCEEDED]" in error and "Try again in 3600 s" in error
        assert len(service.requests) == 1

    def test_other_failures(self, agent, service, use, name):
        call = use(name)
        for answer, code, requests in [
            (reply(), "NOT_FOUND" if name == "context7" else "TOOL_FAILED", 1),
            (reply("<html>Bad gateway</html>", 502), "UNAVAILABLE", 1),
            (reply(status=429, retry_after=0), "LIMIT_EXCEEDED", 3),
            # A key must not follow a redirect.
            (reply(status=307, location=f"{service.url}/elsewhere"), "TOOL_FAILED", 1),
        ]:
            service.will(answer)
            assert code in agent.error_code(call)
            assert len(service.requests) == requests

    def test_timeout(self, agent, service, use, name):
        call = use(name, timeout=0.5)
        service.will(SILENCE)
        error = agent.error(call)
        assert "[TIMEOUT]" in error and f"tools.{call.split('.')[0]}.timeout" in error


def test_brave_request(agent, service, use):
    use("brave")
    service.will(brave_hits("a", "b"))
    options = {"country": "DE", "search_lang": "de", "safesearch": "off", "freshness": "pw"}
    hits = agent.value(f"brave.search('C++ & größe', 2, 1, **{options})")
    assert hits == [{"title": "a", "url": "https://a.test/"}, {"title": "b", "url": "https://b.test/"}]
    sent = service.request
    assert (sent.method, sent.path) == ("GET", "/brave/web/search")
    assert sent.query == options | {
        "q": "C++ & größe",
        "count": "2",
        "offset": "1",
        "text_decorations": "false",
    }
    assert (sent.headers["X-Subscription-Token"], sent.headers["Accept"]) == (KEY, "application/json")


@pytest.mark.parametrize(
    ("tool", "path", "fields", "shown"),
    [
        ("news", "news", {"age": "1 day ago", "thumbnail": {"src": "t"}}, {"age": "1 day ago"}),
        ("video", "videos", {"video": {"duration": "02:00"}}, {"duration": "02:00"}),
        (
            "image",
            "images",
            {"properties": {"url": "i"}, "thumbnail": {"src": "t"}},
            {"image": "i", "thumbnail": "t"},
        ),
    ],
)
def test_brave_media(agent, service, use, tool, path, fields, shown):
    use("brave")
    service.will(reply({"type": path, "results": [{"title": "a", "url": "u"} | fields]}))
    assert agent.value(f"brave.{tool}(query='q', safesearch='moderate')") == [
        {"title": "a", "url": "u"} | shown
    ]
    assert service.request.path == f"/brave/{path}/search"
    assert service.request.query["safesearch"] == ("strict" if tool == "image" else "moderate")


@pytest.mark.parametrize("arguments", ["' '", "'a ' * 76", "'a' * 601", "'q', count=21", "'q', offset=10"])
def test_what_brave_would_refuse_is_not_sent(agent, service, arguments):
    service.will(brave_hits("a"))
    agent.error(f"brave.search({arguments})")
    assert service.requests == []


@pytest.mark.parametrize("query", ["a " * 75, "é" * 600], ids=["words", "characters"])
def test_brave_gets_the_longest_query_that_it_takes(agent, service, use, query):
    def brave(request):
        sent = request.query["q"]
        return reply(status=422) if len(sent) > 600 or len(sent.split()) > 75 else brave_hits("a")

    use("brave")
    service.will(brave)
    assert agent.value(f"brave.search({query!r})")[0]["title"] == "a"


def test_a_batch_spares_the_other_queries(agent, service, use):
    use("brave")
    service.will(brave_hits("a"), reply(status=500), reply({"type": "search"}))
    found = agent.value("brave.search_batch(queries=['one', 'two', 'three'])")
    assert (found["one"][0]["title"], list(found["two"]), found["three"]) == ("a", ["error", "code"], [])


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("brave", reply(status=429, x_ratelimit_remaining="1, 0", x_ratelimit_reset="1, 777")),
        ("ground", reply({"error": {"details": [{"violations": []}, {"retryDelay": "777s"}]}}, 429)),
    ],
)
def test_a_service_s_own_way_to_name_a_wait(agent, service, use, name, answer):
    call = use(name)
    service.will(answer)
    assert "777 s" in agent.error(call)


def test_ground_request(agent, service, use):
    use("ground", model="models/gemini-x")
    service.will(gemini_answer("Yes"))
    found = agent.value("ground.search('Is it?', 'Rust', 'code')")
    assert found == {"answer": "Yes", "sources": [{"title": "a.test", "url": "https://a.test/"}]}
    sent = service.request
    assert (sent.method, sent.path, sent.query) == (
        "POST",
        "/ground/v1beta/models/gemini-x:generateContent",
        {},
    )
    assert sent.headers["x-goog-api-key"] == KEY
    assert sent.json == {
        "contents": [
            {"role": "user", "parts": [{"text": "Is it?\n\nContext: Rust\n\nPrefer working code."}]}
        ],
        "tools": [{"google_search": {}}],
    }


@pytest.mark.parametrize(
    "refusal",
    [
        {"message": "You exceeded your current quota, please check your plan and billing details."},
        {"message": "Quota exceeded for metric: requests, limit: 0", "details": [{"retryDelay": "37s"}]},
    ],
    ids=["no wait", "no quota"],
)
def test_a_free_key_is_told_which_model_can_search(agent, service, use, refusal):
    def free_tier(request):
        return gemini_answer("Yes") if "gemini-2.5" in request.path else reply({"error": refusal}, 429)

    service.will(free_tier)
    error = agent.error(use("ground"))
    assert "tools.ground.model" in error and "gemini-2.5-flash-lite" in error and "Try again" not in error
    assert agent.value(use("ground", model="gemini-2.5-flash-lite"))["answer"] == "Yes"


def test_a_blocked_question_says_why(agent, service, use):
    service.will(reply({"promptFeedback": {"blockReason": "SAFETY"}}))
    assert "SAFETY" in agent.error(use("ground"))


def test_web_reads_the_results_page(agent, service, use):
    use("web")
    service.will(SUCCESS["web"])
    first = {"title": "Café & tea", "url": "https://a.test/?x=1", "description": "The best one"}
    assert agent.value("web.search('é & b')") == [
        first,
        {"title": "B", "url": "https://b.test/", "description": ""},
    ]
    sent = service.request
    assert (sent.method, sent.path, parse_qs(sent.body.decode())) == ("POST", "/web/html/", {"q": ["é & b"]})
    assert agent.value("web.search('q', count=1)") == [first]


def test_web_tells_no_results_from_other_pages(agent, service, use):
    call = use("web")
    service.will(
        reply('<div class="result result--no-result"><div class="no-results">No results.</div></div>')
    )
    assert agent.value(call) == []
    for check in (reply(status=202), reply('<form id="challenge-form"></form>')):
        service.will(check)
        assert agent.error_code(call) == "LIMIT_EXCEEDED"
    service.will(reply("<p>Log in to use this network</p>"))
    assert agent.error_code(call) == "TOOL_FAILED"


@pytest.mark.parametrize(
    ("api", "settings", "path", "body"),
    [
        ("ollama", {}, "/image/api/generate", {"model": "x/z-image-turbo", "stream": False}),
        ("ollama", {"base_url": None, "model": "m"}, "/api/generate", {"model": "m", "stream": False}),
        ("openai", {}, "/image/images/generations", {"model": "gpt-image-2.6-flare"}),
        (
            "openai",
            {"model": "m"},
            "/image/images/generations",
            {"model": "m", "response_format": "b64_json"},
        ),
    ],
)
def test_an_image_reaches_the_client_as_an_image(agent, service, use, api, settings, path, body):
    call = use(api, **settings)
    service.will(SUCCESS[api])
    result = agent.run(call)
    images = [(block.mime_type, block.data) for block in result.content if block.type == "image"]
    assert images == [("image/png", PNG)] and PNG not in whole_text(result)
    assert (service.request.path, service.request.json) == (path, body | {"prompt": "q"})
    assert service.request.headers["Authorization"] == f"Bearer {KEY}"


def test_openai_s_key_goes_to_no_other_service(agent, service, use):
    call = use("openai", api_key=None)
    service.will(SUCCESS["openai"])
    agent.text(call)
    assert "Authorization" not in service.request.headers


def test_openai_s_default_model_is_none_that_it_has_retired_or_given_a_date(agent, service, use):
    def openai(request):
        is_retired = request.json["model"] in ("gpt-image-1", "gpt-image-1.5", "gpt-image-2")
        is_refused = is_retired or "response_format" in request.json
        return reply({"error": {"message": "Refused"}}, 400) if is_refused else SUCCESS["openai"]

    service.will(openai)
    assert agent.error_code(use("openai")) == "no error"


def test_an_ollama_without_image_models_names_the_way_out(agent, service, use):
    service.will(reply({"error": "image generation models are not currently supported"}, 400))
    error = agent.error(use("ollama"))
    assert "[NOT_CONFIGURED]" in error and "tools.image.api" in error and "OPENAI_API_KEY" in error


def test_a_text_model_makes_no_image(agent, service, use):
    service.will(reply({"response": "I cannot draw", "done": True}))
    assert "holds no image" in agent.error(use("ollama"))


def test_a_full_health_check_reaches_each_service_without_a_key(agent, service, use):
    use("ollama")
    service.will(reply())
    agent.text("ot.health(info='full')")
    reached = sorted(each.path for each in service.requests)
    assert reached == ["/brave", "/context7", "/ground", "/image", "/tavily", "/web"]
    assert [each.path for each in service.requests if KEY in str(each.headers)] == []


def test_an_empty_api_key_is_no_key(agent, service, use):
    service.will(SUCCESS["brave"])
    agent.text(use("brave", api_key=""))
    assert service.request.headers["X-Subscription-Token"] == KEY


def test_a_missing_key_is_named_and_works_once_it_is_set(home):
    service = Service(home)
    home.env = {name: text for name, text in home.env.items() if not name.endswith("_API_KEY")}
    home.configure(tools=pointed_at(service))
    agent = Agent(home)
    keys = {"brave": "BRAVE_API_KEY", "ground": "GEMINI_API_KEY"}
    keys |= {"context7": "CONTEXT7_API_KEY", "tavily": "TAVILY_API_KEY"}
    report = home.attempt("doctor").stdout
    assert [key for key in keys.values() if key not in report] == []
    for name, key in keys.items():
        service.will(SUCCESS[name])
        assert f"pegboard secret set {key}" in agent.error(CALLS[name])
        home.cli("secret", "set", key, stdin=KEY)
        agent.text(CALLS[name])
        assert {KEY, f"Bearer {KEY}"} & set(service.request.headers.values())
