"""What git would ignore, once an earlier step of the call has changed the rules."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from tenter.effects.model import UNKNOWN, Delete, Write
from tenter.effects.programs.git.command import GitCommand
from tenter.project.credentials import head_of


def changed_ignores(git: GitCommand) -> Callable[[Path], bool] | None:
    """Whether a path is ignored by now. None if the rules are as on disk, so git can be asked."""
    changed = {e.path for e in git.call.trace.effects if isinstance(e, Write | Delete)}
    # Read now, since later steps may change them again.
    contents = {p: git.call.disk.content(p) for p in changed if p.name in (".gitignore", "exclude")}
    if git.repo is None or not contents:
        return None
    from pathspec import GitIgnoreSpec

    root, exclude = git.repo.root, git.repo.common_dir / "info" / "exclude"

    @cache
    def rules(file: Path) -> GitIgnoreSpec:
        text = contents[file].text if file in contents else UNKNOWN
        return GitIgnoreSpec.from_lines(text.replace(UNKNOWN, head_of(file)).splitlines())

    def is_ignored(path: Path) -> bool:
        folders = [folder for folder in path.parents if folder.is_relative_to(root)]
        for folder, file in (*((f, f / ".gitignore") for f in folders), (root, exclude)):
            name = path.relative_to(folder).as_posix() + "/" * path.is_dir()
            if (verdict := rules(file).check_file(name).include) is not None:
                return verdict
        return False

    return is_ignored
