"""Judge a call's effects, in order, by every family of rules."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from tenter.config.guard import Action
from tenter.effects.model import UNKNOWN, Effect, Opaque
from tenter.hooks.guard import data, everyday, files, git, infra, outside, protected, secrets
from tenter.hooks.guard.rule import Rule
from tenter.hooks.guard.scene import Scene
from tenter.project.project import Project

# The most specific come first, since a refusal leads with the first thing found.
FAMILIES = (protected, secrets, infra, data, git, outside, files, everyday)
RULES: tuple[Rule, ...] = tuple(rule for family in FAMILIES for rule in family.RULES)

_JUDGES = tuple(family.judge for family in FAMILIES)


class Verdict(NamedTuple):
    rule: str
    action: Action
    message: str


def judge_effects(
    effects: Iterable[Effect], project: Project, scratch: Callable[[], set[Path]] = set
) -> list[Verdict]:
    """What each rule that is on has found first."""
    scene = Scene(project, scratch)
    verdicts: dict[str, Verdict] = {}
    for effect in effects:
        for judge in () if isinstance(effect, Opaque) else _JUDGES:
            for finding in judge(effect, scene):
                name, action = finding.rule.name, finding.rule.action(project.config.guard)
                if action != "off" and name not in verdicts:
                    message = finding.message(effect.via).replace(UNKNOWN, "…")
                    verdicts[name] = Verdict(name, action, message)
        scene.earlier.add(effect)
    # Beside the loss of everything, the rest is detail.
    return sorted(verdicts.values(), key=lambda v: v.rule != outside.ENCLOSING_FOLDER.name)
