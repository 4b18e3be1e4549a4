"""The `db` pack on real PostgreSQL and MariaDB."""

import contextlib

import pytest

from agent import Agent, whole_text
from database_servers import PASSWORD, USER, mariadb, postgres
from support.waiting import until
from test_approvals import deciding

RAN, REFUSED, FAILED, INVALID = "no error", "NOT_AUTHORIZED", "TOOL_FAILED", "INVALID_PARAMETERS"
TABLES = """
CREATE TABLE users (id int PRIMARY KEY, name varchar(20) NOT NULL DEFAULT 'x');
CREATE TABLE orders (total numeric(10,2), buyer int, FOREIGN KEY (buyer) REFERENCES users (id));
CREATE VIEW names AS SELECT name FROM users;
CREATE TABLE marks (n int);
CREATE SEQUENCE numbers;
INSERT INTO users VALUES (1, 'Ann');
"""
ROUTINES = {
    "postgresql": """
        CREATE FUNCTION mark() RETURNS int AS 'INSERT INTO marks VALUES (1) RETURNING n' LANGUAGE sql;
        CREATE TYPE mood AS ENUM ('glad');
        CREATE SCHEMA old CREATE TABLE users (id int);
        CREATE USER weak PASSWORD 'banana';""",
    "mysql": """
        CREATE USER weak IDENTIFIED BY 'banana'; GRANT SELECT ON shop.* TO weak;
        DELIMITER //
        CREATE FUNCTION mark() RETURNS int BEGIN INSERT INTO marks VALUES (1); RETURN 1; END//
        CREATE PROCEDURE two() BEGIN SELECT 1 a; SELECT 2 b; END//
        CREATE PROCEDURE fails() BEGIN INSERT INTO marks VALUES (1); SELECT 1; SELECT absent; END//""",
}
SLEEP = {"postgresql": "pg_sleep(600)", "mysql": "sleep(600)"}
SLEEPERS = {
    "postgresql": "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
    "mysql": "SELECT count(*) FROM information_schema.processlist WHERE state = 'User sleep'",
}
POSTGRES_VALUES = {
    "9223372036854775807": 2**63 - 1,
    "12345678901234567890.1234567890": "12345678901234567890.1234567890",
    "ARRAY[-0.00001, 1e8, 1e30, 0.00, 'NaN']": ["-0.00001", 10**8, str(10**30), "0.00", "NaN"],
    "ARRAY[0.1::float4, '-inf']": [0.1, "-Infinity"],
    "ARRAY[[true, NULL], [false, true]]": [[True, None], [False, True]],
    "'{}'::text[]": [],
    "'é'::char(2)": "é ",
    "'\\x00ff'::bytea": "AP8=",
    "'{\"a\": [1]}'::jsonb": {"a": [1]},
    "'1999-12-31'::date": "1999-12-31",
    "'1969-01-02 03:04:05.5'::timestamp": "1969-01-02T03:04:05.500000",
    "'2024-01-02 03:04:05+02'::timestamptz": "2024-01-02T01:04:05+00:00",
    "'infinity'::timestamp": "infinity",
    "'24:00-05:30'::timetz": "24:00:00-05:30",
    "'14 months 3 days -04:05:06.5'::interval": "P1Y2M3DT-4H-5M-6.5S",
    "'00000000-0000-4000-8000-0000000000ab'::uuid": "00000000-0000-4000-8000-0000000000ab",
    "ARRAY['10.0.0.1'::inet, '::1/64']": ["10.0.0.1", "::1/64"],
    "B'101'": "101",
    "'glad'::mood": "glad",
    "int4range(1, NULL)": {"lower": 1, "upper": None, "bounds": "[)"},
}
MYSQL_VALUES = {
    ("bigint unsigned", "18446744073709551615"): 2**64 - 1,
    ("decimal(30,10)", "12345678901234567890.1234567890"): "12345678901234567890.1234567890",
    ("decimal(5)", "-12"): -12,
    ("mediumint", "-5"): -5,
    ("float", "0.1"): 0.1,
    ("bit(9)", "257"): 257,
    ("year", "2024"): 2024,
    ("text", "'é😀'"): "é😀",
    ("varchar(9) COLLATE utf8mb4_bin", "'é'"): "é",
    ("blob", "x'00ff'"): "AP8=",
    ("json", "'[1]'"): "[1]",
    ("enum('a')", "'a'"): "a",
    ("date", "'0000-00-00'"): "0000-00-00",
    ("datetime(1)", "'2024-01-02 03:04:05.5'"): "2024-01-02T03:04:05.500000",
    ("time", "'-100:00:01'"): "-100:00:01",
    ("int", "NULL"): None,
}


