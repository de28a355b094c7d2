"""`[[check]]`."""

from typing import Literal

from tenter.config.table import Table

Moment = Literal["edit", "commit", "stop"]


class CheckConfig(Table, frozen=True, kw_only=True):
    """A formatter, linter or test command. Any key overrides the preset's."""

    use: str | None = None
    name: str | None = None
    on: tuple[Moment, ...] | None = None
    files: tuple[str, ...] | None = None
    run: str | None = None
    timeout: float | None = None
    background: bool = False
    retries: int = 1
