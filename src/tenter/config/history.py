"""`[audit]` and `[snapshots]`."""

from tenter.config.table import Table


class AuditConfig(Table, frozen=True, kw_only=True):
    """The audit log."""

    keep_days: int = 90
    otlp: str | None = None


class SnapshotsConfig(Table, frozen=True, kw_only=True):
    """The snapshots behind `tenter undo`."""

    keep_days: int = 14
