"""Acts out ordinary signs that come near a built-in one, for its network to learn against."""

import numpy as np

from models.recipes.synthesis.choreography import Choreography, Key


def _repeat(moves: Choreography, first: Key, second: Key) -> None:
    random = moves.random
    beat = random.uniform(0.11, 0.35)
    moves.go(first, random.uniform(0.3, 0.6))
    for _ in range(random.integers(1, 4)):
        moves.go(second, beat)
        moves.go(first, beat)
    moves.go(second, beat)
    moves.wait(random.uniform(0, 0.4))


def beak(moves: Choreography) -> None:
    """As BIRD and TWENTY: the index finger alone closes on the thumb. In NO the middle finger goes with it."""
    random = moves.random
    opened = moves.upright(moves.one_of("llgg1")).moved(yaw=random.uniform(-90, 20), pitch=random.uniform(-5, 50))
    shut = opened.with_fingers(moves.form(moves.one_of("oof")), (1, 1, 0, 0, 0))
    _repeat(moves, opened.shaped_towards(shut, random.uniform(0, 0.5)), shut)


def grasp(moves: Choreography) -> None:
    """As MILK and BOY: all four fingers close, and the wrist does not nod."""
    random = moves.random
    first, second = tuple(moves.one_of(["5o", "bo", "co", "cs", "5s", "bm"]))
    opened = moves.upright(first).moved(yaw=random.uniform(-110, 20), pitch=random.uniform(-5, 40))
    _repeat(moves, opened, opened.shaped_towards(moves.form(second), 1))


def carried(moves: Choreography) -> None:
    """As SORRY, COLD and SAME: a sign's shape is moved sideways or turned, and neither nods nor closes."""
    random = moves.random
    hand = moves.upright(moves.one_of("ssaatyyiluvh")).moved(0, 0, 0, *random.uniform((-180, -10, -10), (10, 60, 80)))
    swing = moves.one_of([(random.uniform(0.4, 1.5), 0, 0, 0), (0, 0, 0, random.uniform(30, 90))])
    _repeat(moves, hand, hand.moved(*np.multiply(swing, moves.one_of([1, -1]))))


NEAR_MISSES = (beak, beak, grasp, carried)
