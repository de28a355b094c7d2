"""What has been found out so far about one tool call."""

from collections.abc import Iterator
from contextlib import contextmanager

from tenter.effects.disk import Disk
from tenter.effects.limits import MAX_DEPTH, MAX_STEPS, UnreadableError
from tenter.effects.model import Effect
from tenter.effects.streams import Stream
from tenter.project.project import Project


class Trace:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.disk = Disk()
        self.effects: list[Effect] = []
        self.unseen: list[tuple[str, ...]] = []  # opaque commands, which may have made files
        self.pipes: dict[str, Stream] = {}  # process substitutions, by their /dev/fd names
        self.variables: set[str] = set()  # the names of those that have been expanded
        self._steps = 0
        self._depth = 0

    @contextmanager
    def step(self) -> Iterator[None]:
        """Count one command, and what runs inside it, against the limits."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise UnreadableError(f"it runs more than {MAX_STEPS:,} commands")
        if self._depth >= MAX_DEPTH:
            raise UnreadableError(f"it is nested more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
