"""Keep the local settings out of `git status`, by one line in `info/exclude`."""

import os
import re
from pathlib import Path

from tenter.errors import TenterError
from tenter.install.edits import Edit, current_bytes
from tenter.project.git import Git
from tenter.project.project import Project

_COMMENT = b"# Tenter: these settings name this machine's paths.\n"
_OUR_LINES = re.compile(re.escape(_COMMENT) + rb"[^\n]*\n")


def excluding(project: Project, settings: Path) -> list[Edit]:
    repo = project.repo
    settings = settings.parent.resolve() / settings.name
    if repo is None or not settings.is_relative_to(repo.main_root):
        return []
    name = settings.relative_to(repo.main_root).as_posix()
    git = Git(repo.main_root, project.env, trusted=project.trusted)
    if git.text("--literal-pathspecs", "ls-files", "--", name):
        raise TenterError(
            f"{settings} is tracked by git, and Tenter would write this machine's paths into it. "
            f"Untrack it first: git rm --cached {name}"
        )
    path = repo.common_dir / "info" / "exclude"
    before = current_bytes(path)
    line = b"/" + re.sub(rb"([*?[\\])", rb"\\\1", os.fsencode(name)) + b"\n"
    lines = (before or b"").removesuffix(b"\n") + b"\n" if before else b""
    is_listed = line in lines.splitlines(keepends=True)
    return [Edit(path, before, before if is_listed else lines + _COMMENT + line)]


def including(project: Project) -> list[Edit]:
    if project.repo is None:
        return []
    path = project.repo.common_dir / "info" / "exclude"
    before = current_bytes(path)
    return [Edit(path, before, before and _OUR_LINES.sub(b"", before))]
