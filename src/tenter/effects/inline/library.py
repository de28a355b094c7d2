"""Find what a name, a method or a call means in Python's or Node's library."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from tenter.effects.inline import containers, data, files, processes, unlisted
from tenter.effects.inline.operators import variable
from tenter.effects.inline.values import Site, Value, sequence, string
from tenter.effects.model import UNKNOWN
from tenter.effects.streams import derive

if TYPE_CHECKING:
    from tenter.effects.inline.walk import Walk

EXITS = ("sys.exit()", "sys.exit(...)", "exit()", "exit(...)", "process.exit(...)")

DESTRUCTIVE = re.compile(
    r"\b(rm|rmtree|rmdir|rimraf|remove|unlink|rename|move|truncate|system|subprocess|exec|spawn)"
    r"(Sync)?\b"
)

_FUNCTIONS = containers.FUNCTIONS | files.FUNCTIONS | processes.FUNCTIONS | data.FUNCTIONS
_SAME_MODULE = ("promises", "default", "posix")  # fs.promises, path.posix
_MAX_NAME = 200


def members(module: str) -> dict[str, Value]:
    names = (name.rpartition(".") for name in _FUNCTIONS)
    return {last: Value(name=f"{owner}.{last}") for owner, _, last in names if owner == module}


def attribute(walk: "Walk", owner: Value, name: str) -> Value:
    dotted = f"{owner.name[-_MAX_NAME:]}.{name}"
    if owner.fields and name in owner.fields:
        found = owner.fields[name]
        return replace(found, owner=owner) if found.function else found
    if name in _SAME_MODULE and owner.name:
        return owner
    if dotted in ("os.environ", "process.env", "Bun.env", "Deno.env"):
        return processes.environment(walk)
    if dotted in ("sys.argv", "process.argv"):
        node = ["node"] * (dotted == "process.argv")
        return sequence(map(string, (*node, *walk.argv)))
    if owner.name == "moto":
        walk.mocked.add("boto3")
    if dotted == "sys.stdin":
        return Value("file", "-")
    if owner.kind == "env" and name.isupper():
        return variable(walk, name)
    if owner.kind == "options":
        return option(walk, name)
    if owner.kind == "Path" and (part := files.path_part(owner, name)):
        return part
    text = derive(UNKNOWN, owner.text) if owner.kind == "dict" and not owner.fields else UNKNOWN
    return Value(text=text, name=dotted, owner=owner, database=owner.database)


def option(walk: "Walk", name: str) -> Value:
    flag = "--" + name.replace("_", "-")
    for arg, following in zip(walk.argv, (*walk.argv[1:], "-"), strict=False):
        given, equals, value = arg.partition("=")
        if given == flag:
            text = value if equals else UNKNOWN if following.startswith("-") else following
            return Value("str", text, truth=True)
    return Value("option", truth=False)


def invoke(site: Site, called: Value) -> Value:
    is_mocked = site.name.startswith(tuple(site.walk.mocked))
    result = None if is_mocked else _dispatch(site, called)
    filters = any(arg.fields != {} for arg in site.args) or site.keywords
    name = f"{site.name}({'...' if filters else ''})"
    return result or Value(name=name, database=called.database)


def _dispatch(site: Site, called: Value) -> Value | None:
    if function := _FUNCTIONS.get(site.name.removesuffix("Sync")):
        return function(site)
    if owner := called.owner:
        as_method = replace(site, args=[owner, *site.args])
        method = site.name.rpartition(".")[2]
        function = _FUNCTIONS.get(f"{owner.kind}.{method}") or _FUNCTIONS.get(f"*.{method}")
        if function:
            return function(as_method)
        data.judge_method(as_method)
    _run_callbacks(site)
    return unlisted.judge_call(site)


def _run_callbacks(site: Site) -> None:
    """`pool.map(f, items)`, `submit(f, item)`, `Thread(target=f, args=...)`, `setTimeout(f)`."""
    given = [*site.args, *site.keywords.values()]
    for at, arg in enumerate(given):
        rest = site.keywords["args"].items if "args" in site.keywords else site.args[at + 1 :]
        if not (arg.function or arg.bound or (rest and arg.name in _FUNCTIONS)):
            continue
        if "map" in site.name.rpartition(".")[2] and rest:
            for item in site.walk.turns(rest[0], None):
                site.walk.invoke(arg, [item])
        elif not site.walk.is_file:  # a script's handlers wait for events that may never come
            site.walk.invoke(arg, rest)
