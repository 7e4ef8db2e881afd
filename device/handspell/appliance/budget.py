"""Keeps the delay from a frame's delivery to its decision within a budget, at p95, by shedding work."""

import math
import re
from collections import deque
from pathlib import Path

BOARD_MODEL = Path("/proc/device-tree/model")
DEFAULT_MS = 50
# Estimates: untried on the boards themselves.
SLOWER_BOARDS_MS = {r"Pi (4|400|Compute Module 4)\b": 100, r"Pi (Zero 2|3|Compute Module 3)\b": 250}
MOST_SHED = 3  # See Tracker.shed, and Budget.admits for the last level.
WINDOW = 60
RECOVER_SECONDS = 10.0
HOT_CELSIUS, COOL_CELSIUS = 80, 75
_LATE_ALLOWED = WINDOW // 20
_ROOM_TO_RECOVER = 0.7


def budget_ms(setting: str | float) -> float:
    if not isinstance(setting, str):
        return setting
    model = BOARD_MODEL.read_text() if BOARD_MODEL.exists() else ""
    return next((ms for board, ms in SLOWER_BOARDS_MS.items() if re.search(board, model)), DEFAULT_MS)


class Budget:
    """`shed` is for the tracker. `behind` means that frames are late with nothing left to shed."""

    def __init__(self, milliseconds: float) -> None:
        self.milliseconds = milliseconds
        self.behind = False
        self.skipped = 0
        self._level = 0
        self._hot = False
        self._delays: deque[float] = deque(maxlen=WINDOW)
        self._works: deque[float] = deque(maxlen=WINDOW)
        self._changed_at = -math.inf
        self._just_skipped = False

    @property
    def shed(self) -> int:
        return max(self._level, int(self._hot))

    def feel(self, celsius: float | None) -> None:
        self._hot = celsius is not None and celsius >= (COOL_CELSIUS if self._hot else HOT_CELSIUS)

    def admits(self, delivered: float, now: float) -> bool:
        """False for a frame that has waited too long to be decided in time, if the next one could be."""
        spare = self.milliseconds - sorted(self._works)[len(self._works) * 9 // 10] if self.shed == MOST_SHED else 0
        self._just_skipped = not self._just_skipped and 0 < spare < 1000 * (now - delivered)
        self.skipped += self._just_skipped
        return not self._just_skipped

    def record(self, delivered: float, began: float, decided: float) -> None:
        self._works.append(1000 * (decided - began))
        self._delays.append(1000 * (decided - delivered))
        if self._too_many_over(self.milliseconds):
            self.behind = self.shed == MOST_SHED
            self._change(min(self.shed + 1, MOST_SHED), decided)
        elif self._level and len(self._delays) == WINDOW and decided - self._changed_at >= RECOVER_SECONDS:
            self.behind = False
            if not self._too_many_over(_ROOM_TO_RECOVER * self.milliseconds):
                self._change(self._level - 1, decided)

    def _too_many_over(self, milliseconds: float) -> bool:
        return sum(delay > milliseconds for delay in self._delays) > _LATE_ALLOWED

    def _change(self, level: int, now: float) -> None:
        self._level, self._changed_at = level, now
        self._delays.clear()  # Each level is judged by its own frames.
