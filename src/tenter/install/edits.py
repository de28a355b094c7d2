"""Changes to files, all worked out before the first is made."""

import contextlib
from pathlib import Path

from msgspec import Struct

from tenter.errors import TenterError
from tenter.files import write_atomic


class Edit(Struct, frozen=True):
    path: Path
    before: bytes | None  # None: there is no such file
    after: bytes | None

    @property
    def changes(self) -> bool:
        return self.before != self.after

    def apply(self) -> None:
        if not self.changes:
            return
        if current_bytes(self.path) != self.before:
            raise TenterError(f"{self.path} changed just now. Run the command again.")
        if self.after is None:
            self.path.resolve().unlink()
            with contextlib.suppress(OSError):
                if self.path.parent.name == ".claude":
                    self.path.parent.rmdir()
        else:
            self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
            write_atomic(self.path, self.after)


def current_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
