"""Frameworks that migrate, reset or build a database."""

from tenter.effects.programs.migrations import dbt, frameworks
from tenter.effects.programs.subcommands import table

PROGRAMS = table((*dbt.ROWS, *frameworks.ROWS))
