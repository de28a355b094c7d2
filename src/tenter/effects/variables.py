"""Environment variables, and which of them are credentials."""

import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from tenter.effects.model import UNKNOWN
from tenter.effects.streams import ANY_CREDENTIAL, Credential, FileContent, Stream, mark, origins_of
from tenter.project import credentials
from tenter.project.secrets import Secrets

if TYPE_CHECKING:
    from tenter.effects.call import Call

_CREDENTIAL_NAME = re.compile(
    r"(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|PASS|PASSPHRASE|PAT|CREDENTIALS?|APIKEY)(_|$)"
    r"|(API|ACCESS|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER|LICENSE|ROLE|ACCOUNT|AUTH)_KEY(_|$)"
    r"|^(PGPASSWORD|MYSQL_PWD|REDISCLI_AUTH|SSHPASS|(OPENAI|STRIPE|ANTHROPIC)_KEY)$"
)
_ABOUT_A_CREDENTIAL = re.compile(
    r"_(FILE|PATH|DIR|ID|NAME|URL|URI|ARN|COUNT|LIMIT|TTL|TYPE|LENGTH|RATE|HELPER|DESCRIPTOR)$"
    r"|^(GOOGLE_APPLICATION_CREDENTIALS|PASS)$|^(MAX|HAS|USE|NO|SKIP)_"
)
_URL_WITH_PASSWORD = re.compile(r"://[^/\s:@]*:[^/\s@]+@")


def is_credential(name: str, value: str = "") -> bool:
    if _CREDENTIAL_NAME.search(name) and not _ABOUT_A_CREDENTIAL.search(name):
        return value.lower() not in ("0", "1", "true", "false")
    return _URL_WITH_PASSWORD.search(value) is not None


def as_credential(name: str, value: str) -> str:
    origin = Credential(what=f"${name}", sample=value.strip(UNKNOWN) or ANY_CREDENTIAL)
    return mark(value, frozenset({origin}))


def as_loaded(call: "Call", name: str, value: str, source: Stream) -> str:
    """A value that was loaded from a file, marked if it is one of a secret file's credentials."""
    if not (is_credential(name, value) or credentials.is_credential(name, value)):
        return value
    secrets = call.project.cached(Secrets)
    from_secret = any(isinstance(o, FileContent) and secrets.holds(o.path) for o in source.origins)
    return as_credential(name, value) if from_secret and value else value


def print_variables(call: "Call", variables: Mapping[str, str]) -> None:
    """As `env` does. A filter that lets no credential's line through makes it harmless."""
    text = "".join(f"{name}={value}\n" for name, value in variables.items())
    origins = frozenset(
        Credential(what=origin.what, sample=f"{name}={origin.sample}\n")
        if isinstance(origin, Credential)
        else origin
        for name, value in variables.items()
        for origin in origins_of(value)
    )
    call.print(Stream(text, origins))


class Environment(Mapping[str, str]):
    """What a program inherits. Credentials that the command did not spell out are marked."""

    def __init__(
        self,
        inherited: Mapping[str, str],
        own: Mapping[str, str | None] | None = None,
        *,
        complete: bool = True,
    ) -> None:
        self._inherited = inherited
        self._own = own or {}  # None: unset
        self.complete = complete  # if not, any other variable may be set too

    def __getitem__(self, name: str) -> str:
        if name not in self._own:
            value = self._inherited[name]
            return as_credential(name, value) if is_credential(name, value) else value
        if (own := self._own[name]) is None:
            raise KeyError(name)
        return own

    def __iter__(self) -> Iterator[str]:
        return (name for name in {**self._inherited, **self._own} if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def missing(self, name: str) -> str:
        """What a variable that is not here expands to. The user's profile may yet set it."""
        value = "" if self.complete else UNKNOWN
        return as_credential(name, value) if is_credential(name) else value

    def extended(self, more: Mapping[str, str | None], *, complete: bool = True) -> "Environment":
        own = {**self._own, **more}
        return Environment(self._inherited, own, complete=self.complete and complete)
