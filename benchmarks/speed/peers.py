"""Other guards, installed from their registries into a scratch folder."""

import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.tools import TOOLS_BIN


def install_peers(folder: Path) -> dict[str, str]:
    """The hook command of each, as its own installer writes it, less any `npx`."""
    python = folder / "venv/bin/python"
    packages = ("seatbelt-guard==0.1.5", "nah==0.11.0")
    for argv in (
        [
            "npm",
            "install",
            "--silent",
            "--ignore-scripts",
            "--prefix",
            folder,
            "cc-safety-net@2.4.5",
        ],
        [TOOLS_BIN / "uv", "venv", "-q", "--python", sys.executable, folder / "venv"],
        [TOOLS_BIN / "uv", "pip", "install", "-q", "--compile-bytecode", "-p", python, *packages],
    ):
        subprocess.run(argv, check=True)
    commands = {
        "cc-safety-net": [folder / "node_modules/.bin/cc-safety-net", "hook", "--coding-cli"],
        "seatbelt-guard": [python, "-m", "seatbelt", "hook"],
    }
    return {name: shlex.join(map(str, argv)) for name, argv in commands.items()}
