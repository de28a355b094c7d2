"""Cmdlets for files."""

import os
import re
from collections.abc import Iterator

from tenter.effects.globs import matches
from tenter.effects.model import UNKNOWN, How
from tenter.effects.paths import tool_path
from tenter.effects.powershell.binding import Bound, Cmdlet
from tenter.effects.powershell.objects import items, together, word
from tenter.effects.services import Reconfigure
from tenter.effects.streams import Stream, listing, mark

_PROVIDER = re.compile(r"(env|variable|alias|function|hk\w\w|cert):/?(.*)", re.IGNORECASE)
_FILTERS = "filter include exclude"


class Children(Stream):
    """A listing that is only made if a later cmdlet needs its names."""

    def __init__(self, bound: Bound, roots: list[str]) -> None:
        found = listing(lambda: _children(bound, roots))
        super().__init__(lambda: found.text, bulk=True)
        self.bound = bound
        self.roots = roots


def _patterns(bound: Bound, names: str) -> list[str]:
    return [p for name in names.split() if name in bound.values for p in items(bound.values[name])]


def _is_wanted(bound: Bound, path: str) -> bool:
    def fits(names: str) -> bool:
        return any(matches(p, os.path.basename(path), fold=True) for p in _patterns(bound, names))

    return not fits("exclude") and (
        fits("filter include") or not _patterns(bound, "filter include")
    )


def _children(bound: Bound, roots: list[str]) -> Iterator[str]:
    call = bound.call
    unwanted = "file" if bound.has("directory") else "folder" if bound.has("file") else ""
    for root in roots:
        folder = call.path(root)
        if call.kind(root) != "folder":
            if _is_wanted(bound, root):
                yield root if UNKNOWN in root else str(folder)
            continue

        def is_visible(name: str) -> bool:
            return bound.has("force") or os.path.basename(name) != ".git"

        below = call.disk.walk(folder, lambda name: bound.has("recurse") and is_visible(name))
        for name, kind in below:
            if kind != unwanted and is_visible(name) and _is_wanted(bound, name):
                yield (folder / name).as_posix()


def _variables(bound: Bound) -> Stream | None:
    """What `Get-ChildItem env:` lists."""
    found = _PROVIDER.fullmatch(bound.text("path").replace("\\", "/"))
    if not found or found[1].lower() != "env":
        return None
    if found[2] and "*" not in found[2]:
        return bound.walk.variable(f"env:{found[2]}")
    return bound.walk.native(["env"], Stream(""))


def _list(bound: Bound) -> Stream:
    given = bound.text("path")
    folder, pattern = os.path.split(given.replace("\\", "/"))
    if "*" in pattern and "\n" not in given and "filter" not in bound.values:
        bound.values |= {"path": Stream(folder or "."), "filter": Stream(pattern)}
    return _variables(bound) or Children(bound, bound.paths() or ([] if given else ["."]))


def _get(bound: Bound) -> Stream:
    return _variables(bound) or together(map(Stream, bound.paths()))


def _remove(bound: Bound) -> None:
    is_recursive = any(map(bound.has, ("recurse", "rf", "fr")))
    for path in bound.paths():
        if provider := _PROVIDER.fullmatch(path):
            if provider[1].lower().startswith("hk"):
                bound.call.emit(Reconfigure(what="Remove-Item in the registry"))
        elif is_recursive and _patterns(bound, "filter include"):
            for name in _children(bound, [path]):
                bound.call.delete(name, recursive=True, bulk=True)
        elif _is_wanted(bound, path):
            bound.call.delete(path, recursive=is_recursive)


def _transfers(*command: str) -> Cmdlet:
    def run(bound: Bound) -> None:
        target = tool_path(bound.call, bound.text("destination", "."))
        sources = [path for path in bound.paths() if _is_wanted(bound, path)]
        if sources:
            bound.call.run([*command, "--", *sources, target])

    return Cmdlet(run, "path destination", _FILTERS, "recurse force")


def _rename(bound: Bound) -> None:
    for path in bound.paths():
        target = os.path.join(os.path.dirname(path), bound.text("newname"))
        bound.call.run(["mv", "--", path, target])


def _read(bound: Bound) -> Stream:
    return _variables(bound) or together(bound.call.read(path) for path in bound.paths())


def _writes(how: How, *, passes_on: bool = False) -> Cmdlet:
    def run(bound: Bound) -> Stream | None:
        content = bound.input("value")
        is_piped_paths = "path" not in bound.values and bound.piped.bulk
        for path in bound.paths() if "path" in bound.values or is_piped_paths else ():
            # Text that was read from the file and goes back into it is an edit.
            here = bound.call.path(path)
            is_edit = any(getattr(origin, "path", None) == here for origin in content.origins)
            mode: How = "append" if bound.has("append") else "edit" if is_edit else how
            bound.call.write(path, mode, content)
        return content if passes_on else None

    return Cmdlet(run, "path value", "filepath variable width", "append force nonewline")


