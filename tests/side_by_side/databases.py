"""Real database servers, with a database for each program."""

from collections.abc import Iterable
from contextlib import ExitStack

from database_servers import DATABASE, mariadb, postgres
from side_by_side.programs import Program
from side_by_side.sample import TABLES


def start_servers(stack: ExitStack, programs: Iterable[Program]) -> None:
    """A script then reaches its program's databases as POSTGRESQL and MARIADB."""
    postgresql, mysql = stack.enter_context(postgres()), stack.enter_context(mariadb())
    tables = ";\n".join(TABLES)
    for program in programs:
        name = program.name
        postgresql.sql(f"create database {name};\n\\connect {name}\n{tables};")
        mysql.sql(f"create database {name}; use {name}; {tables};")
        program.addresses = {
            "POSTGRESQL": postgresql.url.removesuffix(DATABASE).replace(":", "+psycopg:", 1) + name,
            "MARIADB": mysql.url.removesuffix(DATABASE).replace(":", "+pymysql:", 1) + name,
        }
