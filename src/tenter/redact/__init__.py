"""Find and mask credentials in text, in time that is linear in its length."""

import json
from collections.abc import Iterable, Iterator

from tenter.redact.commands import command_spans
from tenter.redact.names import is_secret_name, named_spans, paired_spans
from tenter.redact.patterns import Span
from tenter.redact.shapes import Credential, find_credentials, shape_spans

__all__ = ["MASK", "Credential", "find_credentials", "is_secret_name", "redact"]

MASK = "[redacted]"
_SHORTEST_KNOWN = 4  # anything shorter is found all over harmless text


def redact(text: str, known_values: Iterable[str] = ()) -> str:
    """Mask whatever may be a credential. Cut a text only afterwards: half a token has no shape."""
    # Every character keeps its place in these copies.
    joined = text.replace("\\\n", "  ").replace("\\\r\n", "   ")
    lowered = joined.replace("İ", "i").lower()  # the one letter that would become two
    spans = [
        *shape_spans(joined, lowered),
        *named_spans(joined, lowered),
        *paired_spans(joined, lowered),
        *command_spans(joined, lowered),
        *_known_spans(text, known_values),
    ]
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not pieces:
            pieces += text[done:start], MASK
        done = max(done, end)
    return "".join(pieces) + text[done:]


def _known_spans(text: str, values: Iterable[str]) -> Iterator[Span]:
    for value in values:
        if not _SHORTEST_KNOWN <= len(value) <= len(text):
            continue
        for spelling in _spellings(value):
            end = 0
            while (start := text.find(spelling, end)) >= 0:
                end = start + len(spelling)
                yield start, end


def _spellings(value: str) -> set[str]:
    """As it is, inside a JSON string, and inside a URL."""
    if value.isascii() and value.replace("-", "").replace("_", "").isalnum():
        return {value}
    from urllib.parse import quote

    return {value, json.dumps(value)[1:-1], quote(value, safe="", errors="replace")}
