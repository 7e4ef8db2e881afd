import threading

import pytest

from handspell.media import read_ahead
from handspell.media.read_ahead import ReadAhead


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(read_ahead.os, "process_cpu_count", lambda: 2)


def test_two_files_are_worked_on_at_once():
    both = threading.Barrier(2, timeout=20)
    ahead = ReadAhead(lambda: lambda path: (both.wait(), path)[1], ["a", "b"])
    assert [ahead.result(path) for path in "ab"] == ["a", "b"]


def test_a_failure_belongs_to_its_file_and_files_may_be_passed_over_or_repeated():
    ahead = ReadAhead(lambda: int, ["1", "bad", *map(str, range(2, 20)), "1"])
    assert ahead.result("1") == 1
    with pytest.raises(ValueError, match="bad"):
        ahead.result("bad")
    assert [ahead.result(path) for path in ("2", "15", "1")] == [2, 15, 1]


def test_it_keeps_only_a_few_files_ahead():
    seen = []
    ahead = ReadAhead(lambda: seen.append, [str(number) for number in range(100)])
    ahead.result("0")
    ahead.result("3")
    assert {"0", "3"} <= set(seen) <= set("0123456")
