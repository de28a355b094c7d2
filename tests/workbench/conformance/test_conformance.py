"""The simulator against the real client: every case must come out the same in both."""

import functools
import sys

import pytest

from tests.support.sandbox import Sandbox
from tests.workbench.conformance import answers, loading, selection
from tests.workbench.conformance.harness import observe, sessions

pytestmark = [
    pytest.mark.client,
    pytest.mark.skipif(sys.platform == "win32", reason="the cases' hooks are POSIX scripts"),
]

SESSIONS = list(sessions([*answers.CASES, *selection.CASES, *loading.CASES]))
CASES = [pytest.param(n, case, id=case.name) for n, pack in enumerate(SESSIONS) for case in pack]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    return functools.cache(
        lambda n: observe(Sandbox.create(tmp_path_factory.mktemp("session")), SESSIONS[n])
    )


@pytest.mark.parametrize(("number", "case"), CASES)
def test_the_simulator_does_as_the_client_does(session, number, case):
    in_client, in_simulator, misquoted = session(number)[case.name]
    assert (in_client, in_simulator, misquoted) == (case.expected, case.expected, [])
