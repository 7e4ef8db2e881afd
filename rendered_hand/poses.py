"""The handshapes of ASL fingerspelling, as joint angles of a right hand. rig.py says what each angle means."""

import numpy as np

Digit = tuple[float, float, float, float, float]  # bend, spread, roll, middle, end


def _finger(bend: float, middle: float, end: float, spread: float = 0) -> Digit:
    return bend, spread, 0, middle, end


def _up(spread: float) -> Digit:
    return _finger(2, 3, 2, spread)


def _pose(
    thumb: Digit, *fingers: Digit, turn: float = 8, tilt: float = 4, lean: float = 0, x: float = 0, y: float = 0
) -> np.ndarray:
    pose = np.array([thumb, *fingers, (turn, tilt, lean, x, y)], float)
    pose.flags.writeable = False
    return pose


# Index, middle, ring and little finger.
_FLAT = _up(-4), _up(-1), _up(2), _up(4)
_SPREAD = _up(10), _up(0), _up(-11), _up(-24)
_FIST = _finger(82, 105, 60, -4), _finger(84, 105, 60), _finger(86, 105, 60, 2), _finger(86, 100, 60, 6)
_ON_PALM = _finger(89, 108, 35, -4), _finger(89, 108, 35), _finger(89, 108, 35, 2), _finger(89, 106, 35, 7)
_HELD = _FIST[0], _finger(68, 105, 40, 2), _finger(66, 105, 40, 6), _finger(66, 98, 40, 14)
_CURVED = _finger(22, 48, 25, -3), _finger(22, 50, 27), _finger(20, 48, 25, 2), _finger(14, 40, 25, 5)
_ROUND = _finger(46, 70, 42, -3), _finger(48, 72, 42, 2), _finger(46, 70, 42, 7), _finger(40, 60, 42, 14)
_GRIP = _finger(35, 60, 35), _finger(38, 62, 35), _finger(38, 62, 35), _finger(35, 58, 35)
_CLAW = _finger(22, 112, 62, -4), _finger(24, 112, 62), _finger(20, 112, 62, 2), _finger(12, 105, 62, 7)
_OVER_THUMB = _finger(58, 92, 28, -5), _finger(60, 94, 28), _finger(56, 94, 28, 3)

_THUMB_OUT = (10, 52, -60, -12, -14)
_THUMB_ON_RING = (30, 7, -75, 40, 47)
_THUMB_ON_MIDDLE = (50, 18, -102, 45, 63)
_THUMB_BETWEEN = (11, 2, -75, 13, 9)
_THUMB_BY_INDEX = (15, 32, -75, 20, 8)
_K = _THUMB_BETWEEN, _up(8), _finger(42, 6, 3, -10), *_FIST[2:]
_G = _THUMB_BY_INDEX, _finger(32, 5, 3), *_FIST[1:]

POSES = {
    "a": _pose((14, 32, -75, 29, -6), *_ON_PALM),
    "b": _pose((11, 9, -75, 54, 67), *_FLAT),
    "c": _pose((68, 22, -125, 22, 24), *_CURVED, turn=75, lean=-6),
    "d": _pose((40, 16, -80, 40, 50), _up(0), *_ROUND[1:], turn=40),
    "e": _pose((16, 3, -75, 65, 75), *_CLAW),
    "f": _pose((39, 30, -75, 36, 46), _finger(48, 62, 32), _up(2), _up(-9), _up(-20), turn=22),
    "g": _pose(*_G, turn=151, lean=71, x=-6, y=5),
    "h": _pose(_THUMB_ON_RING, _finger(18, 3, 2, -4), _finger(16, 3, 2, 2), *_HELD[2:], turn=165, lean=75, x=-6, y=5),
    "i": _pose(_THUMB_ON_MIDDLE, *_FIST[:3], _up(-6)),
    "k": _pose(*_K, turn=-4),
    "l": _pose((6, 62, -55, -16, -14), _up(2), *_ON_PALM[1:]),
    "m": _pose((18, -7, -75, 42, 47), *_OVER_THUMB, _finger(92, 100, 50, 4)),
    "n": _pose((16, 4, -74, 39, 40), *_OVER_THUMB[:2], _finger(92, 105, 50), _finger(92, 100, 50, 5)),
    "o": _pose((42, 20, -85, 36, 48), *_ROUND, turn=74, lean=-4),
    "p": _pose(_K[0], _finger(10, 3, 2), _finger(70, 6, 3), *_K[3:], turn=70, tilt=20, lean=95, x=-7, y=10),
    "q": _pose((50, 22, -75, 10, 5), _finger(42, 10, 5), *_G[2:], turn=60, tilt=15, lean=112, x=-5, y=11),
    "r": _pose(_THUMB_ON_RING, _finger(14, 0, 0, -15), _finger(-6, 16, 14, 13), *_HELD[2:]),
    "s": _pose(_THUMB_ON_MIDDLE, *_FIST),
    "t": _pose((14, 13, -75, 26, 28), _finger(52, 92, 42, 10), _finger(88, 105, 50, -3), *_FIST[2:]),
    "u": _pose(_THUMB_ON_RING, _up(-4), _up(2), *_HELD[2:]),
    "v": _pose(_THUMB_ON_RING, _up(12), _up(-12), *_HELD[2:]),
    "w": _pose((51, 7, -75, 54, 65), _up(13), _up(0), _finger(8, 4, 2, -13), _finger(62, 72, 40, 24)),
    "x": _pose(_THUMB_ON_MIDDLE, _finger(8, 78, 58), *_FIST[1:], turn=42),
    "y": _pose(_THUMB_OUT, *_ON_PALM[:3], _up(-26)),
    "1": _pose(_THUMB_ON_MIDDLE, _up(0), *_FIST[1:]),
    "3": _pose(_THUMB_OUT, _up(10), _up(-10), *_HELD[2:]),
    "4": _pose((11, 9, -75, 54, 67), *_SPREAD),
    "5": _pose(_THUMB_OUT, *_SPREAD),
    "7": _pose((48, 14, -75, 50, 63), _up(10), _up(-2), _finger(58, 72, 32, 8), _up(-20)),
    "8": _pose((42, 23, -75, 43, 56), _up(10), _finger(55, 68, 30, 3), _up(-8), _up(-22)),
    "open": _pose((14, 40, -60, -4, -4), _up(4), _up(-1), _up(-6), _up(-13)),
    "relaxed": _pose(
        (28, 30, -65, 8, 10),
        *(_finger(14, 18, 8, 4), _finger(20, 24, 10), _finger(24, 28, 12, -4), _finger(26, 28, 12, -9)),
        turn=35,
        tilt=20,
        lean=10,
    ),
    # What hands do at a desk between words.
    "mug": _pose((55, 30, -110, 20, 20), *_GRIP, turn=150, tilt=10, lean=85, x=-6, y=3),
    "pen": _pose((40, 26, -80, 25, 30), _finger(45, 45, 15), *_ROUND[1:], turn=75, tilt=20, lean=85, x=-6, y=5),
    "chin": _pose(_THUMB_BY_INDEX, *_FIST, turn=170, tilt=-15, lean=12),
}
# J and Z start from these shapes, and then move. Four digits share a letter's shape.
POSES |= {alias: POSES[shape] for alias, shape in zip("jz0269", "i1ovwf", strict=True)}
