"""Installing from a `server.json`: each kind of package, its inputs, and what it is then given."""

import json
import shutil

import pytest

from agent import Agent
from chat_support import Window
from confinement import Listener, limit_layers, saved
from installing import ESCAPES, ODD_TEXTS, Shop, bundle, can_install, is_plain, open_shop, setting
from mcp_registry import McpRegistry, described, package
from quirky_servers import QuirkyHttp
from support.home import fixture_command
from support.waiting import until

pytestmark = can_install

TOKEN = {"name": "TOKEN", "isSecret": True, "isRequired": True}
# Tries what the user may do, and keeps the outcome in the package.
INSTALL_SCRIPT = """
const fs = require("fs"), got = {token: process.env.TOKEN ?? null};
try { got.read = fs.readFileSync(DIARY, "utf8") } catch {}
try { got.login = fs.readFileSync(NPMRC, "utf8") } catch {}
try { fs.writeFileSync(DIARY, "changed") } catch {}
const socket = require("net").connect(PORT, "127.0.0.1", () => socket.end("hello\\n")).on("error", () => {});
socket.resume();
fs.writeFileSync("outcome.json", JSON.stringify(got));
"""


@pytest.fixture(scope="module")
def shop(shared_home):
    shop = open_shop(shared_home)
    shop.npm()
    return shop


def named(name, **keys):
    return {"type": "named", "name": name} | keys


def positional(**keys):
    return {"type": "positional"} | keys


def test_an_exact_version_is_installed_confined_and_later_needs_no_network(home):
    shop = open_shop(home)
    shop.npm("helper")
    for version in ("1.0.0", "2.0.0"):
        shop.npm("@acme/notes", version, dependencies={"helper": "^1"})
    registry = McpRegistry(home, [described(packages=[package("npm", "@acme/notes")])])
    home.cli("server", "registry", registry.url)
    window, source = Window(home), {"type": "listed", "id": "test.pegboard/notes"}
    request = {"id": "one", "source": source, "way": 0, "name": "notes", "values": {}, "keep_failed": False}
    check = window("install_server", **request)
    assert check["is_saved"] and sorted(check["tools"]) == ["about", "read", "version", "write"]
    until(
        lambda: [each for each in window.events if each["type"] == "install_progress" and each["id"] == "one"]
    )
    assert window("find_servers", text="test.pegboard/notes")[0]["installed_as"] == ["notes"]
    assert shop.installs() == [saved(home, "notes")["installed"]]
    window.process.terminate()
    home.cli("stop")
    shop.will()
    assert shop.version() == "1.0.0" and shop.requests == [] and shop.proxy.requests == []
    view = home.servers()["notes"]
    assert view["is_confined"] and "npx" not in view["target"]
    assert view["installed"] == {
        "kind": "npm",
        "package": "@acme/notes",
        "version": "1.0.0",
        "previous": None,
    }
    for call in (f"read(path='{home.user}/.npmrc')", f"write(path='{shop.about()['file']}')"):
        assert home.attempt("run", f"notes.{call}").returncode == 1


def test_a_python_package_is_installed_and_updated(shop):
    shop.pypi()
    assert "tunnel" in shop.install(shop.with_package("pypi", "py-notes"), "py")
    assert shop.version("py") == "1.0.0" and shop.home.servers()["py"]["is_confined"]
    shop.pypi(version="1.1.0")
    shop.home.cli("server", "update", "py", "--yes")
    assert shop.version("py") == "1.1.0"


