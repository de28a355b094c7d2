"""What is to be checked in one checkout."""

import contextlib
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from msgspec import Struct, structs

from tenter.config.checks import Moment
from tenter.hooks.checks.model import Edit, Overlay, read_file
from tenter.project.state import Store

Recorder = Callable[[Iterable[Path]], AbstractContextManager[object]]


def unrecorded(_: Iterable[Path]) -> AbstractContextManager[object]:
    return contextlib.nullcontext()


def reread(edits: list[Edit]) -> list[Edit]:
    return [structs.replace(e, after=read_file(e.path)) if e.held else e for e in edits]


class Work(Struct, frozen=True, kw_only=True):
    moment: Moment
    edits: list[Edit]
    # Gives all the changes whose findings count as new, if there are more than `edits`.
    history: Callable[[], list[Edit]] | None = None
    overlay: Overlay = {}  # where the state to check is not the one on disk
    new_only: bool = True
    rewriting: Recorder | None = None  # around each rewrite; None forbids them
    memory: Store | None = None  # for earlier findings, between events
    limit: int | None = 20  # on the findings shown; None also leaves output whole
