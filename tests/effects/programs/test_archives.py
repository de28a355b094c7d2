import shutil

import pytest

from tenter.effects.model import Write
from tests.effects.following import effects_of


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("tar xzf old.tar.gz", ["src/a"]),
        ("tar -xf old.tar.gz --strip-components=1 -C other", ["other/a"]),
        ("unzip -o old.zip", ["src/a"]),
        ("7z x -y old.zip", ["src/a"]),
        ("7z l old.zip; 7z x -aos old.zip", []),
        ("unzip old.zip; tar -xkf old.tar.gz; tar tf old.tar.gz; tar xf src/a", []),
    ],
)
def test_unpacking_replaces_the_files_that_the_archive_holds(box, command, expected):
    box.write({"src/a": "", "src/gone": "", "other/a": ""})
    for kind in ("gztar", "zip"):
        shutil.make_archive(box.root / "old", kind, box.root, "src")
    (box.root / "src/gone").unlink()
    replaced = [write.path for write in effects_of(box, command, Write) if write.how == "replace"]
    assert replaced == [box.root / name for name in expected]