@pytest.fixture(scope="module")
def servers():
    with postgres() as first, mariadb() as second:
        for server in (first, second):
            server.sql(TABLES + ROUTINES[server.scheme])
        yield {"postgresql": first, "mysql": second}


@pytest.fixture(params=["postgresql", "mysql"])
def server(request, servers):
    servers[request.param].sql("DELETE FROM marks")
    return servers[request.param]


@pytest.fixture(scope="module")
def config(servers):
    """Each server has a connection named as its scheme, and one that is marked read-only."""
    connections = {}
    for name, server in servers.items():
        connections[name] = {"url": server.url}
        connections[f"{name}_kept"] = {"url": server.url, "read_only": True}
    return {
        "tools": {"db": {"connections": connections}},
        "policy": {"approved": ["connect:*"]},
        "profiles": {"look": {"read_only": True}},
    }


def query(sql, url, params=None):
    return f"db.query({sql!r}, {url!r}, {params!r})"


def row(agent, *args):
    (only,) = agent.value(query(*args))["rows"]
    return list(only.values())


def marks(server):
    return int(server.sql("SELECT count(*) FROM marks"))


def socket_url(server):
    option = "host" if server.scheme == "postgresql" else "unix_socket"
    return f"{server.scheme}://{USER}:{PASSWORD}@/shop?{option}={server.socket}&port={server.port}"


def test_postgres_values(agent):
    assert row(agent, "SELECT " + ", ".join(POSTGRES_VALUES), "postgresql") == list(POSTGRES_VALUES.values())
    assert '"p" has the type point' in agent.error(query("SELECT point(1, 2) p", "postgresql"))


def test_mysql_values(agent, servers):
    columns = ", ".join(f"c{index} {kind}" for index, (kind, _) in enumerate(MYSQL_VALUES))
    values = ", ".join(value for _, value in MYSQL_VALUES)
    servers["mysql"].sql(
        f"CREATE DATABASE more; CREATE TABLE more.t ({columns}); INSERT more.t VALUES ({values})"
    )
    assert row(agent, "SELECT * FROM more.t", "mysql") == list(MYSQL_VALUES.values())


def test_parameters_are_bound(agent, server):
    text = "\\'); DROP TABLE users; -- é😀 :b"
    params = {"text": text, "Big": 2**63 - 1, "none": None, "one": 1}
    sql = (
        "SELECT :text, ':b', :Big, name /* :c */ FROM users WHERE (:none IS NULL OR name = :none) LIMIT :one"
    )
    assert row(agent, sql, server.scheme, params) == [text, ":b", 2**63 - 1, "Ann"]


def test_postgres_parameters_take_the_type_of_their_place(agent):
    sql = "SELECT :day::date + :n, $a$:n$a$, :list::text[], :dict::jsonb, 2 = ANY(:ids), (ARRAY[5, 6])[1:1]"
    params = {"day": "2024-02-28", "n": 2, "list": ['a"\\,', None, "NULL"], "dict": {"a": 1}, "ids": [1, 2]}
    assert row(agent, sql, "postgresql", params) == ["2024-03-01", ":n", params["list"], {"a": 1}, True, [5]]
    assert agent.error_code(query("SELECT :n, $1", "postgresql", params)) == INVALID


def with_values(sql, scheme, params):
    """`params` is Python, since JSON has neither type."""
    imports = "from datetime import UTC, datetime\nfrom decimal import Decimal\n"
    return f"{imports}list(db.query({sql!r}, {scheme!r}, dict({params}))['rows'][0].values())"


