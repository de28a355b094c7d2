"""Database clients, and the tools that come with them."""

from tenter.effects.programs.databases import admin, clients, stores
from tenter.effects.programs.subcommands import table

PROGRAMS = clients.PROGRAMS | stores.PROGRAMS | table(admin.ROWS)
