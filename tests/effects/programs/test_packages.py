import json

import pytest

from tests.effects.following import deleted

SCRIPTS = {
    "preclean": "rm before",
    "clean": "rimraf dist",
    "postclean": "rm after",
    "wipe:a": "rm a",
    "all": "run-s wipe:*",
    "test": "rm tested",
    "loop": "npm run loop",
}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm run clean -- 'a b'", ["before", "dist", "a b", "after"]),
        ("cd packages && yarn clean", ["before", "dist", "after"]),
        ("pnpm all", ["a"]),
        ("npm t", ["tested"]),
        ("npm --prefix packages/ui run clean", ["packages/ui/lib"]),
        ("npm run clean -w packages/ui", ["packages/ui/lib"]),
        ("pnpm --filter @shop/ui clean", ["packages/ui/lib"]),
        ("yarn workspace @shop/ui run clean", ["packages/ui/lib"]),
        ("pnpm exec rimraf x; yarn rimraf y", ["x", "y"]),
        ("npm run loop; npm run missing; pnpm rm left-pad", []),
    ],
)
def test_scripts_are_followed(box, command, expected):
    member = {"name": "@shop/ui", "scripts": {"clean": "rm -r lib"}}
    box.write({"package.json": "\ufeff" + json.dumps({"scripts": SCRIPTS})})
    box.write({"packages/ui/package.json": json.dumps(member)})
    assert deleted(box, command) == expected
