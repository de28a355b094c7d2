"""Which files git tracks. It is asked again only when the index has changed."""

import functools
import os
from pathlib import Path

from tenter.files import Stamp, stamp
from tenter.project.folders import Env
from tenter.project.git import Git
from tenter.project.repo import find_repo


def is_tracked(file: Path, env: Env) -> bool:
    repo = find_repo(file.parent)
    if repo is None:
        return False
    listing = _listing(repo.root, stamp(repo.git_dir / "index"), tuple(env.items()))
    name = Path(os.path.realpath(file.parent), file.name).relative_to(repo.root).as_posix()
    return os.fsencode(name) in listing


@functools.lru_cache(maxsize=4)
def _listing(root: Path, _: Stamp, env: tuple[tuple[str, str], ...]) -> frozenset[bytes]:
    git = Git(root, dict(env), trusted=True)  # a listing runs none of the repository's filters
    return frozenset(git.output("ls-files", "-z").split(b"\0"))
