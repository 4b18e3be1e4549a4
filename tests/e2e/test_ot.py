"""Discovery and operations in the `ot` pack, at each info level."""

import ast

import pytest
import yaml

from agent import Agent
from helpers import tool

NODE = {"type": "object", "properties": {"label": {"type": "string"}, "child": {"$ref": "#/properties/tree"}}}
ORDER = tool(
    "place-order",
    "Orders a product.",
    ["sku"],
    sku={"type": "string", "description": "The product's code"},
    speed={"type": "string", "enum": ["slow", "fast"], "default": "slow"},
    tree=NODE,
)
TOOL_NAMES = ["my_shop.list_stock", "my_shop.place_order"]
PARAMS = {
    "p": {"required": True, "description": "What to buy"},
    "quiet": {"default": False, "description": "Say nothing"},
    "speed": {"default": "slow", "description": "How soon"},
}
BODY = "my_shop.place_order(sku='{{ p }}', speed='{{ speed }}')"
LISTINGS = ["tools", "packs", "servers", "aliases", "snippets", "skills"]


@pytest.fixture(scope="module")
def config(shared_home):
    tools = [ORDER, tool("list_stock", "Lists what is in the warehouse.")]
    topics = [{"pattern": "build:*", "file": "logs/builds.md"}, {"pattern": "b*", "file": "other.md"}]
    return {
        "servers": {
            "my-shop": shared_home.catalog(
                "shop", tools, description="A shop", instructions="Check stock first"
            ),
            "closed": {"command": "true", "enabled": False},
        },
        "alias": {"order": "my_shop.place_order", "about": "ot.version"},
        "snippets": {"buy": {"description": "Purchase one thing", "params": PARAMS, "body": BODY}},
        "tools": {"msg": {"topics": topics}},
    }


SHOP = {"name": "my_shop", "description": "A shop"}
SERVER = {"name": "my-shop", "type": "stdio", "enabled": True, "status": "connected", "state": "connected"}
ORDER_INFO = {"name": TOOL_NAMES[1], "description": "Orders a product."}
BUILT_IN_PACKS = (
    "brave context7 convert db excel file ground image mem node ot ot_context ot_forge ot_llm ot_timer "
    "package ripgrep shell tavily util web webfetch"
).split()
BUY = {"name": "buy", "description": "Purchase one thing"}


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("tools(pattern='SHOP', info='min')", TOOL_NAMES),
        ("tools(pattern='place')", [ORDER_INFO]),
        ("tools(pattern='place', info='full')", [ORDER_INFO | {"source": "mcp:my-shop"}]),
        ("tools(pattern='nothing like it')", []),
        ("packs(info='min')", sorted([*BUILT_IN_PACKS, "my_shop"])),
        ("packs(pattern='shop')", [SHOP]),
        (
            "packs(pattern='shop', info='full')",
            [SHOP | {"source": "mcp:my-shop", "instructions": "Check stock first", "tool_names": TOOL_NAMES}],
        ),
        (
            "pack_info(name='my-shop', info='min')",
            {"name": "my_shop", "source": "mcp:my-shop", "tool_names": TOOL_NAMES},
        ),
        (
            "pack_info(name='my_shop', info='full')",
            SHOP | {"source": "mcp:my-shop", "instructions": "Check stock first", "tool_names": TOOL_NAMES},
        ),
        ("servers(info='min')", ["closed", "my-shop"]),
        (
            "servers()",
            [
                {
                    "name": "closed",
                    "type": "stdio",
                    "enabled": False,
                    "status": "disconnected",
                    "state": "disabled",
                },
                SERVER,
            ],
        ),
        ("aliases(info='min')", ["about", "order"]),
        ("aliases(pattern='PLACE')", [{"name": "order", "target": TOOL_NAMES[1]}]),
        ("aliases(pattern='ord', info='full')", [ORDER_INFO | {"name": "order", "target": TOOL_NAMES[1]}]),
        ("snippets(pattern='purchase', info='min')", ["buy"]),
        ("snippets(pattern='buy')", [BUY]),
        ("snippets(pattern='buy', info='full')", [BUY | {"params": PARAMS}]),
        ("snippet_info(name='buy', info='min')", BUY | {"params": list(PARAMS)}),
        (
            "snippet_info(pattern='buy')",
            [BUY | {"params": PARAMS, "body": BODY, "example": '$buy p="..." speed=slow'}],
        ),
        ("skills(info='min')", ["ot-chrome-devtools-mcp", "ot-github-mcp", "ot-playwright-mcp", "ot-ref"]),
    ],
)
def test_listings(agent, call, expected):
    assert agent.value(f"ot.{call}") == expected


