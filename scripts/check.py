"""Install all that the tests need into this clone, then lint, type-check and test.

    python scripts/check.py [PYTEST OPTION...]

It needs Python, git and Node. Tests of Go, Rust, shellcheck and a browser are skipped without them.
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]
TOOLS = CLONE / "tests" / "tools"
PROGRAMS = CLONE / ".venv" / ("Scripts" if os.name == "nt" else "bin")


def step(*argv: str | Path, cwd: Path = CLONE) -> None:
    print("+", Path(argv[0]).name, *argv[1:], flush=True)
    env = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    if exit_code := subprocess.run(argv, cwd=cwd, env=env).returncode:
        sys.exit(exit_code)


def set_up() -> None:
    uv = PROGRAMS / "uv"
    if not shutil.which(uv):
        venv.create(PROGRAMS.parent, with_pip=True, symlinks=os.name != "nt")
        step(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "uv")
    python = ("--quiet", "--python", PROGRAMS / "python")
    step(uv, "sync", *python, "--frozen", "--all-extras", "--inexact", "--no-install-package", "uv")
    step(uv, "venv", *python, "--allow-existing", TOOLS / ".venv")
    step(uv, "pip", "install", "-q", "--python", TOOLS / ".venv", "-r", TOOLS / "requirements.txt")
    npm = shutil.which("npm") or sys.exit("npm is not on PATH. Install Node 20 or later.")
    step(npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", cwd=TOOLS)


def main() -> None:
    set_up()
    step(PROGRAMS / "ruff", "check")
    step(PROGRAMS / "ruff", "format", "--check")
    step(PROGRAMS / "mypy", "--strict")
    step(PROGRAMS / "lint-imports")
    step(PROGRAMS / "pytest", "-q", "-n", "auto", "--dist", "loadfile", *sys.argv[1:])


if __name__ == "__main__":
    main()