def test_a_decimal_is_calculated_with_exactly(agent, server):
    sql = "SELECT floor(1.15 * :a) a, 1234567890123456.78 + :b b, 3 / :c = 1.5 c, :d + 1 d"
    params = "a=Decimal('100'), b=Decimal('0.01'), c=Decimal('2'), d=Decimal('1.5E-7')"
    expected = [115, "1234567890123456.79", True, "1.00000015"]
    assert agent.value(with_values(sql, server.scheme, params)) == expected
    assert "told apart" in agent.error(with_values("SELECT :a", server.scheme, "a='1', b=[Decimal(1)]"))


def test_a_datetime_loses_neither_its_time_nor_its_zone(agent):
    sql = "SELECT '2024-07-01'::date < :noon a, '2024-07-01 12:00+02'::timestamptz::timestamp = :ten b"
    params = "noon=datetime(2024, 7, 1, 12), ten=datetime.fromisoformat('2024-07-01T15:30+05:30')"
    assert agent.value(with_values(sql, "postgresql", params)) == [True, True]
    assert "time zone" in agent.error(with_values("SELECT now() > :t", "mysql", "t=datetime.now(UTC)"))
    assert agent.value(with_values("SELECT now() > :t", "mysql", "t=datetime(2024, 7, 1)")) == [1]


def test_mysql_never_rewrites_a_string(agent):
    assert agent.error_code(query("SELECT 1-'2', ':a'", "mysql")) == INVALID
    assert row(agent, "SELECT 1 - '2', ':a'", "mysql") == [-1, ":a"]


def test_tables_and_schema(agent, server):
    others = ["old.users"] if server.scheme == "postgresql" else []
    assert agent.value(f"db.tables('{server.scheme}')") == ["marks", *others, "orders", "users"]
    orders, users, missing = agent.value(f"db.schema(['orders', 'users', 'no'], '{server.scheme}_kept')")
    number, default = ("NUMERIC", "'x'::character varying") if others else ("DECIMAL", "'x'")
    assert orders == {
        "table_name": "orders",
        "columns": [
            {"name": "total", "type": f"{number}(10, 2)", "primary_key": False, "nullable": True},
            {"name": "buyer", "type": "INTEGER", "primary_key": False, "nullable": True},
        ],
        "relationships": [
            {"constrained_columns": ["buyer"], "referred_table": "users", "referred_columns": ["id"]}
        ],
    }
    assert users["columns"] == [
        {"name": "id", "type": "INTEGER", "primary_key": True, "nullable": False},
        {"name": "name", "type": "VARCHAR(20)", "primary_key": False, "nullable": False, "default": default},
    ]
    assert missing == {"table_name": "no", "error": "table not found"}


def test_a_write_runs_once_and_whole(agent, server):
    url = server.scheme
    assert agent.value(query("INSERT INTO marks VALUES (:n)", url, {"n": 1}))["rows_affected"] == 1
    assert (row(agent, "SELECT mark()", url), marks(server)) == ([1], 2)
    assert agent.value(query("UPDATE marks SET n = 1", url))["rows_affected"] == 2
    for sql in (
        "DELETE FROM marks; SELECT 1",
        "SELECT 1; DELETE FROM marks",
        "INSERT INTO marks VALUES (1), ('a')",
    ):
        assert (agent.error_code(query(sql, url)), marks(server)) == (FAILED, 2)
    for sql in ("CREATE DATABASE brief", "DROP DATABASE brief"):
        assert agent.value(query(sql, url))["success"]
    assert agent.value(query("DELETE FROM marks RETURNING n", url))["rows"] == [{"n": 1}, {"n": 1}]
    assert marks(server) == 0


def test_a_result_that_cannot_be_read_undoes_its_write(agent, servers):
    before = marks(servers["postgresql"])
    sql = "INSERT INTO marks VALUES (1) RETURNING '10000-01-01'::date"
    assert (agent.error_code(query(sql, "postgresql")), marks(servers["postgresql"])) == (FAILED, before)


