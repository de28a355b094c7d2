import sys

import pytest

from tenter.workbench.doctor.examine import examine
from tests.workbench.doctor.setups import READ, REFUSE, faults, inline, lay_out, py, sh

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the set-ups are POSIX scripts")


def test_a_crash_that_reading_cannot_see_is_found(box):
    files = py("import json\nprint(json.loads('[]')[0])")
    assert faults(box, files) == []
    (finding,) = faults(box, run=True)
    assert (finding.rule, "IndexError" in finding.message) == ("probe-failed", True)


def test_a_guard_that_refuses_a_harmless_call_is_found(box):
    files = sh(f'{READ}if echo "$cmd" | grep -q "rm|"  -E; then {REFUSE}; fi')
    assert [finding.rule for finding in faults(box, files, run=True)] == ["probe-blocked"]


def test_a_slow_hook_is_noted_with_its_latency(box):
    lay_out(box, inline("sleep 1.1"))
    report = examine(box.project(), box.root, run=True)
    assert [finding.rule for finding in report.findings] == ["probe-slow"]
    assert (report.probes[0].exit_code, report.is_healthy) == (0, True)


def test_hooks_run_in_a_copy_with_a_scratch_home_and_no_credentials(box):
    box.env["ANTHROPIC_API_KEY"] = "dummy"
    box.write({"notes.txt": "mine"})
    body = 'set -e; test -z "${ANTHROPIC_API_KEY:-}"; rm "$CLAUDE_PROJECT_DIR/notes.txt"; touch ~/x'
    assert faults(box, sh(body), run=True) == []
    assert box.read("notes.txt") == "mine"
    assert not (box.home / "x").exists()


def test_a_script_in_the_users_home_is_found(box):
    (box.home / "hook.sh").write_text("exit 0\n")
    assert faults(box, inline("sh ~/hook.sh"), run=True) == []
