"""Database drivers, ORMs and cloud SDKs, told by the names of their methods."""

import re

from tenter.effects.inline.values import Site, Value, by_name
from tenter.effects.programs.databases.stores import redis_command
from tenter.effects.services import Loss
from tenter.effects.sql.script import Database, connect, dialect_in, looks_like_sql

# Matched against the end of a chain of calls, in which "()" has no filter and "(...)" has one.
_LOSSES: tuple[tuple[str, Loss], ...] = (
    (r"drop_?(database|collection|table|schema)(IfExists)?\(.*|drop\(\)", "drop"),
    (
        r"drop_all\(.*|delete_(table|dataset|collection)\(.*|indices\.delete\(.*|object_versions(\.all\(\))?\.delete\(\)",
        "drop",
    ),
    (r"flush_?(all|db)\(.*", "flush"),
    (r"objects(\.(all|filter)\(\))?\.delete\(\)|query(\(\.*\))?\.delete\(.*", "delete-all"),
    (r"delete_?many\(\)", "delete-all"),
    (r"objects(\.(all|filter)\(\))?\.update\(.*|query(\(\.*\))?\.update\(.*", "update-all"),
)
_WHOLE = [(re.compile(rf"\.(?:{chain})$", re.IGNORECASE), loss) for chain, loss in _LOSSES]
_DATA_FRAME = re.compile(r"(pandas|polars|pyspark|spark|dask|df)\b.*\.drop\(\)|.*\.na\.drop")
_KNEX_TABLE = re.compile(r"(knex|db)(\(\.*\))+\.(del|delete|truncate)\(\)")
# A SQLAlchemy statement with no `where`.
_UNFILTERED = re.compile(r"(?:.*\.)?(?:(delete)\(\.*\)|update\(\.*\)\.values\(\.*\))")


def judge_method(site: Site) -> None:
    """A method that no table names."""
    args = site.args[1:]
    method = site.name.rpartition(".")[2]
    has_empty_filter = bool(args) and args[0].fields == {}
    chain = f"{site.name}({'...' if (args and not has_empty_filter) or site.keywords else ''})"
    loss = next((loss for pattern, loss in _WHOLE if pattern.search(chain)), None)
    if has_empty_filter and method in ("updateMany", "update_many", "remove"):
        loss = "delete-all" if method == "remove" else "update-all"
    elif _KNEX_TABLE.fullmatch(chain):
        loss = "delete-all"
    elif method == "sync" and site.is_set("force"):  # Sequelize
        loss = "reset"
    elif method in ("runCommand", "command") and site.is_set("dropDatabase"):
        loss = "drop"
    elif method == "execute" and args and (statement := _UNFILTERED.fullmatch(args[0].name)):
        loss = "delete-all" if statement[1] else "update-all"
    if loss and not _DATA_FRAME.match(chain):
        databases = (value.database for value in (*site.args, *site.keywords.values()))
        database = next(filter(None, databases), None) or Database(site.call, None)
        database.report(loss, ".".join(site.name.replace("...", "").split(".")[-3:]) + "()")


def _connected(site: Site, database: Database) -> Value:
    site.walk.databases.append(database)
    return Value(name=f"{site.name}()", database=database)


def _open_file(site: Site) -> Value:
    dialect = "duckdb" if "duckdb" in site.name else "sqlite"
    file = site.text(0, "database", "")
    return _connected(site, Database(site.call, dialect, file, embedded=True))


def _open_url(site: Site) -> Value:
    return _connected(site, connect(site.call, site.text(0, "url")))


def _execute(site: Site) -> Value | None:
    owner, sql = site.args[0], site.given(1, "sql")
    if owner.name == "RegExp":
        return None
    if sql is None or sql.kind != "str" or not looks_like_sql(sql.text):
        judge_method(site)
        return None
    if owner.database is None:
        is_in_memory = owner.name == "duckdb"
        database = Database(site.call, dialect_in(owner.name), embedded=is_in_memory)
        owner.database = _connected(site, database).database
    assert owner.database
    owner.database.run(sql.text)
    return Value(name=f"{site.name}(...)", database=owner.database)


def _roll_back(site: Site) -> None:
    for database in () if site.walk.may_commit else site.walk.databases:
        database.roll_back()


FUNCTIONS = by_name(
    {
        "sqlite3.connect aiosqlite.connect duckdb.connect better-sqlite3 sqlite3.Database "
        "sqlite3.verbose().Database sqlite.Database bun:sqlite.Database "
        "duckdb.Database": _open_file,
        "sqlalchemy.create_engine sqlmodel.create_engine": _open_url,
        "*.execute *.executescript *.executemany *.exec_driver_sql *.exec *.query *.sql *.run "
        "*.prepare *.raw *.unsafe *.$executeRaw *.$executeRawUnsafe *.$queryRawUnsafe": _execute,
        "*.rollback": _roll_back,
        "*.execute_command": lambda s: redis_command(s.call, [arg.text for arg in s.args[1:]]),
    }
)
