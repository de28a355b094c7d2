"""A window is the time for which a call runs. It opens with the files as they were."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from tenter.files import stamp
from tenter.hooks.changes.reach import Reach
from tenter.hooks.interface import HookContext
from tenter.project.journal import START, Position
from tenter.project.snapshots import Snapshots
from tenter.project.snapshots.model import FileChange, Snapshot, Version, load, same, save

_LONGEST_CALL_SECONDS = 660  # a window that is older belongs to a session that was killed


class Window(Struct, frozen=True, kw_only=True):
    session: str
    agent: str = ""
    call: str
    tool: str
    label: str = ""
    time: float = 0.0
    position: Position = START  # the end of the journal when it opened
    reach: Reach = Reach()
    files: dict[str, Version | None] = {}  # those that the call names
    snapshots: list[Snapshot] = []


class Windows:
    """The open windows of all sessions of this user: a file each, so no lock."""

    def __init__(self, context: HookContext) -> None:
        self._event = context.event
        self._snapshots = context.project.cached(Snapshots)
        self._folder = context.project.state_home / "calls"
        self._prefix = _digest(context.event.session_id)

    def begin(self, call: str, tool: str, label: str, reach: Reach) -> Window:
        return Window(
            session=self._event.session_id,
            agent=self._event.agent_id or "",
            call=call,
            tool=tool,
            label=label,
            time=time.time(),
            position=self._snapshots.journal.end(),
            reach=reach,
            files={path: self._snapshots.capture(path) for path in reach.named},
            snapshots=[self._snapshots.current(Path(root)) for root in reach.roots],
        )

    def add(self, window: Window) -> None:
        save(self._path(window.call), window)

    def get(self, call: str) -> Window | None:
        return load(self._path(call), Window)

    def remove(self, call: str) -> None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            self._path(call).unlink()

    def own(self) -> list[Window]:
        return list(self._load(self._prefix))

    def others(self, window: Window) -> list[Window]:
        running = self._load("", since=time.time() - _LONGEST_CALL_SECONDS)
        return [w for w in running if (w.session, w.call) != (window.session, window.call)]

    def differences(self, window: Window) -> list[FileChange]:
        """Everything that changed since the window opened, whoever did it."""
        found = {
            change.path: change
            for before in window.snapshots
            if os.path.isdir(before.root)
            for change in self._snapshots.compare(
                before, self._snapshots.current(Path(before.root))
            )
        }
        for path, before in window.files.items():
            found[path] = FileChange(path, before, self._snapshots.capture(path))
        return [change for change in found.values() if not same(change.before, change.after)]

    def _path(self, call: str) -> Path:
        return self._folder / f"{self._prefix}-{_digest(call)}.json"

    def _load(self, prefix: str, since: float = 0) -> Iterator[Window]:
        for path in self._folder.glob(f"{prefix}*.json"):
            written = stamp(path)
            if written and written[0] / 1e9 > since and (window := load(path, Window)):
                yield window


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
