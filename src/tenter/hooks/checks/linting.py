"""Find what a linter holds against some edits, and mend what is safe to mend."""

import contextlib
import functools
import hashlib
import re
from pathlib import Path

from msgspec import Struct, structs

from tenter.hooks.checks import novelty
from tenter.hooks.checks.formatting import formatted, replace_if_unchanged
from tenter.hooks.checks.job import Job
from tenter.hooks.checks.model import Edit, Finding, Overlay, ToolError, View
from tenter.hooks.checks.presets.preset import Linter
from tenter.hooks.checks.work import Work

# After a batch, the client refuses the agent's next Write to a larger file that was rewritten.
_MAX_FIXED_BYTES = 50_000
_MAX_BASELINES = 16


class Baseline(Struct):
    undone: dict[str, str]  # for each edited file, a digest of its earlier content
    findings: list[tuple[str | None, int, str, str]]


class Baselines(Struct):
    by_job: dict[str, Baseline] = {}


class Linting:
    def __init__(self, job: Job, linter: Linter, work: Work, edits: list[Edit]) -> None:
        self._job = job
        self._linter = linter
        self._work = work
        self._edits = {edit.path: edit for edit in edits if edit.held}
        self._earlier: list[Finding] = []

    def findings(self) -> list[Finding]:
        found = self._new_findings()
        if self._work.rewriting and self._job.check.rewrites and self._fix(found):
            return self._new_findings()
        return found

    def _new_findings(self) -> list[Finding]:
        files = {path: edit.after for path, edit in self._edits.items()}
        found = self._linter.findings(self._job, View(files, self._work.overlay))
        preset = self._job.check.preset
        if waived := {"edit": preset.unfinished, "commit": preset.advisory}.get(self._work.moment):
            found = [f for f in found if not re.match(waived, f"{f.code} {f.message}")]
        return self.new_among(found)

    def new_among(self, found: list[Finding]) -> list[Finding]:
        if not found or not self._work.new_only:
            return found
        edits = self._history()
        found = novelty.without_others_lines(found, edits)
        if not novelty.new_findings(found, self._remembered(edits), edits):
            return []
        try:
            self._earlier = self._baseline(found, edits)
        except ToolError:
            return novelty.on_edited_lines(found, edits)
        return novelty.new_findings(found, self._earlier, edits)

    def _history(self) -> list[Edit]:
        """Every change that the baseline must undo, with the content that was just linted."""
        past = self._work.history() if self._work.history else self._work.edits
        edits = [edit for edit in past if edit.held and self._job.check.covers(edit.path)]
        return [
            structs.replace(edit, after=self._edits.get(edit.path, edit).after) for edit in edits
        ]

    def _baseline(self, found: list[Finding], edits: list[Edit]) -> list[Finding]:
        before: Overlay = {edit.path: None if edit.origin else edit.before for edit in edits}
        if self._linter.reads_tree:
            origins = [edit.origin for edit in edits if edit.origin]
            files = {path: before[path] for path in (*self._edits, *origins) if path in before}
        else:
            faulty = {finding.path for finding in found}
            chosen = [
                e for e in edits if e.path in faulty or (None in faulty and e.path in self._edits)
            ]
            files = {edit.path: edit.before for edit in chosen if edit.before is not None}
            before = {**before, **files}
        # A file that is back as it was has no change, and so the same findings.
        files |= {path: e.after for path, e in self._edits.items() if path not in before}
        view = View(files, {**self._work.overlay, **before})
        earlier = self._linter.findings(self._job, view) if files else []
        self._remember(edits, earlier)
        return earlier

    def _remembered(self, edits: list[Edit]) -> list[Finding]:
        """It may be out of date, so it can only excuse: any blame takes a fresh baseline."""
        memory = self._work.memory if self._linter.reads_tree else None
        known = memory.load(Baselines).by_job.get(self._key) if memory else None
        if not known or not known.undone.items() <= _digests(edits).items():
            return []
        return [Finding(Path(f[0]) if f[0] else None, *f[1:]) for f in known.findings]

    def _remember(self, edits: list[Edit], earlier: list[Finding]) -> None:
        if not (self._work.memory and self._linter.reads_tree):
            return
        rows = [(str(f.path) if f.path else None, f.line, f.code, f.message) for f in earlier]
        with contextlib.suppress(OSError, UnicodeError), self._work.memory.edit(Baselines) as kept:
            recent = list(kept.by_job.items())[-_MAX_BASELINES:]
            kept.by_job = dict(recent) | {self._key: Baseline(_digests(edits), rows)}

    @property
    def _key(self) -> str:
        return f"{self._job.check.name} {self._job.folder}"

    def _fix(self, found: list[Finding]) -> bool:
        paths = {finding.path for finding in found if finding.fixable}
        fixed = [self._fix_file(edit) for edit in list(self._edits.values()) if edit.path in paths]
        return any(fixed)

    def _fix_file(self, edit: Edit) -> bool:
        preset, content = self._job.check.preset, edit.after or b""
        if (
            not (preset.fixer and self._work.rewriting and edit.sure)
            or len(content) > _MAX_FIXED_BYTES
        ):
            return False
        fix = functools.partial(preset.fixer.rewrite, self._job, edit.path)
        was_clean = not any(old.fixable and old.path == edit.path for old in self._earlier)
        if (fixed := formatted(content, None if was_clean else edit.before, fix)) == content:
            return False
        if preset.formatter:
            formatter = functools.partial(preset.formatter.rewrite, self._job, edit.path)
            fixed = formatted(fixed, content, formatter)
        with self._work.rewriting([edit.path]):
            if not replace_if_unchanged(edit.path, content, fixed):
                return False
        self._edits[edit.path] = structs.replace(edit, after=fixed)
        return True


def _digests(edits: list[Edit]) -> dict[str, str]:
    return {str(edit.path): hashlib.sha256(edit.before or b"").hexdigest() for edit in edits}
