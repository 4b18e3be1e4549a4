"""`package` through the real npm and pip, which are pointed at a loopback registry."""

import json

import pytest

from web_services import Registries, reply

NPM = {"react": ["19.1.0", "17.0.2", "20.0.0"], "@acme/ui": ["2.3.4"]}
PYPI = {"flask": ["2.0.0", "3.1.2", "4.0.0rc1"], "zope-event": ["5.0"]}


@pytest.fixture(scope="module")
def registries(shared_home):
    return Registries(shared_home, NPM, PYPI)


@pytest.fixture(scope="module")
def config(shared_home, registries):
    login = f"{registries.url.removeprefix('http:')}/npm/:_authToken=my-login"
    shared_home.write(shared_home.user / ".npmrc", login)
    return {"env": registries.env, "tools": {"package": {"base_url": f"{registries.url}/router"}}}


def columns(rows, *names):
    return [tuple(row.get(name) for name in names) for row in rows]


def test_npm_gives_the_latest_tag_and_uses_the_user_s_login(agent, registries):
    rows = agent.value("package.npm(['react', '@acme/ui', 'absent'])")
    assert columns(rows, "name", "latest") == [("react", "19.1.0"), ("@acme/ui", "2.3.4"), ("absent", None)]
    assert "404" in rows[2]["error"] or "Not Found" in rows[2]["error"]
    logins = {each.headers["Authorization"] for each in registries.requests if "npm" in each.path}
    assert logins == {"Bearer my-login"}


def test_pypi_gives_the_latest_release(agent):
    rows = agent.value("package.pypi('Flask, zope.event absent')")
    assert columns(rows, "name", "latest") == [("Flask", "3.1.2"), ("zope.event", "5.0"), ("absent", None)]
    assert "No matching distribution" in rows[2]["error"]


def test_version_says_how_far_behind(agent):
    rows = agent.value("package.version('npm', {'react': '^17.0.2'})")
    assert columns(rows, "current", "latest", "behind") == [("^17.0.2", "19.1.0", "major")]


@pytest.mark.parametrize("tool", ["npm", "pypi"])
def test_only_a_name_is_passed_on(agent, tool):
    rows = agent.value(f"package.{tool}(['--help', '../a', 'a.tgz'])")
    assert ["is not a package's name" in row["error"] for row in rows] == [True] * 3


def test_audit_reads_every_manifest(agent, shared_home):
    manifests = {
        "package.json": json.dumps(
            {"dependencies": {"own": "file:."}, "devDependencies": {"react": "~19.0.1"}}
        ),
        "pyproject.toml": "[project]\ndependencies = [\"flask[async]>=3.1.0; python_version>'3'\"]",
        "requirements-dev.txt": "# tools\r\n-e .\r\nzope-event==5.0\r\n".encode("utf-16"),
    }
    for name, content in manifests.items():
        shared_home.write(shared_home.project / name, content)
    assert columns(agent.value("package.audit()"), "manifest", "name", "current", "behind") == [
        ("package.json", "react", "~19.0.1", "minor"),
        ("pyproject.toml", "flask", ">=3.1.0", "patch"),
        ("requirements-dev.txt", "zope-event", "==5.0", "none"),
    ]


def test_audit_takes_a_requirements_file_of_any_name(agent, shared_home):
    shared_home.write(shared_home.project / "requirements/base.txt", "flask==2.0.0\n")
    rows = agent.value("package.audit('requirements/base.txt')")
    assert columns(rows, "name", "behind") == [("flask", "major")]


@pytest.mark.parametrize(
    ("name", "words"), [("package.json", "package.json cannot be read"), ("a.md", "has no package.json")]
)
def test_audit_names_what_is_wrong(agent, shared_home, name, words):
    folder = shared_home.write(shared_home.project / f"with-{name}" / name, "{").parent
    assert words in agent.error(f"package.audit({folder.name!r})")


def test_audit_can_keep_to_one_registry(agent, shared_home):
    shared_home.write(shared_home.project / "mixed/package.json", "{")
    shared_home.write(shared_home.project / "mixed/requirements.txt", "flask==2.0.0\n")
    assert columns(agent.value("package.audit('mixed', 'pypi')"), "name", "behind") == [("flask", "major")]
    error = agent.error("package.audit('mixed/requirements.txt', registry='npm')")
    assert "has no package.json" in error and "pyproject" not in error


def model(id, name, prompt, completion):
    fields = {"id": id, "name": name, "created": 1_700_000_000, "context_length": 8000}
    pricing = {"prompt": prompt, "completion": completion}
    return fields | {"pricing": pricing, "architecture": {"modality": "text->text"}}


MODELS = [
    model("acme/m-1-mini", "Acme Small", "0.000000075", "0"),
    model("acme/m-1", "Acme Large", "0.000003", "0.000015"),
    model("router/acme", "Auto", "-1", "-1"),
]


def test_models_with_their_prices(agent, registries):
    registries.will(reply({"data": MODELS}))
    assert agent.value("package.models('LARGE')") == [
        {
            "id": "acme/m-1",
            "name": "Acme Large",
            "context_length": 8000,
            "pricing": {"prompt": "$3.00/MTok", "completion": "$15.00/MTok"},
            "modality": "text->text",
        }
    ]
    assert (registries.request.path, registries.request.headers["Authorization"]) == ("/router/models", None)
    prices = [tuple(row["pricing"].values()) for row in agent.value("package.models()")]
    assert prices == [("$0.075/MTok", "$0.0000/MTok"), ("$3.00/MTok", "$15.00/MTok"), ("N/A", "N/A")]
    assert columns(agent.value("package.models(provider='Acme')"), "id") == [
        ("acme/m-1-mini",),
        ("acme/m-1",),
    ]
    assert columns(agent.value("package.models('acme', limit=1)"), "id") == [("acme/m-1-mini",)]
    assert agent.value("package.models('absent')") == []
    registries.will(reply({"message": "Down for maintenance"}))
    assert "a reply without `data`" in agent.error("package.models()")


def test_a_model_s_own_id_goes_before_a_longer_one(agent, registries):
    registries.will(reply({"data": MODELS}))
    rows = agent.value("package.version('openrouter', ['acme/m-1', 'M-1', '*/acme', 'm-*', 'm.1'])")
    assert [row["id"] for row in rows] == ["acme/m-1", "acme/m-1-mini", "router/acme", "unknown", "unknown"]
    assert rows[0] == {
        "query": "acme/m-1",
        "registry": "openrouter",
        "id": "acme/m-1",
        "name": "Acme Large",
        "created": "20231114",
        "context_length": 8000,
        "pricing": {"prompt": "$3.00/MTok", "completion": "$15.00/MTok"},
    }
    assert rows[3] == {"query": "m-*", "registry": "openrouter", "id": "unknown", "created": "unknown"}