def _new(bound: Bound) -> Stream:
    path = tool_path(bound.call, os.path.join(bound.text("path"), bound.text("name")).rstrip("/"))
    kind = bound.text("itemtype", bound.text("type")).lower()
    if kind.startswith("d") or bound.name in ("mkdir", "md"):
        bound.call.run(["mkdir", "-p", "--", *path.split("\n")])
    else:
        bound.call.write(path, "replace" if bound.has("force") else "touch", bound.input("value"))
    return Stream(path)


def _search(bound: Bound) -> Stream:
    if bound.has("quiet"):
        return Stream()
    argv = ["grep", "-F" if bound.has("simplematch") else "-P"]
    argv += ["-i"] * (not bound.has("casesensitive")) + ["-v"] * bound.has("notmatch")
    argv += (part for pattern in _patterns(bound, "pattern") for part in ("-e", pattern))
    source = bound.piped
    if isinstance(source, Children) and source.bound.has("recurse"):
        argv += (f"--include={glob}" for glob in _patterns(source.bound, "filter include"))
        argv += (f"--exclude={glob}" for glob in _patterns(source.bound, "exclude"))
        argv += ["-r", "--", *source.roots]
    elif "path" in bound.values or (source.bulk and not source.origins):
        argv += ["--", *(path for path in bound.paths() if bound.call.kind(path) == "file"), "-"]
        source = Stream("")
    return bound.walk.native(argv, source)


def _exists(bound: Bound) -> Stream:
    is_there = any(UNKNOWN not in path and bound.call.kind(path) for path in bound.paths())
    return Stream("True" if is_there else UNKNOWN)  # an earlier program may yet make it


def _change_folder(bound: Bound) -> None:
    if bound.name in ("pushd", "push-location"):
        bound.walk.folders.append(bound.call.cwd)
    path = tool_path(bound.call, bound.text("path", "~"))
    if UNKNOWN in path or bound.call.kind(path) == "folder" or bound.call.trace.unseen:
        bound.walk.call = bound.call.child(cwd=path)


def _go_back(bound: Bound) -> None:
    if bound.walk.folders:
        bound.walk.call = bound.call.child(cwd=bound.walk.folders.pop())


def _unzip(bound: Bound) -> None:
    folder = tool_path(bound.call, bound.text("destinationpath", "."))
    bound.call.run(["unzip", "-o", *bound.paths(), "-d", folder])


def _mirror(bound: Bound) -> None:
    words = [tool_path(bound.call, word(argument.value)) for argument in bound.arguments]
    switches = {text.lower() for text in words[2:]}
    if "/l" not in switches:
        deletes = ["--delete"] * bool(switches & {"/mir", "/purge"})
        bound.call.run(["rsync", "-r", *deletes, *(f"{folder}/" for folder in words[:2])])


def _set_property(bound: Bound) -> None:
    if bound.text("path").lower().startswith("hk"):
        bound.call.emit(Reconfigure(what=f"{bound.call.argv[0]} in the registry"))
    else:
        for path in bound.paths():
            bound.call.write(path, "touch")


def _join(bound: Bound) -> Stream:
    child = bound.text("childpath").replace("\n", "/")
    return Stream(mark(f"{bound.text('path')}/{child}", bulk=bound.input("path").bulk))


def _split(bound: Bound) -> Stream:
    folder, name = os.path.split(tool_path(bound.call, bound.text("path", UNKNOWN)))
    return Stream(name if bound.has("leaf") else folder or UNKNOWN)


CMDLETS = {
    "get-childitem gci ls dir": Cmdlet(
        _list, "path filter", "include exclude depth", "recurse force file directory name"
    ),
    "get-item gi resolve-path rvpa convert-path cvpa": Cmdlet(_get, "path", switches="force"),
    "remove-item ri rm del erase rd rmdir": Cmdlet(_remove, "path", _FILTERS, "recurse force"),
    "copy-item copy cp cpi": _transfers("cp", "-r"),
    "move-item move mv mi": _transfers("mv"),
    "rename-item ren rni": Cmdlet(_rename, "path newname", switches="force"),
    "get-content gc cat type import-csv ipcsv format-hex fhx": Cmdlet(
        _read, "path", "totalcount tail head first last delimiter", "raw wait"
    ),
    "set-content sc out-file export-csv epcsv export-clixml clear-content clc": _writes("replace"),
    "add-content ac": _writes("append"),
    "tee-object tee": _writes("replace", passes_on=True),
    "new-item ni mkdir md": Cmdlet(_new, "path", "name itemtype type value target", "force"),
    "select-string sls": Cmdlet(
        _search,
        "pattern path",
        "context include exclude",
        "simplematch casesensitive notmatch quiet",
    ),
    "expand-archive": Cmdlet(_unzip, "path destinationpath", switches="force"),
    "robocopy": Cmdlet(_mirror),
    "set-itemproperty new-itemproperty remove-itemproperty": Cmdlet(_set_property, "path name"),
    "test-path": Cmdlet(_exists, "path", "pathtype"),
    "set-location cd sl chdir push-location pushd": Cmdlet(_change_folder, "path"),
    "pop-location popd": Cmdlet(_go_back),
    "get-location pwd gl": Cmdlet(lambda bound: Stream(str(bound.call.cwd))),
    "join-path": Cmdlet(_join, "path childpath"),
    "split-path": Cmdlet(_split, "path", switches="leaf parent"),
}
