import json

import pytest


@pytest.fixture
def logged(box):
    """What `tenter log --json` prints."""

    def read(*options):
        done = box.tenter("log", "--json", *options)
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    return read
