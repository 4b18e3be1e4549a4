"""Which folders the built-in tools reach, and what they may not change there."""

import pytest
from mcp.types import ListRootsResult, Root

from agent import Agent

READERS = [
    "file.read({!r})",
    "file.toc({!r})",
    "file.slice({!r}, '1:')",
    "file.grep('.', {!r})",
    "file.copy({!r}, 'copy')",
    "ripgrep.search('.', {!r})",
    "ripgrep.count('.', {!r})",
    "ripgrep.files({!r})",
    "mem.write('note', file={!r})",
    "package.audit({!r})",
    "ot_forge.validate_ext({!r})",
]
WRITERS = [
    "file.write({!r}, 'changed')",
    "file.write({!r}, 'changed', append=True)",
    "file.write({!r}, 'changed', dry_run=True)",
    "file.edit({!r}, 'e', 'changed')",
    "file.copy('a.txt', {!r}, overwrite=True)",
    "file.move('a.txt', {!r}, overwrite=True)",
]
REMOVERS = ["file.move({!r}, 'moved')", "file.delete({!r}, recursive=True)"]
WHERE = "file.info('.')['absolute_path']"


@pytest.fixture(scope="module")
def config(shared_home):
    home = shared_home
    for name in ("project/a.txt", "outside/b.txt", "project-2/b.txt", "allowed/b.txt", "my work/b.txt"):
        home.write(home.root / name, "kept")
    for link, target in {"folder": "../outside", "file": "../outside/b.txt", "inner": "a.txt"}.items():
        (home.project / link).symlink_to(target)
    (home.project / "broken").symlink_to("../outside/new.txt")
    return {"tools": {"file": {"allowed_dirs": ["../allowed"]}}}


def let_through(agent, calls, path):
    """The calls that the guard did not refuse."""
    return [call for call in calls if agent.error_code(call.format(str(path))) != "NOT_AUTHORIZED"]


def offering(*folders):
    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=folder.as_uri()) for folder in folders])

    return list_roots


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_ot_cwd_comes_before_mcp_roots_and_those_before_the_working_folder(agent, shared_home, mode):
    work, second, stated = (shared_home.root / name for name in ("my work", "project-2", "outside"))
    options = {"mode": mode, "list_roots_callback": offering(work, second)}
    rooted = Agent(shared_home, **options)
    assert rooted.text(WHERE) == str(work)
    assert "kept" in rooted.text("file.read('../project-2/b.txt')")
    assert rooted.error_code("file.read('../project/a.txt')") == "NOT_AUTHORIZED"
    assert Agent(shared_home, env={"OT_CWD": str(stated)}, **options).text(WHERE) == str(stated)
    assert Agent(shared_home, mode=mode, list_roots_callback=offering()).text(WHERE) == agent.text(WHERE)
    assert agent.text(WHERE) == str(shared_home.project)


def test_a_client_in_the_root_or_home_folder_has_no_root_until_one_is_allowed(home):
    home.configure()
    agents = [Agent(home, cwd=folder) for folder in ("/", home.user)]
    for agent in agents:
        assert "tools.file.allowed_dirs" in agent.error(WHERE)
    home.configure(tools={"file": {"allowed_dirs": [str(home.project)]}})
    agents[0].text("ot.reload()")
    assert [agent.text(WHERE) for agent in agents] == [str(home.project)] * 2


@pytest.mark.parametrize(
    "path", ["../outside/b.txt", "{}/outside/b.txt", "../project-2/b.txt", "folder/b.txt", "~/b.txt"]
)
def test_no_path_leaves_the_roots(agent, shared_home, path):
    assert let_through(agent, READERS + WRITERS + REMOVERS, path.format(shared_home.root)) == []


@pytest.mark.parametrize("link", ["file", "broken"])
def test_no_link_leaves_the_roots(agent, shared_home, link):
    assert let_through(agent, READERS + WRITERS, link) == []
    assert [each.read_text() for each in (shared_home.root / "outside").iterdir()] == ["kept"]


def test_a_walk_follows_no_link(agent):
    assert agent.value("ripgrep.count('kept', glob='!guarded')") == {"a.txt": 1}
    assert agent.value("file.list(pattern='b.txt', recursive=True)") == []
    assert agent.value("file.read_batch(glob='file')")["file"]["code"] == "NOT_AUTHORIZED"


def test_a_link_inside_the_roots_is_written_through(agent, shared_home):
    agent.text("file.write('inner', 'kept too')")
    assert (shared_home.project / "a.txt").read_text() == "kept too"


def test_an_allowed_folder_is_open(agent, shared_home):
    agent.text("file.copy('../allowed/b.txt', '../allowed/c.txt')")
    assert agent.value("ripgrep.files('../allowed')") == [f"{shared_home.root}/allowed/{n}.txt" for n in "bc"]


@pytest.mark.parametrize("name", [".git/config", ".env", ".ENV.local", "secrets.yaml", "id_rsa", "tls.pem"])
def test_read_only_names(agent, shared_home, name):
    file = shared_home.write(shared_home.project / "guarded" / name, "kept")
    assert "kept" in agent.text(f"file.read('guarded/{name}')")
    assert let_through(agent, WRITERS + REMOVERS, file) + let_through(agent, REMOVERS, "guarded") == []
    assert file.read_text() == "kept"


def test_pegboard_s_own_files_are_out_of_reach_inside_a_root(home):
    home.configure(include=["more.yaml"], tools={"file": {"allowed_dirs": [str(home.root)]}})
    own = [home.config, home.write("more.yaml", "env: {}"), home.write("secrets.yaml", "NAME: value")]
    home.write(home.project / "a.txt", "kept")
    agent = Agent(home)
    own.append(next(home.data_dir().glob("*.db")))
    for path in own:
        assert let_through(agent, READERS + WRITERS + REMOVERS, path) == []
    assert let_through(agent, REMOVERS, home.folder) == []
    listed = agent.value(f"ripgrep.files({str(home.root)!r}, include_hidden=True, no_ignore=True)")
    assert listed == ["a.txt"]
