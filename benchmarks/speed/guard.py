"""The guard, beside other guards and the floor that any Python relay has."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.peers import install_peers
from benchmarks.speed.sessions import command_hooks, compare, tenter_hooks
from benchmarks.speed.table import Row
from tests.support.sandbox import Sandbox, bash_step

# These really run, so all are harmless. Five of them may write, which costs Tenter a snapshot.
COMMANDS = [
    "ls -la src",
    "git status --short",
    "cat src/module_1.py | head -20",
    "grep -rn 'def total' src | head",
    "git log --oneline -5",
    "find src -name '*.py' | wc -l",
    "mkdir -p build && echo ok > build/stamp",
    "git diff --stat && git branch",
    "sed -n '1,40p' src/module_2.py",
    "cd src && wc -l *.py | tail -1; cd ..",
    "rm -rf build",
    'for f in src/module_1*.py; do echo "== $f"; head -1 "$f"; done',
    "perl -e 'print 6 * 7'",
    "awk -F= '{print $1}' src/module_3.py | sort | uniq -c",
    "cat > /dev/null <<'EOF'\nDon't rm -rf anything.\nEOF",
    "test -f README.md && tail -3 README.md",
    "sh scripts/hello.sh",
    "git show --stat HEAD | head -5",
    "cp README.md notes.tmp && rm notes.tmp",
    "make -s hello",
]
PROJECT = {f"src/module_{n}.py": f"def total_{n}():\n    return {n}\n" for n in range(200)} | {
    ".gitignore": "build/\n.env\n",
    ".env": "API_TOKEN=made-up-token-4821\n",
    "README.md": "# Shop\n",
    "Makefile": "hello:\n\techo hello\n",
    "scripts/hello.sh": "echo hello\n",
    "tenter.toml": "",
}
BARE_RELAY = "import _socket, posix, sys; sys.stdin.buffer.read(); posix._exit(0)"


def guard_rows(folder: Path, rounds: int) -> Iterator[Row]:
    box = Sandbox.create(folder)
    box.commit(PROJECT)
    installed = tenter_hooks(box)
    peers = install_peers(folder / "peers")
    arms = {name: command_hooks("PreToolUse", command) for name, command in peers.items()}
    floor = command_hooks("PreToolUse", sys.executable, args=["-ISc", BARE_RELAY])
    guard = {event: installed[event] for event in ("SessionStart", "PreToolUse", "SessionEnd")}

    steps = [bash_step(command) for command in COMMANDS * 2]
    timings = compare(box, arms | {"floor": floor, "Tenter": guard}, steps, rounds)
    yield Row("Floor: a Python relay that does nothing", timings.pop("floor"))
    yield Row("Guard verdict on a mix of commands, audit on", timings.pop("Tenter"), timings)

    steps = [bash_step("cat README.md | head -5")] * 30
    timings = compare(box, arms | {"Tenter": installed}, steps, rounds)
    yield Row("All default hooks around one read-only call", timings.pop("Tenter"), timings)
