"""Real piper with the default voice, which Pegboard downloads."""

import array
import base64
import math
import os
import time
import wave

import psutil
from model_servers import LIVE
from window import Window, streamed_text

from support.waiting import is_alive, until, until_gone

PIPER = LIVE / "venv/bin/piper"
RECORDING = LIVE / "reply.wav"
STORY = "Write a long story about a lighthouse keeper, in short sentences."


def install_piper(home):
    folder = home.root / "bin"
    folder.mkdir()
    (folder / "piper").symlink_to(PIPER)
    home.env["PATH"] = f"{folder}{os.pathsep}{home.env['PATH']}"


def is_offered(window):
    offer = window.call("chat_offer", **window.model)
    return "speak" in [each["capability"] for each in offer["capabilities"]]


def pipers(engine):
    def is_piper(process):
        try:
            return is_alive(process) and "--output-raw" in process.cmdline()
        except psutil.NoSuchProcess:
            return False

    return list(filter(is_piper, engine.children(recursive=True)))


def decibels(samples):
    return 10 * math.log10(max(sum(sample * sample for sample in samples) / len(samples), 1) / 32768**2)


def test_without_piper_speech_is_not_offered(home, llama):
    home.env["PATH"] = str(home.root)
    assert not is_offered(Window(home, llama))


def test_a_reply_is_spoken_while_it_streams(home, llama, report):
    install_piper(home)
    window = Window(home, llama)
    engine = home.engine_processes()[0]
    assert is_offered(window) and not window.call("voice_status")["is_present"]

    # The first use fetches the voice.
    chat, progress = window.new_chat(max_tokens=200, capabilities=["speak"]), set()
    window.call("send_chat", id=chat, text=STORY)
    for event in window.events:
        if event["type"] == "voice_changed":
            status = window.call("voice_status")
            assert status["problem"] is None
            progress |= {(status["fetched_bytes"], status["size_bytes"])}
        elif event["type"] == "chat_spoke":
            break
    steps = sorted(step for step in progress if step[1])
    report(f"{status['voice']}: {steps[-1][1] / 1e6:.0f} MB, with {len(steps)} reports of progress")
    assert len(steps) > 1 and window.call("voice_status")["is_present"]
    [piper] = pipers(engine)
    assert piper.environ()["ORT_DISABLE_TELEMETRY"] == "1"
    window.call("stop_chat", id=chat)
    until_gone([piper])
    until(lambda: not window.call("read_chat", id=chat)["is_replying"])

    window = Window(home, llama)
    chat, shown, sounds = window.new_chat(max_tokens=300, capabilities=["speak"]), "", []
    started = time.monotonic()
    for event in window.send(chat, STORY):
        shown += streamed_text(event)
        if event["type"] == "chat_spoke":
            if not sounds:
                early, waited = len(shown), time.monotonic() - started
            sounds.append(event)
    assert sounds and early < len(shown), "No sound came while the reply was streaming"
    report(f"The first sound came after {waited:.1f} s, at character {early} of {len(shown)}")

    # No event ends the speech, so one that is sure to come after it stands in.
    until(lambda: not pipers(engine), patience=300)
    window.call("send_chat", id=window.new_chat(max_tokens=1), text="Hello")
    for event in window.events:
        if event["type"] == "chat_spoke":
            sounds.append(event)
        elif event.get("change", {}).get("kind") == "ended":
            break

    [rate] = {sound["sample_rate"] for sound in sounds}
    frames = b"".join(base64.b64decode(sound["samples"]) for sound in sounds)
    with wave.open(str(RECORDING), "wb") as recording:
        recording.setparams((1, 2, rate, 0, "NONE", ""))
        recording.writeframes(frames)
    RECORDING.with_suffix(".txt").write_text(shown)
    samples, step = array.array("h", frames), rate // 50
    level, seconds, words = decibels(samples), len(samples) / rate, len(shown.split())
    levels = [decibels(samples[start : start + step]) for start in range(0, len(samples), step)]
    quiet = sum(each < level - 20 for each in levels) / len(levels)
    report(f"{words} words took {seconds:.1f} s at {rate} Hz: {words / seconds * 60:.0f} words a minute")
    report(f"The level is {level:.1f} dBFS, and {quiet:.0%} of it is pauses. Listen to {RECORDING}")
    assert 120 < words / seconds * 60 < 260
    # Noise, such as samples that are a byte out of step, is louder and has no pauses.
    assert -30 < level < -10 and 0.05 < quiet < 0.5
