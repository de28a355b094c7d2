"""`tenter init` and `tenter uninstall`."""

import difflib
from collections.abc import Iterator
from typing import Annotated

import typer
from rich.text import Text

from tenter.cli.terminal import current_project, out, printable, working
from tenter.config.load import parse_toml
from tenter.config.model import Config
from tenter.errors import TenterError
from tenter.files import read_text
from tenter.hooks.checks.detect import detect_checks
from tenter.hooks.setup import events_of_python_hooks
from tenter.install.edits import Edit
from tenter.install.exclude import is_ignored
from tenter.install.handlers import STANDARD_EVENTS, Scope
from tenter.install.judges import judge_groups, needed_events
from tenter.install.plan import Plan, plan_install, plan_uninstall, renewing_shared
from tenter.install.registered import settings_paths
from tenter.install.starter import starter_config, worth_protecting
from tenter.install.status import install_problems, installed_scopes, missing_program
from tenter.install.trial import try_samples
from tenter.project.project import Project
from tenter.project.trust import grant_trust
from tenter.workbench.sources import discover

Shared = Annotated[bool, typer.Option("--shared", help="Also the committed settings.json.")]
User = Annotated[bool, typer.Option("--user", help="Your own settings, for every project.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the changes, and make none.")]

_VERDICT_STYLES = {"pass": "green", "ask": "yellow", "deny": "red"}


def init(shared: Shared = False, user: User = False, dry_run: DryRun = False) -> None:
    """Set up this project: write a tenter.toml, and register the hooks."""
    scopes = _scopes(shared, user) or ["local"]
    project = current_project(vouched=not dry_run)
    at_home = project.root == project.home.resolve()
    if at_home and not user:
        raise TenterError(
            "The project here would be your whole home folder. Run this in a project "
            "(after `git init`, if it has no repository of its own), or add --user."
        )
    is_project = not user or (not at_home and bool(project.repo or project.config_path.exists()))
    with working("Looking at the project"):
        plan = _plan_project(project, scopes) if is_project else _plan_user(project)
    if dry_run:
        _show_differences(project, plan.edits)
        return
    plan.install(project)
    if is_project:
        grant_trust(project)
    _show_outcome(project, plan.edits)
    project = current_project()  # with its new config and trust
    if is_project:
        _show_config(project)
    _show_samples(project)
    for warning in _warnings(project, plan):
        out.print(Text(printable(f"\n{warning}"), "yellow"))
    _check_switched_on(project)
    out.print("\nTenter is on from the next Claude Code session.")


def uninstall(shared: Shared = False, user: User = False, dry_run: DryRun = False) -> None:
    """Take Tenter's hooks out of the settings. The config, log and snapshots stay."""
    project = current_project()
    plan = plan_uninstall(project, _scopes(shared, user))
    if dry_run:
        _show_differences(project, plan.edits)
        return
    plan.uninstall(project)
    _show_outcome(project, [edit for edit in plan.edits if edit.changes])
    if not any(edit.changes for edit in plan.edits):
        out.print("Tenter had no hooks there to take out.")
    for scope, path in installed_scopes(project).items():
        command = "tenter uninstall" + ("" if scope == "local" else f" --{scope}")
        out.print(printable(f"Tenter still runs through {project.display(path)}: `{command}`."))


def _scopes(shared: bool, user: bool) -> list[Scope]:
    if shared and user:
        raise typer.BadParameter("give --shared or --user, not both.")
    return ["user"] if user else ["local", "shared"] if shared else []


def _plan_user(project: Project) -> Plan:
    return plan_install(project, {"user": Config()}, set())


def _plan_project(project: Project, scopes: list[Scope]) -> Plan:
    if project.loaded.error:
        raise TenterError(project.loaded.error)
    if project.config_path.exists():
        text, created = read_text(project.config_path), []
    else:
        text = starter_config(detect_checks(project.root, project.env), worth_protecting(project))
        created = [Edit(project.root / project.config_path.name, None, text.encode())]
    events = events_of_python_hooks(project)
    own, _ = parse_toml(project.config_path, text, Config)
    configs = _configs(project, own, scopes, events)
    plan = plan_install(project, configs, events)
    is_local_only = "local" in configs and "shared" not in configs
    renewed = renewing_shared(project, own, events) if is_local_only else []
    return Plan(plan.files, created + plan.edits + renewed)