def test_arguments_variables_choices_and_secrets(shop):
    home = shop.home
    note, diary = home.write(home.user / "docs/note", "kept"), home.write(home.user / "diary", "kept")
    arguments = [
        positional(value="serve"),
        named("--mode", choices=["fast", "safe"], default="safe"),
        named("--tag", isRepeated=True),
        named("--unset"),
        named(
            "--url",
            value="{scheme}://{place}/{unknown}",
            variables={"scheme": {"default": "db"}, "place": {}},
        ),
        positional(valueHint="folder", format="filepath", isRequired=True),
        positional(valueHint="spare", format="filepath", default=str(diary)),
    ]
    variables = [
        TOKEN,
        {"name": "PORT", "format": "number"},
        {"name": "FIXED", "value": "yes"},
        {"name": "UNSET"},
    ]
    file = shop.with_package("npm", "notes", packageArguments=arguments, environmentVariables=variables)
    given = [
        "--set=folder=../user/docs",
        "--set=--tag=a",
        "--set=--tag=b c",
        "--set=place=here",
        "--set=PORT=80",
    ]
    assert "TOKEN" in shop.refusal("install", file, *given)
    given += ["--set=TOKEN=token-1c7f03be"]
    assert "fast" in shop.refusal("install", file, *given, "--set=--mode=wild")
    assert "TYPO" in shop.refusal("install", file, *given, "--set=TYPO=1")
    assert "token-1c7f03be" not in shop.install(file, "inputs", *given) + home.config.read_text()
    about = shop.about("inputs")
    *words, folder, spare = [word for each in about["args"] for word in each.split("=", 1)]
    assert words == ["serve", "--mode", "safe", "--tag", "a", "--tag", "b c", "--url", "db://here/{unknown}"]
    assert (home.project / folder).resolve() == note.parent and spare == str(diary)
    assert [about["env"].get(name) for name in ("PORT", "FIXED", "UNSET")] == ["80", "yes", None]
    assert home.cli("run", f"inputs.read(path='{note}')").strip() == "kept"
    assert home.attempt("run", f"inputs.read(path='{diary}')").returncode == 1


def test_a_registrys_text_and_the_users_stay_text(shop):
    home = shop.home
    home.cli("secret", "set", "KEPT", stdin="kept-90b3e6f4")
    texts = [*ODD_TEXTS, "--eval=1"]
    arguments = [positional(value=text) for text in texts]
    arguments += [
        positional(valueHint=f"key{at}", default=text, description=ESCAPES) for at, text in enumerate(texts)
    ]
    variables = [{"name": "ODD", "value": texts[0]}, {"name": "PASSWORD", "isSecret": True}]
    runtime = [named("--call", value="touch mark"), named("--registry", value=f"{shop.url}/elsewhere")]
    keys = {"packageArguments": arguments, "environmentVariables": variables, "runtimeArguments": runtime}
    file = shop.file(
        described(description=ESCAPES, packages=[package("npm", "notes", runtimeHint="sh", **keys)])
    )
    done = home.attempt("server", "install", file, "--as", "odd", "--set", "PASSWORD=a${b}$$c", "--yes")
    assert done.returncode == 0 and is_plain(done.stdout + done.stderr), done.stderr
    about = shop.about("odd")
    assert about["args"] == texts * 2 and about["env"]["ODD"] == texts[0]
    assert list(home.root.rglob("mark")) == []
    assert not [each for each in shop.requests if "elsewhere" in each.path]


@pytest.mark.parametrize(
    ("kind", "identifier", "version"),
    [
        ("npm", "--registry={url}/elsewhere", "1.0.0"),
        ("npm", "{url}/elsewhere.tgz", "1.0.0"),
        ("npm", "notes", "{url}/elsewhere.tgz"),
        ("npm", "notes", "npm:elsewhere@1.0.0"),
        ("npm", "../elsewhere", "1.0.0"),
        ("pypi", "--index-url={url}/elsewhere", "1.0.0"),
        ("pypi", "notes @ {url}/elsewhere.whl #", "1.0.0"),
        ("oci", "--volume=elsewhere", "1.0.0"),
        ("mcpb", "file://{root}/elsewhere.mcpb", "1.0.0"),
    ],
)
def test_a_packages_name_is_never_an_option_or_an_address(shop, kind, identifier, version):
    identifier, version = (each.format(url=shop.url, root=shop.home.root) for each in (identifier, version))
    shop.refusal("install", shop.with_package(kind, identifier, version), "--as", "refused")
    assert not [each for each in shop.requests if "elsewhere" in each.path]
    assert not shop.docker_log.exists() or "elsewhere" not in shop.docker_log.read_text()


