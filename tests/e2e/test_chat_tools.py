"""A chat's calls take the one call path, within its selection and its capabilities."""

import pytest

from chat_script import Call, Say, run
from chat_support import Provider, Window, cli_chat, configure, keep_on_loopback
from helpers import audit, calls, tool
from support.waiting import until
from web_services import Service, pointed_at, reply

DONE = [Say("Done")]
modes = pytest.mark.parametrize("is_direct", [False, True], ids=["run", "direct"])


@pytest.fixture(scope="module")
def site(shared_home):
    site = Service(shared_home)
    site.pages["/tides"] = reply("High water at noon", content_type="text/plain")
    site.will(
        reply('<div class="result web-result"><a class="result__a" href="https://b.test/">Tides</a></div>')
    )
    return site


@pytest.fixture(scope="module")
def provider(shared_home, site):
    keep_on_loopback(shared_home)
    provider, names = Provider(shared_home), ["look", "wipe", "banned", "count"]
    allowed = shared_home.write(shared_home.root / "allowed/note.txt", "For agents").parent
    configure(
        shared_home,
        {"local": provider},
        servers={"probe": shared_home.probe(), "disk": shared_home.catalog("disk", list(map(tool, names)))},
        alias={"say": "probe.echo"},
        snippets={"say": {"body": "probe.echo(text='x')"}},
        profiles={"narrow": {"allow": ["disk:look"]}},
        policy={"deny": ["disk:banned"], "approval_required": ["disk:wipe"]},
        tools=pointed_at(site, webfetch={"allow_private": True}, file={"allowed_dirs": [str(allowed)]}),
    )
    shared_home.settle()
    return provider


@pytest.fixture(scope="module")
def window(shared_home, provider):
    return Window(shared_home)


def call(is_direct, name, **arguments):
    return Call(name.replace(".", "_"), arguments) if is_direct else run(f"{name}(**{arguments!r})")


@pytest.fixture
def use(window, provider):
    """The result of one call in a new chat."""

    def use(made, **settings):
        provider.will([made], DONE)
        chat = window.chat("local", is_direct=made.name != "run", **settings)
        assert chat.send()["text"] == "Done"
        (result,) = chat.results()
        assert provider.requests[1].texts("result") == [result["text"]]
        return result

    return use


def test_the_model_gets_run_or_the_selected_tools(shared_home, provider):
    def offered(*flags):
        provider.will(DONE)
        shared_home.cli(*cli_chat("local", *flags, "Hi"))
        return sorted(provider.request.tools)

    assert offered() == offered("--tool", "disk.*") == ["run"]
    assert offered("--no-tools") == offered("--no-tools", "--expose", "direct") == []
    assert offered("--expose", "direct", "--tool", "disk.*", "--tool", "probe.echo") == [
        *["disk_count", "disk_look", "disk_wipe", "probe_echo"]
    ]
    assert {name.split("_")[0] for name in offered("--expose", "direct")} == {"disk", "probe"}
    assert {
        name.split("_")[0] for name in offered("--expose", "direct", "--no-tools", "--with", "memory")
    } == {"mem"}


@pytest.mark.parametrize(
    "route",
    [
        "probe.echo(text='x')",
        "say(text='x')",
        "$say",
        "ot.call(name='probe.echo', args=dict(text='x'), validate=False)",
        "ot.parallel(calls=[('probe.echo', dict(text='x'))])",
    ],
)
def test_the_selector_holds_inside_run(shared_home, use, route):
    before = len(calls(shared_home))
    assert "not among this chat's tools" in use(run(route), tools=["probe.pid"])["text"]
    assert len(calls(shared_home)) == before
    use(run(route), tools=["probe.echo"])
    assert calls(shared_home)[before:] == ["echo"]


def test_help_and_the_prompt_show_the_selection_only(provider, use):
    shown = use(run("[ot.tools(), ot.packs(), ot.help(query='returns its text')]"), tools=["probe.pid"])[
        "text"
    ]
    assert "probe.pid" in shown and "probe.echo" not in shown and "disk" not in shown
    assert not provider.requests[0].holds("disk")


