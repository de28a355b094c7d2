"""What the working files were at some moment, kept in the user's state folder."""

from tenter.project.snapshots.store import Snapshots

__all__ = ["Snapshots"]