def test_mysql_procedures(agent, servers):
    before = marks(servers["mysql"])
    assert agent.value(query("CALL two()", "mysql"))["rows"] == [{"a": 1}, {"b": 2}]
    assert (agent.error_code(query("CALL fails()", "mysql")), marks(servers["mysql"])) == (FAILED, before)


def test_a_marked_connection_only_answers_queries(agent, server):
    made = server.folder / "made"
    reads = ["(SELECT 1)", "EXPLAIN SELECT * FROM users", "WITH a AS (SELECT 1) SELECT * FROM a"]
    writes = ["INSERT INTO marks VALUES (1)", "SELECT mark()", "DROP TABLE marks", "CALL two()"]
    if server.scheme == "postgresql":
        reads += ["SHOW timezone"]
        writes += [
            "WITH a AS (INSERT INTO marks VALUES (1)) SELECT 1",
            "SELECT nextval('numbers')",
            "SELECT lo_create(0)",
            "EXPLAIN ANALYZE CREATE TABLE made AS SELECT 1",
            "DO $$ BEGIN END $$",
            f"/* /* */ SELECT */ COPY users TO '{made}'",
            'SELECT pg_catalog."pg_reload_conf" ()',
        ]
    else:
        reads += ["SHOW TABLES", "DESCRIBE users", "SELECT 'outfile'"]
        writes += [
            "SELECT nextval(numbers)",
            "SET GLOBAL max_connections = 99",
            f"SELECT 1 INTO OUTFILE '{made}'",
            f"SELECT 1 /*! INTO DUMPFILE '{made}' */",
            "/*! INSERT INTO marks */ SELECT 1",
        ]
    codes = {sql: agent.error_code(query(sql, f"{server.scheme}_kept")) for sql in reads + writes}
    assert codes == dict.fromkeys(reads, RAN) | dict.fromkeys(writes, REFUSED)
    assert (marks(server), made.exists()) == (0, False)


def test_sessions_and_local_files_are_refused(agent, server):
    for sql in ("COMMIT", "SET a = 1", "COPY users TO STDOUT", "LOAD DATA LOCAL INFILE 'a' INTO TABLE marks"):
        assert agent.error_code(query(sql, server.scheme)) == INVALID


def test_the_mark_holds_in_every_spelling(agent, server):
    other_database = "/postgres" if server.scheme == "postgresql" else "/mysql"
    for url in [
        server.url,
        server.url.replace("://admin:pw-", "+driver://%61dmin:pw%2D"),
        server.url.replace("127.0.0.1", "LOCALHOST"),
        server.url.replace("127.0.0.1", "127.1") + "?sslmode=disable",
        server.url.replace("/shop", other_database),
        socket_url(server),
    ]:
        codes = [agent.error_code(query(sql, url)) for sql in ("SELECT 1", "INSERT INTO marks VALUES (1)")]
        assert codes == [RAN, REFUSED], url


def test_a_read_only_profile_uses_only_marked_connections(agent, shared_home, server):
    looking = Agent(shared_home, args=["--profile", "look"])
    urls = [f"{server.scheme}_kept", server.url, server.scheme, socket_url(server)]
    assert [looking.error_code(query("SELECT 1", url)) for url in urls] == [RAN, RAN, REFUSED, REFUSED]


@pytest.mark.parametrize("ending", ["timeout", "cancel"])
def test_the_statement_stops_on_the_server(agent, server, ending):
    sql = (
        f"INSERT INTO marks SELECT 1 FROM (SELECT {SLEEP[server.scheme]} AS slept) s WHERE slept IS NOT NULL"
    )
    running = agent.begin(
        f"db.query({sql!r}, '{server.scheme}', timeout={2 if ending == 'timeout' else 600})"
    )
    if ending == "timeout":
        assert "was stopped" in whole_text(running.result())
    else:
        until(lambda: server.sql(SLEEPERS[server.scheme]) == "1")
        running.cancel()
    until(lambda: server.sql(SLEEPERS[server.scheme]) == "0")
    assert marks(server) == 0


