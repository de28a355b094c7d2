"""Clouds, clusters, containers, registries and the machine itself."""

from tenter.effects.programs.databases.admin import CLOUD_ROWS
from tenter.effects.programs.infra import cloud, clusters, credentials, machine, storage
from tenter.effects.programs.subcommands import table

_ROWS = (*credentials.ROWS, *CLOUD_ROWS, *storage.ROWS, *cloud.ROWS, *clusters.ROWS, *machine.ROWS)

PROGRAMS = table(_ROWS) | machine.PROGRAMS
PROGRAMS |= {name: clusters.or_inside(PROGRAMS[name]) for name in clusters.ENTERS.split()}
