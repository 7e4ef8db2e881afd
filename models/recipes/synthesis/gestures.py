"""Acts out what is not spelling: ordinary signs, talk, and rest."""

from dataclasses import replace

import numpy as np

from handspell.spelling.classifier import NO_LETTER

from models.recipes.synthesis.choreography import Choreography, Key

# About as often as ASL's signs use them.
_SIGN_SHAPES = [*"bbbbb55555111ssaaccoo" * 2, *"defghiklmnpqrtuvwxyuvxfy3848", *[NO_LETTER] * 4]
_OPENING_AND_CLOSING = ["5o", "5s", "5a", "1x", "cs", "co", "lg", "s1", "85", "3n", "vx", "bm", "5e", "su", "f5", "b5"]
_TRAVEL, _TWIST = np.array([1.1, 1.0, 0.15, 25, 25, 20]), np.array([0.15, 0.15, 0.03, 60, 40, 30])


def sign(moves: Choreography, may_be_no: bool = True) -> None:
    """A shape or two at any angle, held briefly at each end of a stroke, a tap, a shake, a twist or a circle."""
    random = moves.random
    slowness = random.lognormal(0.1, 0.3)
    changes = random.random() < 0.3
    shapes = (
        moves.one_of(_OPENING_AND_CLOSING)[:: moves.one_of([1, -1])] if changes else [moves.one_of(_SIGN_SHAPES)] * 2
    )
    if shapes in ("3n", "n3") and not may_be_no:
        return sign(moves, may_be_no)
    faces_out = random.random() < 0.2
    turn = random.normal(0, 15, 3) if faces_out else random.uniform((-200, -10, -10), (-20, 90, 95))
    if not faces_out and random.random() < 0.3:  # palm down
        turn = random.uniform((-40, 50, 0), (20, 100, 70))
    start = moves.upright(shapes[0]).moved(*random.normal(0, (0.8, 0.8, 0.1)), *turn)
    swing = random.normal(0, moves.one_of([_TRAVEL, _TRAVEL, _TWIST]))
    repeats = moves.one_of([0, 0, 1, 1, 2, 3] if not faces_out else [0, 1, 2, 2, 3, 4])
    swing *= max(1.2 / np.abs(swing / _TRAVEL).max(), 1) * (random.uniform(0.14, 0.8) if repeats else 1)
    end = start.moved(*swing)
    if changes:
        end = replace(end, shape=moves.form(shapes[1]).shape)
    moves.go(start, random.uniform(0.3, 0.6) * slowness)
    moves.wait(random.uniform(0, 0.2) * slowness)
    beat = (random.uniform(0.11, 0.26) if repeats else random.uniform(0.2, 0.55)) * slowness
    aside = np.array([-swing[1], swing[0], 0, 0, 0, 0]) * moves.one_of([0, 0, random.normal(0, 0.5)])
    for number in range(2 * repeats + 1):
        side = (-1) ** number
        moves.go(start.moved(*swing / 2 + side * aside).shaped_towards(end, 0.5), beat / 2, stop=False)
        moves.go(start if number % 2 else end, beat / 2, stop=not aside.any() or number == 2 * repeats)
    moves.wait(random.uniform(0, moves.one_of([0.3, 0.8, 0.8 if faces_out else 1.6])) * slowness)


def gesture(moves: Choreography) -> None:
    """Any shape, wagging, nodding or wandering, as in talk and waving."""
    random = moves.random
    labels = [*"abcdefgklorsuvwxy1", *"5b1" * 3, *[NO_LETTER] * 8]
    key = moves.form(moves.one_of(labels)).moved(*random.normal(0, (0.8, 0.8, 0.1, 45, 25, 35)))
    moves.go(key, random.uniform(0.25, 0.6))
    if random.random() < 0.5:
        swing = random.normal(0, (0.45, 0.45, 0.06, 18, 25, 18)) * random.choice([0.3, 1.3], 6)
        swing *= max(1, 1 / np.abs(swing / (0.25, 0.2, 0.08, 30, 16, 14)).max())
        beat = random.uniform(0.12, 0.4)
        for turn in range(random.integers(4, 8)):
            moves.go(key.moved(*swing * (-1) ** turn), beat * random.uniform(0.85, 1.15))
    else:
        for _ in range(random.integers(2, 6)):
            if random.random() < 0.2:
                key = replace(key, shape=moves.form(moves.one_of(labels)).shape)
            moves.go(key.moved(*random.normal(0, (1.3, 1.1, 0.12, 30, 25, 25))), random.uniform(0.18, 0.55))


def rest(moves: Choreography, key: Key | None = None) -> None:
    """A hand that hangs, lies on the desk or holds something, and fidgets."""
    random = moves.random
    key = key or moves.form(NO_LETTER)
    moves.go(key, random.uniform(0.3, 0.7))
    for _ in range(random.integers(1, 5)):
        fidget = key.moved(*random.normal(0, (0.2, 0.15, 0.02, 8, 8, 8)) * random.random())
        moves.go(fidget.shaped_towards(moves.form(NO_LETTER), random.uniform(0, 0.4)), random.uniform(0.2, 1.2))
