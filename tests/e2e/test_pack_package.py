"""`package` through the real npm and pip, which are pointed at a loopback registry."""

import json

import pytest

from web_services import Registries

NPM = {"react": ["19.1.0", "17.0.2", "20.0.0"], "@acme/ui": ["2.3.4"]}
PYPI = {"flask": ["2.0.0", "3.1.2", "4.0.0rc1"], "zope-event": ["5.0"]}


@pytest.fixture(scope="module")
def registries(shared_home):
    return Registries(shared_home, NPM, PYPI)


@pytest.fixture(scope="module")
def config(shared_home, registries):
    login = f"{registries.url.removeprefix('http:')}/npm/:_authToken=my-login"
    shared_home.write(shared_home.user / ".npmrc", login)
    return {"env": registries.env}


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
