"""What a repository's branches, stashes, reflogs and hooks hold."""

import os
from collections.abc import Iterable

from tenter.project.git import Git
from tenter.project.repo import find_repo

SHARED_NAMES = ("main", "master", "trunk", "develop", "production")


class Branches:
    """A question about something that doesn't exist gets an empty answer."""

    def __init__(self, git: Git) -> None:
        self._git = git

    def current(self) -> str:
        return self._ask("symbolic-ref", "--quiet", "--short", "HEAD")

    def commit_of(self, revision: str) -> str:
        return self._ask(
            "rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}"
        )

    def pushes_to(self, branch: str) -> str:
        """The remote's name for a local branch, when a push names none."""
        tracked = self._ask("for-each-ref", "--format=%(push:lstrip=3)", f"refs/heads/{branch}")
        return tracked or branch

    def default_of(self, remote: str) -> str | None:
        default = self._ask("symbolic-ref", "--quiet", f"refs/remotes/{remote}/HEAD")
        return default.removeprefix(f"refs/remotes/{remote}/") or None

    def held_only_by(self, tip: str, *, gone: Iterable[str], kept: Iterable[str]) -> int:
        """How many commits up to `tip` no ref would reach, with the branches in `gone` deleted."""
        others = [*(f"--exclude={branch}" for branch in gone), "--branches", "--tags", "--remotes"]
        return self._count(tip, "--not", *others, *self._commits(kept))

    def unmerged_on(self, remote: str, branch: str, *, kept: Iterable[str]) -> int:
        """How many commits of a remote's branch its default branch lacks."""
        tips = self._commits([f"refs/remotes/{remote}/{branch}", f"refs/heads/{branch}"])
        defaults = [f"refs/remotes/{remote}/HEAD", *SHARED_NAMES[:3]]
        defaults += [f"refs/remotes/{remote}/{name}" for name in SHARED_NAMES]
        return self._count(tips[0], "--not", *self._commits([*defaults, *kept])) if tips else 0

    def stashes(self) -> list[str]:
        """Their messages, newest first."""
        return self._ask("log", "--walk-reflogs", "--format=%gs", "refs/stash", "--").splitlines()

    def unpushed(self) -> int:
        return self._count("--branches", "--not", "--remotes")

    def held_only_by_reflogs(self) -> int:
        return self._count("--reflog", "--not", "--all")

    def installed_hooks(self, names: Iterable[str]) -> list[str]:
        repo = find_repo(self._git.folder)
        if repo is None:
            return []
        # The last value is the one with which Tenter's own git calls switch hooks off.
        configured = self._ask("config", "--type=path", "--get-all", "core.hooksPath").splitlines()
        folder = repo.root / configured[-2] if configured[:-1] else repo.common_dir / "hooks"
        return [name for name in names if os.access(folder / name, os.X_OK)]

    def _commits(self, revisions: Iterable[str]) -> list[str]:
        asked = "".join(f"{revision}^{{commit}}\n" for revision in revisions)
        if not asked:
            return []
        found = self._git.text("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode(asked))
        return [line for line in found.splitlines() if " " not in line]

    def _count(self, *revisions: str) -> int:
        return int(self._git.text("rev-list", "--count", *revisions, "--"))

    def _ask(self, *args: str) -> str:
        done = self._git.run(*args)
        return "" if done.exit_code else os.fsdecode(done.stdout).strip()