@pytest.mark.parametrize(
    ("call", "keys"),
    [
        ("tool_info(name='my_shop.place_order', info='min')", "name signature args"),
        ("tool_info(pattern='place')[0]", "name signature args description source"),
        ("skills(pattern='ref')[0]", "name description"),
        ("skills(pattern='ref', info='full')[0]", "name description tags source"),
        ("config()", "aliases snippets servers include tools_dir"),
        ("search(query='order')[0]", "name description signature score pack wire_name"),
        ("security(check='os')", "pattern status category reason"),
    ],
)
def test_exact_keys(agent, call, keys):
    assert set(agent.value(f"ot.{call}")) == set(keys.split())


@pytest.mark.parametrize(
    ("call", "keys"),
    [
        (
            "tool_info(name='my_shop.place_order', info='full')",
            "name signature args description source returns example",
        ),
        (
            "servers(pattern='shop', info='full')[0]",
            "name type enabled status state call_as instructions tools command",
        ),
        ("snippet_info(name='buy', info='full')", "name description params body example file"),
        ("security()", "builtins imports calls dunders tool_namespaces"),
        ("version(info='full')", "version"),
        ("health(info='full')", "version python cwd registry proxy search"),
    ],
)
def test_keys_at_least(agent, call, keys):
    assert set(agent.value(f"ot.{call}")) >= set(keys.split())


def test_a_signature_is_enough_for_a_first_call(agent):
    info = agent.value("ot.tool_info(name='my_shop.place_order', info='full')")
    (function,) = ast.parse(f"def {info['signature'].removeprefix('my_shop.')}: ...").body
    assert [each.arg for each in function.args.args + function.args.kwonlyargs] == ["sku", "speed", "tree"]
    assert all(part in info["signature"] for part in ("'fast'", "= 'slow'", "label", "child"))
    assert "sku: The product's code" in info["args"]
    assert agent.value(info["example"])["tool"] == "place-order"


@pytest.mark.parametrize("function", [*LISTINGS, "help", "stats", "health", "version"])
def test_another_info_level_is_an_error_that_lists_them(agent, function):
    error = agent.error(f"ot.{function}(info='loud')")
    assert "default" in error and "full" in error


@pytest.mark.parametrize(
    ("call", "suggestion"),
    [
        ("tool_info(name='my_shop.plase_order')", "place_order"),
        ("pack_info(name='my_shpo')", "shop"),
        ("snippet_info(name='buyy')", "Did you mean"),
        ("skills(name='ot-rfe')", "ot-ref"),
        ("server(status='closde')", "closed"),
    ],
)
def test_an_unknown_name_gets_suggestions(agent, call, suggestion):
    error = agent.error(f"ot.{call}")
    assert "[NOT_FOUND]" in error and suggestion in error


@pytest.mark.parametrize(
    ("call", "parts"),
    [
        ("help()", ["ot.tools(", "ot.help(", "my_shop"]),
        ("help(query='my-shop')", ["stdio", "connected", "Check stock first", *TOOL_NAMES]),
        ("help(query='closed')", ["ot.server(enable="]),
        ("help(query='my_shop.place_order')", ["my_shop.place_order(", "The product's code", "Example"]),
        ("help(query='ot')", ["ot.result", "ot.stats"]),
        ("help(query='$buy')", ["What to buy", '$buy p="..."']),
        ("help(query='order')", ["my_shop.place_order", "Orders a product."]),
        ("help(query='purchase a product')", ["Tools", "my_shop.place_order(", "Snippets", "$buy"]),
        ("help(query='zzzzqqq')", ["ot.tools("]),
        ("pack_info(name='my_shop')", ["# ", "Check stock first", *TOOL_NAMES]),
        ("skills(name='ot-ref')", ["ot.help(", "ot.result(", "ot.parallel("]),
        ("server()", ["my-shop", "closed"]),
        ("server(status='my-shop')", ["connected", "2"]),
    ],
)
def test_pages(agent, call, parts):
    page = agent.text(f"ot.{call}")
    assert [part for part in parts if part not in page] == [], page


