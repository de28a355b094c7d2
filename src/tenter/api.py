"""Write a hook in Python.

    from tenter.api import HookContext, PreToolUse, Reply, Run, hook

    @hook(PreToolUse, matcher="Bash")
    def no_deploys(event: PreToolUse, context: HookContext) -> Reply | None:
        if any(isinstance(e, Run) and "deploy" in e.argv for e in context.effects):
            return Reply(decision="deny", reason="Deploys go through CI.")
        return None

Name the file under `[python] files` in tenter.toml, and test it with `tenter.testing`.
"""

from tenter.effects.model import (
    UNKNOWN,
    Commit,
    Delete,
    Effect,
    Opaque,
    Read,
    Reveal,
    Run,
    Unresolved,
    Write,
)
from tenter.effects.services import Migrate, Reconfigure, Teardown, Wipe
from tenter.hooks.interface import HookContext
from tenter.hooks.python.declare import Hook, hook
from tenter.protocol.events import (
    ConfigChange,
    CwdChanged,
    DirectoryAdded,
    Elicitation,
    ElicitationResult,
    Event,
    FileChanged,
    InstructionsLoaded,
    MessageDisplay,
    Notification,
    PermissionDenied,
    PermissionRequest,
    PostCompact,
    PostModelSwitch,
    PostToolBatch,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    PreModelSwitch,
    PreToolUse,
    SessionEnd,
    SessionStart,
    Setup,
    Stop,
    StopFailure,
    SubagentStart,
    SubagentStop,
    TaskCompleted,
    TaskCreated,
    TeammateIdle,
    ToolEvent,
    UserPromptExpansion,
    UserPromptSubmit,
    WorktreeCreate,
    WorktreeRemove,
)
from tenter.protocol.replies import Reply
from tenter.protocol.tools import BashInput, EditInput, McpInput, ReadInput, WriteInput

__all__ = [
    "UNKNOWN",
    "BashInput",
    "Commit",
    "ConfigChange",
    "CwdChanged",
    "Delete",
    "DirectoryAdded",
    "EditInput",
    "Effect",
    "Elicitation",
    "ElicitationResult",
    "Event",
    "FileChanged",
    "Hook",
    "HookContext",
    "InstructionsLoaded",
    "McpInput",
    "MessageDisplay",
    "Migrate",
    "Notification",
    "Opaque",
    "PermissionDenied",
    "PermissionRequest",
    "PostCompact",
    "PostModelSwitch",
    "PostToolBatch",
    "PostToolUse",
    "PostToolUseFailure",
    "PreCompact",
    "PreModelSwitch",
    "PreToolUse",
    "Read",
    "ReadInput",
    "Reconfigure",
    "Reply",
    "Reveal",
    "Run",
    "SessionEnd",
    "SessionStart",
    "Setup",
    "Stop",
    "StopFailure",
    "SubagentStart",
    "SubagentStop",
    "TaskCompleted",
    "TaskCreated",
    "TeammateIdle",
    "Teardown",
    "ToolEvent",
    "Unresolved",
    "UserPromptExpansion",
    "UserPromptSubmit",
    "Wipe",
    "WorktreeCreate",
    "WorktreeRemove",
    "Write",
    "WriteInput",
    "hook",
]
