import dataclasses

import pytest
from fakes import wait_for

from handspell.appliance import budget
from handspell.appliance.budget import Budget, budget_ms
from handspell.appliance.oled import screen_for
from handspell.appliance.settings import parse_settings


def states(kept, delays, start=0):
    """Each state that it passes through, given one delay a frame at 30 fps."""
    seen = [(kept.shed, kept.behind)]
    for n, delay in enumerate(delays):
        kept.record(start + n / 30, start + n / 30, start + n / 30 + delay / 1000)
        if (kept.shed, kept.behind) != seen[-1]:
            seen.append((kept.shed, kept.behind))
    return seen


def test_one_late_frame_in_twenty_sheds_nothing():
    assert states(Budget(50), ([10] * 19 + [400]) * 50) == [(0, False)]


def test_sheds_in_order_gives_notice_and_recovers():
    kept = Budget(50)
    assert states(kept, [70] * 30) == [(0, False), (1, False), (2, False), (3, False), (3, True)]
    assert states(kept, [45] * 900, start=1) == [(3, True), (3, False)]
    assert states(kept, [10] * 1200, start=31) == [(3, False), (2, False), (1, False), (0, False)]


def delays_at_30_fps(kept, work):
    """Each frame takes `work` seconds, and only the newest is read."""
    now, delays = 0.0, []
    for number in range(300):
        delivered = number / 30
        if delivered + 1 / 30 > now and kept.admits(delivered, began := max(now, delivered)):
            now = began + work
            kept.record(delivered, began, now)
            delays.append(1000 * (now - delivered))
    return delays


def test_frames_that_waited_too_long_are_skipped_only_where_that_keeps_the_budget():
    delays = delays_at_30_fps(kept := Budget(50), 0.040)
    assert max(delays[:20]) > 50 >= max(delays[-100:])
    assert len(delays) > 200 and kept.skipped and not kept.behind
    for work in (0.020, 0.060):
        delays_at_30_fps(kept := Budget(50), work)
        assert (kept.skipped, kept.behind) == (0, work > 0.05)


def test_two_frames_in_a_row_are_never_skipped():
    delays_at_30_fps(kept := Budget(50), 0.040)
    admitted = [kept.admits(0, 1) for _ in range(6)]
    assert admitted.count(False) == 3 and admitted[:2] == admitted[2:4] == admitted[4:]


def test_heat_sheds_until_the_board_has_cooled():
    kept, levels = Budget(50), []
    for celsius in (None, 78, 81, 78, 70):
        kept.feel(celsius)
        levels.append(kept.shed)
    assert levels == [0, 0, 1, 1, 0]


@pytest.mark.parametrize(
    ("model", "expected"), [("5 Model B Rev 1.4", 50), ("4 Model B Rev 1.5", 100), ("Zero 2 W Rev 1.0", 250)]
)
def test_slower_boards_get_longer_unless_it_is_set(tmp_path, monkeypatch, model, expected):
    monkeypatch.setattr(budget, "BOARD_MODEL", tmp_path / "model")
    budget.BOARD_MODEL.write_text(f"Raspberry Pi {model}\0")
    assert budget_ms(parse_settings('[latency]\nbudget_ms = "Auto"').latency.budget_ms) == expected
    assert budget_ms(parse_settings("[latency]\nbudget_ms = 70").latency.budget_ms) == 70


def test_the_service_sheds_says_so_and_recovers(box, monkeypatch, caplog):
    monkeypatch.setattr(budget, "RECOVER_SECONDS", 0)
    monkeypatch.setattr(budget, "WINDOW", 5)
    service = box.boot(real_reader=True, always=True).service
    service.budget.milliseconds = 0
    wait_for(lambda: box.status.slow)
    assert service.tutor.reader.tracker.shed == budget.MOST_SHED and "Cannot keep up" in caplog.text
    assert screen_for(dataclasses.replace(box.status, hint=None, faults={})).note == "cannot keep up"
    service.budget.milliseconds = 60_000
    wait_for(lambda: not box.status.slow and service.tutor.reader.tracker.shed == 0)
