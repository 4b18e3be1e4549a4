"""The ten AI clients' files, in the layouts that people keep them in, and what each means to Pegboard."""

import json
import re
import tomllib
from dataclasses import dataclass

import yaml

OTHER_SETTINGS = {"theme": "Solarisé // dark", "fontSize": 13.50, "recent": [], "proxy": None}
URL = "https://docs.example/mcp"


def as_toml(value):
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{json.dumps(key)} = {as_toml(each)}" for key, each in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)


@dataclass
class Client:
    id: str
    user_file: str
    project_file: str | None
    root_key: str
    off_switch: dict | None
    # By name, an entry as the client writes it and the server that it becomes.
    samples: dict

    @property
    def is_toml(self):
        return self.user_file.endswith(".toml")

    @property
    def entries(self):
        return {name: entry for name, (entry, _) in self.samples.items()}

    @property
    def servers(self):
        return {name: server for name, (_, server) in self.samples.items()}

    def file(self, home):
        return home.user / self.user_file

    def entry(self, command, args=(), env=None):
        """A program, in this client's words."""
        if self.id == "opencode":
            return {"type": "local", "command": [command, *args]} | ({"environment": env} if env else {})
        return {"command": command, "args": list(args)} | ({"env": env} if env else {})

    def text(self, entries):
        """A file with other settings around `entries`. With None it has no root key."""
        if not self.is_toml:
            block = {} if entries is None else {self.root_key: entries}
            return json.dumps(OTHER_SETTINGS | block | {"zoom": 1}, indent=2, ensure_ascii=False) + "\n"
        tables = [
            f"[{self.root_key}.{name}]\n"
            + "".join(f"{key} = {as_toml(each)}\n" for key, each in entry.items())
            for name, entry in (entries or {}).items()
        ]
        return "\n".join(['theme = "Solarisé # dark"\n', *tables, "[tui]\nzoom = 1\n"])

    def write(self, home, entries):
        return home.write(self.file(home), self.text(entries))

    def read(self, home):
        text = self.file(home).read_text("utf-8-sig")
        if self.is_toml:
            return tomllib.loads(text)
        for extra in (r"//[^\n]*|/\*.*?\*/", r",(?=\s*[\]}])"):
            text = re.sub(
                rf'("(?:\\.|[^"\\])*")|{extra}', lambda found: found[1] or "", text, flags=re.DOTALL
            )
        return json.loads(text)


def with_comments(text):
    if not text.startswith("{"):
        return (
            "# Mine\n" + re.sub(r"^(\[.*\])$", r"# above\n\1  # beside", text, flags=re.MULTILINE) + "# End\n"
        )
    return "// Mine\n" + text.replace("{\n", "{ // beside\n  /* above */\n") + "// End\n"


def with_trailing_commas(text):
    if not text.startswith("{"):
        return text.replace('"]\n', '",]\n')
    return re.sub(r"\n(?=\s*[\]}])", ",\n", text)


def minified(text):
    if not text.startswith("{"):
        return "".join(f"{key}={as_toml(value)}\n" for key, value in tomllib.loads(text).items())
    return json.dumps(json.loads(text), separators=(",", ":"))


LAYOUTS = {
    "plain": lambda text: text,
    "comments": with_comments,
    "trailing-commas": with_trailing_commas,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("  ", "\t").replace(" = ", "\t=\t"),
    "no-final-newline": str.rstrip,
    "minified": minified,
}

GIT = {"command": "uvx", "args": ["mcp-server-git", "C:\\Zoë's files"], "env": {"LEVEL": "warn"}}
WEB = {"url": URL, "headers": {"X-Team": "blue"}}


def program(*args, **keys):
    return {"command": "node", "args": list(args), **keys}


def remote(path, key="url", **keys):
    return {key: f"{URL}/{path}", **keys}


