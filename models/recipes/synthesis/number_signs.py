"""Acts out the numbers that are more than a still shape, from a signer's own digits and letters."""

from dataclasses import replace

import numpy as np

from handspell.spelling.numerals import NUMBER_SIGNS

from models.recipes.synthesis.choreography import Choreography, Key

ALONE = "#"  # before a digit that is a whole number: up to 5 the palm faces in, and from 6 the fingertips tap
# Ordinary signs that differ from these only in where they are made, which the decoder cannot see.
LIKE_OTHER_SIGNS = ("10", "11", "20", "22", "33", "44", "55")

Strokes = list[tuple[Key, float]]  # each key, and the beats that it takes to reach. The first is where the sign starts.


def signs_of(number: str, random: np.random.Generator) -> list[str]:
    """One way to sign a string of digits: as a whole number if it is short, or in ones and pairs."""
    digit = number[0]
    if len(number) == 1:
        return [ALONE * (random.random() < (0.65 if "1" <= digit <= "5" else 0.4 * (digit != "0"))) + digit]
    if digit != "0" and number[1:] in ("00", "000") and random.random() < 0.8:
        return [digit, "c" if number[1:] == "00" and random.random() < 0.55 else number[1:]]
    in_pairs = random.random() < {2: 0.85, 3: 0.3, 4: 0.5}.get(len(number), 0.12)
    if not in_pairs:
        return list(number)
    odd = len(number) % 2
    pairs = (number[start : start + 2] for start in range(odd, len(number), 2))
    return [*number[:odd], *(sign for pair in pairs for sign in _pair(pair, random))]


def _pair(pair: str, random: np.random.Generator) -> list[str]:
    if pair[0] == "2" and pair[1] not in "02" and (pair not in NUMBER_SIGNS or random.random() < 0.35):
        return ["l", pair[1]]
    return [pair] if pair in NUMBER_SIGNS and pair != "00" else list(pair)


def is_number_sign(sign: str) -> bool:
    return len(sign) > 1


def strokes_of(sign: str, moves: Choreography) -> Strokes:
    """They start from the place (0, 0), but for a hundred or a thousand, which go on from the last digit."""
    digit = sign[-1]
    if sign[0] == ALONE:
        return [(_palm_in(moves, digit), 0)] if digit <= "5" else _tapped(moves, digit)
    if sign in ("00", "000"):
        return _hundred(moves) if sign == "00" else _thousand(moves)
    if sign == "10":
        return _shaken(moves, _thumb_up(moves))
    if sign[0] == "1":
        return _flicked(moves, digit) if digit <= "2" else _bent(moves, digit) if digit <= "5" else _teen(moves, digit)
    return _bounced(moves, digit) if sign[0] == digit else _twenty(moves, digit)


def _palm_out(moves: Choreography, sign: str) -> Key:
    return moves.upright(sign).moved(0, 0, 0, *moves.random.normal((-12, 15, 0), (16, 12, 10)))


def _palm_in(moves: Choreography, sign: str) -> Key:
    random = moves.random
    tilt = moves.one_of([random.uniform(-10, 30), random.uniform(0, 60)])
    return moves.upright(sign).moved(yaw=-random.uniform(125, 195), pitch=tilt, roll=random.uniform(-5, 40))


def _thumb_up(moves: Choreography) -> Key:
    """From the knuckles towards the camera, to the back of the fist towards it."""
    random = moves.random
    fist = moves.upright("a").with_fingers(moves.form(moves.one_of("yl3")), [random.uniform(0.4, 1), 0, 0, 0, 0])
    across = random.random()
    return fist.moved(
        yaw=-85 - 90 * across, pitch=random.uniform(25, 80) * (1 - across), roll=random.uniform(20, 75) * across
    )


def _repeated(moves: Choreography, first: Key, second: Key, least: int = 2) -> Strokes:
    """Each return is smaller than the first stroke."""
    random = moves.random
    back = second.towards(first, random.uniform(0.45, 1))
    return [(first, 0), (second, 1), *[(back, 1), (second, 1)] * (moves.one_of([least, 2, 2, 2, 3]) - 1)]


def _shaken(moves: Choreography, key: Key) -> Strokes:
    random = moves.random
    if random.random() < 0.4:  # The forearm twists, many times, between facing the camera and side-on.
        facing = replace(moves.upright("a"), shape=key.shape).moved(0, 0, 0, *random.normal((-20, 15, 5), 14))
        side_on = facing.moved(yaw=-random.uniform(35, 90), pitch=random.uniform(0, 25), roll=random.uniform(0, 35))
        return [(facing, 0), *[(side_on, 0.9), (facing, 0.9)] * random.integers(2, 5)][: moves.one_of([None, -1])]
    swing = random.normal((0, 0, 0, 0, 0, -35), (0.1, 0.05, 0.02, 25, 10, 12)) * random.uniform(0.6, 1.3)
    return _repeated(moves, key.moved(*-swing / 2), key.moved(*swing / 2), least=1)


