"""`tenter config`."""

from typing import Annotated, Any

import msgspec
import tomlkit
import typer

from tenter.cli.terminal import current_project, out, printable
from tenter.config.schema import schema_text
from tenter.errors import TenterError
from tenter.redact import redact


def config(
    schema: Annotated[bool, typer.Option("--schema", help="Print the JSON Schema.")] = False,
) -> None:
    """Check the config, and print what is in effect here."""
    if schema:
        print(schema_text())
        return
    project = current_project()
    if project.loaded.error:
        raise TenterError(project.loaded.error)
    trust = "trusted" if project.trusted else "not trusted: it only tightens until `tenter init`"
    out.print(printable(f"# {project.config_path} ({trust})"))
    out.print(printable(redact(tomlkit.dumps(_set_values(msgspec.to_builtins(project.config))))))


def _set_values(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _set_values(item) for key, item in value.items() if item is not None}
    return [*map(_set_values, value)] if isinstance(value, list | tuple) else value
