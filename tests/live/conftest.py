import model_servers
import pytest

from support.home import Home

MEASURED: list[str] = []


@pytest.fixture
def home():
    with Home() as home:
        yield home


@pytest.fixture(scope="session")
def llama():
    with Home() as home:
        yield model_servers.llama_server(home)


@pytest.fixture(scope="session")
def ollama():
    with Home() as home:
        yield model_servers.ollama(home)


@pytest.fixture(params=["llama", "ollama"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def report(request):
    """Takes a line to print at the end."""
    name = request.node.name.removeprefix("test_")

    def note(line):
        MEASURED.extend([name] * (name not in MEASURED) + [f"    {line}"])

    return note


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("measured")
    for line in MEASURED:
        terminalreporter.line(line)
