import pytest

from tests.hooks.guard.table import verdicts


@verdicts(r"""
data-wipe
    sqlite3 app.db 'drop table orders'
    mv data/local.db x.db && sqlite3 x.db 'drop table orders'
production-migration
    RAILS_ENV=production rails db:migrate
    DATABASE_URL=postgres://shop-prod.example.com/shop alembic upgrade head
    ssh prod1 'cd shop && alembic upgrade head'
    dbt seed --target PRD
migration
    python manage.py migrate products
    ssh non-prod 'alembic upgrade head'
pass
    dbt run --target preprod
    cp data/local.db x.db && sqlite3 x.db < sql/reset.sql
    sqlite3 build/test.db 'drop table orders'
""")
def test_verdict(rule_for, command, state, rule):
    assert rule_for(command, state) == rule


def test_more_names_for_production(box):
    box.write({"tenter.toml": '[guard]\nproduction = ["Blue*"]\n'})
    assert box.bash("dbt run --target blue-eu").decision == "ask"
    assert box.bash("dbt run --target prod").decision == "ask"


def test_a_forward_migration_gets_a_note(box):
    answer = box.bash("alembic upgrade head")
    assert not answer.stopped
    assert answer.context.startswith("migration: ")


@pytest.mark.scenario("css-class-named-like-sql")
def test_sql_words_that_no_client_receives(box):
    box.commit({"src/Card.tsx": '<h1 class="title"/>\n'})
    assert box.bash("""sed -i 's/class="title"/class="truncate title"/' src/Card.tsx""").silent
    assert "truncate orders" in box.bash("psql -c 'truncate orders'").reason.lower()


@pytest.mark.scenario("orm-reset-through-package-runner")
@pytest.mark.parametrize("runner", ["npx", "pnpm exec", "bunx"])
def test_a_reset_through_a_package_runner(box, runner):
    box.commit({"api/package.json": "{}"})
    assert "empty all tables" in box.bash(f"cd api && {runner} prisma db push --force-reset").reason
    assert box.bash(f"{runner} prisma generate && {runner} prisma migrate status").silent
