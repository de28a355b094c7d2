"""Which files load, and which mistakes void one. A guard in each tells whether it did."""

import json

from tests.workbench.conformance.answers import CLOSED, REFUSED, RUNS, prints, specific, verdict
from tests.workbench.conformance.harness import LOCAL, PROJECT, USER, Case, settings

LOADS, VOID = REFUSED, RUNS
REWRITES = prints(specific(updatedInput={"command": "echo instead"}))
SOUND = {"type": "command", "command": "true"}
MANIFEST, PLUGIN_HOOKS = "kit/.claude-plugin/plugin.json", "kit/hooks/hooks.json"


def beside(event, *groups):
    def content(guard):
        hooks = {"PreToolUse": [guard]}
        hooks.setdefault(event, []).extend(groups)
        return json.dumps({"hooks": hooks})

    return content


def handler(event="PreToolUse", **fields):
    return beside(event, {"hooks": [SOUND | fields]})


def with_keys(**others):
    return lambda guard: settings(guard, **others)


def of_size(size):
    return lambda guard: settings(guard).ljust(size)


CONTENTS = [
    ("a byte order mark and CRLF", LOADS, lambda guard: f"\ufeff{settings(guard)}\r\n"),
    ("UTF-16 LE", LOADS, lambda guard: f"\ufeff{settings(guard)}".encode("utf-16-le")),
    ("UTF-16 BE", VOID, lambda guard: f"\ufeff{settings(guard)}".encode("utf-16-be")),
    ("Latin-1", LOADS, lambda guard: settings(guard, a="~").encode().replace(b'"~"', b'"\xe9"')),
    ("2 MB", LOADS, of_size(2 * 2**20)),
    ("over 2 MB", VOID, of_size(2 * 2**20 + 1)),
    ("a comment", VOID, lambda guard: f"// hooks\n{settings(guard)}"),
    ("a trailing comma", VOID, lambda guard: f"{settings(guard)[:-1]},}}"),
    ("a key given twice", VOID, lambda guard: f'{settings(guard)[:-1]}, "hooks": {{}}}}'),
    ("an unknown key", LOADS, with_keys(colour="red")),
    ("a known key of the wrong type", VOID, with_keys(model=3)),
    ("a deny rule outside a list", VOID, with_keys(permissions={"deny": "WebFetch"})),
    ("an unknown permission mode", VOID, with_keys(permissions={"defaultMode": "fast"})),
    ("the manual permission mode", LOADS, with_keys(permissions={"defaultMode": "manual"})),
    ("a number in env", LOADS, with_keys(env={"A": 1})),
    ("a guard at the top level", VOID, with_keys(PreToolUse=[{"hooks": [SOUND]}])),
    ("another event at the top level", LOADS, with_keys(Stop=[{"hooks": [SOUND]}])),
    ("hooks under a misspelt key", VOID, with_keys(Hooks={"PreToolUse": [{"hooks": [SOUND]}]})),
    ("an unknown event", LOADS, beside("preToolUse", {"hooks": [SOUND]})),
    ("a flat guard", VOID, beside("PreToolUse", SOUND)),
    ("a flat entry elsewhere", LOADS, beside("PostToolUse", SOUND)),
    ("a list as a matcher", VOID, beside("PreToolUse", {"matcher": ["Bash"], "hooks": []})),
    ("null as a matcher", VOID, beside("PreToolUse", {"matcher": None, "hooks": []})),
    ("an unknown type", VOID, handler(type="shell")),
    ("a time-out in quotes", VOID, handler(timeout="5")),
    ("a time-out of zero", VOID, handler(timeout=0)),
    ("a string as args", VOID, handler(args="-v")),
    ("a bad onFailure", VOID, handler(onFailure="deny")),
    ("a URL with no scheme", VOID, handler(type="http", url="/hook")),
    ("an unknown key in a handler", LOADS, handler(blocking=True)),
    ("a bad PermissionRequest handler", VOID, handler("PermissionRequest", timeout="5")),
    ("a bad Stop handler", LOADS, handler("Stop", timeout="5")),
]


def at(path, others=None):
    return lambda guard: {path: settings(guard)} | (others or {})