ALL = [
    Client(
        "claude-desktop",
        ".config/Claude/claude_desktop_config.json",
        None,
        "mcpServers",
        None,
        {
            "git": (GIT, GIT),
            "bare": ({"command": "bare-server"}, {"command": "bare-server"}),
            "literal": (program("${A}", "$B", "${env:C}"), program("$${A}", "$B", "$${env:C}")),
        },
    ),
    Client(
        "claude-code",
        ".claude.json",
        ".mcp.json",
        "mcpServers",
        None,
        {
            "git": ({"type": "stdio"} | GIT, GIT),
            "web": ({"type": "http"} | WEB, WEB),
            "streamed": (remote("a", type="streamable-http"), remote("a")),
            "events": (remote("b", type="sse"), remote("b", type="sse")),
            "slow": (program("slow", timeout=90500), program("slow", timeout=90.5)),
            "helped": (remote("c", type="http", headersHelper="print-headers"), remote("c")),
            "variables": (program("${A}", "${B:-b c}", "$C"), program("${A}", "${B:-b c}", "$C")),
        },
    ),
    Client(
        "cursor",
        ".cursor/mcp.json",
        ".cursor/mcp.json",
        "mcpServers",
        None,
        {
            "git": (GIT, GIT),
            "web": (WEB, WEB),
            "dotenv": (program("dotenv", envFile=".env"), program("dotenv")),
            "variables": (program("${env:A}", "${userHome}/notes"), program("${A}", "${HOME}/notes")),
            "local": (program("${workspaceFolder}/a"), program("${workspaceFolder}/a", scope="project")),
        },
    ),
    Client(
        "vscode",
        ".config/Code/User/mcp.json",
        ".vscode/mcp.json",
        "servers",
        None,
        {
            "git": ({"type": "stdio"} | GIT, GIT),
            "web": ({"type": "http"} | WEB, WEB),
            "events": (remote("b", type="sse"), remote("b", type="sse")),
            "dotenv": (program("dotenv", envFile="${workspaceFolder}/.env"), program("dotenv")),
            "asked": (
                program("${env:A}", env={"API_KEY": "${input:api-key}"}),
                program("${A}", env={"API_KEY": "${keyring:api-key}"}),
            ),
            "local": (
                program("a", cwd="${workspaceFolder}"),
                program("a", cwd="${workspaceFolder}", scope="project"),
            ),
        },
    ),
    Client(
        "codex",
        ".codex/config.toml",
        ".codex/config.toml",
        "mcp_servers",
        {"enabled": False},
        {
            "git": (GIT, GIT),
            "web": ({"url": URL, "http_headers": WEB["headers"]}, WEB),
            "passed": (
                program("${A}", env_vars=["B"], env={"C": "c"}, cwd="/srv", enabled=True),
                program("$${A}", env={"B": "${B:-}", "C": "c"}, cwd="/srv"),
            ),
            "private": (
                remote("a", env_http_headers={"X-Team": "TEAM"}, bearer_token_env_var="TOKEN"),
                remote("a", headers={"X-Team": "${TEAM}"}, auth={"type": "bearer", "token": "${TOKEN}"}),
            ),
            "slow": (
                program("slow", startup_timeout_sec=20, tool_timeout_sec=1200.5, disabled_tools=["drop"]),
                program("slow", startup_timeout=20, timeout=1200.5, disabled_tools=["drop"]),
            ),
            "resting": (program("off", enabled=False), program("off", enabled=False)),
        },
    ),
    Client(
        "gemini",
        ".gemini/settings.json",
        ".gemini/settings.json",
        "mcpServers",
        None,
        {
            "git": (GIT | {"trust": True}, GIT),
            "web": ({"httpUrl": URL, "headers": WEB["headers"]}, WEB),
            "either": (remote("a"), remote("a")),
            "slow": (
                program("slow", timeout=500, excludeTools=["drop"]),
                program("slow", timeout=0.5, disabled_tools=["drop"]),
            ),
            "variables": (program("$A/x", "${B}y", "$5"), program("${A}/x", "${B}y", "$5")),
        },
    ),
    Client(
        "windsurf",
        ".codeium/windsurf/mcp_config.json",
        ".devin/mcp_config.json",
        "mcpServers",
        {"disabled": True},
        {
            "git": (GIT | {"disabled": False}, GIT),
            "web": ({"serverUrl": URL, "headers": WEB["headers"]}, WEB),
            "streamed": (remote("a", transport="http"), remote("a")),
            "events": (remote("b", transport="sse"), remote("b", type="sse")),
            "variables": (remote("${env:A}", "serverUrl"), remote("${A}")),
            "resting": (program("off", disabled=True), program("off", enabled=False)),
        },
    ),
    Client(
        "zed",
        ".config/zed/settings.json",
        ".zed/settings.json",
        "context_servers",
        {"enabled": False},
        {
            "git": ({"source": "custom"} | GIT, GIT),
            "web": (WEB, WEB),
            "older": (
                {"command": {"path": "node", "args": ["${A}"], "env": {"B": "b"}}, "settings": {}},
                program("$${A}", env={"B": "b"}),
            ),
            "bare": ({"command": "bare-server", "args": [], "env": None}, {"command": "bare-server"}),
            "resting": (program("off", enabled=False), program("off", enabled=False)),
        },
    ),
    Client(
        "opencode",
        ".config/opencode/opencode.json",
        "opencode.json",
        "mcp",
        {"enabled": False},
        {
            "git": ({"type": "local", "command": ["uvx", *GIT["args"]], "environment": GIT["env"]}, GIT),
            "web": ({"type": "remote", "enabled": True} | WEB, WEB),
            "variables": (
                {"type": "local", "command": ["node", "{env:A}", "${B}"]},
                program("${A}", "$${B}"),
            ),
            "resting": (
                {"type": "local", "command": ["node", "off"], "enabled": False},
                program("off", enabled=False),
            ),
        },
    ),
    Client(
        "cline",
        ".cline/data/settings/cline_mcp_settings.json",
        None,
        "mcpServers",
        {"disabled": True},
        {
            "git": (GIT | {"disabled": False, "autoApprove": [], "timeout": 60}, GIT | {"timeout": 60}),
            "web": ({"type": "streamableHttp"} | WEB, WEB),
            "events": (remote("a"), remote("a", type="sse")),
            "nested": ({"transport": program("${env:A}", type="stdio")}, program("${A}")),
            "nested-web": ({"transport": remote("b", type="streamableHttp")}, remote("b")),
            "resting": (program("off", disabled=True), program("off", enabled=False)),
        },
    ),
]
CLIENTS = {client.id: client for client in ALL}


def configured(home):
    """The servers in Pegboard's config file, as they are written there."""
    return (yaml.safe_load(home.config.read_text()) or {}).get("servers") or {}


def imported(home, *args, **options):
    home.cli("import", "--yes", *args, **options)
    return configured(home)


def files_of(home):
    return {file: file.read_bytes() for file in home.root.rglob("*") if file.is_file()}
