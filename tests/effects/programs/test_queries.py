import shutil

import pytest

from tenter.effects.model import Run
from tests.effects.following import deleted, effects_of

DOCUMENT = (
    '{"a": {"b": "dist", "n": 1, "off": false}, "list": [{"p": "x"}, {"p": "y"}], "k-1": "z"}'
)


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize(
    "query",
    [".a.b", ".a | .n", ".none.b", '.a.off // "d"', ".none // empty", ".list[].p", '.["k-1"]'],
)
def test_plain_paths_give_what_jq_gives(box, query):
    box.write({"a.json": DOCUMENT})
    last = effects_of(box, f"show $(jq -r '{query}' a.json)", Run)[-1]
    assert list(last.argv[1:]) == box.run("jq", "-r", query, "a.json").stdout.split()


def test_yaml_is_read_too(box):
    box.write({"a.yml": "clean:\n  - build\n  - dist\n"})
    assert deleted(box, "rm -r $(yq '.clean[]' a.yml)") == ["build", "dist"]
