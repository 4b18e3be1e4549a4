"""Large catalogues, results and histories, made up from a seed."""

import contextlib
import random
import sqlite3
import time

from support.home import Home, Json, fixture_command

VERBS = "list get create update delete search export import merge archive approve schedule".split()
NOUNS = """invoice customer ticket branch deployment calendar message contact order shipment report user
document folder secret cluster alert dashboard payment review playlist recipe sensor contract""".split()
LINE = "an ordinary line of a build log, fifty bytes long\n"
PROBE = "probe_server.py"
HOUR_MS = 3_600_000


def catalogue(home: Home, tools: int, servers: int = 5) -> Json:
    """A `servers` section with that many tools in all."""
    pick = random.Random(1)

    def tool(number: int) -> Json:
        verb, (noun, other, third) = pick.choice(VERBS), pick.sample(NOUNS, 3)
        properties = {
            f"{name}_id": {"type": "string", "description": f"The {name}."} for name in (noun, other)
        }
        return {
            "name": f"{verb}_{noun}_{number}",
            "description": f"{verb.title()} the {noun} of a {other}, with its {third} if it has one.",
            "inputSchema": {"type": "object", "properties": properties},
        }

    listings = [[tool(number) for number in range(tools // servers)] for _ in range(servers)]
    return {f"shop{index}": home.catalog(f"shop{index}", listed) for index, listed in enumerate(listings)}


def log_server(home: Home) -> Json:
    """With time for OneTool, which needs over its default of 30 seconds for a large result."""
    return {"probe": fixture_command(PROBE, home.root / "probe.journal") | {"timeout": 600}}


def log_arguments(megabytes: int) -> Json:
    return {"text": LINE, "times": megabytes * 1_000_000 // len(LINE)}


def fill_history(home: Home, calls: int) -> None:
    """Four weeks in which 3 clients use 50 tools evenly, five calls to a run. Leaves no engine running."""
    home.cli("run", "ot.version()")
    database, now = home.data_dir() / "pegboard.db", int(time.time() * 1000)
    home.cli("stop")
    step = 28 * 24 * HOUR_MS // calls
    with contextlib.closing(sqlite3.connect(database)) as connection:
        connection.executescript(f"""
            CREATE TEMP TABLE sample AS SELECT latencies FROM call_totals LIMIT 1;
            DELETE FROM calls; DELETE FROM call_totals; DELETE FROM runs; DELETE FROM run_totals;
            DELETE FROM tool_set_totals;
            WITH RECURSIVE series(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM series WHERE n + 1 < {calls})
            INSERT INTO calls SELECT NULL, n / 5, {now} - ({calls} - n) * {step}, 'editor' || (n / 5 % 3),
                'shop' || (n % 5) || '.tool' || (n / 5 % 10), hex(randomblob(30)), NULL, hex(randomblob(100)),
                50, 2000, 0, 0, 0 FROM series;
            INSERT INTO runs SELECT run_id, min(started_at), client, NULL, 5, 10000, 200, 'shop0.tool0()',
                group_concat(tool), 0 FROM calls GROUP BY run_id;
            INSERT INTO call_totals SELECT started_at / {HOUR_MS}, client, tool, count(), 0, sum(duration_us),
                40 * count(), count(), (SELECT latencies FROM sample), 0 FROM calls GROUP BY 1, 2, 3;
            INSERT INTO run_totals SELECT started_at / {HOUR_MS}, client, count(), 0, 0
                FROM runs GROUP BY 1, 2;
            INSERT INTO tool_set_totals SELECT started_at / {HOUR_MS}, replace(search_text, ',', char(10)),
                count() FROM runs GROUP BY 1, 2;
        """)
