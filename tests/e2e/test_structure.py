"""The Rust code keeps to the layers of docs/architecture.md. These tests read its text and build nothing."""

import graphlib
import re
import tomllib
from collections import defaultdict

import pytest

from support.paths import ROOT

CRATES = {folder.name: folder for folder in sorted((ROOT / "src-tauri/crates").iterdir())}
CRATES["app"] = ROOT / "src-tauri"
# Lowest first. Each may use only those before it.
CRATE_LAYERS = [
    {"api", "fuzz", "python"},
    {"config", "ipc", "search", "store"},
    {"system"},
    {"confine", "databases", "documents", "secrets", "workbooks"},
    {"tools"},
    {"chat", "install", "openapi", "packs", "sandbox", "upstream"},
    {"engine"},
    {"app", "cli"},
]
ENGINE_LAYERS = ["state", "run", "sources", "reload", "serve", "host"]
MAX_FILES_WITH_METHODS = 5
TEST_CODE = re.compile(r"^#\[(test|cfg\((all\()?test\b.*)\]\n(?!(pub\S* )?(mod|use) .*;)", re.MULTILINE)


def sources(crate):
    """Each file's code without its comments and tests, by its path below `src`."""
    folder = CRATES[crate] / "src"
    test_modules = {
        name
        for file in folder.rglob("*.rs")
        for name in re.findall(r"#\[cfg\(test\)\]\n(?:pub\S* )?mod (\w+);", file.read_text(encoding="utf-8"))
    }
    for file in sorted(folder.rglob("*.rs")):
        path = file.relative_to(folder).with_suffix("")
        if not test_modules.intersection(path.parts):
            code = TEST_CODE.split(file.read_text(encoding="utf-8"), maxsplit=1)[0]
            yield path, re.sub(r"(?m)^\s*//.*", "", code)


def first_names(path):
    """`a` and `c` for `{a::b, c::{d, e}}`, and `a` for `a`."""
    while (flat := re.sub(r"::\{[^{}]*\}", "", path)) != path:
        path = flat
    return re.findall(r"(?:^|[{,])\s*(\w+)", path)


def imports(crate):
    """For each top-level module, the others that it uses, also through what the crate's root exports."""
    files = dict(sources(crate))
    root = "".join(code for path, code in files.items() if str(path) in ("lib", "main"))
    home = {path.parts[0]: path.parts[0] for path in files if str(path) not in ("lib", "main")}
    for module, names in re.findall(r"\buse (\w+)::([^;]*);", root):
        if module in home and names == "*":
            code = "".join(code for path, code in files.items() if path.parts[0] == module)
            home |= dict.fromkeys(re.findall(r"pub (?:struct|enum) (\w+)", code), module)
        elif module in home:
            home = dict.fromkeys(re.findall(r"\w+", names), module) | home
    graph = defaultdict(set)
    for path, code in files.items():
        depth = len(path.parts) - (path.name == "mod")
        paths = re.findall(rf"(?<!::)\b(?:crate::|{'super::' * depth})(\{{[^;]*\}}|\w+)", code)
        used = {home[name] for each in paths for name in first_names(each) if name in home}
        graph[path.parts[0]] |= used - {path.parts[0]}
    return graph


@pytest.mark.parametrize("crate", CRATES)
def test_no_modules_import_each_other_in_a_circle(crate):
    try:
        graphlib.TopologicalSorter(imports(crate)).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" is used by ".join(error.args[1]))


def test_no_import_in_the_engine_points_upward():
    graph = imports("engine")
    assert set(graph) == {*ENGINE_LAYERS, "lib"}
    assert "state" in graph["run"] and "serve" in graph["host"]
    for height, layer in enumerate(ENGINE_LAYERS):
        assert graph[layer] <= set(ENGINE_LAYERS[:height]), layer


@pytest.mark.parametrize("crate", CRATES)
def test_no_crate_depends_on_one_beside_or_above_it(crate):
    (height,) = [height for height, layer in enumerate(CRATE_LAYERS) if crate in layer]
    manifest = tomllib.loads((CRATES[crate] / "Cargo.toml").read_text())
    used = {
        name.removeprefix("pegboard-") for name in manifest["dependencies"] if name.startswith("pegboard-")
    }
    assert used <= set().union(*CRATE_LAYERS[:height])


@pytest.mark.parametrize("crate", CRATES)
def test_no_type_has_its_methods_all_over_its_crate(crate):
    files = dict(sources(crate))
    declared = {path: set(re.findall(r"\b(?:struct|enum) (\w+)", code)) for path, code in files.items()}
    places = defaultdict(set)
    for path, code in files.items():
        for name in re.findall(r"(?m)^impl(?:<.*?>)? (?:.* for )?(?:\w+::)*(\w+)", code):
            # Several packs each have a type of their own with one name.
            namesakes = [other for other in files if name in declared[other]]
            places[name, path if len(namesakes) > 1 and path in namesakes else None].add(str(path))
    assert {name: found for (name, _), found in places.items() if len(found) > MAX_FILES_WITH_METHODS} == {}


def test_only_the_sources_branch_on_the_kind_of_source():
    branching = re.compile(r"PackKind::|\"local\"|\"mcp:")
    assert [str(path) for path, code in sources("tools") if branching.search(code)] == []
    found = {path.parts[0] for path, code in sources("engine") if branching.search(code)}
    assert found == {"sources"}


def test_only_built_in_tools_get_the_whole_run():
    found = {path.parts[:2] for path, code in sources("engine") if ".whole_run()" in code}
    assert found == {("sources", "built_in"), ("sources", "ot")}