def test_a_chat_cannot_operate_a_server_outside_its_selection(shared_home, use):
    starts = len(shared_home.journal("start", "disk"))
    assert use(run("ot.server(restart='disk')"), tools=["probe.pid"])["is_error"]
    assert len(shared_home.journal("start", "disk")) == starts


@modes
def test_a_new_selection_counts_from_the_next_turn(window, provider, is_direct):
    chat = window.chat("local", is_direct=is_direct)
    for tools in (["disk.look"], ["disk.count"], ["disk.*"]):
        chat.change(tools=tools)
        provider.will([call(is_direct, "disk.look")], DONE)
        chat.send()
    assert [result["is_error"] for result in chat.results()] == [False, True, False]


@modes
def test_a_denied_tool_stays_denied_when_selected(shared_home, use, is_direct):
    assert use(call(is_direct, "disk.banned"), tools=["disk.banned", "disk.look"])["is_error"]
    assert "banned" not in calls(shared_home, "disk")


@modes
def test_a_profile_limits_the_chat(shared_home, provider, is_direct):
    before = len(calls(shared_home, "disk"))
    provider.will([call(is_direct, "disk.look"), call(is_direct, "disk.count")], DONE)
    mode = "direct" if is_direct else "run"
    shared_home.cli("--profile", "narrow", *cli_chat("local", "--expose", mode, "--tool", "disk.*", "Hi"))
    assert calls(shared_home, "disk")[before:] == ["look"]
    assert provider.requests[0].tools == ["disk_look" if is_direct else "run"]


def test_the_default_profile_limits_the_window_s_chats(home):
    keep_on_loopback(home)
    provider = Provider(home)
    rules = {"profiles": {"narrow": {"allow": ["probe:pid"]}}, "policy": {"default_profile": "narrow"}}
    configure(home, {"local": provider}, servers={"probe": home.probe()}, **rules)
    home.settle()
    window = Window(home)
    provider.will([run("probe.pid()\nprobe.echo(text='x')")], DONE)
    chat = window.chat("local", tools=None)
    chat.send()
    assert calls(home) == ["pid"] and "narrow" in chat.results()[0]["text"]
    assert [each["name"] for each in window("chat_offer", provider="local")["tools"]] == ["probe.pid"]


@modes
@pytest.mark.parametrize("decision", ["once", "deny", "stop"])
def test_a_call_waits_for_approval(shared_home, window, provider, is_direct, decision):
    before = len(calls(shared_home, "disk"))
    provider.will([call(is_direct, "disk.wipe")], DONE)
    chat = window.chat("local", is_direct=is_direct, tools=["disk.*"])
    chat.begin()
    (approval,) = until(lambda: window("list_approvals"))
    assert (approval["client"], approval["tool"], len(calls(shared_home, "disk"))) == (
        "chat",
        "disk.wipe",
        before,
    )
    if decision == "stop":
        assert chat.stop()["ending"] == "stopped"
        until(lambda: not window("list_approvals"))
    else:
        window("answer_approval", id=approval["id"], decision=decision)
        assert chat.finish()["text"] == "Done"
        assert chat.results()[0]["is_error"] == (decision == "deny")
    assert calls(shared_home, "disk")[before:] == (["wipe"] if decision == "once" else [])


@modes
def test_a_call_is_in_the_audit_log_activity_and_stats(shared_home, window, use, is_direct):
    def counted():
        return shared_home.value("ot.stats(tool='disk.count')")["total_calls"]

    before = counted()
    use(call(is_direct, "disk.count"), tools=["disk.count"])
    event = [each for each in audit(shared_home) if each["toolId"] == "disk:count"][-1]
    assert (event["client"], event["decision"], event["status"]) == ("chat", "allowed", "ok")
    newest = window("list_runs", text="", client="chat", failed_only=False, offset=0, limit=1)["runs"][0]
    assert [each["tool"] for each in window("read_run", id=newest["id"])["calls"]] == ["disk.count"]
    assert counted() == before + 1


