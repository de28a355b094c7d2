"""The commit gate: check what a command will commit, in the repository where it will."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from tenter.effects.model import UNKNOWN, Commit, Delete, Effect, Opaque, Sync, Write
from tenter.hooks.interface import HookContext
from tenter.project.project import Project
from tenter.project.repo import find_repo
from tenter.protocol.events import PreToolUse
from tenter.protocol.replies import Reply, merge

if TYPE_CHECKING:
    from tenter.hooks.checks.check import Check

_RULE = "commit-gate"
# Commands that people run before a commit, and that leave sources as they are.
_ONLY_LOOKING = frozenset({"pytest", "mypy", "pyright", "tsc", "jest", "vitest", "shellcheck"})


def gate_commit(event: PreToolUse, context: HookContext) -> Reply | None:
    effects = context.effects
    replies = [
        _gate(context, effect, effects[:position])
        for position, effect in enumerate(effects)
        if isinstance(effect, Commit) and effect.host is None
    ]
    return merge(replies) if replies else None


def _gate(context: HookContext, commit: Commit, earlier: list[Effect]) -> Reply:
    from tenter.hooks.checks import pending, runner, session
    from tenter.hooks.checks.check import checks_of
    from tenter.hooks.checks.work import Work

    named = (commit.folder, *commit.staged_all, *commit.staged_tracked, *commit.only)
    if UNKNOWN in str(commit.folder):
        project = context.project
    elif repo := find_repo(commit.folder):
        project = context.project if repo == context.project.repo else context.project.sibling(repo)
    else:
        return Reply()
    if not (checks := checks_of(project, "commit")):
        return Reply()
    if any(UNKNOWN in str(path) for path in named):
        return _refusal(
            "Tenter cannot tell which files this commits. Name them and the folder "
            "plainly, or stage them in one call and commit in the next."
        )
    if any(_changes_content(effect, commit, project, checks) for effect in earlier):
        return _refusal(
            "This command may change files and then commits, so the commit cannot be checked "
            "first. Use two calls: one for the changes, then one for `git add` and `git commit`."
        )
    edits, overlay = pending.pending_commit(project, commit, checks)
    overlay = {path: overlay[path] for path in overlay if not _is_equipment(path, project, checks)}
    work = Work(moment="commit", edits=edits, overlay=overlay)
    results = runner.run_checks(checks, work, session.deadline(context))
    session.record(context, "gate", results)
    notice = Reply(notice=session.tool_notices(context, results))
    if failures := session.failures(results):
        advice = "Nothing was committed. Fix this, stage the fix and commit again."
        return merge([_refusal(f"{failures}\n\n{advice}"), notice])
    return notice


def _refusal(reason: str) -> Reply:
    return Reply(decision="deny", rule=_RULE, reason=f"{_RULE}: {reason}")


def _changes_content(
    effect: Effect, commit: Commit, project: Project, checks: "list[Check]"
) -> bool:
    if effect.host is not None:
        return False
    reads_disk = bool(commit.staged_all or commit.staged_tracked or commit.only)
    if isinstance(effect, Opaque):
        return effect.program.startswith("git") or (
            reads_disk and effect.program not in _ONLY_LOOKING
        )
    if isinstance(effect, Sync):
        return find_repo(effect.folder) == project.repo
    if not isinstance(effect, Write | Delete) or not reads_disk:
        return False
    path = Path(os.path.realpath(effect.path))
    is_many = UNKNOWN in str(path) or path.is_dir()
    is_checked = is_many or any(check.covers(path) for check in checks)
    if not is_checked or not path.is_relative_to(project.root):
        return False
    return project.git.run("check-ignore", "-q", "--", path).exit_code != 0


def _is_equipment(path: Path, project: Project, checks: "list[Check]") -> bool:
    """A check's own script is needed to run it, whether it is being committed or not."""
    return any(project.display(path) in (check.config.run or "") for check in checks)
