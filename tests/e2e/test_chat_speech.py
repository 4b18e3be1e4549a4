"""`speak`, with a stand-in for piper whose sound is the text that it was given."""

import base64
import json
import sys

import psutil
import pytest

from chat_script import Hold, Say, Think, run
from chat_support import Provider, Window, configure, keep_on_loopback
from support.waiting import until, until_gone
from web_services import Service, reply

PIPER = f"""#!{sys.executable} -S
import json, os, sys
with open(__file__ + ".started", "w") as file:
    json.dump(dict(pid=os.getpid(), args=sys.argv[1:], env=dict(os.environ)), file)
for line in sys.stdin:
    if "Explode" in line:
        sys.exit("No such phoneme")
    sys.stdout.buffer.write(line.encode("utf-16-le"))
    sys.stdout.flush()
"""
VOICES = "/rhasspy/piper-voices/resolve/main"
DEFAULT_VOICE = f"{VOICES}/en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
WEIGHTS, SETTINGS = bytes(range(256)) * 12_000, {"audio": {"sample_rate": 16_000}}


class Stage:
    def __init__(self, home, env=None, **chat):
        keep_on_loopback(home)
        self.provider, self.hub, self.piper = Provider(home), Service(home), home.root / "piper"
        home.env.pop("ORT_DISABLE_TELEMETRY", None)
        home.env |= {"HF_ENDPOINT": self.hub.url} | (env or {})
        configure(home, {"local": self.provider}, {"piper": str(self.piper)} | chat)
        self.window = Window(home)
        self.chat = self.window.chat("local", capabilities=["speak"], tools=None)

    def install(self, voice=DEFAULT_VOICE):
        self.piper.write_text(PIPER)
        self.piper.chmod(0o755)
        self.hub.pages |= {voice: reply(WEIGHTS), f"{voice}.json": reply(SETTINGS)}
        return self

    def offered(self):
        return [each["capability"] for each in self.window("chat_offer", provider="local")["capabilities"]]

    def sounds(self):
        return [event for event in list(self.window.events) if event["type"] == "chat_spoke"]

    def spoken(self):
        return (
            b"".join(base64.b64decode(each["samples"]) for each in self.sounds())
            .decode("utf-16-le")
            .splitlines()
        )

    def started(self):
        return json.loads(self.piper.with_suffix(".started").read_text())

    def problem(self):
        return until(lambda: self.window("voice_status")["problem"])


def test_it_is_offered_only_once_piper_is_installed(home):
    stage = Stage(home)
    assert stage.offered() == ["web_search", "web_fetch", "memory", "filesystem", "summarize"]
    assert stage.chat.send()["text"] == "Hello"
    assert (stage.hub.requests, stage.sounds()) == ([], [])
    assert stage.install().offered()[-1] == "speak"


def test_sentences_are_spoken_while_the_reply_streams(home):
    stage, hold = Stage(home).install(), Hold()
    stage.provider.will(
        [Think("Not this."), Say("Let me see"), run("'Nor this.'")],
        [Say("It is **ready**. Next, e.g. the"), hold, Say(" [log](https://a.test/).\n```\nx = 1\n```\nBye")],
    )
    stage.chat.begin()
    until(lambda: stage.spoken() == ["Let me see", "It is ready."])
    assert stage.chat.read()["is_replying"]
    hold.opened.set()
    until(lambda: stage.spoken()[2:] == ["Next, e.g. the log.", "Bye"])
    assert {(each["id"], each["sample_rate"]) for each in stage.sounds()} == {(stage.chat.id, 16_000)}
    started = stage.started()
    assert started["env"]["ORT_DISABLE_TELEMETRY"] == "1"
    flag, model, raw = started["args"]
    assert (flag, raw, (home.folder / model).read_bytes()) == ("--model", "--output-raw", WEIGHTS)

    stage.chat.finish()
    stage.provider.will([Say("Again")])
    stage.chat.send()
    until(lambda: stage.spoken()[-1] == "Again")
    assert [request.path for request in stage.hub.requests] == [f"{DEFAULT_VOICE}.json", DEFAULT_VOICE]


def test_another_voice_the_user_s_own_telemetry_setting_and_stopping(home):
    stage = Stage(home, {"ORT_DISABLE_TELEMETRY": "0"}, voice="de_DE-thorsten-low")
    stage.install(f"{VOICES}/de/de_DE/thorsten/low/de_DE-thorsten-low.onnx")
    stage.provider.will([Say("Eins. Zwei"), Hold()])
    stage.chat.begin()
    until(stage.spoken)
    started = stage.started()
    assert started["env"]["ORT_DISABLE_TELEMETRY"] == "0"
    piper = psutil.Process(started["pid"])
    stage.chat.stop()
    until_gone([piper])
    assert stage.spoken() == ["Eins."]


def test_the_download_reports_its_progress(home):
    # A scripted stream stands in for a download that stalls half way.
    hub, hold = keep_on_loopback(home), Hold()
    hub.pages = {f"{DEFAULT_VOICE}.json": SETTINGS, DEFAULT_VOICE: [Say("x" * 1_500_000), hold]}
    window = Window(home)
    window("fetch_voice")
    until(lambda: (window("voice_status")["fetched_bytes"] or 0) > 1_000_000)
    assert not window("voice_status")["is_present"]
    hold.opened.set()
    until(lambda: window("voice_status")["is_present"] and window("voice_status")["fetched_bytes"] is None)
    until(lambda: {"type": "voice_changed"} in window.events)


@pytest.mark.parametrize(
    ("voice", "pages", "said"),
    [
        ("en_US-ljspeech-medium", {DEFAULT_VOICE: reply(status=404)}, "404"),
        ("en_US-ljspeech-medium", {f"{DEFAULT_VOICE}.json": reply("<html>")}, "sample rate"),
        ("../../a-b-c", {}, "not the name of a piper voice"),
        ("absent.onnx", {}, "missing"),
    ],
)
def test_a_voice_that_cannot_be_had_spoils_no_reply(home, voice, pages, said):
    stage = Stage(home, voice=voice).install()
    stage.hub.pages |= pages
    assert stage.chat.send()["text"] == "Hello"
    assert said in stage.problem() and not stage.window("voice_status")["is_present"]


def test_a_voice_from_a_file_and_a_piper_that_fails(home):
    home.write("mine.onnx", WEIGHTS)
    home.write("mine.onnx.json", json.dumps(SETTINGS))
    stage = Stage(home, voice="mine.onnx").install()
    stage.provider.will([Say("Fine. Explode. More.")])
    assert stage.chat.send()["ending"] == "complete"
    assert "No such phoneme" in stage.problem()
    assert until(stage.spoken) == ["Fine."] and stage.hub.requests == []
