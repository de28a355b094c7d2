"""The client's rule for whether a matcher selects a tool name, a source or the like."""

import re

_NAME_LIST = re.compile(r"[\w\s|,-]+", re.ASCII)


def exact_names(matcher: str) -> list[str] | None:
    """The names in a list such as `Edit|Write`; None if the matcher is a regular expression."""
    if not _NAME_LIST.fullmatch(matcher):
        return None
    return [name.strip() for name in re.split("[|,]", matcher) if name.strip()]


def matches(matcher: str | None, subject: str) -> bool:
    if not matcher or matcher == "*":
        return True
    if (names := exact_names(matcher)) is not None:
        return subject in names
    try:
        return re.search(matcher, subject) is not None
    except re.error:
        return False
