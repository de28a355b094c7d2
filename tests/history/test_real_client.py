import pytest

from tests.support.sandbox import bash_step

TIDY = "import importlib\nimportlib.import_module('helper')\n"
HELPER = "import os\nos.remove('notes.bin')\n"
NOTES = b"never committed\r\n\x00\xff"


@pytest.mark.client
@pytest.mark.parametrize("resident", ["0", "1"])
def test_a_session_is_shown_whole_and_a_deleted_file_comes_back(box, logged, resident):
    box.commit(
        {
            "a.txt": "one\n",
            ".gitignore": ".env\n",
            "tidy.py": TIDY,
            "helper.py": HELPER,
        }
    )
    box.write({"notes.bin": NOTES, ".env": "DB_PASSWORD=h4rd2guess9Zq\n"})
    assert box.tenter("init").returncode == 0
    read = {"tool": "Read", "input": {"file_path": str(box.root / "a.txt")}}
    edit = {"file_path": str(box.root / "a.txt"), "old_string": "absent", "new_string": "x"}
    helper = {"description": "Look", "prompt": "Look.", "subagent_type": "general-purpose"}
    box.drive(
        [
            {"tools": [read, bash_step("cat .env"), bash_step("ls")]},
            bash_step("ls missing"),
            {"tool": "Edit", "input": edit},
            {"tool": "Agent", "input": helper | {"run_in_background": False}},
            bash_step("echo from the subagent"),
            {"say": "Looked."},
            bash_step("python3 tidy.py"),
        ],
        env={"TENTER_RESIDENT": resident},
    )
    assert not (box.root / "notes.bin").exists()
    records = logged()
    calls = {
        r["call"]: (r["tool"], r["outcome"], "agent" in r) for r in records if r["kind"] == "call"
    }
    assert [calls[call] for call in sorted(calls)] == [
        ("Read", "ok", False),
        ("Bash", "refused", False),
        ("Bash", "ok", False),
        ("Bash", "failed", False),
        ("Edit", "failed", False),
        ("Agent", "ok", False),
        ("Bash", "ok", True),
        ("Bash", "ok", False),
    ]
    assert [r["name"] for r in records if r["kind"] != "call"] == ["start", "end"]
    assert len(records) == len(calls) + 2
    assert "outcome" not in records[-1]
    for shown in (box.tenter("log").stdout, box.tenter("report", "-o", "-").stdout):
        assert all(text in shown for text in ("cat .env", "ls missing", "subagent", "tidy.py"))
    assert box.tenter("undo", "notes.bin", "--yes").returncode == 0
    assert (box.root / "notes.bin").read_bytes() == NOTES


@pytest.mark.client
def test_a_headless_run_that_an_api_error_ends_is_logged_as_cut_short(box, logged):
    box.commit()
    assert box.tenter("init").returncode == 0
    box.drive([bash_step("ls"), *[{"error": 400}] * 20])  # the client tries again
    assert logged("--kind", "session")[-1]["outcome"] == "interrupted"
    assert "cut short" in box.tenter("report", "-o", "-").stdout
