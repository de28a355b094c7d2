import shlex

import pytest

from tenter.hooks.rules.command_patterns import matches


@pytest.mark.parametrize(
    ("pattern", "hits", "misses"),
    [
        (
            "pip install *",
            ["pip install x", "pip install", "/usr/bin/pip3.11 -q install x", "Pip.exe install x"],
            [
                "pip list",
                "pip uninstall x",
                "pipx install x",
                "uv pip install x",
                "pip show install",
            ],
        ),
        (
            "git push --force *",
            ["git push --force", "git -C api push origin main --force"],
            ["git push origin", "git push --force-with-lease", "git commit -m 'push --force'"],
        ),
        ("git * push *", ["git stash push -u"], ["git commit -m 'now push it'"]),
        ("rm -rf *", ["rm -fr a", "rm -r -f a", "rm a -rfv"], ["rm -r a", "rm a"]),
        ("npm install", ["npm install", "npm install --silent"], ["npm install -D left-pad"]),
        ("psql *prod*", ["psql -h prod.db -c 'select 1'"], ["psql -h dev"]),
        ("./deploy.sh *", ["./deploy.sh", "scripts/deploy.sh prod"], ["cat deploy.sh"]),
        ("git commit -m 'wip *'", ["git commit -m 'wip on it'"], ["git commit -m 'Add it'"]),
    ],
)
def test_patterns(pattern, hits, misses):
    assert [c for c in hits + misses if matches(pattern, shlex.split(c))] == hits
