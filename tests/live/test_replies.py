"""Streaming, stopping and the look-up of the window."""

from model_servers import MODEL, WINDOW
from window import Window, streamed_text

from support.waiting import until

QUESTION = "What is the capital of France?"
STORY = "Write a long story about a lighthouse keeper."


def test_the_command_prints_a_sensible_answer(home, server, report):
    home.configure(chat={"providers": {server.provider: server.entry()}})
    options = ("--provider", server.provider, "--model", MODEL, "--temperature", 0, "--max-tokens", 30)
    answer = home.cli("chat", *options, "--no-tools", QUESTION, patience=300)
    report(f"{QUESTION} {answer!r}")
    assert "Paris" in answer


def test_ollama_is_found_through_its_variable(home, ollama):
    options = ("--provider", "ollama", "--model", MODEL, "--temperature", 0, "--max-tokens", 30, "--no-tools")
    assert "Paris" in home.cli("chat", *options, QUESTION, env={"OLLAMA_HOST": ollama.address}, patience=300)


def test_a_reply_streams(home, server, report):
    window = Window(home, server)
    chat = window.new_chat(max_tokens=60)
    pieces = list(filter(None, map(streamed_text, window.send(chat, STORY))))
    reply = window.messages(chat)[-1]
    report(f"{reply['output_tokens']} tokens came in {len(pieces)} pieces")
    assert len(pieces) > 1 and "".join(pieces) == reply["text"]
    assert (reply["ending"], reply["output_tokens"]) == ("token_limit", 60)


def test_stopping_keeps_the_text_and_the_chat_goes_on(home, server, report):
    window = Window(home, server)
    chat, shown = window.new_chat(max_tokens=800), ""
    for event in window.send(chat, STORY):
        shown += streamed_text(event)
        if len(shown) > 40:
            window.call("stop_chat", id=chat)
    reply = window.messages(chat)[-1]
    report(f"Stopped after {reply['text']!r}")
    assert reply["ending"] == "stopped" and reply["text"].startswith(shown)
    if server.provider == "llama":
        slot = until(lambda: next((slot for slot in server.ask("/slots") if not slot["is_processing"]), None))
        written = slot["next_token"][0]["n_decoded"]
        report(f"The server gave up after {written} of 800 tokens")
        assert written < 100

    settings = window.call("read_chat", id=chat)["settings"]
    settings["parameters"]["max_tokens"] = 20
    window.call("edit_chat", id=chat, settings=settings)
    assert "Paris" in window.say(chat, QUESTION)["text"]


def test_llama_server_reports_its_models_and_window(home, llama, report):
    window = Window(home, llama)
    found = window.call("context_window", **window.model)
    report(f"{found} tokens")
    assert found == WINDOW
    assert window.call("list_models", provider="llama") == [MODEL]


def test_ollama_reports_its_window_once_the_model_is_loaded(home, ollama, report):
    window = Window(home, ollama)
    assert window.call("list_models", provider="ollama") == [f"{MODEL}:latest"]
    ollama.ask("/api/generate", {"model": MODEL, "keep_alive": 0})
    until(lambda: not ollama.ask("/api/ps")["models"])
    before = window.call("context_window", **window.model)
    window.say(window.new_chat(max_tokens=5), QUESTION)
    after = window.call("context_window", **window.model)
    report(f"{before} before the first reply, {after} tokens after it")
    assert (before, after) == (None, WINDOW)
