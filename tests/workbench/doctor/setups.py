"""Build small hook set-ups, and examine them."""

import json
import textwrap

from tenter.workbench.doctor.examine import examine

HOOKS = '"$CLAUDE_PROJECT_DIR"/.claude/hooks'
SETTINGS = ".claude/settings.json"

READ = "cmd=$(jq -r '.tool_input.command // empty')\n"
IF_BAD = 'if [[ $cmd == *"touch forbidden"* ]]; then\n%s\nfi\n'
REFUSE = 'echo "That file is not allowed." >&2; exit 2'
GUARD = READ + IF_BAD % REFUSE
PY_READ = 'import json, os, sys\ncmd = json.load(sys.stdin)["tool_input"].get("command", "")\n'
PY_IF_BAD = 'if "touch forbidden" in cmd:\n    %s\n'
PY_REFUSE = 'print("Not allowed.", file=sys.stderr); sys.exit(2)'
PY_GUARD = PY_READ + PY_IF_BAD % PY_REFUSE
JS_READ = "const cmd = JSON.parse(require('fs').readFileSync(0, 'utf8')).tool_input.command;\n"
JS_IF_BAD = "if (cmd.includes('touch forbidden')) { %s }\n"
JS_REFUSE = "console.error('Not allowed.'); process.exit(2);"
JS_GUARD = JS_READ + JS_IF_BAD % JS_REFUSE


class Plain(str):
    """The content of a file that has no run bit."""


def specific(event="PreToolUse", **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


DENY = specific(permissionDecision="deny", permissionDecisionReason="No.")
ALLOW = specific(permissionDecision="allow")


def echo(reply):
    return f"echo '{json.dumps(reply)}'"


def settings(data):
    return {SETTINGS: data if isinstance(data, str) else json.dumps(data, indent=2)}


def handler(fields, on="PreToolUse", matcher=None, beside=None):
    if matcher is None:
        matcher = "Bash" if "Tool" in on or on.startswith("Permission") else ""
    return settings({"hooks": {on: [{"matcher": matcher, "hooks": [fields]}]}} | (beside or {}))


def inline(command, on="PreToolUse", matcher=None, beside=None, **fields):
    fields = {key.rstrip("_"): value for key, value in fields.items()}
    return handler({"type": "command", "command": command, **fields}, on, matcher, beside)


def script(name, content, command="%s", **options):
    return inline(command % f"{HOOKS}/{name}", **options) | {f".claude/hooks/{name}": content}


def sh(body=GUARD, **options):
    return script("hook.sh", "#!/usr/bin/env bash\n" + textwrap.dedent(body), **options)


def py(body=PY_GUARD, **options):
    return script("hook.py", "#!/usr/bin/env python3\n" + textwrap.dedent(body), **options)


def js(body=JS_GUARD, **options):
    return script("hook.js", "#!/usr/bin/env node\n" + textwrap.dedent(body), **options)


def lay_out(box, files):
    box.write(files)
    for name, content in files.items():
        (box.root / name).chmod(0o644 if isinstance(content, Plain) else 0o755)


def faults(box, files=None, **options):
    """The errors and warnings."""
    lay_out(box, files or {})
    report = examine(box.project(), box.root, **options)
    return [finding for finding in report.findings if finding.level != "note"]
