"""Which projects the user has run `tenter init` in."""

import os
from typing import TYPE_CHECKING

from tenter.files import private_folder, write_atomic

if TYPE_CHECKING:
    from tenter.project.project import Project

_MARKER = "trusted"


def is_trusted(project: "Project") -> bool:
    if not os.path.exists(project.state / _MARKER):
        return False
    # Any folder can hold a `.git` file that claims to be a worktree of a trusted repository.
    repo = project.repo
    return repo is None or repo.git_dir == repo.common_dir or repo.is_known_worktree()


def grant_trust(project: "Project") -> None:
    write_atomic(private_folder(project.state) / _MARKER, os.fsencode(project.root), mode=0o600)


def revoke_trust(project: "Project") -> None:
    (project.state / _MARKER).unlink(missing_ok=True)
