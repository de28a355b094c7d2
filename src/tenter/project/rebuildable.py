"""The names of what a build, an install or a test run brings back."""

import re

# Only tools make folders with these names.
TOOL_FOLDERS = frozenset(
    """
    node_modules bower_components jspm_packages .venv venv .virtualenv site-packages __pycache__
    __pypackages__ .pytest_cache .mypy_cache .ruff_cache .pytype .pyre .hypothesis .tox .nox .eggs
    .ipynb_checkpoints htmlcov .nyc_output .cache .parcel-cache .sass-cache .turbo .next .nuxt
    .output .svelte-kit .astro .docusaurus .angular .vite .expo .swc .serverless .gradle .dart_tool
    .pnpm-store .terraform .terragrunt-cache cdk.out .aws-sam dbt_packages dbt_modules deriveddata
    cmakefiles .stack-work dist-newstyle .zig-cache zig-out elm-stuff storybook-static .pixi
    playwright-report test-results .import_linter_cache .benchmarks .direnv .jekyll-cache __macosx
    """.split()
)
# People use these names too, so they count only where git doesn't hold or watch the content.
OUTPUT_FOLDERS = frozenset(
    """
    build _build .build dist target out obj bin coverage site _site public vendor deps pods env
    virtualenv tmp temp .tmp .temp cache caches log logs generated __generated__ gen debug release
    compiled wheelhouse wheels sdist staticfiles lib-cov
    """.split()
)
_TOOL_FOLDER = re.compile(
    r".+\.(egg-info|dist-info|egg|dsym)|\.?venv[-_.\d].*|cmake-build-.+|bazel-.+"
)
_OUTPUT_FOLDER = re.compile(r"(build|dist|coverage)[-_.].+|.+[-_.](build|dist|cache)")
_FILE = re.compile(
    r".*\.(py[cod]|o|a|so|dylib|dll|class|log(\.\d+)?|tmp|temp|swp|swo|pid|cache|orig|rej|whl|gcda"
    r"|gcno|prof|profraw|lcov|tsbuildinfo|(js|css)\.map|aux|toc|synctex\.gz|tfplan)|.*~"
    r"|\.ds_store|thumbs\.db|\.coverage(\..+)?|coverage\.(xml|json|out|html)|lcov\.info|junit.*\.xml"
    r"|nohup\.out|a\.out|\.eslintcache|\.stylelintcache|\.dmypy\.json|cmakecache\.txt|tfplan"
)


def is_tool_folder(name: str) -> bool:
    name = name.lower()
    return name in TOOL_FOLDERS or bool(_TOOL_FOLDER.fullmatch(name))


def is_output_folder(name: str) -> bool:
    name = name.lower()
    return name in OUTPUT_FOLDERS or is_tool_folder(name) or bool(_OUTPUT_FOLDER.fullmatch(name))


def is_by_product(name: str) -> bool:
    """Whether a file of this name is a log, a cache or a compiler's output."""
    return bool(_FILE.fullmatch(name.lower()))
