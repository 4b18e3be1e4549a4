"""A chat that outgrows the window, measured with the model's own tokenizer."""

import itertools
import re

import pytest
from model_servers import WINDOW
from relay import relay
from window import Window

REPLY_TOKENS = 16
PLACES = ["harbour", "library", "orchard", "market", "station", "bakery", "museum"]
PEOPLE = ["sister", "neighbour", "teacher", "cousin", "doctor"]


def diary():
    for place, person in zip(itertools.cycle(PLACES), itertools.cycle(PEOPLE)):
        yield f"Today I walked to the {place} with my {person}, and we talked about the weather. And you?"


def tokens(llama, messages):
    prompt = llama.ask("/apply-template", {"messages": messages})["prompt"]
    return len(llama.ask("/tokenize", {"content": prompt, "parse_special": True})["tokens"])


def as_sent(messages):
    return [
        {"role": "user" if each["is_user"] else "assistant", "content": each["text"]} for each in messages
    ]


def test_a_summary_is_sent_at_80_percent_and_the_history_stays_whole(home, server, llama, report):
    watched, requests = relay(home, server)
    window = Window(home, watched)
    chat = window.new_chat(REPLY_TOKENS, capabilities=["summarize"], system_prompt="Answer briefly.")
    system, history, counts = [{"role": "system", "content": "Answer briefly."}], [], []
    for text in itertools.islice(diary(), 40):
        asked = len(requests)
        reply = window.say(chat, text)
        assert reply["error"] is None
        history += [{"is_user": True, "text": text}, reply]
        if reply["notice"]:
            break
        counts.append(reply["input_tokens"])
    else:
        pytest.fail(f"No summary was sent. The requests had {counts} tokens.")

    whole, sent = tokens(llama, system + as_sent(history[:-1])), requests[-1]["messages"]
    covered = int(re.search(r"first (\d+) messages", reply["notice"])[1])
    kept = as_sent(history[covered:-1])
    report(
        f"The last request without a summary had {counts[-1]} tokens, {counts[-1] / WINDOW:.0%} of {WINDOW}"
    )
    report(f"The next would have had {whole}, {whole / WINDOW:.0%}, and went with {reply['input_tokens']}")
    report(f"It kept {len(kept)} messages of {tokens(llama, system + kept)} tokens, and summarised {covered}")
    report(f"Requests for the summary: {len(requests) - asked - 1}. It reads {sent[1]['content']!r}")
    # Pegboard decides on an estimate, so it may be off by a little.
    assert counts[-1] < 0.82 * WINDOW and whole > 0.78 * WINDOW
    assert sent[-len(kept) :] == kept
    assert 0.3 * WINDOW < tokens(llama, system + kept) < 0.45 * WINDOW
    assert sent[1]["content"].startswith("A summary") and len(sent) <= len(kept) + 3
    assert reply["input_tokens"] < 0.6 * WINDOW

    home.cli("stop")
    reopened = Window(home, watched)
    stored = reopened.messages(chat)
    report(f"After a restart, {len(stored)} of {len(history)} messages are stored")
    assert as_sent(stored) == as_sent(history)
    assert reopened.say(chat, next(diary()))["notice"], "A reopened chat is summarised afresh"


def test_without_a_summary_an_overflow_is_an_error_that_keeps_the_text(home, llama, report):
    window = Window(home, llama)
    chat, text = window.new_chat(REPLY_TOKENS), " ".join(itertools.islice(diary(), 60))
    reply = window.say(chat, text)
    report(repr(reply["error"]))
    assert reply["ending"] == "failed" and "context size" in reply["error"]
    assert window.messages(chat)[0]["text"] == text
