"""Which projects the user has run `tenter init` in."""

import os
from typing import TYPE_CHECKING

from tenter.files import private_folder, stamp, write_atomic

if TYPE_CHECKING:
    from tenter.project.project import Project

_MARKER = "trusted"


def is_trusted(project: "Project") -> bool:
    try:
        origin, _, root = (project.state / _MARKER).read_bytes().partition(b"\n")
    except OSError:
        return False
    if origin != _origin(project):
        return False
    # Any folder can hold a `.git` file that claims to be a worktree of a trusted repository.
    if project.repo is None or project.repo.owns_this_tree():
        return True
    return root == os.fsencode(project.root)  # a submodule, or a separate git dir


def grant_trust(project: "Project") -> None:
    record = _origin(project) + b"\n" + os.fsencode(project.root)
    write_atomic(private_folder(project.state) / _MARKER, record, mode=0o600)


def revoke_trust(project: "Project") -> None:
    (project.state / _MARKER).unlink(missing_ok=True)


def _origin(project: "Project") -> bytes:
    """Tells a later clone at the same path apart: git writes `description` once, at the start."""
    found = project.repo and stamp(project.repo.common_dir / "description")
    return b"%d" % found[0] if found else b""
