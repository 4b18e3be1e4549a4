"""The `db` pack on SQLite: results, parameters, and the guard on its files."""

import os
import sqlite3
import uuid
from contextlib import closing

import pytest

from agent import Agent
from test_approvals import deciding

RAN, REFUSED, INVALID = "no error", "NOT_AUTHORIZED", "INVALID_PARAMETERS"
TABLES = """
CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT, name varchar(20) NOT NULL DEFAULT 'x' UNIQUE);
CREATE TABLE Orders (total decimal(10,2), user REFERENCES users ON DELETE CASCADE);
CREATE VIEW names AS SELECT name FROM users;
INSERT INTO users (name) VALUES ('Ann'), ('Bob');
INSERT INTO Orders VALUES (1.5, 1);
"""
COUNT = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n {}) SELECT {} FROM n"


class File:
    def __init__(self, path):
        self.path, self.url = path, f"sqlite:///{path}"
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(TABLES)

    def call(self, sql, params=None, options=""):
        return f"db.query({sql!r}, {self.url + options!r}, {params!r})"

    def column(self, sql="SELECT name FROM users"):
        with closing(sqlite3.connect(self.path)) as connection:
            return [row[0] for row in connection.execute(sql)]


@pytest.fixture(scope="module")
def config():
    return {"tools": {"db": {"connections": {"kept": {"url": "sqlite:///kept.db", "read_only": True}}}}}


@pytest.fixture
def file(shared_home):
    folder = shared_home.project / uuid.uuid4().hex
    folder.mkdir()
    return File(folder / "shop.db")


def changed(count):
    return {"success": True, "rows_affected": count, "message": f"{count} rows affected"}


def test_values_are_exact_and_no_column_is_lost(agent, file):
    sql = "SELECT 9223372036854775807 a, 0.1 a, 'é\"' a_2, x'00ff' a, NULL n, 9e999 big"
    row = {"a": 2**63 - 1, "a_3": 0.1, "a_2": 'é"', "a_4": "AP8=", "n": None, "big": "Infinity"}
    assert agent.value(file.call(sql)) == {"rows": [row], "row_count": 1, "truncated": False}
    assert agent.value(file.call("SELECT 1 WHERE 0")) == {"rows": [], "row_count": 0, "truncated": False}
    assert '"t" holds text that is not UTF-8' in agent.error(file.call("SELECT CAST(x'ff' AS TEXT) t"))


def test_parameters_are_bound(agent, file):
    text = "'); DROP TABLE users; -- :b"
    sql = "SELECT :a a, ':b' b, :Two + :Two c /* :c */, :none d -- :d"
    result = agent.value(file.call(sql, {"a": text, "Two": 2, "none": None, "unused": []}))
    assert result["rows"] == [{"a": text, "b": ":b", "c": 4, "d": None}]


def test_a_decimal_is_not_compared_as_text(agent):
    query = "from decimal import Decimal\ndb.query('SELECT 15.5 > :x more', 'sqlite://', dict(x={}))"
    assert ":x is a Decimal" in agent.error(query.format("Decimal('10')"))
    assert agent.value(query.format("float(Decimal('10'))"))["rows"] == [{"more": 1}]


