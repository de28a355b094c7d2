"""`[guard]`."""

from typing import Annotated, Literal

from msgspec import Meta

from tenter.config.table import Table

Action = Literal["deny", "ask", "warn", "off"]


class GuardConfig(Table, frozen=True, kw_only=True):
    """What the guard stops, beyond its defaults."""

    secrets: Annotated[
        tuple[str, ...], Meta(description="More secret files; gitignore syntax.")
    ] = ()
    writable: Annotated[tuple[str, ...], Meta(description="Paths outside that may change.")] = ()
    rules: Annotated[dict[str, Action], Meta(description="The action of each named rule.")] = {}
    production: Annotated[tuple[str, ...], Meta(description="Names that mean production.")] = ()
    strict: Annotated[bool, Meta(description="Stop risky commands even if nothing is lost.")] = (
        False
    )
    protect: Annotated[dict[str, str], Meta(description="Paths to keep, each with why.")] = {}

    def tightening(self) -> "GuardConfig":
        """The part that an untrusted repository may ask for."""
        return GuardConfig(
            secrets=tuple(pattern for pattern in self.secrets if not pattern.startswith("!")),
            rules={rule: action for rule, action in self.rules.items() if action == "deny"},
            production=self.production,
            strict=self.strict,
            protect={path: why for path, why in self.protect.items() if not path.startswith("!")},
        )
