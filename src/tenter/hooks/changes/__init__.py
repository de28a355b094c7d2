"""What the agent changed, however it did so."""

from tenter.hooks.changes.tracking import before_call, track
from tenter.hooks.changes.view import Change, Changes

__all__ = ["Change", "Changes", "before_call", "track"]
