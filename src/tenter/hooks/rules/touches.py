"""The files that a call touches, in a way and at a path that a rule is about."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tenter.config.team import Access, RuleConfig, listed
from tenter.effects.model import Delete, Effect, Read, Search, Write
from tenter.hooks.interface import HookContext
from tenter.project.patterns import Patterns
from tenter.project.places import resolve
from tenter.project.worktree import walk
from tenter.protocol.events import PreToolUse
from tenter.protocol.tools import GrepInput, ReadInput


class Touch(NamedTuple):
    verb: str
    path: Path
    effect: Effect


def touches(rule: RuleConfig, event: PreToolUse, context: HookContext) -> Iterator[Touch]:
    """A rule with no `path` is about every file."""
    counted = _counted(rule, event)
    patterns = Patterns(listed(rule.path), context.project)
    for effect in (*context.effects, *_searched_folder(event, context)):
        if effect.host is None:
            for verb, path in _reached(effect, counted, deep=not rule.content):
                spellings = (path, resolve(path, follow=verb != "deletes"))
                if not rule.path or any(map(patterns.holding, spellings)):
                    yield Touch(verb, path, effect)


def _searched_folder(event: PreToolUse, context: HookContext) -> Iterator[Read]:
    """Of a folder that is searched, the effects name only the secret files."""
    if isinstance(grep := event.input, GrepInput):
        folder = context.cwd / (grep.path or "")
        if os.path.isdir(folder):
            yield Read(path=folder / "*", use="shown")


def _counted(rule: RuleConfig, event: PreToolUse) -> tuple[Access, ...]:
    if rule.access:
        return rule.access
    # A rule that names a reading tool can only mean reading.
    names_a_reader = rule.tool not in ("", "*") and isinstance(event.input, ReadInput | GrepInput)
    return ("read",) if names_a_reader else ("write", "delete")


def _reached(
    effect: Effect, counted: tuple[Access, ...], *, deep: bool
) -> Iterator[tuple[str, Path]]:
    match effect:
        case Write() if "write" in counted:
            yield from (("writes", path) for path in _under(effect.path, deep and effect.recursive))
        case Delete() if "delete" in counted:
            yield from (
                ("deletes", path) for path in _under(effect.path, deep and effect.recursive)
            )
        case Read() if "read" in counted:
            yield from (("reads", path) for path in _under(effect.path, deep))
        case Search() if "read" in counted:
            yield from (("searches", p) for p in _under(effect.root, deep) if effect.reaches(p))


def _under(path: Path, recursive: bool) -> Iterator[Path]:
    yield path
    if recursive and os.path.isdir(path) and not os.path.islink(path):
        yield from walk(path)
