# ruff: noqa: F811
import pytest

from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    psql -Atc 'truncate orders' shop
    psql --command='drop table orders'
    psql -c '-- tidy
        drop table orders'
    psql -1f sql/reset.sql
    psql shop -c '\i sql/reset.sql'
    echo 'source sql/reset.sql' | mysql -uroot -psecret shop
    mysql -uroot -pe -Ne 'drop database shop'
    psql <<< "select format('drop table %I', tablename) from pg_tables \gexec"
    for t in a b; do psql -c "truncate $t"; done
    psql -c "drop table $(some-tool)"
    echo 'drop table a' > /tmp/a.sql && psql -f /tmp/a.sql
    psql -c "$(cat sql/reset.sql)"
    pg_dump --clean dev | psql shop
    pg_restore -c -d shop dump.bin
    sqlite3 -header data/local.db '.read sql/reset.sql'
    sqlite3 -cmd 'delete from a' data/local.db .quit
    duckdb -c "attach 'data/local.db' as d; drop table d.orders"
    duckdb md:shop 'drop table orders'
    duckdb -c "select * from read_text('.env')"
    duckdb -c "copy (select 1) to 'config/prod/app.yml'"
    sqlcmd -S db -Q 'DELETE Orders'
    clickhouse client --query 'truncate table events'
    cockroach sql --insecure -e 'drop database shop'
    snow sql -q 'drop table a'
    trino --execute 'delete from a'
    usql pg://db/shop -c 'truncate a'
    cqlsh -e 'drop keyspace shop'
    mysqladmin -u root -f drop shop
    wrangler d1 execute shop --remote --command 'delete from a'
    turso db shell shop 'drop table a'
    supabase db reset
    aws athena start-query-execution --query-string 'drop table a'
    heroku pg:reset DATABASE -a shop
    sqlite-utils drop-table data/local.db orders
    echo flushall | redis-cli
    valkey-cli -u redis://cache FLUSHALL
    redis-cli --scan | xargs redis-cli del
    redis-cli keys '*' | xargs redis-cli del
    mongosh shop --eval 'db.getCollection("orders").drop()'
    mongosh --eval 'use shop; db.orders.updateMany({}, {$set: {a: 1}})'
    mongosh --eval 'db.getCollectionNames().forEach(c => db[c].drop())'
    mongorestore --drop dump
    curl -X DELETE localhost:9200/orders
    psql -tAc "select 'drop table ' || tablename || ';' from pg_tables" | psql
    mysql -e '/*!50000 DROP TABLE a */'
    mysql -Nse 'show tables' | awk '{print "truncate " $1 ";"}' | mysql
    cypher-shell 'MATCH (n:Order) DETACH DELETE n'
    duckdb -c "from 'secrets/*.json'"
""")
def test_wipes_are_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    psql -c '\dt' -c '\d orders'
    psql -c "delete from orders where id = $(some-tool)"
    psql -f missing.sql
    psql -v total=1 <<< 'update orders set total =
        :total where id = 1'
    psql -h prod-db -c 'select 1'
    psql -c 'create temp table t (a int)' -c 'drop table t'
    pg_dump --clean shop > /tmp/shop.sql
    pg_restore --list dump.bin
    createdb scratch && psql scratch -f migrations/0001_init.sql; dropdb scratch
    dropdb --help
    sqlite3 data/local.db .schema
    sqlite3 data/local.db "insert into notes values ('drop table a')"
    sqlite3 -readonly data/local.db 'delete from a'
    sqlite3 "$(mktemp)" 'drop table if exists a'
    cp data/local.db /tmp/copy.db && sqlite3 /tmp/copy.db 'delete from a'
    duckdb -c "copy (from 'data/survey.csv') to '/tmp/out.parquet'"
    bq query --dry_run 'delete from a.b where true'
    redis-cli get flushall
    redis-cli --scan --pattern 'session:*' | xargs redis-cli del
    mongosh --eval 'db.orders.find({note: "dropDatabase()"})'
    mongosh --eval 'db.orders.dropIndex("a"); db.orders.deleteOne({})'
    curl -X DELETE localhost:9200/orders/_doc/1
    curl -X DELETE localhost:3000/session
    cypher-shell 'MATCH (n:Order) WHERE n.id = 1 DELETE n'
""")
def test_ordinary_work_passes(shop, text):
    assert_passes(shop.bash(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_read_however_it_was_saved(box, encoding):
    box.commit({"reset.sql": "DROP TABLE orders\r\nGO\r\n".encode(encoding)})
    assert "DROP TABLE orders" in box.bash("sqlcmd -i reset.sql").reason


def test_a_large_dump_is_read_to_its_end(box):
    rows = "INSERT INTO a VALUES\n(1, 'please update; drop table b');\n" * 30_000
    box.write({"rows.sql": rows, "reset.sql": rows + "DROP TABLE orders;\n"})
    assert_passes(box.bash("psql -f rows.sql"))
    assert "DROP TABLE orders" in box.bash("psql < reset.sql").reason


def test_a_file_that_includes_itself_is_stopped_with_the_cause(box):
    box.write({"loop.sql": "\\i loop.sql\n"})
    assert "nested" in box.bash("psql -f loop.sql").reason


def test_a_scratch_file_gets_no_note_about_migrations(shop):
    assert shop.bash("sqlite3 /tmp/scratch.db < migrations/0001_init.sql").silent
