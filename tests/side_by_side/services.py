"""Stand-ins for the web services. Each repeats what it was asked, so that a lost parameter is a difference.

A query with `nothing` in it finds nothing, and one with `refused` gets a 401.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from support.home import Json

NPM = {"react": "19.1.0", "lodash": "4.17.21"}
PYPI = {"flask": "3.1.2", "requests": "2.32.0"}
BRAVE_EXTRAS: dict[str, Json] = {
    "/res/v1/images/search": {"properties": {"url": "https://site.test/a.png", "width": 4, "height": 3}},
    "/res/v1/videos/search": {"video": {"duration": "01:00", "views": 1234}},
}


@dataclass
class Request:
    path: str
    # The query string and the JSON body together.
    arguments: Json

    def repeat(self, **defaults: object) -> str:
        """The named arguments, where they are not the service's defaults."""
        given = {name: self.arguments.get(name) or default for name, default in defaults.items()}
        return "".join(f" {name}={value}" for name, value in given.items() if value != defaults[name])


@dataclass
class Refusal(Exception):
    status: int
    reason: str


def _hits(query: str, count: int) -> range:
    if "refused" in query:
        raise Refusal(401, "The key is not valid")
    return range(1, 1 if "nothing" in query else min(count, 3) + 1)


def brave(request: Request) -> Json:
    query = request.arguments["q"]
    safe = "strict" if "images" in request.path else "moderate"
    asked = request.repeat(country="US", search_lang="en", safesearch=safe, offset="0", freshness=None)
    results = [
        {
            "title": f"{query} {n}{asked}",
            "url": f"https://site.test/{n}",
            "description": f"About {n}",
            "age": f"{n} days ago",
            "page_age": f"2024-01-0{9 - n}T00:00:00",
            "meta_url": {"hostname": "site.test"},
            "source": "site.test",
        }
        | BRAVE_EXTRAS.get(request.path, {})
        for n in _hits(query, int(request.arguments.get("count", 20)))
    ]
    return {"web": {"results": results}} if "/web/" in request.path else {"results": results}


def _marked_words(prompt: object) -> str:
    """The programs word their prompts differently, so only a script's own words, `zz…`, are repeated."""
    return " ".join(sorted(set(re.findall(r"zz[a-z0-9]+", json.dumps(prompt)))))


def gemini(request: Request) -> Json:
    words = _marked_words([request.path, request.arguments])
    sources = [{"web": {"uri": f"https://site.test/{n}", "title": f"Source {n}"}} for n in _hits(words, 2)]
    answer = {"role": "model", "parts": [{"text": f"About {words}."}]}
    grounding = {"groundingChunks": sources + sources}
    return {"candidates": [{"content": answer, "finishReason": "STOP", "groundingMetadata": grounding}]}


def tavily(request: Request) -> Json:
    if request.path == "/search":
        return _tavily_search(request)
    if request.path == "/extract":
        urls, asked = request.arguments["urls"], request.repeat(extract_depth="basic", format="markdown")
        read = [{"url": url, "raw_content": f"Text of {url}{asked}"} for url in urls if "gone" not in url]
        failed = [{"url": url, "error": "Not found"} for url in urls if "gone" in url]
        return {"results": read, "failed_results": failed}
    if request.path == "/research":
        # The published API has `request_id` alone, but OneTool stops without `id`.
        task = request.arguments["model"]
        return {"request_id": task, "id": task, "status": "pending"}
    model = request.path.removeprefix("/research/")
    sources = [{"title": "Source 1", "url": "https://site.test/1"}]
    return {"request_id": model, "status": "completed", "content": f"A report by {model}", "sources": sources}


def _tavily_search(request: Request) -> Json:
    query = request.arguments["query"]
    asked = request.repeat(search_depth="basic", topic="general", time_range=None)
    asked += request.repeat(days=3, include_domains=None, exclude_domains=None)
    results = [
        {"title": f"{query} {n}", "url": f"https://site.test/{n}", "content": f"About {n}", "score": 1 / n}
        for n in _hits(query, request.arguments.get("max_results", 5))
    ]
    return {"answer": f"About {query}{asked}.", "results": results, "usage": {"credits": 1}}


def context7(request: Request) -> Json | str:
    query = request.arguments["query"]
    if request.path.endswith("/search"):
        library = {"id": "/vercel/next.js", "title": "Next.js", "description": "A framework", "trustScore": 9}
        return {"results": [library for _ in _hits(query + request.arguments["libraryName"], 1)]}
    library_id = request.arguments["libraryId"]
    if not library_id.startswith("/vercel/next.js"):
        raise Refusal(404, "No such library")
    return f"{query} in {library_id}" if _hits(query, 1) else ""


def chat(request: Request) -> Json | str:
    words = _marked_words(request.arguments["messages"])
    _hits(words, 1)
    model = request.arguments["model"]
    text = f"{model} read {words}"
    if "zzsecond" in words:
        text = f"1. {text}\n2. The second answer"
    elif "response_format" in request.arguments:
        text = json.dumps({"text": text})
    message = {"role": "assistant", "content": text}
    about = {"id": "1", "created": 1, "model": model}
    if request.arguments.get("stream"):
        chunk = about | {"choices": [{"index": 0, "delta": message, "finish_reason": "stop"}]}
        return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    return about | {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}], "usage": usage}


def npm(request: Request) -> Json:
    name = request.path.strip("/")
    if name not in NPM:
        raise Refusal(404, "Not found")
    release = {"name": name, "version": NPM[name], "dist": {}}
    return {"name": name, "dist-tags": {"latest": NPM[name]}, "versions": {NPM[name]: release}}


def pypi(request: Request) -> Json | str:
    _, api, name, *_ = request.path.split("/")
    if name not in PYPI:
        raise Refusal(404, "Not found")
    wheel = f"{name}-{PYPI[name]}-py3-none-any.whl"
    return f'<a href="{wheel}">{wheel}</a>' if api == "simple" else {"info": {"version": PYPI[name]}}


def openrouter(_: Request) -> Json:
    prices = {"prompt": "0.000003", "completion": "0.000015"}
    same = {"context_length": 8000, "pricing": prices, "architecture": {"modality": "text->text"}}
    names = {"acme/small-1": "Acme Small", "acme/small-2": "Acme Small 2", "other/large": "Other Large"}
    models = [
        {"id": model, "name": name, "created": 1_700_000_000 + age * 86_400} | same
        for age, (model, name) in enumerate(names.items())
    ]
    return {"data": models}


HOSTS: dict[str, Callable[[Request], Json | str]] = {
    "api.search.brave.com": brave,
    "generativelanguage.googleapis.com": gemini,
    "api.tavily.com": tavily,
    "context7.com": context7,
    "chat.test": chat,
    "registry.npmjs.org": npm,
    "pypi.org": pypi,
    "openrouter.ai": openrouter,
}
