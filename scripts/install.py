"""Install Tenter from this clone into an environment of its own, then run `tenter init`.

    python scripts/install.py PROJECT [INIT OPTION...]

With uv or pipx at hand, `uv tool install .` or `pipx install .` does the first half,
less the extras.
"""

import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

CLONE = Path(__file__).resolve().parents[1]


def made_by_this_python(environment: Path) -> bool:
    record = environment / "pyvenv.cfg"
    lines = record.read_text(encoding="utf-8").splitlines() if record.exists() else []
    return f"version = {platform.python_version()}" in lines


def install() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    environment = data / "tenter" / "venv"
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    is_stale = not made_by_this_python(environment) or not shutil.which("python", path=programs)
    venv.create(environment, clear=is_stale, with_pip=True, symlinks=os.name != "nt")
    print(f"Installing Tenter into {environment}", flush=True)
    pip = [programs / "python", "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, ".[otlp,mcp]"], cwd=CLONE, check=True)
    return programs / "tenter"


def put_on_path(command: Path) -> None:
    folder = command.parent
    if os.name != "nt":
        folder = Path.home() / ".local" / "bin"
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / "tenter").exists():
            (folder / "tenter").unlink(missing_ok=True)  # a link to an environment that is gone
            (folder / "tenter").symlink_to(command)
    if not shutil.which("tenter"):
        print(f"To run `tenter` by name, add {folder} to your PATH.", flush=True)


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Tenter needs Python 3.11 or later.")
    if not sys.argv[1:] or not os.path.isdir(sys.argv[1]):
        sys.exit(f"Name your project's folder: python {sys.argv[0]} PROJECT")
    try:
        command = install()
    except subprocess.CalledProcessError as error:
        return error.returncode
    put_on_path(command)
    return subprocess.run([command, "init", *sys.argv[2:]], cwd=sys.argv[1]).returncode


if __name__ == "__main__":
    sys.exit(main())
