"""Of all that changed while a call ran, decide what the call itself did."""

from pathlib import Path

from msgspec import Struct, structs

from tenter.hooks.changes.reach import Reach
from tenter.hooks.changes.windows import Window, Windows
from tenter.project.snapshots import Snapshots
from tenter.project.snapshots.model import FileChange, Owner, Snapshot, Step, same

_SLACK_SECONDS = 5  # between the end of a call and its hook


class _Evidence(Struct, frozen=True, kw_only=True):
    reach: Reach
    began: float | None  # when the call really started; None if its window was wider than that
    brought: set[str]  # files that changed with HEAD
    claimed: set[str]  # files that other running calls name
    contested: set[str]  # checkouts in which another session ran something opaque

    def owner(self, change: FileChange) -> Owner:
        if change.path in self.reach.named:
            return "agent"
        if change.path in self.claimed:
            return "other"
        is_in_reach = self.reach.opaque or self.reach.covers(change.path)
        if change.path in self.brought or (self.reach.syncs and not is_in_reach):
            return "git"
        if self.began is None or self.reach.syncs or not is_in_reach:
            return "unsure"
        # PreToolUse comes before the permission prompt, at which the user may have been editing.
        stamp = change.after.stamp if change.after else None
        is_early = stamp is not None and max(stamp[:2]) / 1e9 < self.began - _SLACK_SECONDS
        is_contested = any(map(Path(change.path).is_relative_to, self.contested))
        return "unsure" if is_early or is_contested else "agent"


def owned_changes(
    window: Window, windows: Windows, snapshots: Snapshots, began: float | None
) -> list[FileChange]:
    found = windows.differences(window)
    if not found or (window.reach.named and not window.reach.roots):
        return found  # a file tool
    # Open windows first: one that closes in between is then seen twice, and not never.
    running = windows.others(window)
    finished = list(snapshots.steps(window.position))
    evidence = _Evidence(
        reach=window.reach,
        began=began,
        brought={p for before in window.snapshots for p in _brought(before, window, snapshots)},
        claimed={path for other in running for path in other.files},
        contested=_contested(window, running, finished),
    )
    remaining = _less_recorded(found, finished, window.session)
    return [structs.replace(change, owner=evidence.owner(change)) for change in remaining]


def _less_recorded(found: list[FileChange], finished: list[Step], session: str) -> list[FileChange]:
    """Start each file from where a call that ended in the meantime left it."""
    settled = {
        change.path: change.after
        for step in finished
        for change in step.files
        if change.owner in ("agent", "git") or (change.owner, step.session) == ("unsure", session)
    }
    changes = (FileChange(c.path, settled.get(c.path, c.before), c.after) for c in found)
    return [change for change in changes if not same(change.before, change.after)]


def _contested(window: Window, running: list[Window], finished: list[Step]) -> set[str]:
    rivals = [w for w in running if w.session != window.session and w.reach.opaque]
    doubts = [
        Path(change.path)
        for step in finished
        for change in step.files
        if step.session != window.session and change.owner == "unsure"
    ]
    doubted = {root for root in window.reach.roots if any(p.is_relative_to(root) for p in doubts)}
    return doubted | {root for rival in rivals for root in rival.reach.roots}


def _brought(before: Snapshot, window: Window, snapshots: Snapshots) -> set[str]:
    """Files that changed with HEAD, other than by a commit."""
    root = Path(before.root)
    if not (before.base and root.is_dir()):
        return set()
    after, checkout = snapshots.current(root), snapshots.checkout(root)
    moves = checkout.reflog(before.reflog_size, after.reflog_size)
    if not moves and after.head not in ("", before.head):
        moves = [(before.head, after.head, "commit" if window.reach.commits else "")]
    if all(why.startswith("commit") or old == new for old, new, why in moves):
        return set()
    moved: set[str] = set()
    committed: set[str] = set()
    for old, new, why in moves:
        (committed if why.startswith("commit") else moved).update(checkout.names_between(old, new))
    return {str(root / name) for name in moved - committed}
