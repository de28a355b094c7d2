"""Folders that are too large to walk around every command."""

import contextlib
import os
from pathlib import Path

from tenter.errors import TenterError
from tenter.project.snapshots.checkout import TOOL_FOLDERS

MAX_UNTRACKED_FILES = 20_000
MAX_UNTRACKED_BYTES = 500 * 2**20


class TooLargeError(TenterError):
    pass


def check_count(count: int) -> None:
    if count > MAX_UNTRACKED_FILES:
        raise TooLargeError(f"over {MAX_UNTRACKED_FILES:,} files there are not in git")


def check_size(size: int) -> None:
    if size > MAX_UNTRACKED_BYTES:
        raise TooLargeError(f"over {MAX_UNTRACKED_BYTES // 2**20} MB of files there are not in git")


def check_plain_folder(root: Path) -> None:
    """Count up to the limit and no further: git would walk all of a home folder first."""
    count, waiting = 0, [str(root)]
    while waiting:
        with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                count += 1
                check_count(count)
                is_folder = entry.is_dir(follow_symlinks=False)
                if is_folder and entry.name not in (".git", *TOOL_FOLDERS):
                    waiting.append(entry.path)
