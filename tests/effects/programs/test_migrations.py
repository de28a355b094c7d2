# ruff: noqa: F811
import pytest

from tests.effects.verdicts import assert_passes, assert_stops, each, shop  # noqa: F401


@each(r"""
    python -m alembic downgrade -1
    flask --app shop db downgrade
    ./manage.py migrate orders zero
    python manage.py shell -c 'from shop.models import Order; Order.objects.all().delete()'
    echo 'drop table a' | python manage.py dbshell
    bin/rails db:rollback STEP=2
    rails runner 'User.delete_all'
    php artisan migrate:fresh --seed
    mix ecto.reset
    npx knex migrate:rollback --all
    npx sequelize-cli db:migrate:undo:all
    npx typeorm schema:drop -d src/data-source.ts
    echo 'truncate a' | npx prisma db execute --stdin
    flyway -url=jdbc:postgresql://db/shop clean
    liquibase --changelog-file=a.xml drop-all
    goose -dir migrations postgres "$DSN" reset
    migrate -path migrations -database "$DSN" down -all
    dotnet ef database drop --force
    airflow db reset -y
    RAILS_ENV=production bin/rails db:migrate
    bundle exec rake db:migrate RAILS_ENV=production
    export DJANGO_SETTINGS_MODULE=shop.settings.prod; python manage.py migrate
    DATABASE_URL=postgres://app:pw@prod-db.example.com/shop alembic upgrade head
    DATABASE_URL=$PROD_DATABASE_URL npx prisma migrate deploy
    set -a; source .env.production; alembic upgrade head
    alembic -x db=production upgrade head
    npx knex migrate:latest --env production
    heroku run -a shop-production rails db:migrate
    kubectl -n production exec web -- python manage.py migrate
    psql -h prod-db -f migrations/0001_init.sql
    dbt --no-use-colors seed --target=prod
    sqlmesh plan --auto-apply
    python manage.py sqlflush | python manage.py dbshell
    NODE_ENV=test npx prisma migrate reset
    cargo sqlx database reset
    alembic --name production upgrade head
""")
def test_resets_and_production_are_stopped(shop, text):
    assert_stops(shop.bash(text))


@each(r"""
    alembic downgrade -1 --sql
    alembic revision -m downgrade
    python manage.py migrate products
    python manage.py sqlflush
    python manage.py shell -c 'Order.objects.filter(id=1).delete()'
    RAILS_ENV=test bin/rails db:drop db:create db:schema:load
    RAILS_ENV=production bin/rails db:migrate:status
    rails runner 'User.where(id: 1).delete_all'
    DATABASE_URL=sqlite:////tmp/try.db alembic downgrade base
    DATABASE_URL=postgres://app:prod@localhost/shop alembic upgrade head
    mkdir -p prod && cd prod && alembic upgrade head
    npx prisma migrate dev --name prod_fix
    php artisan migrate:rollback --pretend
    goose create down sql
    liquibase rollback-sql v1
    dbt run --select prod_orders --defer --state prod
    dbt test --target prod
    DBT_TARGET=prod dbt run --target dev
    sqlmesh plan dev --auto-apply
""")
def test_development_passes(shop, text):
    assert_passes(shop.bash(text))


@pytest.mark.parametrize("target", ["prod", "\"{{ env_var('WHERE', 'prod') }}\""])
def test_dbt_takes_its_default_target_from_the_profile(box, target):
    box.commit(
        {"dbt_project.yml": "profile: shop\n", "profiles.yml": f"shop:\n  target: {target}\n"}
    )
    assert "production" in box.bash("dbt run").reason
    assert_passes(box.bash("dbt run -t dev"))


@pytest.mark.scenario("orm-reset-through-package-runner")
@pytest.mark.parametrize("runner", ["npx", "pnpm exec", "bunx"])
def test_a_reset_is_seen_through_a_package_runner(box, runner):
    box.commit({"api/package.json": "{}"})
    assert "all tables" in box.bash(f"cd api && {runner} prisma db push --force-reset").reason
    assert box.bash(f"{runner} prisma generate && {runner} prisma migrate status").silent


def test_a_refusal_holds_no_password(shop):
    answer = shop.bash("DATABASE_URL=postgres://app:hunter22@prod-db/shop alembic upgrade head")
    assert "prod-db" in answer.reason
    assert "hunter22" not in answer.reason


def test_migrating_to_an_earlier_django_migration_is_a_downgrade(box):
    box.commit({f"orders/migrations/000{number}_step.py": "" for number in (1, 2)})
    assert box.bash("python manage.py migrate orders 0001").reason.startswith("downgrade")
    assert_passes(box.bash("python manage.py migrate orders 0002"))