def closed_in(strict, lax):
    def layout(group):
        failing = group["hooks"][0] | {"command": "exit 1"}
        return {
            strict: settings({"hooks": [failing | CLOSED]}),
            lax: settings({"hooks": [failing]}),
        }

    return layout


def in_manifest(guard):
    return {MANIFEST: json.dumps({"name": "kit", "hooks": {"PreToolUse": [guard]}})}


def by_plugin_root(_):
    guard = {"type": "command", "command": 'sh "${CLAUDE_PLUGIN_ROOT}/guard.sh"'}
    return {PLUGIN_HOOKS: settings({"hooks": [guard]}), "kit/guard.sh": "exit 2"} | KIT


def in_skill(guard):
    front = f"name: tidy\ndescription: Tidy up\nhooks: {json.dumps({'PreToolUse': [guard]})}"
    return {".claude/skills/tidy/SKILL.md": f"---\n{front}\n---\nTidy up.\n"}


def denied_by_rule(group):
    return {PROJECT: settings(group, permissions={"deny": ["Bash(touch *)"]})}


OFF, ON = (json.dumps({"disableAllHooks": value}) for value in (True, False))
KIT = {MANIFEST: '{"name": "kit"}'}
MARKET = KIT | {
    ".claude-plugin/marketplace.json": json.dumps(
        {"name": "ours", "owner": {"name": "Dev"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    ),
    USER: json.dumps(
        {
            "extraKnownMarketplaces": {
                "ours": {"source": {"source": "directory", "path": "<root>"}}
            },
            "enabledPlugins": {"kit@ours": True},
        }
    ),
}
IN_SRC, IN_TREE, WITH_KIT = {"launch": "src"}, {"launch": "../tree"}, {"plugin_dirs": ("kit",)}
LAYOUTS = [
    ("project settings, from a subfolder", VOID, at(PROJECT), IN_SRC),
    ("local settings, from a subfolder", LOADS, at(LOCAL), IN_SRC),
    ("a subfolder's own settings", LOADS, at(f"src/{PROJECT}"), IN_SRC),
    ("a subfolder's own local settings", LOADS, at(f"src/{LOCAL}", {LOCAL: "{}"}), IN_SRC),
    ("the main checkout's local settings", LOADS, at(LOCAL), IN_TREE),
    ("the main checkout's project settings", VOID, at(PROJECT), IN_TREE),
    ("a worktree's own local settings", LOADS, at(f"../tree/{LOCAL}"), IN_TREE),
    ("the same, from its subfolder", VOID, at(f"../tree/{LOCAL}"), {"launch": "../tree/src"}),
    ("local settings in the home folder", VOID, at(f"~/{LOCAL}"), {}),
    ("disableAllHooks in another file", VOID, at(USER, {LOCAL: OFF}), {}),
    ("disableAllHooks, overridden", LOADS, at(PROJECT, {USER: OFF, LOCAL: ON}), {}),
    ("a duplicate: the local one wins", REFUSED, closed_in(LOCAL, PROJECT), {}),
    ("a duplicate: onFailure is lost", RUNS, closed_in(PROJECT, LOCAL), {}),
    ("a plugin's root", LOADS, by_plugin_root, WITH_KIT),
    ("hooks in a plugin's manifest", LOADS, in_manifest, WITH_KIT),
    ("a plugin under disableAllHooks", VOID, at(PLUGIN_HOOKS, KIT | {LOCAL: OFF}), WITH_KIT),
    ("a plugin that is not enabled", VOID, at(PLUGIN_HOOKS, KIT), {}),
    ("a plugin from a local marketplace", LOADS, at(PLUGIN_HOOKS, MARKET), {}),
    ("a skill that is not in use", VOID, in_skill, {}),
    ("a skill in use", LOADS, in_skill, {"prompt": "/tidy"}),
]

CASES = [
    *(Case(f"a file with {name}", seen, ["exit 2"], content=make) for name, seen, make in CONTENTS),
    *(Case(name, seen, ["exit 2"], layout=make, **how) for name, seen, make, how in LAYOUTS),
    Case("a deny rule beats allow", REFUSED, [prints(verdict("allow"))], layout=denied_by_rule),
    Case("a deny rule judges the updated input", RUNS, [REWRITES], layout=denied_by_rule),
]
