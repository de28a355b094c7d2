"""What the steps of a call so far have done: `git stash && git reset --hard` loses nothing."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from tenter.effects.model import Commit, Delete, Effect, Run
from tenter.effects.vcs import MoveBranch, Stage, Stash, Switch, Unstash
from tenter.project.project import Project
from tenter.project.worktree import Entry, git_in, status

E = TypeVar("E", bound=Effect)


class Saved(Struct):
    """The files whose present content git would hold by now."""

    staged: set[Path] = set()
    committed: set[Path] = set()
    stashes: list[set[Path]] = []  # those that this call made, newest first
    unstashed: bool = False  # a stash from before the call is now only in the working tree
    applied: bool = False

    def holds(self, path: Path) -> bool:
        return path in self.committed or any(path in stash for stash in self.stashes)


class Earlier:
    """Git is asked about these steps only once a later one would destroy something."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._by_type: dict[type, list[Any]] = defaultdict(list)
        self._unreplayed: list[Effect] = []
        self._saved = Saved()
        self._moved: set[Path] = set()
        self.of_this_command: list[Effect] = []
        self.command_line = ""

    def add(self, effect: Effect) -> None:
        if effect.host is not None:
            return
        self._by_type[type(effect)].append(effect)
        match effect:
            case Stage() | Commit() | Stash() | Unstash():
                self._unreplayed.append(effect)
            case MoveBranch(branch=None):  # a hard reset may leave this call's commits behind
                self._unreplayed.append(effect)
            case Delete(moved_to=Path()):
                self._moved.add(effect.path)
            case Run():
                self.of_this_command, self.command_line = [], " ".join(effect.argv)
        self.of_this_command.append(effect)

    def of(self, kind: type[E]) -> list[E]:
        return self._by_type[kind]

    def argv(self) -> tuple[str, ...]:
        """The command that the present effect comes from."""
        return self.of(Run)[-1].argv if self.of(Run) else ()

    def moved_away(self, path: Path) -> bool:
        return bool(self._moved) and not self._moved.isdisjoint((path, *path.parents))

    def branch(self) -> str | None:
        return self.of(Switch)[-1].branch if self.of(Switch) else None

    def saved(self) -> Saved:
        while self._unreplayed:
            self._replay(self._unreplayed.pop(0), self._saved)
        return self._saved

    def _replay(self, effect: Effect, saved: Saved) -> None:
        match effect:
            case Stage():
                saved.staged |= self._dirty(effect.folder, effect.pathspecs, effect.reach)
            case Commit(only=()):
                saved.committed |= saved.staged | self._dirty(effect.folder, (), "staged")
            case Commit():
                saved.committed |= self._dirty(effect.folder, map(str, effect.only), "tracked")
            case Stash():
                files = self._dirty(effect.folder, effect.pathspecs, effect.reach) | saved.staged
                if files := {file for file in files if not saved.holds(file)}:
                    saved.stashes.insert(0, files)
            case Unstash(index=int() as index) if index < len(saved.stashes):
                saved.applied = effect.applies
                if effect.drops:
                    del saved.stashes[index]
            case Unstash():
                saved.unstashed |= effect.drops and (effect.applies or saved.applied)
                saved.applied = effect.applies and not effect.drops
            case MoveBranch():
                saved.committed.clear()

    def _dirty(self, folder: Path, pathspecs: Iterable[str], reach: str) -> set[Path]:
        untracked = "-uno" if reach in ("staged", "tracked") else "-uall"
        entries = status(git_in(folder, self._project), [*pathspecs], untracked)
        return {entry.path for entry in entries if reach != "staged" or _is_wholly_staged(entry)}


def _is_wholly_staged(entry: Entry) -> bool:
    return entry.is_staged and not entry.is_unstaged
