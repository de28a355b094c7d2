"""`[[rule]]`, `[[run]]`, `[context]`, `[[notify]]` and `[python]`."""

from typing import Literal

from tenter.config.table import Table


class RuleConfig(Table, frozen=True, kw_only=True):
    """One of the team's own rules."""

    name: str
    command: str | None = None
    path: str | None = None
    content: str | None = None
    tool: str | None = None
    prompt: str | None = None
    judge: str | None = None
    investigate: bool = False
    action: Literal["deny", "ask", "warn"] = "deny"
    say: str = ""

    @property
    def only_tightens(self) -> bool:
        """Whether an untrusted repository may have this rule."""
        return self.judge is None and self.action != "warn"


class RunConfig(Table, frozen=True, kw_only=True):
    """A command to run on an event."""

    on: str
    run: str
    matcher: str | None = None


class ContextConfig(Table, frozen=True, kw_only=True):
    """What the agent is told when a session starts."""

    git: bool = False
    text: str = ""
    files: tuple[str, ...] = ()


class NotifyConfig(Table, frozen=True, kw_only=True):
    """Where to tell the user that the agent is done, has failed or is waiting."""

    to: str
    on: tuple[Literal["done", "failed", "waiting"], ...] = ("done", "failed", "waiting")


class PythonConfig(Table, frozen=True, kw_only=True):
    """Hooks written in Python."""

    files: tuple[str, ...] = ()