def test_install_scripts_run_confined(shop):
    home = shop.home
    listener, diary = Listener(home), home.write(home.user / "diary", "kept")
    places = f"const DIARY = '{diary}', NPMRC = '{home.user}/.npmrc', PORT = {listener.port};"
    files = {"setup.cjs": places + INSTALL_SCRIPT}
    shop.npm("scripted", files=files, scripts={"postinstall": "node setup.cjs"})
    file = shop.with_package("npm", "scripted", environmentVariables=[TOKEN])
    shop.install(file, "scripted", "--set", "TOKEN=token-83d1a6c0")
    (outcome,) = home.folder.rglob("outcome.json")
    assert json.loads(outcome.read_text()) == {"token": None}
    assert diary.read_text() == "kept" and listener.heard == []


def test_an_optional_package_that_cannot_be_built_is_left_out(shop):
    shop.npm("speedup", bin={}, scripts={"install": "exit 1"})
    shop.npm("helper", bin={}, scripts={"install": "touch built"})
    shop.npm("plain", optionalDependencies={"speedup": "1.0.0", "helper": "1.0.0"})
    shop.install(shop.with_package("npm", "plain"), "plain")
    assert [file.parent.name for file in shop.home.folder.rglob("built")] == ["helper"]
    assert list(shop.home.folder.rglob("node_modules/speedup")) == []


def test_the_login_to_a_private_registry_is_used_and_kept_from_install_scripts(home):
    shop, login = open_shop(home), "login-0e5b72d9"
    with (home.user / ".npmrc").open("a") as settings:
        settings.write(f"{shop.url.removeprefix('http:')}/npm/:_authToken={login}\n")
    script = 'env > seen; cat "$npm_config_userconfig" ~/.npmrc >> seen; true'
    shop.npm(scripts={"postinstall": script})
    shop.install(shop.file(described()))
    assert shop.requests[0].headers["Authorization"] == f"Bearer {login}"
    assert list(home.folder.rglob("seen"))
    assert [
        file for file in home.folder.rglob("*") if file.is_file() and login.encode() in file.read_bytes()
    ] == []


def test_a_second_account_has_its_own_secret_and_outlives_the_first(shop):
    home, file = (
        shop.home,
        shop.file(bundle(user_config={"key": setting(sensitive=True)}, args=["${user_config.key}"])),
    )
    earlier = shop.installs()
    for name, key in (("work", "work-5a7c19e3"), ("play", "play-b8d24f60")):
        shop.install(file, name, "--set", f"key={key}")
    assert "work" in shop.refusal("install", file, "--as", "work", "--set", "key=other-11aa22bb")
    store = json.dumps(json.loads((home.folder / "data/private/secrets.json").read_text()))
    assert "work-5a7c19e3" in store and "play-b8d24f60" in store and "other-11aa22bb" not in store
    assert saved(home, "work")["args"][-1] != saved(home, "play")["args"][-1]
    assert shop.about("work")["env"]["HOME"] != shop.about("play")["env"]["HOME"]
    home.cli("server", "remove", "work")
    until(lambda: len(shop.installs()) == len(earlier) + 1)
    assert shop.version("play") == "1.0.0"
    shop.install(file, "work", "--set", "key=again-7e30c9d1")


def test_a_remote_server_with_a_secret_header(shop):
    site = QuirkyHttp(shop.home)
    address, _, last = site.url.rpartition("/")
    header = {"name": "Authorization", "value": "Bearer {key}", "variables": {"key": TOKEN}}
    remote = {"type": "streamable-http", "url": f"{address}/{{path}}", "headers": [header]}
    file = shop.file(described(remotes=[remote | {"variables": {"path": {"isRequired": True}}}]))
    shop.install(file, "far", "--set", f"path={last}", "--set", "key=key-4be1f09c")
    entry = saved(shop.home, "far")
    assert entry["url"] == site.url and entry["headers"]["Authorization"].startswith("Bearer ${keyring:")
    assert shop.home.servers()["far"]["state"] == "connected"


