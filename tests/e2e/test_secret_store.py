"""`pegboard secret` and `${keyring:NAME}`, where there is no keychain."""

import json
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from client_files import files_of
from support.paths import PEGBOARD
from support.waiting import until

VALUE = "value-8c1d7e2f"


def store(home):
    return home.folder / "data/private/secrets.json"


def listed(home):
    return json.loads(home.cli("secret", "list", "--format", "json"))


def test_set_list_and_remove(home):
    home.configure(servers={"a": {"command": "a", "args": ["${keyring:USED}", "${keyring:UNSET}"]}})
    seen = [home.cli("secret", "set", name, stdin=VALUE) for name in ("USED", "spare.key-1")]
    assert [(each["name"], each.get("place"), each["used_by"]) for each in listed(home)] == [
        ("UNSET", None, ["a"]),
        ("USED", "file", ["a"]),
        ("spare.key-1", "file", []),
    ]
    seen += [home.cli("secret", "list", "--format", name) for name in ("table", "json", "yaml")]
    assert VALUE not in "".join(seen)
    assert [file for file, content in files_of(home).items() if VALUE.encode() in content] == [store(home)]
    assert [stat.S_IMODE(path.stat().st_mode) for path in (store(home), store(home).parent)] == [0o600, 0o700]

    for name in ("USED", "spare.key-1"):
        home.cli("secret", "remove", name)
    assert VALUE not in store(home).read_text() and home.status() is None
    done = home.attempt("secret", "remove", "USED")
    assert done.returncode == 1 and "USED" in done.stderr


def test_a_running_engine_follows_the_store(home):
    home.configure(
        servers={"probe": home.probe(env={"PLAIN": "<${keyring:NAME}>"}), "other": home.probe("other")}
    )
    home.settle()
    assert "NAME" in home.attempt("run", "probe.pid()").stderr
    for count, value in enumerate((VALUE, f"other-{VALUE}"), 1):
        home.cli("secret", "set", "NAME", stdin=value)
        until(lambda count=count: len(home.journal("start")) == count, 15)
        assert home.journal("start")[-1]["env"]["PLAIN"] == f"<{value}>"
        assert home.cli("run", "probe.getenv(name='PLAIN')") == "<[REDACTED:secret]>\n"
    home.cli("secret", "remove", "NAME")
    done = home.attempt("run", "probe.pid()")
    assert done.returncode == 1 and "NAME" in done.stderr
    assert len(home.journal("start", "other")) == 1


def test_a_value_reaches_the_server_as_it_was_given(home):
    typed_and_meant = [
        (f"{VALUE}\n", VALUE),
        (f"\ufeff{VALUE}\r\n", VALUE),
        (" two words ", " two words "),
        ("-----BEGIN-----\nabc\n-----END-----\n", "-----BEGIN-----\nabc\n-----END-----"),
        ('${HOME} $${x} \\ " é', '${HOME} $${x} \\ " é'),
    ]
    env = {f"V{n}": f"${{keyring:V{n}}}" for n in range(len(typed_and_meant))}
    for name, (typed, _) in zip(env, typed_and_meant, strict=True):
        home.cli("secret", "set", name, stdin=typed)
    home.configure(servers={"probe": home.probe(env=env | {"SPARE": "${keyring:ABSENT:-spare}"})})
    home.settle()
    received = home.journal("start")[0]["env"]
    assert [received[name] for name in env] == [meant for _, meant in typed_and_meant]
    assert received["SPARE"] == "spare"


def test_the_longest_value_does_not_stall_the_engine(home):
    home.cli("secret", "set", "LONG", stdin="x" * 65536)
    home.configure(servers={"probe": home.probe(env={"LONG": "${keyring:LONG}"})})
    engine = home.spawn(PEGBOARD, "serve")
    try:
        assert until(lambda: home.journal("start"), 15)[0]["env"]["LONG"] == "x" * 65536
    except TimeoutError:
        engine.kill()
        raise


@pytest.mark.parametrize(
    "name",
    ["", "two words", "../up", "a}b", "a:b", "é", "n" * 201, f"NAME={VALUE}"],
    ids=lambda name: name[:9],
)
def test_a_bad_name_is_refused(home, name):
    done = home.attempt("secret", "set", name, stdin=VALUE)
    assert (done.returncode, listed(home)) == (1, []) and "letters" in done.stderr
    assert VALUE not in done.stderr


@pytest.mark.parametrize(
    "value", ["", "\n", "x" * 65537, "a\0b"], ids=["empty", "newline", "too-long", "nul"]
)
def test_a_bad_value_is_refused_and_the_old_one_stays(home, value):
    home.cli("secret", "set", "NAME", stdin=VALUE)
    assert home.attempt("secret", "set", "NAME", stdin=value).returncode == 1
    assert json.loads(store(home).read_text()) == {"NAME": VALUE}


def test_a_damaged_store_is_named_and_never_overwritten(home):
    home.cli("secret", "set", "NAME", stdin=VALUE)
    store(home).write_text(damaged := store(home).read_text()[:-1])
    for command in (["set", "OTHER"], ["remove", "NAME"], ["list"]):
        done = home.attempt("secret", *command, stdin="another")
        assert done.returncode == 1 and str(store(home)) in done.stderr and VALUE not in done.stderr
    assert store(home).read_text() == damaged


def test_secrets_that_are_set_at_once_are_all_kept(home):
    names = [f"NAME_{n}" for n in range(8)]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda name: home.cli("secret", "set", name, stdin=VALUE), names))
    assert [each["name"] for each in listed(home)] == names


def test_the_list_names_every_kind_of_user(home):
    key = "${keyring:SHARED}"
    provider = {"base_url": "https://models.invalid", "api_key": key}
    home.configure(env={"TOKEN": key}, chat={"providers": {"work": provider}})
    assert [(each["name"], each["used_by"]) for each in listed(home)] == [("SHARED", ["work", "TOKEN"])]
