"""The regular expressions of grep, sed and awk, as Python's."""

import re
from functools import lru_cache

from tenter.effects.globs import bracket_regex
from tenter.effects.model import UNKNOWN

_TOKEN = re.compile(r"\\.|\[\^?+\]?+(?:\[:\w+:\]|[^\]])*+\]|.", re.S)
_SPECIAL_WHEN_ESCAPED = frozenset("(){}|+?")  # in a basic expression
_RESPELLED = {"\\<": r"\b", "\\>": r"\b", "[": r"\["}
_REPEATED_REPEAT = re.compile(r"(?<!\\)\((?=[^()]*[*+}])[^()]*(?<!\\)\)(?:[*+]|\{\d*,\d*\})")
_MAY_NEVER_END = re.compile(r"[*+}]\)+[*+]|\)\)[*+]|(?:\.[*+][^|]*?){6}")
_NOT_AN_ANCHOR = re.compile(r"(?<!\\)\$(?!$|\\[)|])")  # in a basic expression
_UNLIKE_PYTHON = re.compile(r"\[|--|&&|~~|\|\|")  # inside brackets


@lru_cache(maxsize=256)
def compile_regex(
    pattern: str, *, basic: bool = False, fold: bool = False
) -> re.Pattern[str] | None:
    """None if it cannot be translated or is too slow to match. `(a+)+` becomes `(.*)`."""
    pattern = _NOT_AN_ANCHOR.sub(r"\\$", pattern) if basic else pattern
    text = "".join(_translate(token, basic) for token in _TOKEN.findall(pattern))
    text = _REPEATED_REPEAT.sub("(.*)", re.sub(r"(^|(?<!\\)\|)\*", r"\1\\*", text))
    if UNKNOWN in text or _MAY_NEVER_END.search(text):
        return None
    try:
        return re.compile(text, re.I if fold else 0)
    except (re.error, OverflowError):
        return None


def _translate(token: str, basic: bool) -> str:
    if len(token) > 2:
        return (
            bracket_regex(token.replace("[!", r"[\!")) if _UNLIKE_PYTHON.search(token, 1) else token
        )
    if basic and token[-1] in _SPECIAL_WHEN_ESCAPED:
        return token[-1] if len(token) == 2 else "\\" + token
    return _RESPELLED.get(token, token)
