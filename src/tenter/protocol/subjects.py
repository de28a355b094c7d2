"""What an event or a tool call is about: for matchers, and for people to read."""

import json
import os

from tenter.protocol.events import Event, FileChanged, Notification
from tenter.protocol.matcher import matches
from tenter.protocol.specs import SPECS
from tenter.protocol.tools import Json

SUBJECT_KEYS = (
    "command", "file_path", "notebook_path", "sql", "query", "pattern", "url", "path", "skill",
    "description",
)  # fmt: skip
_QUESTIONS = (
    "permission_prompt",
    "worker_permission_prompt",
    "elicitation_dialog",
    "agent_needs_input",
)


def subject(tool_input: Json) -> str:
    """The part of an input that says most about the call."""
    named = (tool_input.get(key) for key in SUBJECT_KEYS)
    text = next((value for value in named if isinstance(value, str) and value), None)
    return text or (json.dumps(tool_input, ensure_ascii=False) if tool_input else "")


def is_question(event: Notification) -> bool:
    """Whether the agent cannot go on until the person has answered."""
    return event.notification_type in _QUESTIONS


def is_idle_reminder(event: Notification) -> bool:
    return event.notification_type == "idle_prompt"


def matches_event(matcher: str, event: Event) -> bool:
    """Against the field that the client would test the matcher against."""
    field = SPECS[event.hook_event_name].matches
    if field is None:
        return True
    value = getattr(event, field) or ""
    return matches(matcher, os.path.basename(value) if type(event) is FileChanged else value)
