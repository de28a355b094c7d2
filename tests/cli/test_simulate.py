import json
import sys

import pytest

from tests.workbench.test_simulator import python, register

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def test_it_shows_who_fired_from_where_and_what_the_model_sees(box):
    refuses = python("import sys; sys.stderr.write('No \\x1b[2Jpushing'); sys.exit(2)")
    register(
        box, "PreToolUse", refuses, python("raise SystemExit(1)"), python("pass", **{"if": "Read"})
    )
    done = box.tenter("simulate", "PreToolUse", "Bash", f"git push https://{TOKEN}@example.com")
    assert done.returncode == 0
    for text in (
        "project: .claude/settings.json",
        "A failure blocks nothing",
        "Its `if`, `Read`, does not match",
        "Decision: deny",
        "PreToolUse:Bash hook error:",
    ):
        assert text in done.stdout
    assert "\x1b" not in done.stdout
    assert TOKEN not in done.stdout


def test_json_from_a_saved_payload_with_a_changed_field(box):
    register(
        box,
        "Stop",
        python("import json, sys; sys.exit(2 * json.loads(input())['stop_hook_active'])"),
    )
    box.write({"stop.json": '\ufeff{"hook_event_name": "Stop"}\r\n'})
    done = box.tenter("simulate", "--payload=stop.json", "--set=stop_hook_active=true", "--json")
    outcome = json.loads(done.stdout)
    assert (outcome["decision"], outcome["hooks"][0]["exit_code"]) == ("deny", 2)
    assert outcome["hooks"][0]["handler"].startswith(sys.executable)


def test_a_void_file_is_told_first(box):
    register(box, "PreToolUse", python("raise SystemExit(2)"), python("pass", timeout="5"))
    said = box.tenter("simulate", "PreToolUse").stdout
    assert said.startswith("The client ignores all of .claude/settings.json")
    assert "Decision: pass" in said


@pytest.mark.parametrize(
    ("args", "stdin", "told"),
    [
        ([], "", "Name an event"),
        (["Stahp"], "", "Did you mean `Stop`"),
        (["Stop", "--set", "x"], "", "FIELD=VALUE"),
        (["Stop", "--set", "stop_hook_activ=true"], "", "Did you mean `stop_hook_active`"),
        (["Stop", "--active", "ship"], "", "No skill or agent named `ship`"),
        (["--payload", "-"], "{", "not valid JSON"),
        (["--payload", "none.json"], "", "none.json"),
    ],
)
def test_bad_input_is_explained(box, args, stdin, told):
    done = box.tenter("simulate", *args, stdin=stdin)
    assert done.returncode in (1, 2)
    assert told in done.stderr


def test_tenters_own_guard_answers_but_logs_nothing(box):
    box.commit()
    assert box.tenter("init").returncode == 0
    before = box.tenter("log", "--json").stdout
    outcome = json.loads(box.tenter("simulate", "PreToolUse", "Read", ".env", "--json").stdout)
    assert outcome["decision"] == "deny"
    assert box.tenter("log", "--json").stdout == before
