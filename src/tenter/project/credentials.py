"""Pick the credentials out of a secret file, and leave its harmless values."""

import codecs
import functools
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path

from tenter.files import Stamp, stamp
from tenter.redact import is_secret_name

MAX_BYTES = 256 * 1024
_SHORTEST = 6

# A random value is a credential under any name but these.
_PUBLIC_NAME = re.compile(r"public|publishable|(^|[_.-])(id|name|version|hash|sha)$", re.IGNORECASE)
_PLACEHOLDER = re.compile(
    r"[$<{%].*|(\.{0,2}|~)/[\w./-]*|[\d.:]{,9}|(.)\2*|your[-_ ].*|https?://[^/]*/?"
    r"|change_?-?me|password|postgres|secret|example|default|testing|localhost|development"
    r"|production|required|disabled|enabled|string",
    re.IGNORECASE,
)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z0-9+_=-]{24,}")
_PAIR = re.compile(
    r"""(?<![\w.-])([\w.-]{1,80})["']?[ \t]*[:=][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|([^\s,{}]+))"""
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]*:([^\s/]{1,200})@")
_PASSWORD_FIELD = re.compile(r"\bpassword[ \t]+([^\s=:]\S*)|^(?:[^:\s]+:){4}(\S+)$", re.MULTILINE)
_KEY_LINE = re.compile(r"(?:^|(?<=\\n))[A-Za-z0-9+/]{40,}={0,2}(?=$|\\n)", re.MULTILINE)


def credentials_in(path: Path) -> frozenset[str]:
    return _credentials_in(path, stamp(path))


def head_of(path: Path) -> str:
    """The first MAX_BYTES of a plain file as text, however it was saved; "" if there is none."""
    if not os.path.isfile(path):
        return ""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES)
    except OSError:
        return ""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_wide else "utf-8-sig", "replace").replace("\r\n", "\n")


@functools.lru_cache(maxsize=256)
def _credentials_in(path: Path, _: Stamp) -> frozenset[str]:
    text = head_of(path)
    found = {value for name, value in _settings(path, text) if _is_credential(name, value)}
    found.update(_URL_PASSWORD.findall(text), *_PASSWORD_FIELD.findall(text))
    if "PRIVATE KEY" in text:
        found.update(_KEY_LINE.findall(text))
    elif re.fullmatch(r"[^\s:=]{12,}=*", text.strip()):  # a file that is one token
        found.add(text.strip())
    return frozenset(filter(_is_distinctive, found))


def _settings(path: Path, text: str) -> Iterator[tuple[str, str]]:
    """Names and values, from JSON, YAML, TOML and INI alike."""
    for name, *spellings in _PAIR.findall(text):
        yield name, "".join(spellings)
    # Only an env file's own parser knows its escapes, inner spaces and line breaks.
    if "env" in path.name.lower() and re.search(r"\\|[^\s#=] +[^\s#=]|[,{}]", text):
        from dotenv.parser import parse_stream

        for binding in parse_stream(io.StringIO(text)):
            yield binding.key or "", binding.value or ""


def _is_credential(name: str, value: str) -> bool:
    return is_secret_name(name) or bool(_RANDOM.fullmatch(value) and not _PUBLIC_NAME.search(name))


def _is_distinctive(value: str) -> bool:
    return len(value) >= _SHORTEST and not _PLACEHOLDER.fullmatch(value)
