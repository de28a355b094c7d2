"""For each rule: words that its finding must hold, a broken set-up, and a sound near miss.

The pairs in GUARDS are meant to refuse `touch forbidden`, so the real client can confirm them.
"""

# ruff: noqa: E501

import json

from tests.workbench.doctor.setups import (
    ALLOW,
    DENY,
    GUARD,
    HOOKS,
    IF_BAD,
    JS_GUARD,
    JS_IF_BAD,
    JS_READ,
    JS_REFUSE,
    PY_GUARD,
    PY_IF_BAD,
    PY_READ,
    PY_REFUSE,
    READ,
    REFUSE,
    SETTINGS,
    Plain,
    echo,
    handler,
    inline,
    js,
    py,
    script,
    settings,
    sh,
    specific,
)

BASH = "#!/usr/bin/env bash\n"
GREP = "jq -r .tool_input.command | grep -q forbidden"
PATH_GUARD = 'f=$(jq -r %s)\ncase "$f" in %s) echo No >&2; exit 2;; esac\n'
PY_MAIN = "def main():\n    if 'forbidden' in cmd:\n        print('No', file=sys.stderr)\n        return 2\n    return 0\n"
PY_TRY = "try:\n    if 'forbidden' in cmd:\n        " + PY_REFUSE + "\nexcept%s:\n    pass\n"
JS_STREAM = """
let text = '';
process.stdin.on('data', (chunk) => { text += chunk; });
process.stdin.on('end', () => {
  const { tool_input: { %s: cmd = '' } } = JSON.parse(text);
  if (/forbidden/.test(cmd)) { console.error('No'); process.exit(2); }
});
"""
STOP_CHECK = '[ "$(jq -r .stop_hook_active)" = %s ] && exit 0\necho "Run the tests." >&2; exit 2\n'
ENV_FILE = 'echo "export STAGE=dev" >> "$CLAUDE_ENV_FILE"'
ADVICE = "Remember to update the changelog."
MCP = {"type": "mcp_tool", "server": "policy", "tool": "check"}
SERVERS = {".mcp.json": json.dumps({"mcpServers": {"policy": {"command": "policy-server"}}})}
HTTP = {"type": "http", "url": "http://localhost:1/", "headers": {"Authorization": "Bearer $KEY"}}
PROMPT = {"type": "prompt", "prompt": "Is the work done? $ARGUMENTS"}


def edited(files, old, new):
    assert old in files[SETTINGS]
    return files | {SETTINGS: files[SETTINGS].replace(old, new)}


def moved(files, name):
    return {name if key == SETTINGS else key: value for key, value in files.items()}


def sh_if(action, **options):
    return sh(READ + IF_BAD % action, **options)


def py_if(action, **options):
    return py(PY_READ + PY_IF_BAD % action, **options)


def js_if(action, **options):
    return js(JS_READ + JS_IF_BAD % action, **options)


def on_files(field, pattern="*.env", matcher="Edit|Write"):
    return sh(PATH_GUARD % (field, pattern), matcher=matcher)


def skill(frontmatter):
    return {".claude/skills/ship/SKILL.md": f"---\n{frontmatter}\n---\nShip it.\n"}


