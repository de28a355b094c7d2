"""Real installs, outside the checkout. These reach the package index, as a user's would."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tenter import __version__
from tests.support.sandbox import Answer, bash_step, shown
from tests.support.tools import REPO, SCRIPTS, TOOLS_BIN

UV = TOOLS_BIN / "uv"


def install(*argv, env=None):
    done = subprocess.run(argv, env=os.environ | (env or {}), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    """The working tree's package as a repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "tenter"
    for name in ("src", "scripts"):
        shutil.copytree(REPO / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(REPO / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=Dev", "-c", "user.email=dev@example.com")
    for args in (("init",), ("add", "-A"), ("commit", "-m", "Release")):
        install(*git, *args)
    return folder


@pytest.fixture(scope="session")
def wheel(clone):
    install(UV, "build", "--wheel", clone)
    return next(clone.glob("dist/*.whl"))


def python_version(version):
    found = subprocess.run([UV, "python", "find", "--system", version], capture_output=True)
    return os.fsdecode(found.stdout).strip() or pytest.skip(f"Python {version} is not installed")


def verdict_of_the_installed_entry(box, command):
    entry = json.loads(box.read(".claude/settings.local.json"))["hooks"]["PreToolUse"][0]["hooks"][
        0
    ]
    payload = box.payload("PreToolUse", tool_name="Bash", tool_input={"command": command})
    done = box.run(entry["command"], *entry["args"], stdin=json.dumps(payload))
    return Answer(done.stdout, done.stderr, done.returncode)


def assert_works(box, command):
    box.commit({"a.txt": "one"})
    box.write({"a.txt": "two"})
    assert box.run(command, "--version").stdout == f"tenter {__version__}\n"
    done = box.run(command, "init")
    assert done.returncode == 0, done.stderr
    assert str(REPO) not in box.read(".claude/settings.local.json")
    assert "a.txt" in verdict_of_the_installed_entry(box, "git reset --hard").reason
    assert verdict_of_the_installed_entry(box, "ls").silent
    assert box.run(command, "report", "--help").returncode == 0


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13"])
def test_uv_tool_from_a_wheel(box, wheel, version):
    env = {"UV_TOOL_DIR": str(box.home / "my tools"), "UV_TOOL_BIN_DIR": str(box.home / "bin")}
    install(UV, "tool", "install", "--python", python_version(version), wheel, env=env)
    assert_works(box, box.home / "bin/tenter")


def test_pipx_from_a_git_url(box, clone):
    env = {f"PIPX_{name}": str(box.home / name) for name in ("HOME", "BIN_DIR", "MAN_DIR")}
    install(sys.executable, "-m", "pipx", "install", f"git+{clone.as_uri()}", env=env)
    assert_works(box, box.home / "BIN_DIR/tenter")


@pytest.mark.client
def test_the_readmes_command_then_a_session(box, clone):
    box.commit({"a.txt": "one"})
    box.write({"a.txt": "two"})
    env = {"HOME": str(box.home), "XDG_DATA_HOME": str(box.home / "data")}
    env |= dict.fromkeys(("XDG_STATE_HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"), "")
    install(sys.executable, clone / "scripts/install.py", box.root, env=env)
    run = box.drive([bash_step("git reset --hard")], env={"TENTER_RESIDENT": "1"})
    assert "a.txt" in shown(run, 0)
    assert (
        "git reset --hard"
        in box.run(box.home / "data/tenter/venv" / SCRIPTS / "tenter", "log").stdout
    )
