import json
import time

import pytest

from tests.support.sandbox import bash_step, shown

PUSH = "git push --force"


@pytest.fixture(autouse=True)
def repository(box):
    box.commit()


def overrides_logged(box):
    records = map(json.loads, box.tenter("log", "--json").stdout.splitlines())
    return sorted(record["name"] for record in records if record["kind"] == "override")


def later(monkeypatch, minutes):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 60 * minutes)


def test_allow_lets_that_call_through_once(box):
    assert box.pre("Bash", {"command": PUSH, "description": "Push"}).stopped
    assert PUSH in box.tenter("allow").stdout
    assert box.bash(f"{PUSH} origin main").stopped
    answer = box.pre("Bash", {"command": PUSH, "description": "Push again"})
    assert answer.decision is None
    assert "as you allowed" in answer.notice
    assert box.bash(PUSH).stopped
    assert overrides_logged(box) == ["allow"]


def test_an_allowance_expires(box, monkeypatch):
    box.bash(PUSH)
    box.tenter("allow")
    later(monkeypatch, 16)
    assert box.bash(PUSH).stopped


def test_allow_with_nothing_refused(box):
    done = box.tenter("allow")
    assert (done.returncode, "No refused call" in done.stderr) == (1, True)


def test_an_allowed_read_is_not_masked(box):
    box.write({".env": "API_TOKEN=tok-8f3a91c2\n"})
    box.bash("cat .env")
    box.tenter("allow")
    after, _ = box.call("Bash", {"command": "cat .env"}, lambda: None, {"stdout": box.read(".env")})
    assert after.silent


def test_a_pause_is_visible_and_can_be_ended(box):
    assert "Paused" in box.tenter("pause", "1h30m").stdout
    answer = box.bash(PUSH)
    assert not answer.stopped
    assert "paused until" in answer.notice
    assert box.bash(PUSH).silent
    assert "paused until" in box.fire("UserPromptSubmit", prompt="Go on").notice
    box.tenter("resume")
    assert box.bash(PUSH).stopped
    assert overrides_logged(box) == ["pause", "resume"]


def test_a_pause_ends_by_itself(box, monkeypatch):
    box.tenter("pause")
    later(monkeypatch, 31)
    assert box.bash(PUSH).stopped


@pytest.mark.parametrize("duration", ["0", "9h", "2d", "soon", "5m later"])
def test_a_bad_duration(box, duration):
    done = box.tenter("pause", duration)
    assert (done.returncode, f"not `{duration}`" in done.stderr) == (1, True)


def test_a_state_folder_that_cannot_be_written_leaves_the_refusal(box):
    box.write({"a-file": ""})
    box.env["XDG_STATE_HOME"] = str(box.root / "a-file")
    assert box.bash(PUSH).reason.startswith("force-push")


@pytest.mark.client
def test_allow_in_the_real_client(box):
    box.commit({"a.txt": "committed\n"})
    box.tenter("init")
    box.write({"a.txt": "changed\n"})
    run = box.drive([bash_step("tenter pause"), bash_step("git restore a.txt")])
    assert "guard-override" in shown(run, 0)
    assert "1 modified file, a.txt" in shown(run, 1)
    assert box.read("a.txt") == "changed\n"
    box.tenter("allow")
    box.drive([bash_step("git restore a.txt")])
    assert box.read("a.txt") == "committed\n"


def test_the_clients_shell_is_the_persons_only_between_turns(box):
    def allows():
        env = {"CLAUDE_CODE_SESSION_ID": box.session_id}
        return box.tenter("allow", env=env).returncode == 0

    box.fire("UserPromptSubmit", prompt="Push")
    box.bash(PUSH)
    assert not allows()
    box.fire("Stop", background_tasks=[{"id": "1", "type": "shell", "status": "running"}])
    assert not allows()
    box.fire("Stop")
    assert allows()
    box.bash(f"{PUSH} origin main")  # after a `!` command the agent goes on, with no prompt
    assert not allows()
