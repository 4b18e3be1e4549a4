"""A pytest plugin: the servers that the services of one test file share."""

import pytest

from openapi_support import Recorder


@pytest.fixture(scope="module")
def recorders(shared_home):
    return Recorder(shared_home), Recorder(shared_home)


@pytest.fixture
def wire(recorders):
    """The server behind a file's services, with no requests yet."""
    recorders[0].reset()
    return recorders[0]


@pytest.fixture
def elsewhere(recorders):
    """Another origin."""
    recorders[1].reset()
    return recorders[1]
