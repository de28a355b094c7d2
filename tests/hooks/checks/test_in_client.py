"""The checks as a user meets them: `tenter init`, then the real client."""

import pytest

from tests.hooks.checks.agent import RUFF, runs
from tests.support.sandbox import bash_step, shown

pytestmark = pytest.mark.client

DONE = {"say": "Done."}


def write(box, name, content):
    return {"tool": "Write", "input": {"file_path": str(box.root / name), "content": content}}


def install(box, files):
    box.commit(files)
    assert box.tenter("init").returncode == 0


@pytest.mark.parametrize("resident", ["0", "1"])
def test_edits_a_commit_and_a_stop(box, resident):
    test = "import tax\n\n\ndef test_rate():\n    assert tax.RATE == 20\n"
    install(box, {**RUFF, "test_tax.py": test, "old.py": "a=old\n"})
    steps = [
        {"tools": [write(box, "tax.py", "RATE=nope\n"), write(box, "b.py", "b=1\n")]},
        bash_step("git add -A && git commit -m Tax"),
        bash_step("echo 'RATE=19' > tax.py; echo 'c=1' >> old.py"),
        write(box, "b.py", "b=2\n"),
        DONE,
        DONE,
    ]
    run = box.drive(steps, env={"TENTER_RESIDENT": resident})
    assert shown(run, 0).count("tax.py:1: F821") == 1
    assert "Nothing was committed" in shown(run, 1)
    assert "failed" not in shown(run, 2)
    assert "test_rate" in shown(run, 4)
    assert len(run.shown) == len(steps)
    assert [box.read(n) for n in ("tax.py", "b.py", "old.py")] == [
        "RATE = 19\n",
        "b = 2\n",
        "a=old\nc=1\n",
    ]


@pytest.mark.parametrize("moment", ["edit", "stop"])
def test_a_background_failure_reaches_the_agent(box, moment):
    slow = runs("sleep 1; echo $((6 * 7)) broke; false", on=[moment], background="true")
    install(box, {"tenter.toml": slow})
    run = box.drive([write(box, "a.txt", "text"), DONE, DONE, DONE])
    assert "42 broke" in shown(run, 0) + shown(run, 1)
    assert len(run.shown) == 3
