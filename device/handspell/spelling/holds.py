"""Cuts the stream of frames into holds and strokes. It cuts too often: slots.py joins and drops the pieces."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from handspell.spelling.classifier import log_softmax
from handspell.spelling.movement import AGAIN, BETWEEN, HOLD, PHASES, REST, WIPE, J, Z

MIN_HOLD_CHANCE = 0.25
REST_SHARE = 0.25
MIN_AGAIN_CHANCE = 0.4
MIN_STROKE_CHANCE = 0.35
SAME_SHAPE_OVERLAP = 0.6
UNSEEN_SECONDS = 0.15  # A change of letter fits between frames that are further apart than this.
BRIEF = 0.07  # a weight too small to mean much
TRAVEL = len(PHASES)  # A gap is the seconds of each phase, and then the palms that the hand travelled.
_NO_GAP = np.zeros(TRAVEL + 1)


@dataclass(frozen=True)
class Moment:
    time: float
    seconds: float  # how much time this frame stands for
    shapes: np.ndarray  # log probability of each of the classifier's labels
    phases: np.ndarray  # probability of each of PHASES
    state: np.ndarray  # see movement.states_of


@dataclass(frozen=True, eq=False)
class Hold:
    kind: int  # HOLD, J, Z or WIPE
    start: float
    end: float
    weight: float  # seconds, each counted by how sure its phase is
    evidence: np.ndarray  # weighted sum of the frames' log probabilities
    states: np.ndarray  # weighted sum of the frames' states
    path: tuple[np.ndarray, ...]  # each frame's state, for a stroke
    gap: np.ndarray  # since the hold before
    unseen: float = 0.0  # seconds by which sparse frames may have cut it short

    @cached_property
    def shapes(self) -> np.ndarray:
        return log_softmax(self.evidence / self.weight)

    @cached_property
    def label(self) -> int:
        return int(self.evidence.argmax())

    @cached_property
    def clarity(self) -> float:
        """The probability of its likeliest shape."""
        return math.exp(self.shapes.max())

    @cached_property
    def state(self) -> np.ndarray:
        return self.states / self.weight

    def joined(self, later: "Hold") -> "Hold":
        sums = self.weight + later.weight, self.evidence + later.evidence, self.states + later.states
        return Hold(self.kind, self.start, later.end, *sums, self.path + later.path, self.gap, self.unseen)


def overlap(a: np.ndarray, b: np.ndarray) -> float:
    """1 for the same log probabilities, 0 for two shapes with nothing in common."""
    return float(np.exp((a + b) / 2).sum())


class Holds:
    def __init__(self, going_on: Hold | None = None) -> None:
        self.pieces = [replace(going_on, gap=_NO_GAP)] if going_on else []
        self.open = going_on is not None  # whether the last piece is still going on
        self.gap = _NO_GAP
        self._state: np.ndarray | None = None

    def cut(self, since: float) -> None:
        self.pieces = [piece for piece in self.pieces if piece.end <= since]
        self.open, self.gap = False, np.eye(len(_NO_GAP))[AGAIN]

    def add(self, moment: Moment) -> None:
        before, self._state = self._state, moment.state
        phases = moment.phases.tolist()
        # A clear letter may be made on the move, above all the first, while the hand is still rising.
        phases[HOLD] += REST_SHARE * phases[REST] * math.exp(2 * moment.shapes.max())
        kind = _kind_of(phases)
        if kind is None:
            travel = 0 if before is None else math.dist(moment.state[:2], before[:2]) / before[2]
            self.gap = self.gap + np.array([*moment.phases * moment.seconds, travel])
            self.open = False
            return
        weight = phases[kind] * moment.seconds
        start, state = moment.time, moment.state
        path = () if kind == HOLD else (state,)
        piece = Hold(
            kind, start, start + moment.seconds, weight, moment.shapes * weight, state * weight, path, self.gap
        )
        last = self.pieces[-1] if self.open else None
        if last and last.kind == kind and (kind != HOLD or overlap(last.shapes, moment.shapes) > SAME_SHAPE_OVERLAP):
            self.pieces[-1] = last.joined(piece)
        else:
            if moment.seconds > UNSEEN_SECONDS:
                unseen = moment.seconds - UNSEEN_SECONDS / 2
                piece = replace(piece, unseen=unseen, gap=np.eye(len(_NO_GAP))[BETWEEN] * unseen if last else self.gap)
            self.pieces.append(piece)
            self.open, self.gap = True, _NO_GAP


def _kind_of(phases: list[float]) -> int | None:
    stroke = max((J, Z, WIPE), key=phases.__getitem__)
    if phases[stroke] > max(MIN_STROKE_CHANCE, phases[HOLD], phases[AGAIN]):
        return stroke
    return HOLD if phases[HOLD] > MIN_HOLD_CHANCE and phases[AGAIN] < MIN_AGAIN_CHANCE else None
