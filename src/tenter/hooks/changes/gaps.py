"""Windows for calls whose start was not seen: hooks added mid-session, or events fired by hand."""

import contextlib
import os
from pathlib import Path

from msgspec import structs

from tenter.history.calls import call_id
from tenter.hooks.changes.reach import Reach
from tenter.hooks.changes.turns import Turn, current_turn, turn_steps
from tenter.hooks.changes.windows import Window, Windows
from tenter.hooks.interface import HookContext
from tenter.project.snapshots import Snapshots
from tenter.project.snapshots.model import UNKNOWN, Snapshot, Version, load, save
from tenter.protocol.events import PostToolUse, ToolEvent
from tenter.protocol.results import file_result
from tenter.protocol.tools import EditInput, ToolCall

_TURN = "turn"


class Gaps:
    def __init__(self, context: HookContext) -> None:
        self._context = context
        self._snapshots = context.project.cached(Snapshots)
        self._start = context.session.folder / "start.json"
        self._unwatched = context.session.folder / "unwatched"

    def remember_start(self, *, watched: bool) -> None:
        """`watched`: a prompt arrived, so the turn's calls will arrive too."""
        reach = Reach(roots=[str(self._context.project.root)])
        save(self._start, self._context.cached(Windows).begin(_TURN, _TURN, "", reach))
        if watched:
            self.saw_call()
        else:
            self._unwatched.touch(0o600)

    def saw_call(self) -> None:
        with contextlib.suppress(OSError):
            self._unwatched.unlink()

    def unwatched_turn(self) -> Window | None:
        """If a turn ends that showed neither a prompt nor a call, all of it is one window."""
        if not self._context.session.load(Turn).id:
            current_turn(self._context)
            self._unwatched.touch(0o600)
        if not self._unwatched.exists():
            return None
        return self._window(_TURN, _TURN, "", Reach(roots=[str(self._context.project.root)]))

    def missed_call(self, call: ToolEvent | ToolCall, label: str, reach: Reach) -> Window:
        window = self._window(call_id(call), call.tool_name, label, reach)
        if reach.roots:
            return window
        path = reach.named[-1]
        return structs.replace(window, files={path: self._original(call, path)})

    def _window(self, call: str, tool: str, label: str, reach: Reach) -> Window:
        event, start = self._context.event, load(self._start, Window)
        return Window(
            session=event.session_id,
            agent=event.agent_id or "",
            call=call,
            tool=tool,
            label=label,
            position=(start or current_turn(self._context)).position,
            reach=reach,
            snapshots=[self._earliest(root) for root in reach.roots],
        )

    def _earliest(self, root: str) -> Snapshot:
        start = load(self._start, Window)
        known = [s for s in start.snapshots if s.root == root] if start else []
        return known[0] if known else self._snapshots.committed(Path(root))

    def _original(self, call: ToolEvent | ToolCall, path: str) -> Version | None:
        """A file before a file tool's call: by the payload, or else as it was last seen."""
        now = self._snapshots.capture(path)
        created, text = file_result(call.tool_response if isinstance(call, PostToolUse) else None)
        if created:
            return None
        if content := self._snapshots.read(now):
            original = (
                _before_edit(call, content) if text is None else _with_line_ends(text, content)
            )
            if now and original is not None:
                return Version(now.mode, len(original), self._snapshots.put(original))
        return self._last_seen(path)

    def _last_seen(self, path: str) -> Version | None:
        earlier = [c for step in turn_steps(self._context) for c in step.files if c.path == path]
        if earlier:
            return earlier[-1].after
        root = self._snapshots.root_of(Path(path)) or self._context.project.root
        start, name = self._earliest(str(root)), Path(os.path.relpath(path, root)).as_posix()
        if not start.base:
            return UNKNOWN
        is_ignored = not self._snapshots.version_in(self._snapshots.current(root), name)
        return self._snapshots.version_in(start, name) or (UNKNOWN if is_ignored else None)


def _with_line_ends(text: str, like: bytes) -> bytes:
    """The client reports a CRLF file with LF."""
    return (text.replace("\n", "\r\n") if b"\r\n" in like and "\r" not in text else text).encode()


def _before_edit(call: ToolEvent | ToolCall, content: bytes) -> bytes | None:
    edit = call.input
    if not (isinstance(edit, EditInput) and edit.old and edit.content):
        return None
    old, new = _with_line_ends(edit.old, content), _with_line_ends(edit.content, content)
    return content.replace(new, old) if content.count(new) == 1 else None
