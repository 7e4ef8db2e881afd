import dataclasses

import pytest
from fakes import wait_for

from handspell.appliance import budget
from handspell.appliance.budget import Budget, budget_ms
from handspell.appliance.panel import screen_for
from handspell.appliance.settings import parse_settings


def states(kept, delays, start=0):
    """Each state that it passes through, given one delay a frame at 30 fps."""
    seen = [(kept.shed, kept.behind)]
    for n, delay in enumerate(delays):
        kept.record(start + n / 30, start + n / 30 + delay / 1000)
        if (kept.shed, kept.behind) != seen[-1]:
            seen.append((kept.shed, kept.behind))
    return seen


def test_one_late_frame_in_twenty_sheds_nothing():
    assert states(Budget(50), ([10] * 19 + [400]) * 50) == [(0, False)]


def test_sheds_in_order_gives_notice_and_recovers():
    kept = Budget(50)
    assert states(kept, [70] * 30) == [(0, False), (1, False), (2, False), (2, True)]
    assert states(kept, [45] * 900, start=1) == [(2, True), (2, False)]
    assert states(kept, [10] * 900, start=31) == [(2, False), (1, False), (0, False)]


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
    assert service.tutor.tracker.shed == 2 and "Cannot keep up" in caplog.text
    assert screen_for(dataclasses.replace(box.status, hint=None, faults={})).note == "cannot keep up"
    service.budget.milliseconds = 60_000
    wait_for(lambda: not box.status.slow and service.tutor.tracker.shed == 0)
