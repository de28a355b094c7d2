"""Whether a caller wants a resident to stay for its next event."""

import os

from tenter.engine.handle import Request, open_context
from tenter.errors import TenterError
from tenter.project.folders import Env
from tenter.protocol.events import SessionEnd


def client_pid(env: Env) -> int | None:
    """The process of the client, if it is still running."""
    try:
        pid = int(env.get("CLAUDE_PID", ""))
        os.kill(pid, 0)
    except (OSError, ValueError, OverflowError):
        return None
    return pid if pid > 0 else None


def wants_resident(request: Request) -> bool:
    try:
        context = open_context(request)
        # After /clear and /resume the same client goes on with another session.
        event = context.event
        is_last = isinstance(event, SessionEnd) and event.reason not in ("clear", "resume")
        return not is_last and context.config.resident
    except (TenterError, OSError):
        return False
