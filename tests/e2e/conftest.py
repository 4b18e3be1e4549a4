import os

import pytest

pytest.register_assert_rewrite("agent")

from agent import Agent  # noqa: E402
from support.home import Home  # noqa: E402
from support.paths import PEGBOARD, RETRIEVAL_DATA  # noqa: E402


def pytest_sessionstart():
    if not PEGBOARD.exists():
        pytest.exit(f"{PEGBOARD} is missing. Run scripts/test, or set PEGBOARD_BIN_DIR.", returncode=1)


@pytest.fixture
def home():
    """For a test that needs an engine to itself."""
    with Home() as home:
        yield home


@pytest.fixture(scope="module")
def shared_home():
    """One engine for all the tests of a file."""
    with Home() as home:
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
