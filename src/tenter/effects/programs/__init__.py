"""What programs do, one family a module. Each has `PROGRAMS`, from a name to its function."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib import import_module
from importlib.util import find_spec

from tenter.effects.call import Call, Program, Status
from tenter.effects.model import Run

# Loaded in this order until one knows the name, so the commonest come first.
FAMILIES = (
    "inert",
    "printers",
    "git",
    "readers",
    "filters",
    "search",
    "files",
    "listings",
    "find",
    "editors",
    "wrappers",
    "shells",
    "interpreters",
    "runners",
    "packages",
    "make",
    "just",
    "transfer",
    "remote",
    "archives",
    "databases",
    "migrations",
    "infra",
    "credentials",
)


def run_program(call: Call) -> Status:
    """Report what a command would do."""
    with call.trace.step():
        call.emit(Run(argv=tuple(map(str, call.argv)), cwd=call.cwd))
        if "/" in call.argv[0]:
            from tenter.effects.programs.shells import run_executable

            if run_executable(call):
                return call.status
        (find_program(call.name) or Call.opaque)(call)
    return call.status


@lru_cache(maxsize=1024)
def find_program(name: str) -> Program | None:
    """`python3.12` and `mkfs.ext4` fall back on `python` and `mkfs`."""
    for spelling in dict.fromkeys((name, re.sub(r"[\d.]+$|(?<=^mkfs)\..*", "", name))):
        for family in FAMILIES:
            if program := _programs(family).get(spelling):
                return program
    return None


@cache
def _programs(family: str) -> Mapping[str, Program]:
    if find_spec(f"{__name__}.{family}") is None:
        return {}
    programs: Mapping[str, Program] = import_module(f"{__name__}.{family}").PROGRAMS
    return programs
