"""The files and commands by which an agent could lift its own limits."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import tenter
from tenter.config.model import CONFIG_NAME
from tenter.effects.model import UNKNOWN
from tenter.effects.options import parse_options
from tenter.project.folders import client_folder, config_folder
from tenter.project.patterns import fold
from tenter.project.places import Place, is_within, settings_files
from tenter.project.project import Project

_SETTINGS = "which holds the client's hooks and permissions"
_CONFIG = "which sets the agent's own limits"
_BY_NAME = (
    (re.compile(r".*/\.claude/settings(\.local)?\.json"), _SETTINGS),
    (re.compile(rf".*/{re.escape(CONFIG_NAME)}"), _CONFIG),
)
_PERSONAL = ("allow", "pause", "init", "uninstall", UNKNOWN)
_TENTER = re.compile(r"(.*[/\\])?tenter(\.exe|\.cmd|\.__main__|[/\\]__main__\.py|[@=].*)?", re.I)
_INSTALLERS = re.compile(r"(.*[/\\])?(pip[\d.]*|pipx|uv|python[\d.]*|py|poetry|pdm|conda)(\.exe)?")
_LAUNCHERS = re.compile(r"(.*[/\\])?(python[\d.]*|py|uvx|pipx)(\.exe)?")
_STEP = re.compile(r"last|[0-9a-f]{4,8}", re.I)
_INTERNALS = re.compile(r"\b(from|import) +tenter\.(cli|hooks|install|project|__main__)\b")


def own_file_at(
    place: Place, spelled: Path, project: Project, *, inside: bool
) -> tuple[Path, str] | None:
    """The file that a change here would reach, and what it is for. `inside`: under a folder too."""
    if place.kind != "disposable":
        for name, purpose in _BY_NAME:
            if name.fullmatch(fold(place.path)) or name.fullmatch(fold(spelled)):
                return spelled, purpose
    for path, purpose in project.cached(_own_paths):
        if is_within(place.path, path):
            return place.path, purpose
        if inside and is_within(path, place.path) and os.path.lexists(path):
            return Path(path), purpose
    if "/.claude/hooks/" in fold(place.path) + "/" and os.path.exists(place.path):
        return place.path, "which the client runs as a hook"
    return None


def _own_paths(project: Project) -> list[tuple[str, str]]:
    return [(os.path.realpath(path), purpose) for path, purpose in _listed(project)]


def _listed(project: Project) -> Iterator[tuple[Path, str]]:
    yield from ((file, _SETTINGS) for file in settings_files(project))
    yield client_folder(project.env) / "plugins", _SETTINGS
    yield project.config_path, _CONFIG
    yield config_folder(project.env), _CONFIG
    for file in project.config.python.files:
        yield project.root / file, "which holds the team's hooks"
    yield project.state_home, "which is Tenter's own state"
    package = Path(tenter.__file__).parent
    if package.parent.name.endswith("-packages"):  # not a checkout in which Tenter is developed
        for path in (package, Path(sys.executable).with_name("tenter")):
            yield path, "which is Tenter's installed code"


def lifts_limits(argv: tuple[str, ...]) -> str | None:
    """A short name for the command, if it is one that only the person may run."""
    if argv[:1] == (UNKNOWN,) and argv[1:2] in (("allow",), ("pause",)):
        return f"tenter {argv[1]}"
    if not argv or not any("tenter" in word.lower() or "claude" in word for word in argv):
        return None
    if (args := _tenter_args(argv)) is not None:
        options = parse_options(args)
        command = options.operands[0] if options.operands else ""
        if options.has("--help --dry-run"):
            return None
        if command == "doctor" and options.has("--fix"):
            return "tenter doctor --fix"
        return f"tenter {command}" if command in _PERSONAL else None
    if os.path.basename(argv[0]) == "claude":
        is_bare = "--bare" in argv or any("disableAllHooks" in word for word in argv)
        return "claude, without hooks" if is_bare else None
    if not _INSTALLERS.fullmatch(argv[0]):
        return None
    if {"uninstall", "remove"} & {*argv} and any(map(_TENTER.fullmatch, argv[1:])):
        return "uninstall tenter"
    return "import tenter" if any(map(_INTERNALS.search, argv)) else None


def undone_paths(argv: Sequence[str]) -> list[str] | None:
    """The paths that a `tenter undo` would write; None if it is not one that writes."""
    args = _tenter_args(argv)
    if not args or args[0] != "undo":
        return None
    options = parse_options(args[1:], "-n --limit")
    if options.has("--diff --dry-run --help") or not (options.operands or options.has("-y --yes")):
        return None
    return [word for word in options.operands if not _STEP.fullmatch(word)]


def _tenter_args(argv: Sequence[str]) -> Sequence[str] | None:
    if argv and _TENTER.fullmatch(argv[0]):
        return argv[1:]
    if not argv or not _LAUNCHERS.fullmatch(argv[0]) or {"pip", "uninstall", "install"} & {*argv}:
        return None
    starts = [n for n, word in enumerate(argv, 1) if _TENTER.fullmatch(word.removeprefix("-m"))]
    return argv[starts[-1] :] if starts else None
