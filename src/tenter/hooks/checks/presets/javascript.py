"""Prettier, ESLint, Biome, tsc, Jest and Vitest."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import msgspec

from tenter.files import read_text
from tenter.hooks.checks.job import Job
from tenter.hooks.checks.listing import source_names
from tenter.hooks.checks.model import Finding, View
from tenter.hooks.checks.presets.preset import Preset, Sign, signs
from tenter.hooks.checks.programs import Filter, Lines, Reported, Suite, TreeLinter, changed_files
from tenter.hooks.checks.served import Served
from tenter.process.command import as_argument
from tenter.process.run import Finished
from tenter.project.project import Project

_JAVASCRIPT = ("*.js", "*.jsx", "*.mjs", "*.cjs")
_TYPESCRIPT = ("*.ts", "*.tsx", "*.mts", "*.cts")
_CODE = (*_JAVASCRIPT, *_TYPESCRIPT, "*.vue", "*.svelte")
_DATA = ("*.json", "*.jsonc", "*.css", "!package-lock.json")
_MODULES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_TEST_FILE = re.compile(r"([^/]+)\.(?:test|spec)\.[cm]?[jt]sx?$")
_WARNING = r"\S* \(warning\)"
_REFERENCE = re.compile(r'"path"\s*:\s*"(?!\.\.)([^"]+)"')
_FIRST_NATIVE_TSC = 7  # from here on it is a quick binary without the JavaScript API


def _configs(stem: str, *others: str) -> tuple[Sign, ...]:
    return signs(*(stem + suffix for suffix in (*_MODULES, *others)))


def _dependency(name: str) -> Sign:
    return Sign("package.json", f'"{name}":')


_PRETTIER = (
    *_configs(".prettierrc", "", ".json", ".json5", ".yaml", ".yml", ".toml"),
    *_configs("prettier.config"),
    _dependency("prettier"),
)
_ESLINT = (
    *_configs("eslint.config"),
    *signs(*(f".eslintrc{suffix}" for suffix in ("", ".js", ".cjs", ".json", ".yaml", ".yml"))),
    _dependency("eslintConfig"),
)
_BIOME = signs("biome.json", "biome.jsonc")
_JEST = (*_configs("jest.config", ".json"), _dependency("jest"))
_VITEST = (*_configs("vitest.config"), *_configs("vitest.workspace"), _dependency("vitest"))

_ESLINT_SERVER = Served("eslint.cjs", "eslint", "eslint")
_BIOME_LINE = re.compile(r"^::(error|warning) title=([^,]+),file=(.+?),line=(\d+).*?::(.*)", re.M)
_TSC_LINES = Lines(r"^(?P<name>.+?)\((?P<line>\d+),\d+\): error (?P<code>TS\d+): (?P<message>.*)")


def _biome_findings(done: Finished) -> Iterator[Reported]:
    """GitHub's format is the stable one, and it is percent-encoded."""
    for level, rule, name, line, message in _BIOME_LINE.findall(done.output):
        code = rule if level == "error" else f"{rule} (warning)"
        yield Reported(unquote(name), int(line), code, unquote(message))


class _Manifest(msgspec.Struct, rename="camel"):
    name: str = ""
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}


class _TypeScript:
    reads_tree = True
    _api = Served("tsc.cjs", "typescript", "tsc", reads_tree=True)

    def findings(self, job: Job, view: View) -> list[Finding]:
        manifest = job.tools.node_package("typescript", "tsc") / "package.json"
        if int(json.loads(manifest.read_bytes())["version"].partition(".")[0]) < _FIRST_NATIVE_TSC:
            return self._api.findings(job, view)
        references = _REFERENCE.findall(read_text(job.folder / "tsconfig.json"))
        linters = map(self._native, [".", *references], itertools.count())
        return list(dict.fromkeys(f for linter in linters for f in linter.findings(job, view)))

    def _native(self, config: str, number: int) -> TreeLinter:
        incremental = ("--incremental", "--tsBuildInfoFile", f"{{cache}}/{number}")
        argv = ("tsc", "--noEmit", "--pretty", "false", *incremental, "-p", as_argument(config))
        return TreeLinter(argv, _TSC_LINES)


