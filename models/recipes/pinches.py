"""Acts out NO as fluent signers make it: small, with the fingers kept straight and the thumb rising to meet them."""

from dataclasses import replace

import numpy as np

from models.recipes.synthesis.choreography import Choreography

_THUMB_JOINTS, _THUMB_TIP, _INDEX_PAD = slice(2, 5), 4, slice(7, 9)
# How far each of the thumb's joints goes with its tip.
_THUMB_SHARES = np.array([0.25, 0.6, 1])[:, None]


def pinch(moves: Choreography, both_fingers: bool) -> None:
    """With the index finger alone it is BIRD."""
    random = moves.random
    opened = moves.upright(moves.one_of("uuh3" if both_fingers else "l1"))
    opened = opened.with_fingers(moves.form(moves.one_of("33llc")), (1, 0, 0, 0, 0))
    opened = opened.moved(yaw=random.uniform(-90, 20), pitch=random.uniform(-10, 30), roll=random.normal(0, 8))
    bend = random.uniform(0.35, 0.9)
    shape = opened.with_fingers(moves.form("o"), (bend, bend, bend * both_fingers, 0, 0)).shape
    shape[_THUMB_JOINTS] += _THUMB_SHARES * (shape[_INDEX_PAD].mean(0) - shape[_THUMB_TIP]) * random.uniform(0.6, 1)
    shut = replace(opened, shape=shape)
    # It opens wide only to begin with, and the thumb least of all after that.
    again = shut.with_fingers(opened, (random.uniform(0.25, 1), *[random.uniform(0.55, 1)] * 4))
    wide = opened.with_fingers(moves.form("3" if both_fingers else "l"), [random.random()] * 5)
    beat = random.uniform(0.09, 0.26)
    moves.go(wide.moved(*random.normal(0, (0.2, 0.3, 0.03, 10, 8, 10))), 0)
    moves.wait(random.uniform(0, 0.15))
    moves.go(shut, beat)
    drift = random.normal(0, (0.15, 0.12, 0.02, 6, 5, 5))  # The arm does not stop for it.
    for tap in range(1, random.integers(2, 5)):
        moves.go(again.moved(*drift * (tap - 0.5)), beat * random.uniform(0.8, 1.5))
        moves.go(shut.moved(*drift * tap), beat)
    moves.wait(random.uniform(0, 0.2))
