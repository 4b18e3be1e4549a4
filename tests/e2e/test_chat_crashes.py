"""A chat outlives its engine, its client and a provider that fails."""

import signal
import socket
import subprocess

import pytest

from chat_script import Call, Hold, Say, Think, run
from chat_support import Chat, Provider, Window, cli_chat, configure, keep_on_loopback
from helpers import Gate, query
from support.paths import PEGBOARD
from support.waiting import PATIENCE, until

FIRST_TURN = [("user", "One"), ("model", "Hello")]


@pytest.fixture
def provider(home):
    """Chat 1 has had a turn with it."""
    keep_on_loopback(home)
    provider = Provider(home, "anthropic")
    configure(home, {"local": provider}, servers={"probe": home.probe()})
    home.cli(*cli_chat("local", "One"))
    return provider


def begin(home, text):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # Tests that a shell starts in the background ignore SIGINT, and a child would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return home.spawn(PEGBOARD, "chat", "--continue", 1, text, **pipes)


def go_on(home, provider):
    """The history that the model then gets."""
    provider.will([Say("Back")])
    assert home.cli("chat", "--continue", 1, "Three") == "Back\n"
    return [entry for entry in provider.request.history if entry[0] != "system"]


def test_a_kill_in_mid_reply_loses_no_earlier_message(home, provider):
    hold, thought, database = Hold(), Think("Hm"), home.data_dir() / "pegboard.db"
    provider.will([thought, run("'ke' + 'pt'")], [Say("So far"), hold])
    terminal = begin(home, "Two")
    assert terminal.stdout.read(6) == b"So far"
    home.kill_engine()
    assert terminal.wait(PATIENCE) != 0 and b"saved up to here" in terminal.stderr.read()

    chat = Chat(Window(home), 1)
    assert not chat.read()["is_replying"]
    assert chat.texts[:4] == ["One", "Hello", "Two", ""] and "So far".startswith(chat.texts[4])
    assert [message["ending"] for message in chat.messages[3:]] == ["complete", None]
    history = go_on(home, provider)
    assert history[:4] == [*FIRST_TURN, ("user", "Two"), ("call", "run", {"command": "'ke' + 'pt'"})]
    assert "kept" in history[4][1] and history[-1] == ("user", "Three")
    assert provider.request.holds(thought.signature)
    assert query(database, "PRAGMA integrity_check") == [("ok",)]


def test_the_text_of_a_stalled_reply_is_stored(home, provider):
    database = home.data_dir() / "pegboard.db"
    provider.will([Say("So far"), Hold()])
    begin(home, "Two")
    until(lambda: query(database, "SELECT 1 FROM chat_messages WHERE message ->> 'text' = 'So far'"), 15)
    home.kill_engine()
    assert go_on(home, provider) == [*FIRST_TURN, ("user", "Two"), ("model", "So far"), ("user", "Three")]


def test_a_kill_in_mid_call_keeps_finished_results_and_repeats_no_call(home, provider):
    gate, chat = Gate(home), Chat(Window(home), 1)
    provider.will([run(gate.call), run("'ke' + 'pt'")])
    begin(home, "Two")
    gate.reached()
    until(lambda: any(chat.results()))
    home.kill_engine()
    assert go_on(home, provider)[:3] == [*FIRST_TURN, ("user", "Two")]
    interrupted, finished = provider.request.texts("result")
    assert "interrupted" in interrupted and "kept" in finished
    assert gate.arrivals() == 1


def test_a_kill_before_the_first_word_keeps_the_user_s_text(home, provider):
    provider.will(hold := Hold())
    begin(home, "Two")
    until(hold.reached.is_set)
    home.kill_engine()
    assert go_on(home, provider) == [*FIRST_TURN, ("user", "Two\n\nThree")]


@pytest.mark.parametrize("ending", ["interrupt", "kill", "stop"])
def test_a_reply_ends_with_its_terminal_or_the_engine(home, provider, ending):
    Window(home)
    provider.will([Say("So far"), hold := Hold(), Call("run", {})])
    terminal = begin(home, "Two")
    assert terminal.stdout.read(6) == b"So far"
    if ending == "stop":
        home.cli("stop")
    else:
        terminal.send_signal(signal.SIGINT if ending == "interrupt" else signal.SIGKILL)
    until(hold.abandoned.is_set)
    assert terminal.wait(PATIENCE) != 0
    chat = Chat(Window(home), 1)
    until(lambda: not chat.read()["is_replying"])
    assert (chat.texts[-1], chat.messages[-1]["ending"]) == ("So far", "stopped")


def test_a_provider_that_is_silent_or_down(home):
    keep_on_loopback(home)
    provider, closed = Provider(home), home.cleanup.enter_context(socket.socket())
    closed.bind(("127.0.0.1", 0))
    down = {"base_url": f"http://127.0.0.1:{closed.getsockname()[1]}"}
    configure(home, {"slow": provider, "down": down}, {"timeout": 1})
    provider.will(Hold(), [Say("So far"), Hold()])
    window = Window(home)
    chat = window.chat("slow")
    assert "chat.timeout" in chat.send()["error"]
    stalled = chat.send()
    assert (stalled["text"], stalled["ending"]) == ("So far", "failed")
    assert f"cannot be reached at {down['base_url']}" in window.chat("down").send()["error"]
