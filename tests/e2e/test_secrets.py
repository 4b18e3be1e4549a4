"""Secrets reach the servers that need them, and nothing else."""

from agent import Agent, whole_text
from helpers import QuietHandler, serve_on_loopback

FROM_FILE, FROM_ENVIRONMENT, WRITTEN = "file-0f9e8d7c", "environment-6b5a4938", "written-27160504"
COMMANDS = [
    "probe.getenv(name='PLAIN')",
    "print(probe.getenv(name='API_TOKEN'))",
    "probe.leak(name='PLAIN')",
    "probe.leak(name='DB_PASSWORD')",
    "probe.echo(text=probe.getenv(name='PLAIN'))\n1 / 0",
    "__sanitize__ = False\n{'key': probe.getenv(name='PLAIN')}",
    "probe.crash()",
    "web.anything()",
    "(probe.getenv(name='PLAIN') + '\\n') * 999",
    "ot.config()",
    "ot.servers(info='full')",
    "ot.server(status='web')",
    "ot.health(info='full')",
    "ot.help(query='web')",
    "ot.stats(info='full', output='stats.html')",
]


def test_no_reply_log_export_or_database_holds_a_secret(home):
    received = []

    class Refusing(QuietHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            received.append((self.path, self.headers["Authorization"], self.headers["X-Api-Key"]))
            self.answer(500, repr(received[-1]).encode())

    web = {
        "type": "Streamable-HTTP",
        "url": serve_on_loopback(home, Refusing) + "/mcp?k=${PLAIN}",
        "auth": {"type": "bearer", "token": "${API_TOKEN}"},
        "headers": {"X-Api-Key": WRITTEN},
    }
    probe = home.probe(env={"PLAIN": "${PLAIN}", "API_TOKEN": "${API_TOKEN}", "DB_PASSWORD": WRITTEN})
    home.env["API_TOKEN"] = FROM_ENVIRONMENT
    home.write("secrets.yaml", {"PLAIN": FROM_FILE})
    home.configure(servers={"probe": probe, "web": web})

    agent = Agent(home)
    seen = {command: whole_text(agent.run(command)) for command in COMMANDS}
    assert all("[REDACTED:secret]" in seen[command] for command in COMMANDS[:6])
    assert received[0] == (f"/mcp?k={FROM_FILE}", f"Bearer {FROM_ENVIRONMENT}", WRITTEN)
    assert home.journal("start")[0]["env"]["PLAIN"] == FROM_FILE

    for command in (
        "doctor",
        "status",
        "server list",
        "server list --format json",
        "run probe.leak(name='PLAIN')",
    ):
        done = home.attempt(*command.split())
        seen[command] = done.stdout + done.stderr
    data = home.data_dir()
    agent.close()
    home.cli("stop")
    files = [file for folder in (data, home.project) for file in folder.rglob("*") if file.is_file()]
    assert {"logs", "results", data.name, "project"} <= {file.parent.name for file in files}
    seen |= {str(file): file.read_bytes().decode("latin-1") for file in files}
    secrets = (FROM_FILE, FROM_ENVIRONMENT, WRITTEN)
    assert [(place, secret) for place, text in seen.items() for secret in secrets if secret in text] == []
