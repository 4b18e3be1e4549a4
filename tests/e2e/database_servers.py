"""Real PostgreSQL and MariaDB servers on loopback, each in a temporary folder.

`with postgres() as server:` gives `server.url`, which is an administrator's, and `server.sql("SELECT 1")`.
Both servers offer TLS, with a certificate for `localhost` that `server.authority` signed.
"""

import contextlib
import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.waiting import PATIENCE, until

USER, PASSWORD, DATABASE = "admin", "pw-7Kq2-of-tests", "shop"
# Neither server runs as root.
ACCOUNT = pwd.getpwnam("nobody") if os.geteuid() == 0 else None
AS_ACCOUNT = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []} if ACCOUNT else {}
# Debian and Homebrew keep the servers off PATH.
FOLDERS = [
    "usr/lib/postgresql/*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
    "usr/sbin",
]


@dataclass
class Server:
    scheme: str
    port: int
    folder: Path
    socket: Path
    client: list

    @property
    def url(self):
        return f"{self.scheme}://{USER}:{PASSWORD}@127.0.0.1:{self.port}/{DATABASE}"

    @property
    def authority(self):
        return self.folder / "authority.pem"

    def sql(self, statements):
        """What the server's own client prints: a line for each row, with tabs between the columns."""
        return run(self.folder, *self.client, input=statements).strip()


def program(name):
    folders = [str(found) for pattern in FOLDERS for found in sorted(Path("/").glob(pattern), reverse=True)]
    path = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    assert path, f"{name} is missing. Run scripts/test, which installs it."
    return path


def options_for(folder):
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C"}
    return {"cwd": folder, "env": environment, **AS_ACCOUNT}


def run(folder, name, *args, input=""):
    command = [program(name), *map(str, args)]
    done = subprocess.run(command, input=input, capture_output=True, text=True, **options_for(folder))
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def server_folder():
    # A socket's path has to be short.
    with tempfile.TemporaryDirectory(prefix="db-", dir="/tmp") as name:
        folder = Path(name)
        if ACCOUNT:
            os.chown(folder, ACCOUNT.pw_uid, ACCOUNT.pw_gid)
        make_certificates(folder)
        yield folder


def make_certificates(folder):
    new = ["openssl", "req", "-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    run(folder, *new, "-subj", "/CN=Tests", "-keyout", "authority.key", "-out", "authority.pem")
    signed = ["-CA", "authority.pem", "-CAkey", "authority.key"]
    leaf = ["-addext", "subjectAltName=DNS:localhost", "-addext", "basicConstraints=CA:FALSE"]
    run(folder, *new, *signed, *leaf, "-subj", "/CN=localhost", "-keyout", "server.key", "-out", "server.pem")
    (folder / "server.key").chmod(0o600)


@contextlib.contextmanager
def serving(folder, command, ready_line, stop_signal):
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options_for(folder))
    try:
        until(lambda: ready_line in log.read_text() or process.poll() is not None)
        assert process.poll() is None, log.read_text()
        yield
    finally:
        process.send_signal(stop_signal)
        process.wait(PATIENCE)


@contextlib.contextmanager
def postgres():
    with server_folder() as folder:
        port = free_port()
        logins = ["--auth-local=trust", "--auth-host=scram-sha-256"]
        run(folder, "initdb", "data", f"--username={USER}", "--encoding=UTF8", "--no-sync", *logins)
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": port,
            "unix_socket_directories": folder,
            "fsync": "off",
            "timezone": "UTC",
            "ssl": "on",
            "ssl_cert_file": folder / "server.pem",
            "ssl_key_file": folder / "server.key",
        }
        command = [
            program("postgres"),
            "-D",
            "data",
            *(f"--{name}={value}" for name, value in settings.items()),
        ]
        client = ["psql", "-XqAt", "-F", "\t", "-v", "ON_ERROR_STOP=1", "-h", folder, "-p", port, "-U", USER]
        with serving(folder, command, "ready to accept connections", signal.SIGQUIT):
            run(
                folder,
                *client,
                "postgres",
                input=f"ALTER USER {USER} PASSWORD '{PASSWORD}'; CREATE DATABASE {DATABASE}",
            )
            yield Server(
                "postgresql", port, folder, folder, [*client, f"dbname={DATABASE} client_encoding=UTF8"]
            )


@contextlib.contextmanager
def mariadb():
    with server_folder() as folder:
        port, own_socket = free_port(), folder / "socket"
        common = [
            "--no-defaults",
            f"--datadir={folder}/data",
            "--innodb-log-file-size=8M",
            "--skip-name-resolve",
        ]
        run(
            folder,
            "mariadb-install-db",
            *common,
            "--auth-root-authentication-method=normal",
            "--skip-test-db",
        )
        settings = {
            "bind-address": "127.0.0.1",
            "port": port,
            "socket": own_socket,
            "character-set-server": "utf8mb4",
            "default-time-zone": "+00:00",
            "innodb-flush-log-at-trx-commit": 0,
            "ssl-cert": folder / "server.pem",
            "ssl-key": folder / "server.key",
        }
        command = [program("mariadbd"), *common, *(f"--{name}={value}" for name, value in settings.items())]
        client = [
            "mariadb",
            "--no-defaults",
            "-NB",
            "--default-character-set=utf8mb4",
            "-S",
            own_socket,
            "-u",
            "root",
        ]
        administrator = f"GRANT ALL ON *.* TO {USER} IDENTIFIED BY '{PASSWORD}' WITH GRANT OPTION"
        with serving(folder, command, "ready for connections", signal.SIGKILL):
            run(folder, *client, input=f"CREATE DATABASE {DATABASE}; {administrator}")
            yield Server("mysql", port, folder, own_socket, [*client, DATABASE])
