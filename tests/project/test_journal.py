import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenter.project import journal as journals
from tenter.project.journal import Journal, parse


def test_reads_on_from_a_position_and_waits_for_an_unfinished_line(tmp_path):
    journal = Journal(tmp_path)
    journal.file("2020-01-01").write_bytes(b"old\n")
    journal.append(b"one")
    position = journal.end()
    journal.append(b"two")
    with journal.file(position[0]).open("ab") as file:
        file.write(b"thr")
    assert [line for line, _ in journal.lines()] == [b"old\n", b"one\n", b"two\n"]
    assert [line for line, _ in journal.lines(position)] == [b"two\n"]


def test_a_record_is_found_behind_half_of_another():
    assert parse(b'{"v":1,"input":{"comm{"v":1,"kind":"call"}', json.loads) == {
        "v": 1,
        "kind": "call",
    }
    assert parse(b'{"v":1,"input":{"comm', json.loads) is None


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_an_error_that_names_the_folder(tmp_path):
    journal = Journal(tmp_path)
    journal.file(journal.end()[0]).symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space left") as raised:
        journal.append(b"one")
    assert raised.value.filename == str(tmp_path)


@given(st.lists(st.integers(0, 40)), st.booleans())
def test_blocks_are_whole_lines_that_cover_the_file(tmp_path_factory, lengths, is_torn):
    journal = Journal(tmp_path_factory.mktemp("journal"))
    content = b"".join(b"x" * length + b"\n" for length in lengths) + b"torn" * is_torn
    journal.file("day").write_bytes(content)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(journals, "_BLOCK_BYTES", 16)
        blocks = list(journal.blocks_backwards("day"))
    assert b"".join(block for block, _ in reversed(blocks)) == content
    assert all(start == 0 or content[start - 1 : start] == b"\n" for _, start in blocks)
