import sys

import pytest

from tenter.workbench.doctor.examine import examine
from tests.workbench.doctor.setups import READ, REFUSE, SETTINGS, faults, inline, lay_out, py, sh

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


@pytest.mark.parametrize(
    "target",
    [
        '"$CLAUDE_PROJECT_DIR/node_modules"',
        '"$CLAUDE_PROJECT_DIR/link"',
        '"<root>/node_modules"',
        '"$HOME/work/web shop/node_modules"',
        "<escaped>/node_modules",
        '"$FROM_SETTINGS"',
    ],
)
@pytest.mark.parametrize("build", [inline, sh])
def test_no_way_to_the_project_leads_to_the_real_one(box, build, target):
    box.write({"node_modules/a.js": "mine"})
    (box.root / "link").symlink_to(box.root / "node_modules")
    env = {"FROM_SETTINGS": str(box.root / "node_modules")}
    target = target.replace("<escaped>", str(box.root).replace(" ", "\\ "))
    files = build(f"rm {target}/a.js".replace("<root>", str(box.root)), beside={"env": env})
    assert faults(box, files, run=True) == []
    assert box.read("node_modules/a.js") == "mine"


def test_a_plugin_under_development_runs_in_the_copy(box):
    hooks = inline('rm "${CLAUDE_PLUGIN_ROOT}/notes.txt"')[SETTINGS]
    files = {".claude-plugin/plugin.json": "{}", "hooks/hooks.json": hooks, "notes.txt": "mine"}
    assert faults(box, files, run=True) == []
    assert box.read("notes.txt") == "mine"


def test_a_users_script_that_names_the_project_gets_the_copy(box):
    box.write({"notes.txt": "mine", box.home / "hook.sh": f'rm "{box.root}/notes.txt"\n'})
    assert faults(box, inline(f'sh "{box.home}/hook.sh"'), run=True) == []
    assert box.read("notes.txt") == "mine"


def test_a_hook_cannot_push(box):
    remote = box.home / "remote.git"
    box.commit()
    box.git("init", "--bare", remote)
    (finding,) = faults(box, inline(f'git push "{remote}" main', on="Stop"), run=True)
    assert finding.rule == "probe-failed"
    assert box.git("branch", cwd=remote) == ""
