"""Reading and writing files that people care about."""

import contextlib
import os
import stat
from pathlib import Path

from tenter.errors import TenterError

Stamp = tuple[int, int, int, int] | None
DRAFTS = ".tenter-*.tmp"  # what `write_atomic` leaves behind if it is killed


def read_text(path: Path) -> str:
    """A file that a person edits, with any byte order mark and CRLF line ends taken out."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TenterError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from None


def write_atomic(path: Path, content: bytes, *, mode: int | None = None) -> None:
    """Replace a file in one step. A symlink stays one, and the mode stays unless one is given."""
    target = Path(os.path.realpath(path))
    if mode is None and target.exists():
        mode = stat.S_IMODE(target.stat().st_mode)
    draft = target.with_name(DRAFTS.replace("*", os.urandom(6).hex()))
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    descriptor = os.open(draft, flags, 0o666 if mode is None else 0o600)
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def private_folder(path: Path) -> Path:
    """Make a folder, and any missing parents, that only this user can open."""
    if not path.is_dir():
        if path.parent != path:
            private_folder(path.parent)
        with contextlib.suppress(FileExistsError):  # if it is a file, its first use says so
            path.mkdir(mode=0o700)
    return path


def stamp(path: Path | str) -> Stamp:
    """A value that changes whenever the file does; None if there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
