import pytest

from tenter.errors import TenterError
from tenter.project.patterns import Patterns


@pytest.mark.parametrize(
    ("pattern", "held", "other"),
    [
        ("*.lock", "a/b.LOCK", "../b.lock"),
        ("/a.txt", "a.txt", "b/a.txt"),
        ("./a.txt", "a.txt", "b/a.txt"),
        ("config\\prod\\**", "config/prod/a", "config/production"),
        ("../site/**", "../site/a/b", "../site-2/a"),
        ("../site", "../site/a", "site/a"),
        ("~/notes/*.md", "../../notes/a.md", "../../notes/a.txt"),
    ],
)
def test_a_pattern(box, pattern, held, other):
    patterns = Patterns([pattern], box.project())
    assert patterns.holding((box.root / held).resolve()) == pattern
    assert patterns.holding((box.root / other).resolve()) is None


def test_an_invalid_pattern_is_named(box):
    with pytest.raises(TenterError, match=r"`\[z-a\]` in tenter.toml"):
        Patterns(["[z-a]"], box.project())


def test_the_last_pattern_decides(box):
    patterns = Patterns(["a/*", "!a/b"], box.project())
    assert [patterns.holding(box.root / "a" / name) for name in "bc"] == [None, "a/*"]
