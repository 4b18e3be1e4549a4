import os

import pytest

pytest.register_assert_rewrite("agent")

from agent import Agent  # noqa: E402
from support.home import Home  # noqa: E402
from support.paths import PEGBOARD, RETRIEVAL_DATA  # noqa: E402

INTERPRETER_FOLDER = "data/interpreter"


def pytest_sessionstart():
    if not PEGBOARD.exists():
        pytest.exit(f"{PEGBOARD} is missing. Run scripts/test, or set PEGBOARD_BIN_DIR.", returncode=1)


@pytest.fixture(scope="session")
def interpreter():
    """The unpacked interpreter. Each home would otherwise spend more time on making it than on most tests."""
    with Home() as home:
        home.cli("run", "1")
        home.cli("stop")
        (file,) = (home.folder / INTERPRETER_FOLDER).iterdir()
        yield file


def new_home(interpreter):
    home = Home()
    (home.folder / "data").mkdir(mode=0o700)
    (home.folder / INTERPRETER_FOLDER).mkdir()
    # All homes share this file, so a test that changes it must first unlink it.
    (home.folder / INTERPRETER_FOLDER / interpreter.name).hardlink_to(interpreter)
    return home


@pytest.fixture
def home(interpreter):
    """For a test that needs an engine to itself."""
    with new_home(interpreter) as home:
        yield home


@pytest.fixture(scope="module")
def shared_home(interpreter):
    """One engine for all the tests of a file."""
    with new_home(interpreter) as home:
        yield home


@pytest.fixture(scope="module")
def config(shared_home):
    """The config of `shared_home`. A file overrides this fixture to change it."""
    return {"servers": {"probe": shared_home.probe()}}


@pytest.fixture(scope="module")
def agent(shared_home, config):
    shared_home.configure(**config)
    agent = Agent(shared_home)
    shared_home.settle()
    return agent


@pytest.fixture(scope="session")
def retrieval_data():
    if not RETRIEVAL_DATA.is_dir():
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"The retrieval sets are not in {RETRIEVAL_DATA}")
    return RETRIEVAL_DATA