def test_search_hits_grow_with_the_info_level(agent):
    pages = [agent.text(f"ot.help(query='a product', info={info!r})") for info in ("min", "default", "full")]
    shown = [
        [part in page for part in ("place_order", "Orders a product.", "product's code")] for page in pages
    ]
    assert shown == [[True, False, False], [True, True, False], [True, True, True]]


def test_two_server_actions_are_an_error(agent):
    assert agent.error_code("ot.server(enable='closed', restart='my-shop')") == "INVALID_PARAMETERS"
    assert not agent.value("ot.servers(pattern='closed')")[0]["enabled"]


def test_health_and_version(agent, shared_home):
    health = agent.value("ot.health()")
    assert health["version"] == agent.text("ot.version()") == shared_home.cli("--version").split()[1]
    assert health["cwd"] == str(shared_home.project)
    assert health["registry"] == {"status": "ok", "tool_count": len(agent.value("ot.tools(info='min')"))}
    assert (health["proxy"]["status"], health["search"]) == ("ok", {"mode": "lexical", "pending": 0})


def test_tracebacks_are_for_the_client_that_asked(agent, shared_home):
    code, other = "def outer():\n    inner()\ndef inner():\n    1 / 0\nouter()", Agent(shared_home)
    other.text("ot.debug(enable=True)")
    assert "in outer" in other.error(code) and "Traceback" not in agent.error(code)
    other.text("ot.debug(line_limit=1)")
    assert "in inner" in other.error(code) and "in outer" not in other.error(code)
    other.text("ot.debug(enable=False)")
    assert "Traceback" not in other.error(code)


def test_debug_adds_facts_when_asked(agent, shared_home):
    other = Agent(shared_home, env={"OT_CWD": str(shared_home.project), "SOME_TOKEN": "not-for-the-model"})
    assert list(other.value("ot.debug()")) == ["enabled", "line_limit"]
    report = other.value("ot.debug(verbose=True, env_vars=True, dependencies=True)")
    version = other.value("ot.version(info='full')")
    assert report["version"] == {"version": version["version"]}
    assert report["dependencies"] == {"python": version["python"]}
    assert report["paths"]["config_file"] == str(shared_home.config)
    assert report["config"]["aliases"] == len(other.value("ot.aliases()"))
    assert report["system"]["pid"] == shared_home.engine_processes()[0].pid
    assert report["env"]["OT_CWD"] == str(shared_home.project)
    assert set(report["env"]) <= {"OT_CWD", "PEGBOARD_HOME", "PEGBOARD_LOG"}


def test_list_is_another_word_for_min(agent):
    assert agent.value("ot.skills(info='list')") == agent.value("ot.skills(info='min')")
    assert list(agent.value("ot.stats(info='list')")) == list(agent.value("ot.stats(info='min')"))


def test_notify_appends_to_the_first_matching_topic(agent, shared_home):
    file, messages = shared_home.folder / "logs/builds.md", ["green", "two\n---\nlines: é"]
    for message in messages:
        assert agent.text(f"ot.notify(topic='build:ci', message={message!r})") == f"OK: build:ci -> {file}"
    documents = list(yaml.safe_load_all(file.read_text()))
    assert [(each["topic"], each["message"], "ts" in each) for each in documents] == [
        ("build:ci", each, True) for each in messages
    ]
    assert not (shared_home.folder / "other.md").exists()
    assert agent.text("ot.notify(topic='deploy', message='x')") == "SKIP: no matching topic"


@pytest.mark.parametrize(
    ("check", "status", "category"),
    [
        ("json", "allowed", "imports"),
        ("os", "allowed", "imports"),
        ("importlib", "blocked", "imports"),
        ("len", "allowed", "builtins"),
        ("eval", "blocked", "builtins"),
        ("pickle.loads", "blocked", "calls"),
        ("__globals__", "blocked", "dunders"),
        ("__format__", "allowed", "dunders"),
    ],
)
def test_security_checks(agent, check, status, category):
    verdict = agent.value(f"ot.security(check={check!r})")
    assert (verdict["status"], verdict["category"]) == (status, category)
