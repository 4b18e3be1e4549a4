"""`webfetch` against loopback sites."""

import threading

import pytest

from agent import Agent
from documents import line, pdf
from web_services import SILENCE, Service, reply

PROSE = "The tide comes in twice a day, and the keeper writes down its height in a book. " * 4
ARTICLE = f"""<!doctype html><html><head><title>Tides</title><meta name="author" content="Ada">
<script>tracker()</script></head><body><nav><a href="/">Home</a> <a href="/shop">Shop</a></nav>
<article><h1>Tides</h1><p>{PROSE}See <a href="../tables">the almanac</a>, <b>daily</b>.</p>
<h2>Heights</h2><p>{PROSE}<img src="gauge.png" alt="Gauge"></p>
<table><thead><tr><th>Port</th><th>Metres</th></tr></thead><tr><td>Brest</td><td>7.5</td></tr></table>
<pre><code class="language-python">if high:\n    sail()</code></pre></article>
<footer>Cookie policy</footer></body></html>"""


@pytest.fixture(scope="module")
def site(shared_home):
    site = Service(shared_home)
    site.pages["/sea/tides"] = reply(ARTICLE)
    return site


@pytest.fixture(scope="module")
def config():
    return {"tools": {"webfetch": {"allow_private": True}}}


def fetch(site, path="/", **options):
    return f"webfetch.fetch(url='{site.url}{path}', **{ {'use_cache': False} | options })"


@pytest.mark.parametrize(
    ("options", "kept", "dropped"),
    [
        (
            {},
            ["# Tides\n", "## Heights", "**daily**", "| Brest", "```python\nif high:\n    sail()"],
            ["](", "<p>"],
        ),
        ({"include_links": True}, ["[the almanac]({}/tables)"], ["gauge.png"]),
        ({"include_images": True}, ["![Gauge]({}/sea/gauge.png)"], ["/tables"]),
        ({"include_tables": False}, ["the almanac"], ["Brest"]),
        ({"output_format": "text"}, ["Tides\n", "the almanac, daily.", "Brest 7.5"], ["**", "#", "<p>"]),
        ({"output_format": "html"}, ["<b>daily</b>", "<td>Brest</td>"], ["<a ", "<img"]),
        ({"max_length": 20}, ["cut at 20 characters"], ["keeper"]),
    ],
)
def test_the_main_content(agent, site, options, kept, dropped):
    text = agent.text(fetch(site, "/sea/tides", **options))
    assert [part for part in kept if part.format(site.url) not in text] == [], text
    assert [part for part in [*dropped, "Shop", "Cookie", "tracker"] if part in text] == []


def test_a_reference_page_keeps_its_short_entries(agent, site):
    entries = "".join(
        f'<details><summary><h4>fn <a href="#m{n}">method_{n}</a>(<a href="/t">self</a>)</h4></summary>'
        f"<div><p>Gives value {n}.</p></div></details>"
        for n in range(200)
    )
    overview = f"<details><div>{f'<p>{PROSE}</p>' * 6}</div></details>"
    site.will(reply(f"<nav>Shop</nav><main>{overview}<div><div>{entries}</div></div></main>"))
    text = agent.text(f"' '.join(word for word in {fetch(site)}.split() if word in ('Gives', 'Shop'))")
    assert text.split() == ["Gives"] * 200


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<pre>if high:\n    sail()</pre>", "```\nif high:\n    sail()\n```"),
        ("<table><tr><td>Brest</td><td>7.5</td></tr><tr><td>Cork</td><td>4.1</td></tr></table>", "| 4.1"),
    ],
)
def test_plain_markup_keeps_its_structure(agent, site, markup, markdown):
    site.will(reply(f"<article><p>{PROSE * 2}</p>{markup}</article>"))
    assert markdown in agent.text(fetch(site))


def test_json_names_the_page_that_a_redirect_led_to(agent, site):
    site.will(reply(status=301, location="/next"), reply(status=302, location="sea/tides"))
    page = agent.value(fetch(site, output_format="json"))
    assert (page["url"], page["title"], page["author"]) == (f"{site.url}/sea/tides", "Tides", "Ada")
    assert PROSE.strip() in page["text"]


@pytest.mark.parametrize(
    ("kind", "template", "encoding", "words"),
    [
        ("text/html", "<p>{}</p>", "utf-8", "naïve 潮"),
        ("text/html; charset=ISO-8859-1", "<p>{}</p>", "cp1252", "café €5"),
        ("text/html; charset=ISO-8859-1", "{}", "cp1252", "café €5"),
        ('text/plain; charset="koi8-r"', "{}", "koi8-r", "прилив"),
        ("text/html", '<meta charset="Shift_JIS"><p>{}</p>', "shift_jis", "潮の満ち引き"),
        ("text/html", '<meta http-equiv=Content-Type content="text/html; charset=gb2312">{}', "gbk", "潮汐"),
        ("text/html; charset=utf-8", '<meta charset="latin1"><p>{}</p>', "utf-8", "café"),
        ("text/html", '<meta charset="utf-16"><p>{}</p>', "utf-8", "café"),
        ("text/html; charset=latin1", "<p>{}</p>", "utf-16", "café"),
        ("application/rss+xml", '<?xml version="1.0" encoding="ISO-8859-1"?><t>{}</t>', "latin-1", "café"),
    ],
)
def test_charsets(agent, site, kind, template, encoding, words):
    site.will(reply(template.format(words).encode(encoding), content_type=kind))
    assert words in agent.text(fetch(site))