@modes
def test_a_large_result_does_not_flood_the_model(use, is_direct):
    text = use(call(is_direct, "probe.repeat", text="line\n", times=200_000), tools=["probe.*"])["text"]
    assert len(text) < 210_000 and ("Cut at 200 KB" if is_direct else "handle") in text


@modes
def test_memory_is_one_notebook_for_all_chats(shared_home, use, is_direct):
    topic, memory = f"garden{is_direct}".lower(), {"capabilities": ["memory"]}
    assert not use(call(is_direct, "mem.write", topic=topic, content="Water the ferns"), **memory)["is_error"]
    reading = call(is_direct, "mem.read", topic=topic)
    assert "ferns" in use(reading, **memory)["text"]
    assert "ferns" in shared_home.cli("run", f"mem.read(topic={topic!r})")
    assert use(reading, tools=["*"])["is_error"]


@modes
def test_filesystem_reaches_the_chat_s_folder_only(shared_home, use, is_direct):
    folder = shared_home.write(shared_home.root / f"chat-{is_direct}/in.txt", "Inside").parent
    outside = shared_home.write(shared_home.project / "out.txt", "Outside")
    (folder / "link.txt").symlink_to(outside)
    settings = {"capabilities": ["filesystem"], "folder": str(folder)}
    assert "Inside" in use(call(is_direct, "file.read", path="in.txt"), **settings)["text"]
    use(call(is_direct, "file.write", path="new.txt", content="New"), **settings)
    assert (folder / "new.txt").read_text() == "New"
    for path in (outside, "../project/out.txt", "link.txt", shared_home.config):
        assert use(call(is_direct, "file.read", path=str(path)), **settings)["is_error"], path
    assert use(call(is_direct, "file.read", path="in.txt"), tools=["*"], folder=str(folder))["is_error"]
    for path in ("out.txt", outside):
        assert use(call(is_direct, "file.read", path=str(path)), capabilities=["filesystem"])["is_error"]


def test_the_folders_that_agents_may_reach_are_not_a_chat_s(shared_home, use):
    reading = run(f"file.read(path='{shared_home.root}/allowed/note.txt')")
    assert use(reading, capabilities=["filesystem"], folder=str(shared_home.project))["is_error"]


@modes
def test_the_web_packs_stand_in_where_a_provider_has_no_tools_of_its_own(use, site, is_direct):
    fetch = call(is_direct, "webfetch.fetch", url=f"{site.url}/tides")
    search = call(is_direct, "web.search", query="tides")
    assert "High water" in use(fetch, capabilities=["web_fetch"])["text"]
    assert "https://b.test/" in use(search, capabilities=["web_search"])["text"]
    before = len(site.requests)
    assert use(fetch, capabilities=["web_search"], tools=["*"])["is_error"]
    assert use(search, capabilities=["web_fetch"], tools=["*"])["is_error"]
    assert len(site.requests) == before


def test_the_offer_has_the_tools_to_choose_and_what_they_cost(window, provider):
    offer = window("chat_offer", provider="local", is_direct=True, tools=["disk.*"])
    names = {each["name"] for each in offer["tools"]}
    assert "probe.echo" in names and not names & {"disk.banned", "mem.read", "file.read", "ot.help"}
    chosen = [each for each in offer["tools"] if each["is_selected"]]
    assert sorted(each["name"] for each in chosen) == ["disk.count", "disk.look", "disk.wipe"]
    assert 0 < offer["direct_tokens"] == sum(each["tokens"] for each in chosen) < offer["run_tokens"]
    problems = {each["capability"]: each["problem"] for each in offer["capabilities"] if each["problem"]}
    assert problems == {"filesystem": "Choose a folder."}