def _configs(
    project: Project, own: Config, scopes: list[Scope], python_events: set[str]
) -> dict[Scope, Config]:
    """Personal rules stay out of the committed file, and a project's out of the user's."""
    merged = project.config if project.trusted else own
    by_scope: dict[Scope, Config] = {"local": merged, "shared": own, "user": Config()}
    extra = (needed_events(merged) | python_events) - set(STANDARD_EVENTS) or judge_groups(merged)
    needed: list[Scope] = ["local"] if extra or "local" in installed_scopes(project) else []
    if missing_program(settings_paths(project)["user"]):  # it would go on stopping every call
        needed.append("user")
    return {scope: by_scope[scope] for scope in (*needed, *scopes)}


def _warnings(project: Project, plan: Plan) -> Iterator[str]:
    for problem in install_problems(project, events_of_python_hooks(project)):
        yield f"{problem.message} {problem.fix}"
    local, shared = plan.files.get("local"), plan.files.get("shared")
    if local and not project.repo:
        yield f"Outside git, the hooks load only when Claude Code starts in {project.root} itself."
    elif local and is_ignored(project, local.path) is False:
        name = project.display(local.path)
        yield f"A `!` line in a .gitignore lets git see {name}. Don't commit that file."
    if shared and project.repo and is_ignored(project, shared.path):
        name = project.display(shared.path)
        yield f"Git ignores {name}. For teammates to get it, run `git add -f {name}`."


def _check_switched_on(project: Project) -> None:
    sources = discover(project.root, project.env).sources
    installed = {path.resolve() for path in installed_scopes(project).values()}
    reasons = [source.skipped for source in sources if source.path.resolve() in installed]
    if reasons and all(reasons):
        raise TenterError(
            f"The hooks are registered, but Claude Code will not run them: {reasons[0]}. "
            "Take that key out to turn Tenter on."
        )


def _show_outcome(project: Project, edits: list[Edit]) -> None:
    for edit in edits:
        verb = "Removed" if edit.after is None else "Wrote" if edit.before is None else "Updated"
        out.print(printable(f"{verb if edit.changes else 'Kept'} {project.display(edit.path)}"))


def _show_differences(project: Project, edits: list[Edit]) -> None:
    for edit in edits:
        name = project.display(edit.path)
        old, new = ((b or b"").decode(errors="replace") for b in (edit.before, edit.after))
        lines = difflib.unified_diff(old.splitlines(), new.splitlines(), name, name, lineterm="")
        for line in lines:
            out.print(Text(printable(line), {"+": "green", "-": "red"}.get(line[0], "")))
    out.print("Dry run: nothing was changed.")


def _show_config(project: Project) -> None:
    config = project.config
    checks = [check.name or check.use or check.run or "" for check in config.check]
    out.print(printable(f"\nTrusted:   {project.root}"))
    out.print(printable(f"Checks:    {', '.join(checks) or 'none'}"))
    out.print(printable(f"Protected: {', '.join(config.guard.protect) or 'nothing more'}"))


def _show_samples(project: Project) -> None:
    plain = [pattern for pattern in project.config.guard.protect if not pattern.startswith("!")]
    protected = [pattern.lstrip("/").replace("**", "*").replace("*", "x") for pattern in plain[:1]]
    out.print("\nSample calls, through the installed hook (none is run):")
    trials = list(try_samples(project.root, project.env, protected))
    for trial in trials:
        verdict = Text(f"  {trial.verdict:5}", _VERDICT_STYLES.get(trial.verdict, ""))
        out.print(verdict + printable(f"{trial.tool} {trial.subject}"))
        if trial.reason:
            out.print(Text(printable(f"       {trial.reason.splitlines()[0]}"), "dim"))
    for notice in dict.fromkeys(trial.notice for trial in trials if trial.notice):
        out.print(Text(printable(f"\n{notice}"), "yellow"))