@pytest.mark.parametrize(
    ("sql", "params", "code"),
    [
        ("SELECT :a", {}, "MISSING_PARAMETERS"),
        ("SELECT ?", {}, INVALID),
        ("SELECT 1 IN (:a)", {"a": [1]}, INVALID),
        ("SELECT :a", {"a": 2**64 + 1}, INVALID),
        ("-- nothing", {}, INVALID),
        ("BEGIN", {}, INVALID),
        ("ATTACH 'other.db' AS other", {}, INVALID),
        ("SELECT 1; DELETE FROM users", {}, "TOOL_FAILED"),
        ("DELETE FROM users; SELECT 1", {}, "TOOL_FAILED"),
        ("SELECT 1;" * 499, {}, "TOOL_FAILED"),
        ("SELECT 1;" * 501, {}, "LIMIT_EXCEEDED"),
        ("INSERT OR FAIL INTO users (name) VALUES ('Cy'), ('Ann')", {}, "TOOL_FAILED"),
        ("DELETE FROM users RETURNING CAST(x'ff' AS TEXT)", {}, "TOOL_FAILED"),
        ("SELECT load_extension('absent')", {}, REFUSED),
        ("PRAGMA hard_heap_limit = 1", {}, REFUSED),
        ("PRAGMA writable_schema = on", {}, REFUSED),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_refused_statement_changes_nothing(agent, file, sql, params, code):
    assert (agent.error_code(file.call(sql, params)), file.column()) == (code, ["Ann", "Bob"])


def test_writes_are_committed_once(agent, file):
    assert agent.value(file.call("INSERT INTO users (name) VALUES (:n);", {"n": "Cy"})) == changed(1)
    assert agent.value(file.call("INSERT INTO users (name) VALUES ('Di') RETURNING id"))["rows"] == [
        {"id": 4}
    ]
    assert agent.value(file.call("DELETE FROM users WHERE 0")) == changed(0)
    for sql in [
        "CREATE TRIGGER t AFTER DELETE ON users BEGIN SELECT 1; SELECT 2; END",
        "ALTER TABLE users ADD age CHECK (age > 0)",
        "CREATE VIRTUAL TABLE words USING fts5(text)",
        "PRAGMA user_version = 7",
        "VACUUM",
    ]:
        assert agent.value(file.call(sql)) == changed(-1), sql
    assert agent.value(file.call("SELECT * FROM words('a')"))["rows"] == []
    assert (file.column(), file.column("PRAGMA user_version")) == (["Ann", "Bob", "Cy", "Di"], [7])


@pytest.mark.parametrize(("options", "left"), [("", [1]), ("?foreign_keys=on", [])])
def test_foreign_keys_are_off_as_in_sqlite(agent, file, options, left):
    agent.value(file.call("DELETE FROM users", options=options))
    assert file.column("SELECT user FROM Orders") == left


def test_tables_and_schema(agent, file):
    calls = [f"db.tables({file.url!r}, {rest})" for rest in ("", "'ord'", "'ord', True")]
    assert [agent.value(call) for call in calls] == [["Orders", "users"], [], ["Orders"]]
    orders, users, missing = agent.value(f"db.schema(['orders', 'users', 'no'], {file.url!r})")
    assert orders == {
        "table_name": "orders",
        "columns": [
            {"name": "total", "type": "DECIMAL(10, 2)", "primary_key": False, "nullable": True},
            {"name": "user", "type": "NULL", "primary_key": False, "nullable": True},
        ],
        "relationships": [
            {"constrained_columns": ["user"], "referred_table": "users", "referred_columns": ["id"]}
        ],
    }
    assert users["columns"] == [
        {"name": "id", "type": "INTEGER", "primary_key": True, "nullable": True},
        {"name": "name", "type": "VARCHAR(20)", "primary_key": False, "nullable": False, "default": "'x'"},
    ]
    assert missing == {"table_name": "no", "error": "table not found"}


def test_all_rows_come_until_the_limit(agent):
    summary = "r = db.query({!r}, 'sqlite://')\n[len(r['rows']), r['row_count'], r['truncated']]"
    assert agent.value(summary.format(COUNT.format("LIMIT 20000", "i"))) == [20000, 20000, False]
    huge = COUNT.format("LIMIT 3", "iif(i = 2, zeroblob(48000000), i)")
    assert agent.value(summary.format(huge)) == [1, 3, True]


def test_a_time_out_undoes_the_statement(agent, file):
    endless = "INSERT INTO users (name) " + COUNT.format("", "i")
    assert agent.error_code(f"db.query({endless!r}, {file.url!r}, timeout=0.2)") == "TIMEOUT"
    assert file.column() == ["Ann", "Bob"]


def test_a_read_creates_no_file(agent, file):
    absent = f"sqlite:///{file.path.parent}/new.db"
    for call in ("tables(", "schema(['a'], ", "query('SELECT 1', ", "query('INSERT INTO a VALUES (1)', "):
        assert agent.error_code(f"db.{call}{absent!r})") == "NOT_FOUND"
    assert agent.value(file.call("PRAGMA journal_mode = wal"))["rows"] == [{"journal_mode": "wal"}]
    assert agent.value(file.call("SELECT * FROM names"))["row_count"] == 2
    assert os.listdir(file.path.parent) == ["shop.db"]
    assert agent.value(file.call("PRAGMA journal_mode"))["rows"] == [{"journal_mode": "wal"}]
    assert agent.value(f"db.query('CREATE TABLE a (b)', {absent!r})") == changed(-1)
    assert agent.value(f"db.tables({absent!r})") == ["a"]


def test_a_read_sees_what_is_still_in_the_log(agent, file):
    with closing(sqlite3.connect(file.path)) as other:
        other.executescript("PRAGMA journal_mode = wal; DELETE FROM users")
        assert agent.value(file.call("SELECT * FROM users"))["rows"] == []


def test_files_pass_the_guard(agent, shared_home, file):
    outside = File(shared_home.root / "outside.db")
    link = file.path.with_name("link.db")
    link.symlink_to(outside.path)
    for rest in (
        outside.path,
        "../outside.db",
        link,
        f"file:{outside.path}?uri=true",
        "file:..%2Foutside.db?uri=1",
    ):
        assert agent.error_code(f"db.tables('sqlite:///{rest}')") == REFUSED
    copy = shared_home.root / "copy.db"
    for target in (f"'{copy}'", f"'{copy}' || ''", ":to", "'.env'"):
        assert agent.error_code(file.call(f"VACUUM INTO {target}", {"to": str(copy)})) == REFUSED
    assert not copy.exists()
    assert agent.error_code("db.query('CREATE TABLE a (b)', 'sqlite:///secrets.db')") == REFUSED
    assert agent.value(file.call("VACUUM INTO 'copy.db'")) == changed(-1)
    assert agent.value("db.tables('sqlite+pysqlite:///file:copy.db?uri=true&mode=ro')") == ["Orders", "users"]


def test_unusable_files_and_addresses(agent, shared_home):
    (shared_home.project / "text.db").write_text("text " * 100)
    os.mkfifo(shared_home.project / "pipe.db")
    assert "not a database" in agent.error("db.tables('sqlite:///text.db')")
    for url in (
        "sqlite:///pipe.db",
        "sqlite://text.db",
        "sqlite:///text.db?vfs=unix",
        "oracle://a",
        "absent",
        "",
    ):
        assert agent.error_code(f"db.tables({url!r})") == INVALID, url


def test_the_mark_holds_in_every_spelling(agent, shared_home, file):
    kept = File(shared_home.project / "kept.db")
    (shared_home.project / "soft.db").symlink_to(kept.path)
    os.link(kept.path, shared_home.project / "hard.db")
    for url in ("kept", kept.url, "sqlite:///./soft.db", "sqlite:///hard.db", file.url + "?mode=ro"):
        statements = ["SELECT 1", "EXPLAIN DELETE FROM users", "DELETE FROM users", "PRAGMA user_version = 1"]
        assert [agent.error_code(f"db.query({sql!r}, {url!r})") for sql in statements] == [
            RAN,
            RAN,
            REFUSED,
            REFUSED,
        ]
    assert kept.column() == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("rules", "codes"),
    [
        ({"profiles": {"default": {"read_only": True}}}, [RAN, REFUSED]),
        ({"policy": {"deny": ["file:write"]}}, [RAN, REFUSED]),
        ({"policy": {"deny": ["file:read"]}}, [REFUSED, REFUSED]),
    ],
)
def test_the_users_rules_hold(home, rules, codes):
    file = File(home.project / "shop.db")
    home.configure(**rules)
    agent = Agent(home, args=["--profile", "default"] if "profiles" in rules else [])
    assert [agent.error_code(file.call(sql)) for sql in ("SELECT 1", "DELETE FROM users")] == codes
    assert file.column() == ["Ann", "Bob"]


def test_only_a_write_asks_and_max_chars_cuts_whole_rows(home):
    file = File(home.project / "shop.db")
    home.configure(policy={"approve_destructive": True}, tools={"db": {"max_chars": 20}})
    agent = deciding(home, "deny", "once")
    result = agent.value(file.call("SELECT name FROM users"))
    assert (result, agent.asked) == ({"rows": [{"name": "Ann"}], "row_count": 2, "truncated": True}, [])
    insert = file.call("INSERT INTO users (name) VALUES ('Cy')")
    assert [agent.error_code(insert), agent.error_code(insert)] == [REFUSED, RAN]
    assert file.column() == ["Ann", "Bob", "Cy"]


def test_a_misspelt_mark_is_not_passed_over(home):
    home.configure(tools={"db": {"connections": {"shop": {"url": "sqlite://", "readonly": True}}}})
    assert "the keys are url and read_only" in Agent(home).error("db.tables('shop')")