def _tapped(moves: Choreography, digit: str) -> Strokes:
    key, finger = _palm_out(moves, digit), np.arange(5) == 10 - int(digit)
    apart = moves.random.uniform(0.2, 0.55) * (finger + 0.5 * (np.arange(5) == 0))
    return _repeated(moves, key.with_fingers(moves.form("5"), apart), key)


def _flicked(moves: Choreography, digit: str) -> Strokes:
    key = _palm_in(moves, digit)
    shut = key.shaped_towards(moves.form(moves.one_of("ssatn")), moves.random.uniform(0.7, 1))
    return _repeated(moves, shut, key.moved(0, -moves.random.uniform(0, 0.15)))


def _bent(moves: Choreography, digit: str) -> Strokes:
    random, key = moves.random, _palm_in(moves, digit)
    if random.random() < 0.5:  # The fingers are held together.
        key = key.with_fingers(moves.form("u" if digit == "3" else "b"), [0, 1, 1, 1, 1])
    shut = key.with_fingers(moves.form(moves.one_of("aasom")), np.array([0, 1, 1, 1, 1]) * random.uniform(0.55, 1))
    return _repeated(moves, key, shut) + [(key, 1)] * (random.random() < 0.6)


def _teen(moves: Choreography, digit: str) -> Strokes:
    """Ten, turning out into the digit; or the digit, twisted to and fro."""
    random, key = moves.random, _palm_out(moves, digit)
    if random.random() < 0.6:
        return [(_thumb_up(moves), 0), (key.moved(-random.uniform(0, 1.2), random.normal(0, 0.2)), 1.6)]
    turned_in = key.moved(yaw=-random.uniform(45, 140), roll=random.uniform(0, 25))
    return _repeated(moves, turned_in, key)


def _bounced(moves: Choreography, digit: str) -> Strokes:
    """Palm down, it lands twice, the second time further out."""
    random = moves.random
    key = moves.upright(digit).shaped_towards(moves.form(moves.one_of("pqmc")), random.uniform(0, 0.35))
    across, down = random.uniform(0, 80), random.uniform(35, 95)
    first = key.moved(yaw=-across, pitch=down * (1 - across / 250), roll=0.7 * across)
    if random.random() < 0.25:  # Or it starts upright, and falls forward.
        first = key
    second = key.moved(-random.uniform(0.8, 2.4), random.normal(0.1, 0.25), pitch=down, roll=-random.uniform(0, 35))
    return [
        (first, 0),
        (first.towards(second, 0.5).moved(0, -random.uniform(0, 0.6), pitch=-random.uniform(0, 25)), 0.9),
        (second, 0.9),
    ]


def _twenty(moves: Choreography, digit: str) -> Strokes:
    random = moves.random
    if digit == "0":  # The thumb and index finger pinch.
        key = _palm_out(moves, "l").moved(0, 0, 0, *random.uniform((-55, 0, -5), (10, 45, 20)))
        shut = key.with_fingers(moves.form(moves.one_of("oofx")), [1, 1, 0, 0, 0])
        return _repeated(moves, key.shaped_towards(shut, random.uniform(0, 0.55)), shut, least=1)
    if digit == "1":  # An L, pointing forward, whose thumb bends.
        key = moves.upright("l").moved(0, 0, 0, *random.uniform((-175, 0, 0), (-30, 70, 55)))
        return _repeated(
            moves, key, key.with_fingers(moves.form(moves.one_of("1ax")), [random.uniform(0.5, 1), 0, 0, 0, 0])
        )
    key = _palm_out(moves, digit).moved(pitch=random.uniform(0, 35))  # The middle finger wags.
    return _repeated(
        moves, key, key.with_fingers(moves.form(moves.one_of("88o")), [0, 0, random.uniform(0.55, 1), 0, 0])
    )


def _hundred(moves: Choreography) -> Strokes:
    """The digit's fingers crook, as the hand draws back."""
    random, key = moves.random, moves.keys[-1]
    straight = np.linalg.norm(key.shape[4::4] - key.shape[0], axis=1) > 1.35
    hooked = moves.form("e" if straight[2:].any() else moves.one_of("exx"))
    crooked = key.with_fingers(hooked, straight * (0.3, 1, 1, 1, 1) * random.uniform(0.6, 1))
    return _repeated(moves, key, crooked.moved(*random.normal((-0.15, 0, -0.08), (0.2, 0.12, 0.05))), least=1)


def _thousand(moves: Choreography) -> Strokes:
    """A bent hand comes down on the other palm."""
    random, key = moves.random, moves.keys[-1]
    bent = moves.upright("b").shaped_towards(moves.form(moves.one_of("mco")), random.uniform(0.3, 0.8))
    bent = replace(bent, place=key.place).moved(
        *random.uniform((0.3, 0, 0, -110, 10, 20), (1.8, 1.5, 0.05, -40, 60, 80))
    )
    return [(key, 0), (bent, 1.8)]
