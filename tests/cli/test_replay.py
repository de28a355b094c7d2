import json
import re

import pytest

from tests.support.sandbox import bash_step

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
NO_PIP = '[[rule]]\nname = "use-uv"\ncommand = "pip install *"\naction = "deny"\nsay = "Use uv."\n'


def transcript(cwd, *calls, session="s1"):
    lines = []
    for n, call in enumerate(calls):
        tool, given = ("Bash", {"command": call}) if isinstance(call, str) else call
        block = {"type": "tool_use", "id": f"t{n}", "name": tool, "input": given}
        about = {"uuid": f"{session}-{n}", "cwd": str(cwd), "sessionId": session}
        lines.append(json.dumps(about | {"type": "assistant", "message": {"content": [block]}}))
    return "\n".join(lines) + "\n"


def replay(box, *args):
    done = box.tenter("replay", "--json", *args)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def files_under(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.client
def test_it_finds_the_real_clients_sessions_before_init_and_changes_nothing(box):
    box.commit({"src/a.py": ""})
    box.write({".env": "GREETING=hello\n"})
    box.drive([bash_step("touch made"), bash_step("cat ../.env")], cwd=box.root / "src")
    (box.root / "src" / "made").unlink()
    before = files_under(box.home)
    said = box.tenter("replay").stdout
    assert "1 of 2 calls (50.0%) in 1 session would be stopped" in said
    assert "cat ../.env" in said
    assert "today's files" in said
    assert files_under(box.home) == before


def test_a_proposed_config_is_compared_with_the_present_one(box):
    calls = transcript(box.root, "pip install a", "pip install a", "ls", "npm i")
    present = NO_PIP.replace("pip install", "npm").replace("use-uv", "no-npm")
    box.commit({"s.jsonl": calls, "new.toml": NO_PIP, "tenter.toml": present})
    findings = replay(box, "s.jsonl", "--config", "new.toml")["findings"]
    assert [(f["rule"], f["change"], f["count"]) for f in findings] == [
        ("use-uv", "newly stopped", 2),
        ("no-npm", "no longer stopped", 1),
    ]


def test_a_folder_whose_name_starts_alike_is_another_project(box):
    folder = box.home / ".claude" / "projects" / re.sub(r"\W|_", "-", f"{box.root}-old")
    box.write({folder / "s.jsonl": transcript(f"{box.root}-old", "ls")})
    assert replay(box)["calls"] == 0


def test_a_session_from_another_machine_is_judged_in_this_project(box):
    write = "Write", {"file_path": "/home/ann/shop/src/a.py", "content": ""}
    calls = write, "touch /home/ann/shop/b", 'cat "/home/ann/shop/.env"'
    box.commit({"s.jsonl": transcript("/home/ann/shop", *calls)})
    box.write({".env": "A=b\n"})
    assert replay(box, "s.jsonl")["verdicts"] == {"deny": 1, "ask": 0, "warn": 0, "pass": 2}


def test_copies_count_once_and_bad_lines_are_counted(box):
    text = transcript(box.root, "ls", ("Bash", {"command": 3}))
    box.write(
        {"past/a.jsonl": "\ufeff" + text.replace("\n", "\r\n"), "past/b.jsonl": text + '{"cut'}
    )
    report = replay(box, "past")
    assert (report["calls"], report["unreadable"]) == (1, 2)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_what_it_prints_is_masked_and_inert(box, form):
    calls = transcript(box.root, f"pip install {TOKEN} plum-Tree-7781 '\x1b[2J'")
    box.commit({"s.jsonl": calls, "tenter.toml": NO_PIP})
    box.write({".env": "DB_PASSWORD=plum-Tree-7781\n"})
    said = box.tenter("replay", "s.jsonl", *form).stdout
    assert "pip install [redacted]" in said
    assert not any(text in said for text in (TOKEN, "plum-Tree", "\x1b"))


def test_the_audit_log_is_a_source_too(box):
    box.commit({"new.toml": NO_PIP})
    box.bash("pip install a")
    box.bash("ls")
    report = replay(box, "--log", "--config", "new.toml")
    assert (report["calls"], report["verdicts"]["deny"]) == (2, 1)


@pytest.mark.parametrize(
    ("args", "told"),
    [(["--config", "bad.toml"], "Did you mean `guard`"), (["bad.toml"], "JSON Lines")],
)
def test_bad_input_is_explained(box, args, told):
    box.write({"bad.toml": "[gaurd]\n"})
    done = box.tenter("replay", *args)
    assert done.returncode == 1
    assert told in done.stderr
