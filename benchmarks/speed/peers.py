"""Other guards, installed from their registries into a scratch folder."""

import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.tools import TOOLS_BIN

_SAFETY_NET = "cc-safety-net@2.4.5"
_SEATBELT = "seatbelt-guard==0.1.5"


def install_peers(folder: Path) -> dict[str, str]:
    """The hook command of each, as its own installer writes it, less any `npx`."""
    python = folder / "venv/bin/python"
    for argv in (
        [
            "npm",
            "install",
            "--silent",
            "--ignore-scripts",
            "--prefix",
            folder,
            _SAFETY_NET,
        ],
        [TOOLS_BIN / "uv", "venv", "-q", "--python", sys.executable, folder / "venv"],
        [TOOLS_BIN / "uv", "pip", "install", "-q", "--compile-bytecode", "-p", python, _SEATBELT],
    ):
        subprocess.run(argv, check=True)
    commands = {
        "cc-safety-net": [folder / "node_modules/.bin/cc-safety-net", "hook", "--coding-cli"],
        "seatbelt-guard": [python, "-m", "seatbelt", "hook"],
    }
    return {name: shlex.join(map(str, argv)) for name, argv in commands.items()}
