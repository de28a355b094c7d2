"""What has been found out so far about one tool call."""

from collections.abc import Iterator
from contextlib import contextmanager

from tenter.effects.disk import Disk
from tenter.effects.limits import (
    MAX_DEPTH,
    MAX_SCRIPT_STEPS,
    MAX_STEPS,
    UNHURRIED_STEPS,
    UnreadableError,
)
from tenter.effects.model import Effect
from tenter.effects.shell.syntax import Node
from tenter.effects.streams import Stream
from tenter.project.project import Project


class Trace:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.disk = Disk()
        self.effects: list[Effect] = []
        self.unseen: list[tuple[str, ...]] = []  # opaque commands, which may have made files
        self.pipes: dict[str, Stream] = {}  # process substitutions, by their /dev/fd names
        self.functions: dict[str, Node] = {}  # exported with `export -f`
        self.variables: set[str] = set()  # the names of those that have been expanded
        self._steps = {False: 0, True: 0}
        self._depth = 0

    @property
    def is_busy(self) -> bool:
        """Whether so many steps have been taken that loops and branches should be summed up."""
        return sum(self._steps.values()) > UNHURRIED_STEPS

    @contextmanager
    def step(self, *, in_script: bool = False) -> Iterator[None]:
        """Count one command, and what runs inside it, against the limits."""
        self._steps[in_script] += 1
        if self._steps[in_script] > (MAX_SCRIPT_STEPS if in_script else MAX_STEPS):
            raise UnreadableError(f"it takes more than {MAX_STEPS:,} steps to follow")
        if self._depth >= MAX_DEPTH:
            raise UnreadableError(f"it is nested more than {MAX_DEPTH} deep")
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1
