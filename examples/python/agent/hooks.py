"""What a `[[rule]]` cannot say: a migration may change until it has been committed."""

from tenter.api import Delete, HookContext, PreToolUse, Reply, Write, hook


@hook(PreToolUse, matcher="Bash|Edit|Write")
def committed_migration(event: PreToolUse, context: HookContext) -> Reply | None:
    project = context.project
    for effect in context.effects:
        if isinstance(effect, Write | Delete) and effect.path.parent.name == "migrations":
            name = project.display(effect.path)
            if project.git.run("cat-file", "-e", f"HEAD:{name}").exit_code == 0:
                return Reply(decision="deny", reason=f"{name} may have run. Add a new migration.")
    return None