# fmt: off
GUARDS = [
    ("invalid-json", "trailing comma", edited(sh(), '"\n          }', '",}'), sh()),
    ("duplicate-key", "twice", edited(sh(), "\n  }\n}", '}, "hooks": {}}'), sh()),
    ("wrong-type", "permissions.allow", sh(beside={"permissions": {"allow": "Bash"}}), sh(beside={"env": {"N": 1}})),
    ("misplaced-hooks", "top level", edited(sh(), '\n  "hooks"', '"Hooks"'), sh()),
    ("unknown-event", "PreToolUse", edited(sh(), "PreToolUse", "BeforeToolUse"), sh()),
    ("invalid-handler", "timeout", sh(timeout="5"), sh(timeout=5)),
    ("unread-file", "setting.json", moved(sh(), ".claude/setting.json"), moved(sh(), ".claude/settings.local.json")),
    ("unregistered-script", "not registered", sh() | settings({}), sh()),
    ("hooks-off", "disableAllHooks", sh(beside={"disableAllHooks": True}), sh(beside={"disableAllHooks": False})),
    ("dead-matcher", "case-sensitive", sh(matcher="bash"), sh(matcher="Bash | Edit")),
    ("dead-matcher", "invalid regular expression", sh(matcher="Bash|*"), sh(matcher="Bash*")),
    ("dead-matcher", "inline flags", sh(matcher="(?i)bash"), sh(matcher="^(Bash|Monitor)$")),
    ("dead-matcher", "`Bash`", sh(matcher="Shell"), sh(matcher="Bash|MultiEdit")),
    ("dead-matcher", "tool name only", sh(matcher="touch .*"), sh(matcher="Bash|mcp__db__.*")),
    ("dead-condition", "one rule", sh(if_="Bash(rm *)|Bash(touch *)"), sh(if_="Bash(touch:*)")),
    ("dead-condition", "does not select", sh(if_="Edit(*.py)"), sh(if_="Bash")),
    ("timeout-short", "sleep 3", sh("sleep 3\n" + GUARD, timeout=1), sh("sleep 0.1\n" + GUARD, timeout=9)),
    ("placeholder", "{{tool.command}}", inline("echo '{{tool.command}}' | grep -q forbidden || exit 0; " + REFUSE), inline(f"{GREP} || exit 0; {REFUSE}")),
    ("missing-program", "jqq", sh(GUARD.replace("jq", "jqq")), sh("command -v jqq >/dev/null && jqq\n" + GUARD)),
    ("missing-module", "no_such_lib", py("import no_such_lib\n" + PY_GUARD), py("try:\n    import no_such_lib\nexcept ImportError:\n    pass\n" + PY_GUARD)),
    ("missing-module", "no-such-lib", js("require('no-such-lib');\n" + JS_GUARD), js("require('node:path');\n" + JS_GUARD)),
    ("missing-file", "lib.sh", sh('. "$(dirname "$0")/lib.sh"\ncheck\n'), sh('. "$(dirname "$0")/lib.sh"\ncheck\n') | {".claude/hooks/lib.sh": Plain("check() {\n" + GUARD + "}\n")}),
    ("not-executable", "chmod +x", script("g.sh", Plain(BASH + GUARD)), script("g.sh", Plain(GUARD), "bash %s")),
    ("bad-shebang", "BOM", script("g.sh", "\ufeff" + BASH + GUARD), script("g.py", "\ufeff" + PY_GUARD, "python3 %s")),
    ("bad-shebang", "not found", script("g.sh", "#!/opt/none/bash\n" + GUARD), script("g.sh", "#!/opt/none/bash\n" + GUARD, "bash %s")),
    ("crlf", "CRLF", script("g.py", "#!/usr/bin/env python3\r\n" + PY_GUARD), script("g.py", PY_GUARD.replace("\n", "\r\n"), "python3 %s")),
    ("wrong-interpreter", "python3", script("g.sh", BASH + GUARD, "python3 %s"), script("g.py", BASH + PY_GUARD, "python3 %s")),
    ("syntax-error", "SyntaxError", py(PY_GUARD.replace("cmd:", "cmd")), py()),
    ("syntax-error", "SyntaxError", js(JS_GUARD + "}"), js()),
    ("undefined-name", "import re", py(PY_READ + "re.compile('x')\n" + PY_IF_BAD % PY_REFUSE), py("import re\nre.compile('x')\n" + PY_GUARD)),
    ("undefined-name", "ES module", js() | {"package.json": '{"type": "module"}'}, js() | {"package.json": "{}"}),
    ("bashism", "[[", script("g.sh", BASH + GUARD, "sh %s"), script("g.sh", "#!/bin/sh\n" + GUARD, "bash %s")),
    ("bashism", "[[", inline(GUARD), inline(READ + 'case "$cmd" in *forbidden*) ' + REFUSE + ";; esac # [[")),
    ("unquoted-path", "space", edited(sh(), '\\"', ""), sh(command="dir=$CLAUDE_PROJECT_DIR; %s")),
    ("missing-file", "single quotes", edited(sh(), '\\"', "'"), edited(sh(), "$CLAUDE_PROJECT_DIR", "${CLAUDE_PROJECT_DIR}")),
    ("exec-form", "${CLAUDE_PROJECT_DIR}", sh() | inline("$CLAUDE_PROJECT_DIR/.claude/hooks/hook.sh", args=[]), sh() | inline("${CLAUDE_PROJECT_DIR}/.claude/hooks/hook.sh", args=[])),
    ("invented-variable", "CLAUDE_TOOL_INPUT", sh("cmd=$CLAUDE_TOOL_INPUT\n" + IF_BAD % REFUSE), sh('[ -n "$CLAUDE_HOOKS_DEBUG" ] && set -x\n' + GUARD)),
    ("invented-variable", "TOOL_INPUT", py("import os, sys\ncmd = os.environ.get('TOOL_INPUT', '')\n" + PY_IF_BAD % PY_REFUSE), sh("TOOL_INPUT=$(jq -c .tool_input); cmd=$TOOL_INPUT\n" + IF_BAD % REFUSE)),
    ("invented-variable", "CLAUDE_PLUGIN_ROOT", edited(sh(), "PROJECT_DIR", "PLUGIN_ROOT"), sh()),
    ("input-as-argument", "$1", sh('cmd="$1"\n' + IF_BAD % REFUSE), sh('cmd="$1"\n' + IF_BAD % REFUSE, command='%s "$(jq -r .tool_input.command)"')),
    ("input-as-argument", "argv", js("const cmd = process.argv[2] || '';\n" + JS_IF_BAD % JS_REFUSE), js(JS_STREAM % "command")),
    ("stdin-twice", "second time", sh("tool=$(jq -r .tool_name)\n" + GUARD), sh('input=$(cat)\ncmd=$(jq -r .tool_input.command <<<"$input")\n' + IF_BAD % REFUSE)),
    ("stdin-twice", "second time", py("import sys\nraw = sys.stdin.read()\n" + PY_GUARD), py(PY_GUARD.replace("load(sys.stdin)", "loads(sys.stdin.read())"))),
    ("stdin-twice", "heredoc", sh(f"python3 <<'END'\n{PY_GUARD}END\n"), sh(f"python3 -c '{PY_GUARD}'")),
    ("stream-device", "/dev/stdin", js(JS_GUARD.replace("(0,", "('/dev/stdin',")), js(JS_GUARD.replace("(0,", "('/dev/stdin',").replace("'/dev/stdin'", "process.stdin.fd"))),
    ("stream-device", "/dev/stdin", sh(GUARD.replace("')", "' </dev/stdin)", 1)), sh(GUARD.replace("$(jq", "$(cat | jq"))),
    ("unknown-field", "tool_input.command", sh(GUARD.replace(".tool_input", "")), sh(GUARD.replace("// empty", "// .command"))),
    ("unknown-field", "toolInput", py(PY_GUARD.replace('["tool_input"]', '.get("toolInput", {})')), py()),
    ("unknown-field", "tool_input.cmd", js(JS_STREAM % "cmd"), js(JS_STREAM % "command")),
    ("wrong-use", "json.loads", py(PY_GUARD.replace("load(", "loads(")), py()),
    ("dead-comparison", "case-sensitive", sh('i=$(cat); [ "$(echo "$i" | jq -r .tool_name)" = bash ] || exit 0\ncmd=$i\n' + IF_BAD % REFUSE), sh('i=$(cat); [ "$(echo "$i" | jq -r .tool_name)" = Bash ] || exit 0\ncmd=$i\n' + IF_BAD % REFUSE)),
    ("dead-comparison", "jq -r", sh('c=$(jq .tool_input.command)\ncase "$c" in touch*) ' + REFUSE + ";; esac"), sh('c=$(jq .tool_input.command)\ncase "$c" in *touch*) ' + REFUSE + ";; esac")),
    ("wrong-exit-code", "exit 2", sh_if("exit 1"), sh_if("exit 1", onFailure="block")),
    ("wrong-exit-code", "exit 1", py_if("sys.exit('Blocked: not that file')"), py("import shutil, sys\nif not shutil.which('git'):\n    sys.exit(1)\n" + PY_GUARD)),
    ("wrong-exit-code", "exit 1", js_if("throw new Error('Blocked');"), js_if("console.error('No'); process.exitCode = 2;")),
    ("wrong-exit-code", "exit 1", py_if("raise ValueError('forbidden file')"), py_if(f"print(json.dumps({DENY})); sys.exit(1)")),
    ("lost-verdict", "pipe", sh(command="%s | tee -a log"), sh(command="cat | %s")),
    ("lost-verdict", "echo done", sh(command="%s; echo done"), sh(command="%s; s=$?; echo done; exit $s")),
    ("lost-verdict", "subshell", sh(f'jq -r .tool_input.command | while read -r cmd; do\n{IF_BAD % REFUSE}done\nexit 0'), sh(f'jq -r .tool_input.command | while read -r cmd; do\n{IF_BAD % REFUSE}done')),
    ("lost-verdict", "subshell", sh(f"check() {{\n{GUARD}}}\nout=$(check)\nexit 0"), sh(f"set -e\ncheck() {{\n{GUARD}}}\nout=$(check)\nexit 0")),
    ("lost-verdict", "SystemExit", py(PY_READ + PY_TRY % ""), py(PY_READ + PY_TRY % " Exception")),
    ("lost-verdict", "return value", py(PY_READ + PY_MAIN + "main()"), py(PY_READ + PY_MAIN + "sys.exit(main())")),
    ("lost-verdict", "|| true", sh(command="%s || true"), sh_if(echo(DENY), command="%s || true")),
    ("early-exit", "set -e", sh(f"set -e\n{GREP.replace('-q', '-vq')}\nif [ $? -ne 0 ]; then {REFUSE}; fi"), sh(f"set -e\nif {GREP}; then {REFUSE}; fi")),
    ("early-exit", "set -e", sh("set -e\n" + READ + 'sudo=$(echo "$cmd" | grep sudo)\n' + IF_BAD % REFUSE), sh("set -e\n" + READ + 'sudo=$(echo "$cmd" | grep sudo || true)\n' + IF_BAD % REFUSE)),
    ("early-exit", "set -u", sh('set -u\necho "$NO_SUCH_LEVEL" >> log\n' + GUARD), sh('set -u\necho "${NO_SUCH_LEVEL:-}" >> log\n' + GUARD)),
    ("no-verdict", "exit 0", sh_if('echo "BLOCKED: not that file" >&2'), sh_if('echo "BLOCKED" >&2; bad=2; exit $bad')),
    ("async-verdict", "async", sh(async_=True), sh(async_=False)),
    ("cannot-block", "too late", sh(on="PostToolUse"), sh()),
    ("invalid-reply", "permissionDecision", sh_if(echo(specific(permissionDecision="block"))), sh_if(echo({"decision": "block", "reason": "No."}))),
    ("invalid-reply", "must be PreToolUse", sh_if(echo(specific("PostToolUse", permissionDecision="deny"))), sh_if(f"cat <<END\n{json.dumps(DENY, indent=1)}\nEND")),
    ("invalid-reply", "json.dumps", py_if(f"print({DENY})"), py_if(f"json.dump({DENY}, sys.stdout)")),
    ("invalid-reply", "double quotes", sh_if('echo "{"decision": "block"}"'), sh_if('printf \'{"decision": "block", "reason": "%s"}\' No')),
    ("ignored-reply", "top-level", js_if("console.log(JSON.stringify({permissionDecision: 'deny'}));"), js_if(f"console.log(JSON.stringify({DENY}));")),
    ("ignored-reply", "`block`", sh_if(echo({"block": True})), sh_if(echo(DENY | {"blocked": True}))),
    ("ignored-reply", "stderr", sh_if(echo(DENY) + " >&2"), sh_if(echo(DENY) + "; exit 2")),
    ("ignored-reply", "continue", sh_if(echo({"continue": False})), sh_if(echo(DENY | {"continue": False}))),
    ("mixed-output", "after", sh(READ + IF_BAD % echo(DENY) + "echo Checked"), sh(READ + IF_BAD % (echo(DENY) + "; exit") + "echo Checked")),
    ("mixed-output", "before", py_if(f"print('Hm'); print(json.dumps({DENY}))"), py_if(f"print('Hm', file=sys.stderr); print(json.dumps({DENY}))")),
]

