from hooks import committed_migration

from tenter.testing import bash, fire


def test_a_new_migration_may_be_written():
    assert fire(committed_migration, bash("touch migrations/9999_new.py")).decision is None
