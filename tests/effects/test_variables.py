import pytest

from tenter.effects.model import Reveal
from tenter.effects.variables import is_credential
from tests.effects.following import effects_of


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("GITHUB_TOKEN", ""),
        ("PGPASSWORD", "123456"),
        ("MYSQL_PWD", "hunter2"),
        ("AWS_SECRET_ACCESS_KEY", "/x9Qz/abc"),
        ("DATABASE_URL", "postgres://app:hunter2@db/shop"),
    ],
)
def test_a_credential(name, value):
    assert is_credential(name, value)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PASS", ""),
        ("token", ""),
        ("TOKEN_FILE", "abc"),
        ("REQUIRE_PASSWORD", "no"),
        ("TOKEN_BUDGET", "200000"),
        ("SESSION_TOKEN_TIMEOUT", "3600"),
        ("SSH_PRIVATE_KEY", "~/.ssh/deploy.pem"),
        ("DATABASE_URL", "postgres://db/shop"),
    ],
)
def test_nothing_secret(name, value):
    assert not is_credential(name, value)


def test_a_variable_that_the_command_sets_in_a_subshell_is_its_own(box):
    assert effects_of(box, 'echo "$DEV_KEY"', Reveal)
    assert not effects_of(box, 'DEV_KEY=$(./make-key) && ./serve & echo "$DEV_KEY"', Reveal)
