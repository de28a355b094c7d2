"""Start the walk of a program in each language."""

import ast
import os
import re
from collections.abc import Sequence

from tenter.effects.call import Call
from tenter.effects.inline.values import Value, string
from tenter.effects.inline.walk import Walk
from tenter.effects.limits import MAX_SCRIPT_CHARS, UnreadableError
from tenter.effects.model import UNKNOWN

# Python warns on stderr of an escape that it does not know, such as "\d", and keeps it as it is.
_ODD_ESCAPE = re.compile(r"""(\\[\\\n'"abfnrtvxuUN0-7])|\\""")
_RAW_OR_NOT = re.compile(r"""(\b[rR][bBfF]?(?:'[^'\n]*'|"[^"\n]*"))|""" + _ODD_ESCAPE.pattern)


def run_python(call: Call, source: str, argv: Sequence[str] = ("-c",), file: str = "") -> None:
    names = {"__name__": string("__main__"), "__file__": string(file or UNKNOWN)}
    _run(Walk(call, _parse_python, argv, is_file=bool(file)), source, names)


def run_node(call: Call, source: str, argv: Sequence[str] = (), file: str = "") -> None:
    from tenter.effects.inline.javascript import parse

    folder = string(os.path.dirname(file) or ".")
    names = {"__dirname": folder, "import.meta": Value(fields={"dirname": folder})}
    _run(Walk(call, parse, argv, is_file=bool(file)), source, names)


def run_mongo(call: Call, source: str) -> None:
    """The shell's own commands, `use shop` and `show dbs`, are not JavaScript."""
    run_node(call, re.sub(r"(?m)(^|(?<=;))\s*(use|show) +[\w-]+", "", source))


def _run(walk: Walk, source: str, names: dict[str, Value]) -> None:
    walk.scope.update(names)
    with walk.call.limited():
        if len(source) > MAX_SCRIPT_CHARS:
            raise UnreadableError(f"its code is longer than {MAX_SCRIPT_CHARS:,} characters")
        walk.block(walk.parse(source))
    for database in walk.databases:
        database.close()


def _parse_python(source: str) -> list[ast.stmt]:
    """Nothing, if Python would refuse it too. What the shell filled in may be a name or text."""
    source = _RAW_OR_NOT.sub(lambda found: found[1] or found[2] or "\\\\", source)
    for spelling in dict.fromkeys((source, _name_unknowns(source))):
        try:
            return ast.parse(spelling).body
        except (SyntaxError, ValueError):
            continue
        except MemoryError:
            raise UnreadableError("its code is nested too deeply") from None
    return []


def _name_unknowns(source: str) -> str:
    return re.sub(f"""('[^'\n]*'|"[^"\n]*")|{UNKNOWN}""", lambda found: found[1] or "_", source)
