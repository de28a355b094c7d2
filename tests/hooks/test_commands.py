import json

import pytest

from tests.support.sandbox import bash_step, shown

SCRIPTS = {
    "record.py": (
        "import json, sys\n"
        "event = json.load(sys.stdin)['hook_event_name']\n"
        "print(json.dumps([event, *sys.argv[1:]]), file=open('../record', 'a'))\n"
        "print('chatter')\n"
    ),
    "fail.py": "raise SystemExit('No database. TOKEN=dummy-4821')",
    "hang.py": "import time; time.sleep(600)",
}


def with_commands(box, *tables):
    box.commit({"tenter.toml": "".join(f"[[run]]\n{keys}\n" for keys in tables), **SCRIPTS})
    box.trust()


def recorded(box):
    file = box.root.parent / "record"
    return [json.loads(line) for line in file.read_text().splitlines()] if file.exists() else []


def test_a_command_gets_the_payload_and_success_is_silent(box):
    with_commands(box, 'on = "PreCompact"\nmatcher = "auto"\nrun = "python record.py"')
    assert box.fire("PreCompact", trigger="auto").silent
    box.fire("PreCompact", trigger="manual")
    box.fire("PostCompact", trigger="auto")
    assert recorded(box) == [["PreCompact"]]


def test_files_are_those_that_changed_and_stay_arguments(box):
    events = '["PostToolUse", "PostToolBatch", "Stop"]'
    with_commands(box, f'on = {events}\nfiles = "*.proto"\nrun = "python record.py {{files}}"')
    box.fire("UserPromptSubmit", prompt="Go")
    box.agent_writes("notes.md", "")
    assert recorded(box) == []
    box.agent_writes("-it's $(é).proto", "a")
    box.fire("Stop")
    assert recorded(box) == [[event, "./-it's $(é).proto"] for event in json.loads(events)]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ('run = "python fail.py"', "exited with 1, on SessionStart.\nNo database."),
        ('run = "python hang.py"\ntimeout = 0.3', "took over 0.3 s"),
        ('run = "no-such-program"', "could not run"),
    ],
)
def test_a_failure_is_told_to_both_and_the_next_command_runs(box, keys, told):
    with_commands(
        box, f'on = "SessionStart"\n{keys}', 'on = "SessionStart"\nrun = "python record.py"'
    )
    answer = box.fire("SessionStart", source="startup")
    assert told in answer.notice
    assert told in answer.context
    assert "dummy-4821" not in answer.stdout
    assert recorded(box) == [["SessionStart"]]


def test_a_failure_on_stop_does_not_send_the_agent_back(box):
    with_commands(box, 'on = "Stop"\nrun = "python fail.py"')
    answer = box.fire("Stop")
    assert (answer.stopped, answer.context) == (False, "")
    assert "No database." in answer.notice


def test_a_failed_tear_down_is_told_in_the_next_session(box):
    with_commands(box, 'on = "SessionEnd"\nname = "tear-down"\nrun = "python fail.py"')
    box.fire("SessionEnd", reason="other")
    assert "`tear-down` exited" in box.fire("SessionStart", session_id="next").notice


def test_an_untrusted_project_runs_nothing(box):
    box.commit({"tenter.toml": '[[run]]\non = "Stop"\nrun = "python record.py"', **SCRIPTS})
    box.fire("Stop")
    assert recorded(box) == []


@pytest.mark.client
def test_through_the_client(box):
    box.write({"api.proto": "one"})
    with_commands(
        box,
        'on = ["SessionStart", "SessionEnd"]\nrun = "python record.py"',
        'on = "FileChanged"\nfiles = "*.proto"\nrun = "python record.py {files}"',
        'on = "PostToolBatch"\nfiles = "*.proto"\nrun = "python fail.py"',
    )
    assert box.tenter("init").returncode == 0
    run = box.drive([bash_step("sleep 1; echo two > api.proto"), bash_step("sleep 3")])
    assert "No database." in shown(run, 0)
    assert recorded(box) == [["SessionStart"], ["FileChanged", "api.proto"], ["SessionEnd"]]
