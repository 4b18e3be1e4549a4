"""Has the built Pegboard write a config and a database, and keeps them for every later version to open.

Run it once for each release: PYTHONPATH=tests python tests/e2e/stored_sample.py
"""

import shutil

from agent import Agent
from chat_support import Provider, Window, keep_on_loopback
from helpers import query
from support.home import Home
from support.paths import FIXTURES

SAMPLES = FIXTURES / "stored"
START = """\
# Kept for ever, since the tests open this years later.
stats: {retention_days: 100000}
output: {result_ttl: 0}
include: [while-writing.yaml]
"""
NAME = {"name": "name", "description": "Who", "required": True, "default": None}
GREET = {"name": "greet", "description": "Greets", "params": [NAME], "body": "x = 'Hi {{ name }}'\nx\n"}


def use(home):
    keep_on_loopback(home)
    passing = {"servers": {"probe": home.probe()}, "chat": {"providers": {"local": Provider(home).entry()}}}
    home.write("while-writing.yaml", passing)
    home.write(home.config, START)
    agent, window = Agent(home, "editor"), Window(home)
    agent.text("mem.write(topic='garden', content='Water the férns', tags=['home'])")
    window(
        "pin_result", handle=agent.value("probe.repeat(text='liné\\n', times=1000)")["handle"], pinned=True
    )
    agent.error("probe.refuse(message='No')")
    window.chat("local").send()
    window("edit_snippet", before=None, after=GREET)
    window("edit_alias", before=None, after={"name": "recall", "target": "mem.read"})
    window("set_pack_enabled", name="shell", enabled=False)
    for kind, name, definition in [
        ("profile", "narrow", {"allow": ["mem:*"], "read_only": True}),
        ("service", "desk", {"openapi": "desk.json", "enabled": False}),
    ]:
        window("edit_entry", kind=kind, before=None, after={"name": name, "definition": definition})
    for name, definition in [
        ("time", {"command": "uvx", "args": ["mcp-server-time"], "env": {"TZ": "UTC"}, "enabled": False}),
        ("remote", {"url": "https://mcp.invalid/mcp", "enabled": False}),
    ]:
        window("edit_server", before=None, after={"name": name, "definition": definition})
    agent.close()


if __name__ == "__main__":
    with Home() as home:
        use(home)
        sample, data = SAMPLES / home.status()["version"], home.data_dir()
        home.cli("stop")
        sample.mkdir(parents=True)
        (sample / "pegboard.yaml").write_text(
            home.config.read_text().replace("include: [while-writing.yaml]\n", "")
        )
        query(data / "pegboard.db", "VACUUM INTO ?", str(sample / "pegboard.db"))
        shutil.copytree(data / "results", sample / "results")
