"""The stretches in which a shape is held. They show a letter before the decoder gives it, and time the letters."""

import math
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from handspell.spelling.decoder import TAP_AGES, Step
from handspell.spelling.ticks import STEP

_SAME_SHAPE = 0.5  # overlap of two sets of chances, which is 1 if they are the same
_SHIFT_SECONDS = 0.7


@dataclass(eq=False)
class Hold:
    start: float
    end: float
    steps: int
    totals: np.ndarray  # of the classifier's chances
    since: float  # when the shape was taken, which is earlier if the hand only shifted
    clear_seconds: float = 0.0  # each counted by how sure its shape is

    @property
    def label(self) -> int:
        return int(self.totals.argmax())

    @property
    def chances(self) -> np.ndarray:
        return self.totals / self.steps


class Holds:
    def __init__(self, going_on: Hold | None = None) -> None:
        self.all = [going_on] if going_on else []
        self.current = going_on

    def add(self, step: Step) -> None:
        if step.holding < 0.5:
            self.current = None
            return
        last = self.all[-1] if self.all else None
        same = last is not None and np.sqrt(last.chances * step.chances).sum() >= _SAME_SHAPE
        if not self.current or not same:
            start = step.time - STEP
            since = last.since if last and same and start - last.end < _SHIFT_SECONDS else start
            self.current = Hold(start, step.time, 0, np.zeros_like(step.chances), since)
            self.all.append(self.current)
        hold = self.current
        hold.end, hold.steps, hold.totals = step.time, hold.steps + 1, hold.totals + step.chances
        # The decoder needs a step to see that a hold has begun.
        hold.clear_seconds += STEP * (1 + (hold.steps == 1)) * float(step.chances.max()) ** 2

    def evened(self, times: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """With a long hold's mean chances throughout it. The decoder sees only a hold's end, when the hand tires."""
        earliest = min(times[0], times[-1])
        for hold in takewhile(lambda hold: hold.end >= earliest, reversed(self.all)):
            if hold.end - hold.start > TAP_AGES[-1]:
                chances = np.where(((times >= hold.start) & (times <= hold.end))[:, None], hold.chances, chances)
        return chances

    def nearest(self, time: float) -> Hold | None:
        """The one that a letter made at this time was held in. A quick letter has none."""
        distance, _, hold = min(
            ((max(hold.start - time, time - hold.end), number, hold) for number, hold in enumerate(self.all)),
            default=(math.inf, 0, None),
        )
        return hold if distance < STEP else None
