"""What it costs to leave running: memory, idle CPU, a model's tokens, and the wait for the window."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator

from contenders import Contender, pss_mib
from desktop import Window, start_desktop
from real_servers import five_servers
from support.home import Home
from support.paths import FIXTURES
from support.waiting import until
from table import Row

PROXIES = ("OneTool", "FastMCP", "Pegboard")
IDLE_SECONDS = 20
CLIENTS = 20
RUNS_EACH = 16


def memory_of(name: str, clients: int) -> float:
    with Home() as home:
        return pss_mib([Contender(home, name).first_echo() for _ in range(clients)])


def memory() -> Iterator[Row]:
    for clients, work, times in [(1, "one client", 2), (5, "five clients", 4)]:
        figures = {name: memory_of(name, clients) for name in PROXIES}
        row = Row(f"Memory with {work}", "MiB", figures).beats("OneTool", times)
        yield row.under(40) if clients == 1 else row


def many_runs() -> Iterator[Row]:
    """Measured while every run waits in a tool call."""
    with Home() as home:
        gate = str(home.root / "gate")
        clients = [Contender(home, "Pegboard", {"probe": home.probe()}) for _ in range(CLIENTS)]
        command = f"import json, re\nrows = json.loads('[1, 2]')\nprobe.wait_for(path={gate!r})"
        for each in clients:
            for number in range(RUNS_EACH):
                call = {"name": "run", "arguments": {"command": command}}
                each.client.send(id=f"run {number}", method="tools/call", params=call)
        until(lambda: len(home.journal("call")) == CLIENTS * RUNS_EACH)
        figures = {"Pegboard": pss_mib(clients)}
        home.write(gate, "")
        yield Row(f"Memory with {CLIENTS} clients, {RUNS_EACH} runs each", "MiB", figures).under(700)


def cpu_ms(contender: Contender) -> Iterator[float]:
    """A reading at each step. Asking for Pegboard's processes wakes its engine, so that is done once."""
    processes = contender.own_processes()
    while True:
        yield sum(sum(process.cpu_times()[:2]) for process in processes) * 1000


def idle() -> Iterator[Row]:
    with Home() as home:
        clocks = {name: cpu_ms(Contender(home, name).first_echo()) for name in PROXIES}
        for pause in (0, 5):
            time.sleep(pause)
            before = {name: next(clock) for name, clock in clocks.items()}
        time.sleep(IDLE_SECONDS)
        used = {name: round(next(clock) - before[name]) * 1.0 for name, clock in clocks.items()}
        yield Row(f"CPU time in {IDLE_SECONDS} idle seconds", "ms", used).under(0)


def count_tokens(contender: Contender) -> float:
    tools = contender.client.request("tools/list")["result"]["tools"]
    text = json.dumps(tools, separators=(",", ":")) + contender.instructions
    command = ["node", str(FIXTURES / "count_tokens.mjs")]
    return int(subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout)


def tokens() -> Iterator[Row]:
    with Home() as home:
        servers = five_servers(home)
        each = [count_tokens(Contender(home, "Direct", {name: server})) for name, server in servers.items()]
        proxies = [Contender(home, name, servers) for name in PROXIES]
        home.settle()
        figures = {"Direct": sum(each)} | {proxy.name: count_tokens(proxy) for proxy in proxies}
        yield Row("Tool list and instructions, five real servers", "tokens", figures).under(500)


def time_window() -> float:
    with Home() as home:
        home.configure()
        start_desktop(home)
        start = time.perf_counter()
        opened = Window(home)
        opened.go_to("Packs")
        until(lambda: "file" in opened.text("//main"))
        return (time.perf_counter() - start) * 1000


def window() -> Iterator[Row]:
    median = statistics.median(time_window() for _ in range(7))
    yield Row("Launch to a window that lists the packs", "ms", {"Pegboard": median}).under(1000)