def _dependent_packages(project: Project, paths: list[Path]) -> list[Path]:
    manifests = {}
    for name in source_names(project):
        if name.endswith("/package.json"):
            with contextlib.suppress(OSError, ValueError):
                path = project.root / name
                manifests[path.parent] = msgspec.json.decode(path.read_bytes(), type=_Manifest)
    changed = {manifests[f].name for path in paths for f in path.parents if f in manifests}
    return [
        folder
        for folder, manifest in manifests.items()
        if not changed.isdisjoint(manifest.dependencies | manifest.dev_dependencies)
    ]


def _changed_and_namesakes(job: Job, view: View) -> list[Path]:
    """The runner follows imports itself."""
    stems = {path.stem for path in view.files}
    tests = (_TEST_FILE.search(name) for name in source_names(job.project))
    namesakes = [job.project.root / test.string for test in tests if test and test[1] in stems]
    return [*view.paths, *(path for path in namesakes if path.is_relative_to(job.folder))]


PRESETS = {
    "prettier": Preset(
        program="prettier",
        files=(
            *_CODE,
            *_DATA,
            *("*.scss", "*.less", "*.html", "*.md", "*.mdx", "*.graphql", "*.yaml", "*.yml"),
            "!pnpm-lock.yaml",
        ),
        on=("edit", "commit"),
        markers=_PRETTIER,
        keeps_to_markers=True,
        evidence=_PRETTIER,
        formatter=Served("prettier.cjs", "prettier", "prettier"),
    ),
    "eslint": Preset(
        program="eslint",
        files=_CODE,
        on=("edit", "commit", "stop"),
        markers=_ESLINT,
        needs_marker=True,
        evidence=_ESLINT,
        linter=_ESLINT_SERVER,
        fixer=lambda _: _ESLINT_SERVER,
        unfinished=r"\S*(no-unused-(?!expr)|prefer-const|no-useless-assignment)",
        unparsable=" Parsing error",
        advisory=_WARNING,
    ),
    "biome": Preset(
        program="biome",
        files=(*_JAVASCRIPT, *_TYPESCRIPT, *_DATA),
        on=("edit", "commit", "stop"),
        markers=_BIOME,
        keeps_to_markers=True,
        evidence=_BIOME,
        formatter=Filter(
            ("biome", "format", "--stdin-file-path={file}"),
            unparsable="parsing errors|formatter is currently disabled",
        ),
        linter=TreeLinter(
            (
                *("biome", "lint", "--reporter=github", "--max-diagnostics=none"),
                *("--no-errors-on-unmatched", "{files}"),
            ),
            _biome_findings,
            changed_files,
            reads_tree=False,
        ),
        unfinished=r"\S*(noUnused(?!Expr|Templ)|useConst)",
        unparsable="parse ",
        advisory=_WARNING,
    ),
    "tsc": Preset(
        program="tsc",
        files=(*_TYPESCRIPT, *_JAVASCRIPT, "tsconfig*.json"),
        on=("edit", "commit", "stop"),
        markers=signs("tsconfig.json"),
        needs_marker=True,
        evidence=signs("tsconfig.json"),
        linter=_TypeScript(),
        dependents=_dependent_packages,
        unfinished=r"TS6(133|138|192|196|198|199|205)\b",
    ),
    "jest": Preset(
        program="jest",
        files=(*_CODE, "*.snap"),
        on=("stop",),
        markers=(*_JEST, Sign("package.json", '"jest')),
        keeps_to_markers=True,
        evidence=_JEST,
        dependents=_dependent_packages,
        tests=Suite(
            ("jest", "--ci", "--passWithNoTests"),
            ("jest", "--ci", "--passWithNoTests", "--findRelatedTests", "{files}"),
            _changed_and_namesakes,
            broken="^● Validation Error",
        ),
    ),
    "vitest": Preset(
        program="vitest",
        files=(*_CODE, "*.snap"),
        on=("stop",),
        markers=(*_VITEST, Sign("package.json", '"vitest')),
        keeps_to_markers=True,
        evidence=_VITEST,
        dependents=_dependent_packages,
        env={"CI": "1"},  # or it writes missing snapshots, and calls that a pass
        tests=Suite(
            ("vitest", "run", "--passWithNoTests"),
            ("vitest", "related", "--run", "--passWithNoTests", "{files}"),
            _changed_and_namesakes,
            broken="⎯ Startup Error ⎯",
        ),
    ),
}