def test_tls(agent, shared_home, server):
    (shared_home.project / "ours.pem").write_bytes(server.authority.read_bytes())
    is_postgres = server.scheme == "postgresql"
    option = "sslrootcert" if is_postgres else "ssl_ca"
    sql = (
        "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        if is_postgres
        else "SHOW STATUS LIKE 'Ssl_cipher'"
    )
    by_name = server.url.replace("127.0.0.1", "localhost")
    verified = f"?sslmode=verify-full&{option}=ours.pem"
    # For MySQL, an authority's file has the name checked too.
    signed = f"{server.url if is_postgres else by_name}?{option}=ours.pem"
    working = [
        server.url + "?sslmode=disable",
        server.url,
        by_name + verified,
        signed,
    ]
    assert [bool(row(agent, sql, url)[-1]) for url in working] == [False, True, True, True]
    for url in (server.url + verified, by_name + "?sslmode=verify-full", by_name + "?sslmode=verify-ca"):
        assert "certificate" in agent.error(query(sql, url))
    assert agent.error_code(query(sql, f"{by_name}?{option}={server.authority}")) == REFUSED
    assert agent.error_code(query(sql, server.url + "?passfile=a")) == INVALID


def test_an_unnamed_address_asks_and_its_password_is_masked(home, server):
    place = f"127.0.0.1:{server.port}/shop"
    home.configure(policy={"approve_destructive": True})
    agent = deciding(home, "deny", "always", "once", "once")
    weak = f"{server.scheme}://weak:banana@{place}"
    calls = [query("SELECT 1", server.url)] * 3 + [
        query("DELETE FROM marks", server.url),
        query("SELECT 1", weak),
    ]
    assert [agent.error_code(call) for call in calls] == [REFUSED, RAN, RAN, RAN, RAN]
    assert len(agent.asked) == 4
    assert f"connect:{server.scheme}://admin@{place}" in home.config.read_text()
    shown = [*agent.asked, agent.text(f"[{server.url!r}, {weak!r}]"), home.cli("audit")]
    shown.append(agent.error(query("SELECT 1", server.url.replace(PASSWORD, "wrong@Pw-1"))))
    data = home.data_dir()
    home.cli("stop")
    for file in data.rglob("*"):
        with contextlib.suppress(OSError):
            shown.append(file.read_text(errors="replace"))
    assert [word for word in (PASSWORD, "banana", "Pw-1") if any(word in text for text in shown)] == []


def test_the_users_credentials_stay_with_their_connection(home, servers):
    server = servers["postgresql"]
    home.env["PGPASSWORD"] = PASSWORD
    home.write("secrets.yaml", {"SHOP": PASSWORD})
    connections = {
        "shop": {"url": server.url.replace(PASSWORD, "${SHOP}")},
        "weak": {"url": server.url.replace(f"{USER}:{PASSWORD}", "weak:banana")},
    }
    home.configure(tools={"db": {"connections": connections}}, policy={"approved": ["connect:*"]})
    agent = Agent(home)
    urls = ["shop", server.url.replace(f":{PASSWORD}", ""), server.url.replace(PASSWORD, "${SHOP}")]
    urls.append(server.url.replace(f"{USER}:{PASSWORD}@", ""))
    assert [agent.error_code(query("SELECT 1", url)) for url in urls] == [
        RAN,
        "UNAVAILABLE",
        "UNAVAILABLE",
        INVALID,
    ]
    assert "banana" not in agent.text("str(ot.config())[::-1]")[::-1]


@pytest.mark.parametrize(
    ("url", "is_refused"),
    [
        ("postgresql://admin:{password}@${{HOST}}:{port}/shop", True),
        ("${{STORED}}?host=${{HOST}}", True),
        ("${{WHOLE}}", False),
    ],
)
def test_a_client_cannot_redirect_a_stored_password(home, servers, url, is_refused):
    server = servers["postgresql"]
    home.write("secrets.yaml", {"STORED": server.url})
    home.configure(
        tools={"db": {"connections": {"shop": {"url": url.format(password=PASSWORD, port=server.port)}}}}
    )
    Agent(home, "first")
    agent = Agent(home, env={"HOST": "127.0.0.1", "WHOLE": server.url})
    expected = "from a client's environment" if is_refused else "orders"
    until(lambda: expected in whole_text(agent.run("db.tables('shop')")))
