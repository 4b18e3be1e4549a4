"""OneTool or Pegboard behind an MCP client, each with the same config and its own copy of the project."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

from side_by_side.normal import normalise
from side_by_side.project import Project
from support.home import Home, Json
from support.paths import FULL_ONETOOL, PEGBOARD
from support.wire import WireClient

CONFIG = {
    "version": 2,
    "telemetry": {"enabled": False},
    "security": {"sanitize": {"enabled": False}},
    "output": {"max_inline_size": 1_000_000},
    "tools_dir": ["tools/*/*.py"],
    "llm": {"base_url": "https://chat.test/v1", "model": "small"},
    "alias": {"cat": "file.read"},
    "snippets": {
        "hi": {"description": "Greets", "params": {"who": {"default": "you"}}, "body": "'{{ who }}'"}
    },
}
SECRETS = {
    f"{name}_API_KEY": f"key-of-{name}" for name in ("BRAVE", "GEMINI", "TAVILY", "CONTEXT7", "OPENAI")
}
OFFLINE = {"DO_NOT_TRACK": "1", "SCARF_NO_ANALYTICS": "true", "FASTMCP_CHECK_FOR_UPDATES": "off"}
# JSON tells a text from a dict, which a reply alone does not. `repr` shows the type of anything else.
FRAME = """
import json
try:
{script}
except Exception as error:
    outcome = {{"raises": str(error)}}
"outcome " + json.dumps(outcome, default=repr)
"""


class ApprovingClient(WireClient):
    """Its user allows each call that Pegboard asks about."""

    def on_request(self, request: Json) -> None:
        self.send(id=request["id"], result={"action": "accept", "content": {"decision": "once"}})


class Program:
    def __init__(self, home: Home, name: str, sample: Path, network: dict[str, str]) -> None:
        self.home, self.name = home, name
        self.project = Project(home.project, sample)
        # Replaced in each script, to give it this program's own databases.
        self.addresses: dict[str, str] = {}
        kept = {name: home.env[name] for name in ("HOME", "SHELL", "PEGBOARD_HOME", "PEGBOARD_KEYCHAIN")}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        home.env = kept | network | OFFLINE | {"PATH": path, "LANG": "C.UTF-8", "TZ": "UTC"}
        home.env |= {"OT_CWD": str(home.project), "PIP_CONFIG_FILE": os.devnull}
        home.env["npm_config_registry"] = "https://registry.npmjs.org/"
        config, secrets = home.write("onetool.yaml", CONFIG), home.write("secrets.yaml", SECRETS)
        home.flags = ["--config", str(config), "--secrets", str(secrets)]
        program = {"onetool": FULL_ONETOOL, "pegboard": PEGBOARD}[name]
        self.client = ApprovingClient(home, program, *home.flags, stderr=subprocess.DEVNULL)
        self.client.initialize(capabilities={"elicitation": {}})

    def evaluate(self, script: str) -> Json:
        """`returns` with the value of the script's last line, or `raises` with the error."""
        for name, address in self.addresses.items():
            script = script.replace(name, repr(address))
        reply = self.client.request("tools/call", name="run", arguments={"command": _framed(script)})
        text = reply["result"]["content"][0]["text"]
        if not text.startswith("outcome "):
            return {"refuses the script": text}
        return dict(json.JSONDecoder().raw_decode(text.removeprefix("outcome "))[0])

    def outcome(self, script: str) -> Json:
        """What a script gives, and what it changes in the project, which is then put back."""
        outcome = self.evaluate(script)
        if changes := self.project.changes():
            self.project.restore()
        return normalise(outcome | changes, self.home.root)


def _framed(script: str) -> str:
    *steps, last = map(ast.unparse, ast.parse(script).body)
    lines = "\n".join([*steps, f"outcome = {{'returns': {last}}}"]).splitlines()
    return FRAME.format(script="\n".join(f"    {line}" for line in lines))
