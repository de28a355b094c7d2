"""The files that make up a project."""

import os
from pathlib import Path

from tenter.project.project import Project
from tenter.project.rebuildable import is_tool_folder


def source_names(project: Project) -> list[str]:
    """What git tracks or would add, relative to the root. Some may have been deleted."""
    if not project.repo:
        return _walk(project.root)
    listed = project.git.fields("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    names = dict.fromkeys(name.rstrip("/") for name in listed)
    return [name for name in names if not any(map(is_tool_folder, name.split("/")[:-1]))]


def _walk(root: Path) -> list[str]:
    names = []
    for folder, subfolders, files in os.walk(root):
        subfolders[:] = [name for name in subfolders if name != ".git" and not is_tool_folder(name)]
        inner = Path(folder).relative_to(root)
        names += [(inner / name).as_posix() for name in files]
    return names