@pytest.mark.parametrize(
    ("kind", "body"),
    [("application/json", '{"a":  "<b>"}'), ("text/markdown", "# a\n\n  <b>"), ("text/html", "")],
)
def test_other_text_comes_as_it_is(agent, site, kind, body):
    site.will(reply(body, content_type=kind))
    assert agent.value(f"[{fetch(site)}]") == [body]


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (reply(status=404), ["[NOT_FOUND]", "404"]),
        (reply(status=401), ["[NOT_AUTHORIZED]", "401"]),
        (reply(status=429, retry_after=90), ["[LIMIT_EXCEEDED]", "90 s"]),
        (reply(status=500), ["[TOOL_FAILED]", "500"]),
        (reply(status=302, location="/"), ["more than 10 times"]),
        (reply(status=302, location="data:text/plain,a"), ["Only http and https"]),
        (reply("GIF89a", content_type="image/gif"), ["image/gif", "not text"]),
        (reply("MZ", content_type="application/octet-stream"), ["octet-stream", "not text"]),
        (reply("<div>" * 600 + "a"), ["512 deep"]),
    ],
)
def test_failures(agent, site, answer, words):
    site.will(answer)
    error = agent.error(fetch(site))
    assert [word for word in words if word not in error] == [], error


def test_a_huge_page_is_refused(agent, site):
    site.will(reply(b"a" * (20 * 2**20 + 1), content_type="text/plain"))
    assert agent.error_code(fetch(site)) == "LIMIT_EXCEEDED"


def test_timeout(agent, site):
    site.will(SILENCE)
    assert agent.error_code(fetch(site, timeout=0.5)) == "TIMEOUT"


def test_the_cache_keeps_pages_and_no_failures(agent, site):
    site.will(reply(status=500), reply("<p>old</p>"), reply("<p>new</p>"))
    cached, fresh = fetch(site, "/news", use_cache=True), fetch(site, "/news")
    agent.error(cached)
    assert [agent.text(call) for call in (cached, cached, fresh, cached)] == ["old", "old", "new", "new"]
    assert len(site.requests) == 3


def test_a_batch_spares_the_other_pages(agent, site):
    site.will(reply(status=404))
    urls = [f"{site.url}/gone", f"{site.url}/sea/tides", "tides"]
    pages = agent.value(f"webfetch.fetch_batch(urls={urls}, max_length=7)")
    assert list(pages) == urls
    gone, found, malformed = pages.values()
    assert (gone["code"], found[:7], malformed["code"]) == ("NOT_FOUND", "# Tides", "INVALID_PARAMETERS")


def test_loopback_is_refused_however_it_is_spelt_even_when_cached(home):
    site = Service(home)
    site.will(reply("<p>inside</p>"))
    home.configure(tools={"webfetch": {"allow_private": True}})
    agent = Agent(home)
    assert agent.text(f"webfetch.fetch('{site.url}')") == "inside"
    home.configure()
    agent.text("ot.reload()")
    for host in ("127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"):
        error = agent.error(f"webfetch.fetch('{site.url.replace('127.0.0.1', host)}')")
        assert "[NOT_AUTHORIZED]" in error and "tools.webfetch.allow_private" in error
    assert len(site.requests) == 1


SENTENCES = (PROSE * 2).strip()
BLOG = f"""<html lang="en-GB"><head><title>Tides</title></head><body><nav>Shop</nav>
<article><h2>Heights</h2><p>{SENTENCES}</p>
<ul><li><b>Spring</b> tides, in <a href="/t">the table</a></li><li>Neap tides</li></ul>
<pre><code><span class="comment"># high</span></code></pre></article>
<section id="comments"><ol><li class="comment"><p>Well put.</p></li></ol><form>Your name</form></section>
<footer>Cookie policy</footer></body></html>"""
CODE = "```\n# high\n```"
POST = f"# Tides\n\n## Heights\n\n{SENTENCES}\n\n*   **Spring** tides, in the table\n*   Neap tides\n\n{CODE}"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, POST),
        ({"fast": True}, POST),
        ({"favor_precision": True}, POST),
        ({"target_language": "EN"}, POST),
        ({"max_length": 0}, POST),
        ({"favor_recall": True}, f"{POST}\n\nCookie policy"),
        ({"include_comments": True}, f"{POST}\n\n## Comments\n\n1.  Well put."),
        (
            {"include_formatting": False, "include_links": True},
            f"Tides\n\nHeights\n\n{SENTENCES}\n\nSpring tides, in [the table](URL/t)\n\nNeap tides\n\n{CODE}",
        ),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_what_is_kept_of_a_post(agent, site, options, expected):
    site.will(reply(BLOG))
    assert agent.value(f"[{fetch(site, **options)}]") == [expected.replace("URL", site.url)]


