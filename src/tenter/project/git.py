"""Ask git things, without taking its locks or running what a repository's config names."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from tenter.caching import cached_property
from tenter.errors import TenterError
from tenter.process.run import Finished, run
from tenter.project.folders import Env

_TIMEOUT_SECONDS = 30
_REDIRECTING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_EXTERNAL_DIFF")
_SAFE_ENV = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "none",  # a partial clone would otherwise fetch, through any helper
    "LC_ALL": "C",
}
_SAFE_CONFIG = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "core.quotePath": "false",
    "log.showSignature": "false",
    "gc.auto": "0",
}


class GitError(TenterError):
    pass


class Git:
    """Git in one folder.

    Config can't switch off three things that run programs, so callers do: give `git status` and
    `git diff*` `--ignore-submodules=dirty`, and a patch `--no-ext-diff --no-textconv`.
    """

    def __init__(self, folder: Path, env: Env, *, trusted: bool) -> None:
        self.folder = folder
        self._trusted = trusted
        self._env = {name: env[name] for name in env if name not in _REDIRECTING} | _SAFE_ENV

    def run(self, *args: str | Path, stdin: bytes = b"", env: Env | None = None) -> Finished:
        """For when the exit code is the answer. Raises only if git is missing or too slow."""
        return self._run(args, stdin, self._safe_env | dict(env or {}))

    def output(self, *args: str | Path, stdin: bytes = b"", env: Env | None = None) -> bytes:
        done = self.run(*args, stdin=stdin, env=env)
        if done.exit_code:
            said = done.stderr.decode(errors="replace").strip()
            raise GitError(f"`git {args[0]}` failed in {self.folder}: {said}")
        return done.stdout

    def text(self, *args: str | Path, stdin: bytes = b"", env: Env | None = None) -> str:
        return os.fsdecode(self.output(*args, stdin=stdin, env=env)).rstrip("\n")

    def fields(self, *args: str | Path, stdin: bytes = b"", env: Env | None = None) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.output(*args, stdin=stdin, env=env)).split("\0")[:-1]

    def blobs(self, ids: Iterable[str], env: Env | None = None) -> dict[str, bytes]:
        """The content of those that the repository has."""
        if not (asked := "".join(f"{blob}\n" for blob in ids)):
            return {}
        output = self.output("cat-file", "--batch", stdin=asked.encode(), env=env)
        found, start = {}, 0
        while (end := output.find(b"\n", start)) >= 0:
            (blob, *_, size), start = output[start:end].decode().split(), end + 1
            if size.isdigit():
                found[blob] = output[start : start + int(size)]
                start += int(size) + 1
        return found

    def _run(self, args: tuple[str | Path, ...], stdin: bytes, env: Env) -> Finished:
        done = run(["git", *args], cwd=self.folder, env=env, timeout=_TIMEOUT_SECONDS, stdin=stdin)
        if done.exit_code is None:
            raise GitError(f"`git {args[0]}` took over {_TIMEOUT_SECONDS} s in {self.folder}.")
        return done

    @cached_property
    def _safe_env(self) -> dict[str, str]:
        return _with_config(self._env, _SAFE_CONFIG | ({} if self._trusted else self._no_filters()))

    def _no_filters(self) -> dict[str, str]:
        args = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")
        keys = os.fsdecode(self._run(args, b"", self._env).stdout).split("\0")[:-1]
        return {key: "false" if key.endswith(".required") else "" for key in keys}


def _with_config(env: dict[str, str], config: Mapping[str, str]) -> dict[str, str]:
    given = env.get("GIT_CONFIG_COUNT", "")
    first = int(given) if given.isdigit() else 0
    added = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config.items(), first):
        added |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return env | added