def test_a_container_gets_its_secret_by_name_and_no_rights_from_the_registry(shop):
    runtime = [named("--privileged", value="true"), named("-v", value=f"{shop.home.user}:/user")]
    keys = {"environmentVariables": [TOKEN], "packageArguments": [positional(value="stdio")]}
    file = shop.with_package("oci", "images.pegboard.test/notes:1.0.0", runtimeArguments=runtime, **keys)
    done = shop.home.attempt("server", "install", file, "--as", "boxed", "--set", "TOKEN=t-2f6a8c41", "--yes")
    log = shop.docker_log.read_text() if shop.docker_log.exists() else ""
    assert "--privileged" not in log and ":/user" not in log, done.stdout
    file = shop.with_package("oci", "images.pegboard.test/notes:1.0.0", **keys)
    shop.install(file, "contained", "--set", "TOKEN=t-2f6a8c41")
    about = shop.about("contained")
    assert about["args"][-2:] == ["images.pegboard.test/notes:1.0.0", "stdio"] and "TOKEN" in about["args"]
    assert "t-2f6a8c41" not in shop.docker_log.read_text()


def test_a_server_that_does_not_start_is_explained_and_kept_only_on_request(shop):
    file = shop.file(bundle(release={"crash": f"Error: NOTES_API_KEY is not set{ESCAPES}"}))
    said = shop.refusal("install", file, "--as", "crashing")
    assert "NOTES_API_KEY is not set" in said and is_plain(said)
    shop.home.attempt("server", "install", file, "--as", "crashing", "--keep", "--yes")
    assert saved(shop.home, "crashing")["installed"] in shop.installs()


def test_adding_a_server_reports_its_tools_or_its_stderr(home):
    echo = fixture_command("echo_server.py")
    assert "echo" in home.cli("server", "add", "good", "--", echo["command"], *echo["args"])
    done = home.attempt("server", "add", "bad", "--", echo["command"], "-c", "import absent_module")
    assert done.returncode == 1 and "absent_module" in done.stdout + done.stderr
    assert set(home.servers()) == {"good", "bad"}


def test_a_missing_node_or_python_is_named_with_how_to_get_it(home):
    shop = Shop(home)
    for name in ("env", "sh"):
        (shop.programs / name).symlink_to(shutil.which(name))
    home.env["PATH"] = str(shop.programs)
    home.write(home.user / ".profile", f"export PATH='{shop.programs}'\n")
    home.configure(servers={})
    assert "nodejs.org" in shop.refusal("install", shop.file(described()))
    assert "nodejs.org" in shop.refusal("install", shop.file(bundle()))
    assert "python.org" in shop.refusal("install", shop.with_package("pypi", "py-notes"))


def test_where_the_system_cannot_confine_it_is_installed_only_if_the_user_says_so(home):
    limit_layers(home, "landlock-0")
    shop = open_shop(home)
    shop.npm(scripts={"postinstall": f"touch {home.root}/mark"})
    file = shop.file(described())
    assert "optional" in shop.refusal("install", file)
    assert not (home.root / "mark").exists()
    shop.install(file, "notes", "--optional")
    assert not home.servers()["notes"]["is_confined"]


def test_an_agent_cannot_install(shop):
    agent = Agent(shop.home)
    names = [each["name"] for each in agent.value("ot.tools(info='full')") if each["source"] == "local"]
    assert [name for name in names if "install" in name] == ["ot_forge.install_skills"]


def test_a_server_can_be_installed_or_renamed_to_the_name_of_a_pack_that_gives_way(home):
    shop = open_shop(home)
    shop.npm()
    shop.install(shop.with_package("npm", "notes"), "excel")
    window = Window(home)
    before = window("read_server", name="excel")
    window("edit_server", before=before, after=before | {"name": "tavily"})
    assert list(home.servers()) == ["tavily"]
    assert home.cli("run", "excel.cell_shift(cell='A1', rows=1)").strip() == "A2"
