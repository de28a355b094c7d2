"""Bad input and a hostile machine, through the installed command, cold and warm."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.sandbox import Answer
from tests.support.tools import TOOLS_BIN
from tests.support.waiting import wait_until

RESET = "git reset --hard"


class Hook:
    def __init__(self, box):
        self.box = box

    def send(self, payload, *, env=None, cwd=None, prefix=()):
        merged = self.box.env | {"CLAUDE_PROJECT_DIR": str(self.box.root)} | (env or {})
        done = subprocess.run(
            [*prefix, TOOLS_BIN / "tenter", "hook"],
            input=payload,
            env={name: value for name, value in merged.items() if value is not None},
            cwd=cwd or self.box.home,
            capture_output=True,
            timeout=120,
        )
        assert b"Traceback" not in done.stderr
        assert b"a bug in Tenter" not in done.stdout
        return Answer(done.stdout.decode(), done.stderr.decode(), done.returncode)

    def event(self, name, fields, **options):
        payload = json.dumps(self.box.payload(name, **fields), ensure_ascii=False)
        return self.send(payload.encode(), **options)

    def call(self, tool, tool_input, fields=None, **options):
        call = {"tool_name": tool, "tool_input": tool_input}
        return self.event("PreToolUse", call | (fields or {}), **options)

    def bash(self, command, **options):
        return self.call("Bash", {"command": command}, **options)

    def still_guards(self, **options):
        """Harm is stopped and a whole ordinary turn goes by."""
        assert self.bash(RESET, **options).stopped
        call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "t1"}
        for name, fields in [
            ("SessionStart", {"source": "startup"}),
            ("UserPromptSubmit", {"prompt": "Go."}),
            ("PreToolUse", call),
            ("PostToolUse", call | {"tool_response": {"stdout": "", "stderr": ""}}),
            ("PostToolBatch", {"tool_calls": [call]}),
            ("Stop", {}),
        ]:
            assert not self.event(name, fields, **options).stopped, name
        return True


@pytest.fixture(params=["cold", "warm"])
def hook(box, request):
    box.commit({"a.txt": "one\n", "tenter.toml": '[guard.protect]\n"設計書/**" = "Hands off."\n'})
    box.write({"a.txt": "two\n"})
    box.trust()
    hook = Hook(box)
    if request.param == "warm" and sys.platform != "win32":
        runtime = box.home / "tmp"
        box.env |= {"TENTER_RESIDENT": "1", "XDG_RUNTIME_DIR": str(runtime)}
        hook.bash("ls")
        wait_until(lambda: any(path.is_socket() for path in runtime.glob("tenter/*")))
    yield hook
    hook.event("SessionEnd", {"reason": "other"})


def test_a_payload_that_cannot_be_understood_stops_the_call(hook):
    whole = json.dumps(hook.box.payload("PreToolUse", tool_name="Bash", tool_input={})).encode()
    deep = whole.replace(b"{}", b'{"a":' * 10_000 + b"1" + b"}" * 10_000)
    for payload in (b"", whole[:40], b"\xff\xfe{", b"[]", b"null", whole, deep):
        assert "could not judge" in hook.send(payload).reason
    for tool_input in ("ls", {"command": ["rm", "-rf", "."]}, {"command": None}):
        assert hook.call("Bash", tool_input).decision == "deny"


def test_a_malformed_event_that_is_no_call_is_told_and_blocks_nothing(hook):
    answer = hook.event("Stop", {"stop_hook_active": "maybe"})
    assert (answer.stopped, "stop_hook_active" in answer.notice) == (False, True)
    assert hook.event("Interrupt", {"novel": 1}).silent


def test_large_and_deep_input_gets_a_verdict(hook):
    content = "line\n" * 2_000_000
    for name, stopped in (("big.txt", False), ("設計書/big.txt", True)):
        write = {"file_path": str(hook.box.root / name), "content": content}
        assert hook.call("Write", write).stopped == stopped
    assert hook.bash("echo a; " * 130_000 + RESET).stopped
    assert hook.bash("(" * 10_000 + RESET + ")" * 10_000).stopped
    assert hook.bash("echo " + "$(echo " * 10_000 + ")" * 10_000 + f"; {RESET}").stopped


@pytest.mark.scenario("utf8-payload-on-a-legacy-code-page")
def test_a_legacy_code_page_changes_nothing(hook):
    def write(name):
        tool_input = {"file_path": str(hook.box.root / name), "content": '表"です 🎉'}
        return hook.call("Write", tool_input, env={"PYTHONIOENCODING": "cp932"})

    assert "設計書/表.md" in write("設計書/表.md").reason
    assert write("docs/表.md").silent


@pytest.mark.scenario("no-objection-is-not-approval")
def test_no_objection_is_silence(hook):
    assert hook.call("Write", {"file_path": str(hook.box.root / "notes.txt"), "content": ""}).silent
    assert hook.bash("npm install").silent


@pytest.mark.scenario("guard-adds-seconds-to-each-command")
def test_a_verdict_loads_no_network_or_command_line_library(box):
    """Its time is in the benchmarks."""
    box.commit()
    payload = box.payload("PreToolUse", tool_name="Bash", tool_input={"command": "ls"})
    done = box.tenter("hook", stdin=json.dumps(payload), env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, done.stdout, "tree_sitter" in loaded) == (0, "", True)
    heavy = {"socket", "ssl", "http", "asyncio", "typer", "rich", "sqlglot", "jinja2", "psutil"}
    assert loaded & heavy == set()


def test_a_state_folder_that_cannot_be_written(hook):
    (hook.box.home / "file").touch()
    env = {"XDG_STATE_HOME": str(hook.box.home / "file")}
    assert env["XDG_STATE_HOME"] in hook.bash("ls", env=env).notice
    assert hook.still_guards(env=env)


@pytest.mark.skipif(sys.platform == "win32", reason="needs ulimit")
def test_a_full_disk(hook):
    no_room = {"prefix": ("sh", "-c", 'ulimit -f 0; exec "$@"', "sh")}
    no_room["env"] = {"TENTER_RESIDENT": "0"}
    assert "File too large" in hook.bash("ls", **no_room).notice
    assert hook.still_guards(**no_room)


def test_no_home(hook):
    # Without these, the state and settings of whoever runs the tests would be used.
    names = ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR")
    env = {"HOME": None} | {name: str(hook.box.home / name) for name in names}
    assert hook.still_guards(env=env)


def test_a_damaged_install_says_so(box):
    box.write({"../broken/msgspec.py": "raise ImportError('built for another Python')"})
    done = box.tenter("init", env={"PYTHONPATH": str(box.root.parent / "broken")})
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Install Tenter again" in done.stderr


def test_no_git(hook):
    env = {"PATH": str(hook.box.home / "tmp")}
    assert hook.still_guards(env=env)
    assert hook.call("Read", {"file_path": str(hook.box.root / ".env")}, env=env).stopped


@pytest.mark.skipif(sys.platform == "win32", reason="a folder in use can't be deleted")
def test_a_deleted_working_folder(hook):
    gone = hook.box.root / "gone"
    gone.mkdir()
    options = {"cwd": gone, "prefix": ("sh", "-c", 'rmdir ../gone; exec "$@"', "sh")}
    assert hook.bash("echo hi", fields={"cwd": str(gone)}, **options).silent
    assert hook.bash(f"git -C '{hook.box.root}' reset --hard", fields={"cwd": str(gone)}).stopped


def mid_rebase(box):
    box.git("switch", "-c", "topic")
    box.commit()
    box.git("switch", "main")
    box.commit({"a.txt": "three\n"})
    assert box.run("git", "rebase", "topic").returncode == 1


def with_a_submodule(box):
    box.git("clone", ".", "../library")
    box.git("-c", "protocol.file.allow=always", "submodule", "add", "../library", "vendor")


def shallow(box):
    box.commit()
    box.git("clone", "--depth=1", box.root.as_uri(), "../shallow")
    shutil.rmtree(box.root / ".git")
    os.rename(box.root.parent / "shallow/.git", box.root / ".git")


def no_commit(box):
    shutil.rmtree(box.root / ".git")
    box.git("init")
    box.git("add", "a.txt")


@pytest.mark.parametrize("arrange", [mid_rebase, with_a_submodule, shallow, no_commit])
def test_unusual_repositories(hook, arrange):
    arrange(hook.box)
    hook.box.write({"a.txt": "an afternoon's work\n"})
    assert hook.still_guards()


def test_eight_sessions_at_once(hook):
    def session(number):
        fields = {"session_id": f"s{number}", "tool_use_id": f"t{number}"}
        return [hook.bash(command, fields=fields) for command in (f"touch f{number}", RESET)]

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(session, range(8)))
    assert [(first.silent, second.stopped) for first, second in answers] == [(True, True)] * 8
