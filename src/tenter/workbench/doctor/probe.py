"""Run each command hook once on a harmless sample event, in a scratch copy of the project."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct, structs

from tenter.errors import TenterError
from tenter.project.folders import Env, home_folder
from tenter.protocol.handlers import TOOL_EVENTS, CommandHandler
from tenter.protocol.matcher import exact_names, matches
from tenter.protocol.samples import TOOL_FIELDS, sample_payload
from tenter.protocol.specs import SPECS
from tenter.protocol.tools import Json
from tenter.workbench.doctor.findings import Finding, quote
from tenter.workbench.doctor.subject import Subject
from tenter.workbench.simulator import HookRun, Simulator
from tenter.workbench.sources import Setup

MAX_COPY_BYTES = 500 * 2**20
_LONGEST_WAIT_SECONDS = 30
_SLOW_SECONDS = 1.0
_LINKED = ("node_modules", ".venv", "venv")  # too large to copy, and can be rebuilt
_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT", "PATHEXT", "COMSPEC")


class Probe(Struct, frozen=True):
    file: Path
    event: str
    command: str
    exit_code: int | None
    decision: str | None
    failure: str
    seconds: float


def probe_hooks(
    setup: Setup, subjects: Sequence[Subject], env: Env
) -> tuple[list[Probe], list[Finding]]:
    """The hooks get a scratch home and none of the user's credentials, but no sandbox."""
    live = [s for s in subjects if s.hook in setup.hooks and isinstance(s.handler, CommandHandler)]
    probes: list[Probe] = []
    findings: list[Finding] = []
    with tempfile.TemporaryDirectory(prefix="tenter-", ignore_cleanup_errors=True) as scratch:
        home, copy = Path(scratch, "home"), Path(scratch, "work", setup.launch.name)
        home.mkdir()
        if live:
            _copy_project(setup.launch, copy)
            _copy_own_scripts(live, home_folder(env), home)
        clean = {name: env[name] for name in _KEPT_VARIABLES if name in env}
        clean |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), str(home))
        clean["TENTER_RESIDENT"] = "0"  # or Tenter's own hook would leave a process behind
        moved = structs.replace(setup, launch=copy)
        simulator = Simulator(moved, clean, longest_wait=_LONGEST_WAIT_SECONDS)
        for subject in live:
            run = simulator.run_hook(subject.hook, _sample(subject, copy))
            said = run.reading.decision, run.reading.failure, round(run.seconds, 3)
            named = subject.hook.source.path, subject.event, subject.handler.label
            probes.append(Probe(*named, run.exit_code, *said))
            findings += _judge(subject, run)
    return probes, findings


def _copy_own_scripts(subjects: Sequence[Subject], real_home: Path, home: Path) -> None:
    """So that a hook that names its script by `~` finds it."""
    for subject in subjects:
        for script in subject.trace.scripts:
            if script.is_relative_to(real_home):
                target = home / script.relative_to(real_home)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(script, target)


def _copy_project(root: Path, copy: Path) -> None:
    size = 0

    def copy_file(source: str, target: str) -> None:
        nonlocal size
        size += os.path.getsize(source)
        if size > MAX_COPY_BYTES:
            raise TenterError(f"`--run` copies the project, of {MAX_COPY_BYTES >> 20} MB at most.")
        # A worktree's `.git` file would lead git back to the real repository.
        if os.path.isfile(source) and os.path.basename(source) != ".git":
            shutil.copy2(source, target)

    ignore = shutil.ignore_patterns(*_LINKED)
    shutil.copytree(root, copy, symlinks=True, ignore=ignore, copy_function=copy_file)
    for name in _LINKED:
        if (root / name).is_dir():
            (copy / name).symlink_to(root / name, target_is_directory=True)


def _sample(subject: Subject, folder: Path) -> Json:
    names = exact_names(subject.matcher) or []
    if subject.event not in TOOL_EVENTS:
        field = SPECS[subject.event].matches
        fields = {field: names[0]} if field and names else {}
        return sample_payload(subject.event, cwd=folder, fields=fields)
    tools = [*TOOL_FIELDS, *subject.tools, *(name for name in names if "__" in name)]
    tool = next((name for name in tools if matches(subject.matcher, name)), "mcp__server__tool")
    return sample_payload(subject.event, [tool], cwd=folder)


def _judge(subject: Subject, run: HookRun) -> Iterator[Finding]:
    reading, place = run.reading, subject.place()
    on_sample = f"On a harmless sample {subject.event} event, {place.quoted}"
    again = f"Try it with `tenter simulate {subject.event}`."
    if reading.failure:
        first, *rest = reading.failure.splitlines()
        cause = " … ".join(map(quote, [first, *rest[-1:]]))  # a traceback ends with its cause
        yield Finding("probe-failed", place, f"{on_sample} fails: {cause}.", again)
    elif reading.decision == "deny" and subject.event in ("PreToolUse", "UserPromptSubmit"):
        is_narrow = subject.handler.condition or (subject.matcher and "Bash" not in subject.tools)
        message = f"{on_sample} blocks: {quote(reading.reason)}."
        yield Finding("probe-blocked", place, message, again, doubtful=bool(is_narrow))
    if run.seconds > _SLOW_SECONDS and subject.tools and not subject.in_background:
        message = f"{on_sample} takes {run.seconds:.1f} s, and the agent waits for it."
        yield Finding("probe-slow", place, message, "Narrow its matcher, or make it `async`.")
