"""The real llama-server and Ollama, each on a loopback port of its own."""

import contextlib
import json
import socket
import subprocess
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

from support.home import Home, Json
from support.paths import CACHE
from support.waiting import until

LIVE = CACHE / "live"
GGUF = LIVE / "smollm2.gguf"
TEMPLATES = Path(__file__).with_name("templates")
MODEL = "smollm2"
WINDOW = 1024
# More would fight piper and the engine for the cores of a small machine.
THREADS = 1
PATIENCE = 600


@dataclass
class ModelServer:
    provider: str
    address: str

    def ask(self, path: str, body: Json | None = None):
        with contextlib.closing(HTTPConnection(self.address, timeout=PATIENCE)) as connection:
            connection.request("POST" if body else "GET", path, body and json.dumps(body))
            response = connection.getresponse()
            if response.status != 200:
                raise ConnectionError(f"{path}: {response.status} {response.read()}")
            return json.load(response)

    def entry(self) -> Json:
        """Its entry under `chat.providers`."""
        return {"base_url": f"http://{self.address}" + ("" if self.provider == "ollama" else "/v1")}


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def start(home: Home, server: ModelServer, ready_path: str, *command: object) -> ModelServer:
    log = home.root / "server.log"
    with log.open("wb") as output:
        process = home.spawn(*command, stdout=output, stderr=subprocess.STDOUT)

    def is_ready():
        assert process.poll() is None, log.read_text()
        with contextlib.suppress(ConnectionError):
            return server.ask(ready_path)

    until(is_ready, PATIENCE)
    return server


def llama_server(home: Home, takes_tools: bool = False) -> ModelServer:
    port = free_port()
    flags = ["--chat-template-file", TEMPLATES / "llama.jinja"] if takes_tools else []
    return start(
        home,
        ModelServer("llama", f"127.0.0.1:{port}"),
        "/health",
        LIVE / "llama.cpp/bin/llama-server",
        *("--model", GGUF, "--alias", MODEL, "--host", "127.0.0.1", "--port", port),
        *("--ctx-size", WINDOW, "--parallel", 1, "--threads", THREADS, *flags),
    )


def ollama(home: Home, takes_tools: bool = False) -> ModelServer:
    program, server = LIVE / "ollama/bin/ollama", ModelServer("ollama", f"127.0.0.1:{free_port()}")
    home.env = {name: text for name, text in home.env.items() if not name.startswith("OLLAMA_")}
    home.env |= {"OLLAMA_HOST": server.address, "OLLAMA_CONTEXT_LENGTH": str(WINDOW), "OLLAMA_NO_CLOUD": "1"}
    start(home, server, "/api/version", program, "serve")
    template = f'TEMPLATE """{(TEMPLATES / "ollama.gotmpl").read_text()}"""\n' if takes_tools else ""
    # Ollama's default penalty would keep the model from copying an example.
    parameters = f"PARAMETER num_thread {THREADS}\nPARAMETER repeat_penalty 1\n"
    recipe = home.write("Modelfile", f"FROM {GGUF}\n{parameters}{template}")
    done = subprocess.run([program, "create", MODEL, "--file", recipe], env=home.env, capture_output=True)
    assert done.returncode == 0, done.stderr
    return server
