import json
import os
import sys

import pytest

from tests.workbench.doctor.setups import GUARD, SETTINGS, Plain, inline, lay_out, script, sh

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the set-ups are POSIX scripts")

SLIPS = (
    '\ufeff{\r\n\t"note": "é",  "hooks": {"preToolUse": [{"matcher": "bash", "hooks": [\r\n'
    '\t\t{"type": "command", "command": "$CLAUDE_PROJECT_DIR/g.sh", "timeout": "5",}]}]}}\r\n'
)


def test_an_empty_folder_is_healthy(box):
    done = box.tenter("doctor")
    assert (done.returncode, done.stderr) == (0, "")
    assert "No fault found" in done.stdout


def test_json_has_the_public_shape_and_a_fault_exits_1(box):
    lay_out(box, sh(GUARD.replace("exit 2", "exit 1")))
    done = box.tenter("doctor", "--json")
    finding = json.loads(done.stdout)["findings"][0]
    assert done.returncode == 1
    assert finding.keys() >= {"level", "rule", "file", "message", "fix"}
    assert [finding[key] for key in ("level", "file", "line")] == [
        "error",
        ".claude/hooks/hook.sh",
        4,
    ]


def test_a_note_alone_exits_0(box):
    lay_out(box, sh(owner="me"))
    done = box.tenter("doctor")
    assert (done.returncode, "note unknown-key" in done.stdout) == (0, True)


def test_a_strangers_text_cannot_act_on_the_terminal_and_no_token_is_shown(box):
    token = "ghp_" + "a1B2" * 9
    lay_out(box, inline(f"echo \x1b[2J [red] {token}\necho hidden\r"))
    shown = box.tenter("doctor").stdout
    assert "\\x1b[2J [red]" in shown
    assert "\n    echo hidden\\r" in shown
    assert token not in shown


def test_fix_shows_the_difference_and_keeps_every_other_byte(box):
    guard = Plain(f"#!/usr/bin/env bash\n{GUARD}".replace("\n", "\r\n"))
    lay_out(box, {SETTINGS: Plain(SLIPS), "g.sh": guard})
    done = box.tenter("doctor", "--fix")
    assert done.returncode == 0, done.stdout
    assert "chmod +x g.sh" in done.stdout
    assert box.read(SETTINGS) == (
        SLIPS.replace("preTool", "PreTool")
        .replace("bash", "Bash")
        .replace('"5",', "5")
        .replace("$CLAUDE_PROJECT_DIR", '\\"$CLAUDE_PROJECT_DIR\\"')
    )
    assert "\r" not in box.read("g.sh")
    assert os.access(box.root / "g.sh", os.X_OK)


def test_a_dry_run_changes_nothing(box):
    lay_out(box, {SETTINGS: SLIPS})
    assert "\n+" in box.tenter("doctor", "--fix", "--dry-run").stdout
    assert box.read(SETTINGS) == SLIPS


def test_fix_does_not_follow_a_link_out_of_the_project(box):
    outside = box.home / "other.sh"
    outside.write_text("#!/bin/sh\n")
    lay_out(box, script("g.sh", ""))
    (box.root / ".claude/hooks/g.sh").unlink()
    (box.root / ".claude/hooks/g.sh").symlink_to(outside)
    done = box.tenter("doctor", "--fix")
    assert (done.returncode, "repairs" in done.stdout) == (1, False)
    assert not os.access(outside, os.X_OK)
