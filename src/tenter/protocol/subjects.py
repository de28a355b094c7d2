"""Test a matcher against the field of an event that the client would test it against."""

import os

from tenter.protocol.events import Event, FileChanged
from tenter.protocol.matcher import matches
from tenter.protocol.specs import SPECS


def matches_event(matcher: str, event: Event) -> bool:
    field = SPECS[event.hook_event_name].matches
    if field is None:
        return True
    subject = getattr(event, field) or ""
    return matches(matcher, os.path.basename(subject) if type(event) is FileChanged else subject)
