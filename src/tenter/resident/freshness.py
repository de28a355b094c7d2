"""Notice that Tenter's own code has changed on disk since this process loaded it."""

import os
import sys
from pathlib import Path

import tenter


class LoadedCode:
    """Make this before importing the rest of Tenter, so that no change falls in between."""

    def __init__(self) -> None:
        sources = Path(tenter.__file__).parent.rglob("*.py")
        self._changed_at = {str(file): file.stat().st_ctime_ns for file in sources}
        self._watched: list[tuple[str, int]] = []
        self._module_count = 0

    def is_stale(self) -> bool:
        """Runs on every request, so it looks only at the files that are in use."""
        if len(sys.modules) != self._module_count:
            modules = sys.modules.copy()
            own = (module for name, module in modules.items() if name.startswith("tenter"))
            files = {getattr(module, "__file__", None) for module in own}
            self._watched = [item for item in self._changed_at.items() if item[0] in files]
            self._module_count = len(modules)
        try:
            return any(os.stat(file).st_ctime_ns != then for file, then in self._watched)
        except OSError:
            return True
