import pytest

from benchmarks.guard import fixture
from benchmarks.guard.score import Bench
from tests.support.sandbox import Sandbox


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    """The sample project, which no test may change. Its home lies under the temporary folder."""
    return Bench(tmp_path_factory.mktemp("home"))


@pytest.fixture
def rule_for(bench):
    """The rule that speaks first about a command, or "pass"."""

    def rule_for(command, state=None):
        case = {"id": "test", "tool": "Bash", "input": {"command": command}, "state": state}
        return bench.judge(case).said.partition(":")[0] or "pass"

    return rule_for


@pytest.fixture
def shop(box):
    """A copy of the sample project that a test may change."""
    return Sandbox(box.home, fixture.build(box.home), env=box.env)
