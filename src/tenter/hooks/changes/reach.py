"""Where a call may write, which decides how much must be looked at around it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from tenter.effects.model import (
    UNKNOWN,
    Commit,
    Delete,
    Effect,
    Read,
    Reveal,
    Run,
    Search,
    Sync,
    Write,
)
from tenter.effects.vcs import Discard, GitEffect, RewriteHistory
from tenter.hooks.interface import HookContext
from tenter.project.snapshots import Snapshots
from tenter.protocol.tools import (
    BashInput,
    FileInput,
    McpInput,
    MonitorInput,
    ShellInput,
    ToolInput,
)

_MAX_NAMED = 500  # past this, the walk finds them
_AMPERSAND = re.compile(r"\s&(\s|\)|$)")


class Reach(Struct, frozen=True, kw_only=True):
    named: list[str] = []  # files and folders that it says it changes
    roots: list[str] = []  # checkouts to walk; none for a file tool
    opaque: bool = False  # it may also change what it does not name
    commits: bool = False
    syncs: bool = False
    lingers: bool = False  # it leaves a command running in the background

    def covers(self, path: str) -> bool:
        """Whether a file lies in a folder that the call names."""
        return any(path.startswith(folder + os.sep) for folder in self.named)


def reach_of(call: ToolInput, context: HookContext) -> Reach | None:
    """None for a call that only reads."""
    if isinstance(call, FileInput):
        return file_reach(call, context)
    if not isinstance(call, ShellInput | McpInput):
        return None
    local = [effect for effect in context.effects if effect.host is None]
    writing = list(filter(_may_write, local))
    is_unknown_tool = isinstance(call, McpInput) and not context.effects
    if not (writing or is_unknown_tool):
        return None
    snapshots = context.project.cached(Snapshots)
    paths = list(dict.fromkeys(path for effect in writing for path in _targets(effect)))
    known = [path for path in paths if UNKNOWN not in str(path)]
    spellings = (spelling for path in known[:_MAX_NAMED] for spelling in _spellings(path))
    roots = {path: snapshots.root_of(path) for path in spellings}
    folders = {context.cwd, *(folder for effect in local for folder in _folders(effect))}
    visited = [snapshots.root_of(Path(os.path.realpath(folder))) for folder in folders]
    is_exact = len(paths) == len(known) <= _MAX_NAMED
    is_plain = all(isinstance(effect, Write | Delete | Sync) for effect in writing)
    return Reach(
        named=[str(path) for path, root in roots.items() if root],
        roots=sorted(
            {str(root) for root in (context.project.root, *visited, *roots.values()) if root}
        ),
        opaque=is_unknown_tool or not (is_exact and is_plain),
        commits=any(isinstance(effect, Commit) for effect in writing),
        syncs=any(isinstance(effect, Sync) for effect in writing),
        lingers=_lingers(call),
    )


def file_reach(call: FileInput, context: HookContext) -> Reach | None:
    snapshots = context.project.cached(Snapshots)
    named = [str(path) for path in _spellings(context.cwd / call.path) if snapshots.root_of(path)]
    return Reach(named=named) if named else None


def _may_write(effect: Effect) -> bool:
    if isinstance(effect, GitEffect):
        return isinstance(effect, Discard | RewriteHistory)  # the others come with a Sync
    return not isinstance(effect, Run | Read | Search | Reveal)


def _targets(effect: Effect) -> Iterator[Path]:
    if isinstance(effect, Write | Delete):
        yield effect.path
    if isinstance(effect, Delete) and effect.moved_to:
        yield effect.moved_to


def _folders(effect: Effect) -> Iterator[Path]:
    if isinstance(effect, Run):
        yield effect.cwd
    elif isinstance(effect, Commit | Sync | GitEffect):
        yield effect.folder


def _spellings(path: Path) -> list[Path]:
    """A symlink, and then the file that a write to it changes."""
    if "\0" in str(path):
        return []
    real = Path(os.path.realpath(path))
    return (
        [Path(os.path.realpath(path.parent), path.name), real] if os.path.islink(path) else [real]
    )


def _lingers(call: ToolInput) -> bool:
    if isinstance(call, BashInput):
        return bool(call.run_in_background or _AMPERSAND.search(call.command))
    return isinstance(call, MonitorInput)
