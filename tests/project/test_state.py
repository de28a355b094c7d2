from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from tenter.project.state import Store, session_store


class Counter(Struct):
    count: int = 0


def test_parallel_edits_lose_nothing(tmp_path):
    def add_one(_):
        with Store(tmp_path / "state").edit(Counter) as counter:
            counter.count += 1

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(40)))
    assert Store(tmp_path / "state").load(Counter).count == 40


def test_an_occasion_is_first_once_unless_it_cannot_be_recorded(tmp_path):
    assert [Store(tmp_path).first_time(word) for word in "aab"] == [True, False, True]
    (tmp_path / "file").touch()
    assert [Store(tmp_path / "file").first_time(word) for word in "aa"] == [True, True]


def test_a_session_id_is_never_a_path(tmp_path):
    assert session_store(tmp_path, "../../x").folder.parent == tmp_path / "sessions"