@pytest.mark.parametrize("option", ["fast", "favor_precision"])
def test_one_try_that_finds_no_article_says_so(agent, site, option):
    site.will(reply('<div class="sidebar"><p>High water at noon.</p></div>'))
    assert agent.text(fetch(site)) == "High water at noon."
    assert "Leave out fast and favor_precision" in agent.error(fetch(site, **{option: True}))


def test_precision_and_recall_exclude_each_other(agent, site):
    site.will(reply(BLOG))
    both = "favor_precision=True, favor_recall=True"
    assert agent.error_code(f"webfetch.fetch('{site.url}', {both})") == "INVALID_PARAMETERS"
    assert agent.error_code(f"webfetch.fetch_batch(['{site.url}'], {both})") == "INVALID_PARAMETERS"
    assert site.requests == []


@pytest.mark.parametrize(
    ("answer", "is_refused"),
    [
        (reply('<html lang="de"><p>a</p>', content_language="en"), True),
        (reply('<meta http-equiv="Content-Language" content="de"><p>a</p>'), True),
        (reply("a", content_type="text/plain", content_language="de"), True),
        (reply("<p>a</p>", content_language="de, en-US"), False),
        (reply("<p>a</p>"), False),
    ],
)
def test_a_page_that_declares_another_language_is_refused(agent, site, answer, is_refused):
    site.will(answer)
    call = fetch(site, target_language="en")
    assert "its language is de, not en" in agent.error(call) if is_refused else agent.text(call) == "a"


def test_metadata(agent, site):
    site.will(reply(status=301, location="/next"), reply("a", 203, content_type="text/plain"))
    page = agent.value(fetch(site, output_format="json", include_metadata=True))
    plain = {
        "url": f"{site.url}/next",
        "title": None,
        "author": None,
        "date": None,
        "site": None,
        "text": "a",
    }
    assert page == plain | {"status_code": 203, "final_url": f"{site.url}/next", "content_type": "text/plain"}
    assert agent.value(fetch(site, "/next", output_format="json")) == plain


def test_a_batch_takes_labels_and_fetches_max_workers_at_once(agent, site):
    everyone = threading.Barrier(7, timeout=20)

    def once_all_have_asked(request):
        everyone.wait()
        return reply(request.path, content_type="text/plain")

    site.will(once_all_have_asked)
    urls = [(f"{site.url}/at-once/{n}", f"Page {n}") for n in range(7)]
    pages = agent.value(f"webfetch.fetch_batch({urls}, max_workers=7)")
    assert pages == {f"Page {n}": f"/at-once/{n}" for n in range(7)}
    twins = [(f"{site.url}/a", "Page"), (f"{site.url}/b", "Page")]
    assert "Two different items have the label Page" in agent.error(f"webfetch.fetch_batch({twins})")


def test_a_rule_about_urls_sees_a_labelled_one(home):
    site = Service(home)
    site.will(reply("<p>a</p>"))
    rule = f'webfetch:fetch_batch(urls="{site.url}/private/*")'
    policy = {"approval_required": [rule], "approval_timeout": 0.1}
    home.configure(tools={"webfetch": {"allow_private": True}}, policy=policy)
    agent = Agent(home)
    assert agent.value(f"webfetch.fetch_batch([('{site.url}/open', 'A')])") == {"A": "a"}
    assert "approv" in agent.error(f"webfetch.fetch_batch([('{site.url}/private/b', 'B')])").lower()
    assert site.request.path == "/open"


@pytest.mark.parametrize("kind", ["application/pdf", "application/octet-stream", "text/html"])
def test_a_pdf_comes_as_convert_reads_it(agent, shared_home, site, kind):
    file = pdf(line("High water at noon."))
    shared_home.write(shared_home.project / "tides.pdf", file)
    site.will(reply(file, content_type=kind))
    fetched, converted = agent.value(f"[{fetch(site)}, convert.text('tides.pdf')]")
    assert fetched == converted and "High water at noon." in fetched


def test_a_damaged_pdf_is_refused_by_its_path(agent, site):
    site.will(reply(b"%PDF-1.4 and no more", content_type="application/pdf"))
    error = agent.error(fetch(site, "/tides.pdf"))
    assert "/tides.pdf: " in error and "damaged" in error
