"""Which projects the user has run `tenter init` in."""

import os
from typing import TYPE_CHECKING

from tenter.files import private_folder, write_atomic

if TYPE_CHECKING:
    from tenter.project.project import Project

_MARKER = "trusted"


def is_trusted(project: "Project") -> bool:
    marker = project.state / _MARKER
    if not os.path.exists(marker):
        return False
    # Any folder can hold a `.git` file that claims to be a worktree of a trusted repository.
    if project.repo is None or project.repo.owns_this_tree():
        return True
    return marker.read_bytes() == os.fsencode(project.root)  # a submodule, or a separate git dir


def grant_trust(project: "Project") -> None:
    write_atomic(private_folder(project.state) / _MARKER, os.fsencode(project.root), mode=0o600)


def revoke_trust(project: "Project") -> None:
    (project.state / _MARKER).unlink(missing_ok=True)
