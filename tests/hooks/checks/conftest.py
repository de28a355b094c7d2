import pytest

from tenter.process import workers
from tests.hooks.checks.agent import Agent


@pytest.fixture
def agent(box):
    return Agent(box)


@pytest.fixture
def warm():
    workers.enable()
    yield
    workers.shutdown()


@pytest.fixture(params=["cold", "warm"])
def either_way(request):
    """The same case, with and without workers that stay between calls."""
    if request.param == "warm":
        request.getfixturevalue("warm")
