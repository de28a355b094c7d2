"""Remove old audit records, snapshots and scratch state. It is safe beside running sessions."""

import contextlib
import shutil
import time
from pathlib import Path

from tenter.history.chores import Retention
from tenter.history.log import audit_journal
from tenter.project.journal import DAY_SECONDS, Journal, day_of
from tenter.project.snapshots.checkout import listed_blobs
from tenter.project.snapshots.model import Snapshot, load
from tenter.project.snapshots.store import LATEST, read_steps, snapshots_folder
from tenter.project.state import Store

_SCRATCH_DAYS = 7
_BASE_DAYS = 1  # an earlier base serves only calls that were running when it was replaced


def prune(state_home: Path) -> None:
    for state in state_home.glob("projects/*"):
        with contextlib.suppress(OSError):
            retention = Store(state).load(Retention)
            _drop_days(audit_journal(state), retention.audit_days)
            _prune_snapshots(snapshots_folder(state), retention)
    for pattern in ("sessions/*", "calls/*", "projects/*/checks/*"):
        for path in state_home.glob(pattern):
            _remove_if_idle(path, _SCRATCH_DAYS)


def _drop_days(journal: Journal, keep_days: int) -> None:
    first_kept = day_of(max(0, time.time() - keep_days * DAY_SECONDS))
    for day in journal.days():
        if day < first_kept:
            journal.file(day).unlink(missing_ok=True)


def _prune_snapshots(folder: Path, retention: Retention) -> None:
    journal = Journal(folder / "journal")
    _drop_days(journal, retention.snapshot_days)
    sizes = {
        file.parent.name + file.name: file.stat().st_size for file in folder.glob("objects/*/*")
    }
    wanted = _changed_blobs(journal, sizes, retention.snapshot_mb * 2**20)
    for checkout in folder.glob("checkouts/*"):
        _remove_if_idle(checkout, retention.snapshot_days)
        wanted |= _working_blobs(checkout)
    for blob in sizes.keys() - wanted:
        # A running call may hold it, and has not written to the journal yet.
        _remove_if_idle(folder / "objects" / blob[:2] / blob[2:], _BASE_DAYS)


def _changed_blobs(journal: Journal, sizes: dict[str, int], most_bytes: int) -> set[str]:
    """What the newest days refer to. Days that don't fit are dropped, but never the last one."""
    kept: set[str] = set()
    is_full = False
    for number, day in enumerate(reversed(journal.days())):
        steps = read_steps(line for line, _ in journal.lines_of(day))
        versions = (v for step in steps for c in step.files for v in (c.before, c.after))
        blobs = kept | {version.blob for version in versions if version and version.blob}
        is_full = is_full or (number > 0 and sum(sizes.get(b, 0) for b in blobs) > most_bytes)
        if is_full:
            journal.file(day).unlink(missing_ok=True)
        else:
            kept = blobs
    return kept


def _working_blobs(checkout: Path) -> set[str]:
    """The files as they are now, which the next change will need as its "before"."""
    latest = load(checkout / LATEST, Snapshot) or Snapshot(root="")
    blobs = {version.blob for version in latest.files.values() if version and version.blob}
    for file in checkout.glob("bases/*"):
        if file.stem != latest.base:
            _remove_if_idle(file, _BASE_DAYS)
    return blobs.union(*map(listed_blobs, checkout.glob("bases/*.list")))


def _remove_if_idle(path: Path, days: int) -> None:
    with contextlib.suppress(FileNotFoundError):
        parts = [path, *path.iterdir()] if path.is_dir() else [path]
        if max(part.stat().st_mtime for part in parts) < time.time() - days * DAY_SECONDS:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
