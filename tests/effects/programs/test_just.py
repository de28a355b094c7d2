import pytest

from tests.effects.following import deleted

JUSTFILE = """\
out := "build"
alias c := clean

first:
    @rm first

# Remove output
clean name="cache": (tidy "tmp")
    -rm -r {{ out }} {{name}}

tidy what:
    #!/usr/bin/env bash
    cd sub

    rm {{what}}
"""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("just", ["first"]),
        ("cd sub && just c", ["sub/tmp", "build", "cache"]),
        ("just out=o clean x first", ["sub/tmp", "o", "x", "first"]),
        ("just --dry-run clean; just missing", []),
    ],
)
def test_recipes_are_followed(box, command, expected):
    box.write({"justfile": JUSTFILE, "sub/a": ""})
    assert deleted(box, command) == expected