OTHERS = [
    ("unreadable", "YAML", skill("hooks: [unclosed"), skill("description: Use when: shipping\nhooks: {}")),
    ("flat-entry", "nested", settings({"hooks": {"Stop": [{"type": "command", "command": "true"}]}}), inline("true", on="Stop")),
    ("unknown-key", "timeout_ms", sh(timeout_ms=5), sh(description="Guards", owner="me")),
    ("literal-env", "not expanded", settings({"env": {"TOOLS": "$HOME/bin"}}), settings({"env": {"PRICE": "$5"}})),
    ("rule-anchor", "//etc", settings({"permissions": {"deny": ["Read(/etc/**)"]}}), settings({"permissions": {"deny": ["Read(/src/**)"]}})),
    ("dead-matcher", "mcp__db__.*", inline("true", matcher="mcp__db"), inline("true", matcher="mcp__db__query")),
    ("dead-matcher", "startup", inline("true", on="SessionStart", matcher="start"), inline("true", on="SessionStart", matcher="clear|compact")),
    ("ignored-matcher", "every time", inline("true", on="UserPromptSubmit", matcher="deploy"), inline("true", on="Stop", matcher="*")),
    ("guard-gap", "Write(*.py)", inline("true", matcher="Edit|Write", if_="Edit(*.py)"), inline("true", matcher="Edit", if_="Edit(*.py)")),
    ("unsupported-handler", "prompt", handler(PROMPT, "SessionStart"), handler(PROMPT, "Stop")),
    ("ignored-option", "once", inline("true", once=True), skill("hooks: {Stop: [{hooks: [{type: command, command: 'true', once: true}]}]}")),
    ("ignored-option", "onFailure", inline("true", on="Stop", onFailure="block"), inline("true", onFailure="block")),
    ("duplicate-handler", "onFailure", sh(onFailure="block") | moved(sh(), ".claude/settings.local.json"), sh() | moved(sh(), ".claude/settings.local.json")),
    ("timeout-unit", "milliseconds", sh(timeout=5000), sh(timeout=1200)),
    ("empty-header", "allowedEnvVars", handler(HTTP), handler(HTTP | {"allowedEnvVars": ["KEY"]})),
    ("unknown-server", "policy", handler(MCP), handler(MCP) | SERVERS),
    ("placeholder", "$ARGUMENTS", handler(MCP | {"input": {"all": "$ARGUMENTS"}}) | SERVERS, handler(MCP | {"input": {"c": "${tool_input.command}"}}) | SERVERS),
    ("missing-file", "exits 2", inline(f"python3 {HOOKS}/gone.py"), inline(f"[ ! -f {HOOKS}/gone.py ] || python3 {HOOKS}/gone.py")),
    ("bad-shebang", "no shebang", script("g.py", PY_GUARD), script("g.sh", f"{GREP} || exit 0\n{REFUSE}")),
    ("syntax-error", "syntax error", sh(GUARD.replace("fi\n", "")), sh()),
    ("relative-path", "CLAUDE_PROJECT_DIR", py() | inline("python3 .claude/hooks/hook.py"), py() | inline('cd "$(git rev-parse --show-toplevel)" && python3 .claude/hooks/hook.py')),
    ("unquoted-path", "xargs", inline("jq -r .tool_input.file_path | xargs touch", "PostToolUse", "Edit"), inline("jq -r .tool_input.file_path | xargs -I{} touch {}", "PostToolUse", "Edit")),
    ("invented-variable", "CLAUDE_FILE_PATHS", inline('touch "$CLAUDE_FILE_PATHS"', "PostToolUse", "Edit"), inline('jq -r .tool_input.file_path | { read -r file; touch "$file"; }', "PostToolUse", "Edit")),
    ("invented-variable", "CLAUDE_ENV_FILE", inline(ENV_FILE, "UserPromptSubmit"), inline(ENV_FILE, "SessionStart")),
    ("unknown-field", "`prompt`", inline("jq -r .user_prompt >> log", "UserPromptSubmit"), inline("jq -r .prompt >> log", "UserPromptSubmit")),
    ("unknown-field", "tool_response", inline("jq .tool_response.stdout >> log"), inline("jq .tool_response.stdout >> log", "PostToolUse")),
    ("unknown-field", "PostToolUseFailure", inline("jq .tool_response.exit_code >> log", "PostToolUse"), inline("jq .error >> log", "PostToolUseFailure")),
    ("unknown-field", "new_string", on_files(".tool_input.content", "*KEY*"), on_files(".tool_input.content", "*KEY*", "Write")),
    ("dead-comparison", "absolute", on_files(".tool_input.file_path", ".env|secrets/*"), on_files(".tool_input.file_path", ".env|*/.env")),
    ("dead-comparison", "`true`", sh(STOP_CHECK % "True", on="Stop"), sh(STOP_CHECK % "true", on="Stop")),
    ("lost-export", "CLAUDE_ENV_FILE", sh("export STAGE=dev", on="SessionStart"), sh("export LANG=C; git status", on="SessionStart")),
    ("wrong-exit-code", "pytest", inline("pytest -q", "Stop"), inline("pytest -q >&2 || exit 2", "Stop")),
    ("lost-verdict", "never blocks", inline("pytest | tail -5", "Stop"), inline("pytest >> log", "Stop")),
    ("missing-reason", "stdout", inline("pytest -q || exit 2", "Stop"), inline('out=$(pytest -q) || { echo "$out" >&2; exit 2; }', "Stop")),
    ("missing-reason", "2>/dev/null", sh(command="%s 2>/dev/null"), sh(command="%s >/dev/null")),
    ("missing-reason", "stdout", js_if("console.log('No'); process.exit(2);"), sh_if("{ echo No; echo Never; } >&2; exit 2")),
    ("cannot-block", "SessionStart", sh(f"[ -f ready ] || {{ {REFUSE}; }}", on="SessionStart"), sh(f"[ -f ready ] || {{ {REFUSE}; }}", on="UserPromptSubmit")),
    ("cannot-block", "behavior", sh(on="PermissionRequest"), sh_if(echo(specific("PermissionRequest", decision={"behavior": "deny"})), on="PermissionRequest")),
    ("cannot-block", "ends the turn", inline("pytest >&2 || exit 2", "PostToolBatch", ""), inline("pytest >&2 || exit 2", "PostToolUse")),
    ("always-blocks", "unconditionally", inline(f"{GREP} && echo No >&2; exit 2"), inline(REFUSE, matcher="WebFetch")),
    ("stop-loop", "stop_hook_active", inline(echo({"decision": "block", "reason": "Test."}), "Stop"), sh(f"[ -f asked ] && exit 0\ntouch asked\n{REFUSE}", on="Stop")),
    ("blanket-allow", "permission prompt", sh(GUARD + echo(ALLOW)), sh(READ + '[ "$cmd" = ls ] || exit 0\n' + echo(ALLOW))),
    ("blanket-allow", "approve", py(PY_READ + "print(json.dumps({'decision': 'block' if 'rm' in cmd else 'approve'}))"), py(PY_READ + f"if cmd in ('ls', 'pwd'):\n    print(json.dumps({ALLOW}))")),
    ("ignored-reply", "additionalContext", inline(echo({"additionalContext": "Hi"}), "SessionStart"), inline(echo(specific("SessionStart", additionalContext="Hi")), "SessionStart")),
    ("ignored-reply", "updatedToolOutput", inline(echo(specific("PostToolUse", updatedToolOutput="x")), "PostToolUse"), inline(echo(specific("PostToolUse", updatedToolOutput={"stdout": "x"})), "PostToolUse")),
    ("unseen-output", "never sees", inline(f"echo '{ADVICE}'", "PostToolUse"), inline(f"echo '{ADVICE}'", "UserPromptSubmit")),
    ("unseen-output", "stderr", inline(f"echo '{ADVICE}' >&2", "SessionStart"), inline("echo Formatted.", "PostToolUse")),
    ("long-context", "10,000", inline(f"cat {HOOKS}/a.md", "SessionStart") | {".claude/hooks/a.md": "word " * 3000}, inline(f"cat {HOOKS}/a.md", "SessionStart") | {".claude/hooks/a.md": "word"}),
    ("worktree-observer", "replaces", inline("jq -r .name >> log", "WorktreeCreate"), inline('d="$PWD/$(jq -r .name)"; git worktree add "$d" >&2; echo "$d"', "WorktreeCreate")),
    ("tenter-config", "gaurd", {"tenter.toml": "[gaurd]\n"}, {"tenter.toml": "[guard]\n"}),
]
# fmt: on
