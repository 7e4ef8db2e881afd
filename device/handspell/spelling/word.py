"""One word in the making, and when it is over."""

import math

import numpy as np

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.holds import Hold, Holds, Moment
from handspell.spelling.movement import HOLD, REST, WIPE, J
from handspell.spelling.slots import Slot, pace_of, slots_of

LOWERED_PALMS = 1.6
LOWERED_SECONDS = 0.3  # J, P and Q dip for less
RELAXED_SECONDS = 0.45
MAX_PIECES = 120
_REWORK_SECONDS = 0.2
_YOUNG_SECONDS = 0.15


class WordInProgress:
    def __init__(self, labels: list[str], usual_pace: float | None = None, still_held: Hold | None = None) -> None:
        """`still_held` is the shape that ended the word before. It is no part of this one, however long it lasts."""
        self.slots: list[Slot] = []
        self.usual_pace = usual_pace
        self._labels = labels
        self._holds = Holds(still_held)
        self._deletes = [still_held.end] if still_held else []
        self._place: np.ndarray | None = None  # the state of the lowest recent letter
        self._reworked = -math.inf
        self._idle = self._low = 0.0
        self._lowered_at = math.inf

    def add(self, moment: Moment) -> bool:
        """Whether the slots were worked out again. That is done often only while a letter is new."""
        holds, count = self._holds, len(self._holds.pieces)
        holds.add(moment)
        self._watch_posture(moment)
        due = bool(holds.pieces) and moment.time - self._reworked > _REWORK_SECONDS
        if self.has_new_hold(moment.time) or due or count != len(holds.pieces):
            self._reworked = moment.time
            self._rework(forming=holds.open)
            return True
        return False

    def has_new_hold(self, seconds: float) -> bool:
        return self._holds.open and seconds - self._holds.pieces[-1].start < _YOUNG_SECONDS

    def delete_letter(self, seconds: float) -> None:
        self._deletes.append(seconds)
        self._rework(forming=self._holds.open)

    def forget(self, since: float) -> None:
        """Drops what was held after a time, because it was a sign. The next shape is a new letter."""
        self._holds.cut(since)
        self._idle = 0.0
        self._rework(forming=False)

    def close(self) -> None:
        self._rework(forming=False)
        if self._low > LOWERED_SECONDS:
            self.slots = [slot for slot in self.slots if slot.hold.start < self._lowered_at]

    @property
    def held(self) -> Hold | None:
        last = self._holds.pieces[-1] if self._holds.open else None
        return last if last and last.kind == HOLD else None

    @property
    def movement(self) -> float:
        """Seconds of gesturing, rising and falling."""
        return float(sum(piece.gap[REST] for piece in self._holds.pieces) + self._holds.gap[REST])

    def movement_between(self, slots: list[Slot]) -> float:
        starts = [slot.hold.start for slot in slots] or [0.0]
        return float(sum(piece.gap[REST] for piece in self._holds.pieces if starts[0] < piece.start <= starts[-1]))

    def drop(self, state: np.ndarray) -> float:
        """How many palms a hand is below where this word is being spelled."""
        return 0.0 if self._place is None else float((state[1] - self._place[1]) / self._place[2])

    def is_over(self, seconds: float) -> bool:
        """The hand has lowered, or relaxed, or held one shape far beyond this signer's pace."""
        pace = pace_of(self.slots)
        slowness = min(pace or (self.slots[0].hold.weight if self.slots else 0), 3)
        if self._low > LOWERED_SECONDS + 0.05 * slowness or self._idle > RELAXED_SECONDS + 0.3 * slowness:
            return True
        if len(self._holds.pieces) > MAX_PIECES:
            return True
        held, last = self.held, self.slots[-1].hold if self.slots else None
        if not held or not last or max(self._deletes, default=-math.inf) > last.start:
            return False
        wipes = (piece.end for piece in self._holds.pieces if piece.kind == WIPE)
        return seconds - max([last.start if last.kind == HOLD else last.end, *wipes]) > self._long_hold(pace)

    def _may_be_tracing_j(self) -> bool:
        if not self.slots or self._labels[(last := self.slots[-1].hold).label] != "i":
            return False
        later = [piece for piece in self._holds.pieces if piece.start > last.start]
        return bool(self._holds.gap[J] + sum(piece.gap[J] + piece.weight * (piece.kind == J) for piece in later) > 0.02)

    def _long_hold(self, pace: float | None) -> float:
        if pace is None:  # A first letter is often held while the signer thinks.
            return max(2.0, 3.5 * self.usual_pace) if self.usual_pace else 6.0
        return max(1.0, 2.6 * pace) if len(self.slots) > 2 else max(1.3, 3 * pace)

    def _rework(self, forming: bool) -> None:
        self.slots = slots_of(self._holds.pieces, self._labels, self._deletes, forming)
        if not self._low:
            self._place = max((slot.hold.state for slot in self.slots[-3:]), key=lambda state: state[1], default=None)

    def _watch_posture(self, moment: Moment) -> None:
        holding = self.held is not None
        tracing = self._holds.open and not holding
        shape = self._labels[int(moment.shapes.argmax())]
        # A quick J can look like a hand that drops.
        seconds = moment.seconds * (0.5 if not holding and self._may_be_tracing_j() else 1)
        if tracing:
            self._idle = 0.0
        elif holding and shape not in (NO_LETTER, "5"):
            self._idle = max(self._idle - 2 * moment.seconds, 0.0)
        else:
            # An open hand may yet be a 5, or the start of a wipe.
            resting = (0.6 if shape == "5" else 1.0) if holding else 0.3 + 0.7 * float(moment.phases[REST])
            self._idle += seconds * resting
        if self.drop(moment.state) > LOWERED_PALMS + (shape in ("p", "q")) and not tracing:
            self._lowered_at = self._lowered_at if self._low else moment.time
            self._low += seconds
        else:
            self._low = 0.0
