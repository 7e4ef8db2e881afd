"""What the decoder sees: the hand at an even rate, whatever the camera's. Any change needs a new VERSION."""

from collections.abc import Sequence

import numpy as np

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.features import lengths, within_range

VERSION = 2
TICK = 1 / 30
TICKS_A_STEP = 2
STEP = TICK * TICKS_A_STEP
HISTORY = 25  # ticks that a step looks at
TAPS = 18  # ticks that a letter's shape may be taken from
SHAPES = (*"134578abcdefghiklmn", NO_LETTER, *"opqrstuvwxy")

# A row is one frame or tick: whether the hand is seen, the seconds since the frame before, its state, and the chance
# of each of the classifier's labels.
SEEN, GAP, PLACE, POSE, CHANCES = 0, 1, slice(2, 5), slice(5, 68), slice(68, None)
_LATER, _EARLIER = np.array([0, 1, 0, 0, 0]), np.array([1, 2, 4, 9, HISTORY - 1])  # ticks ago, of each comparison
_TIPS = [4, 8, 12, 16, 20]
_JOINTS = np.eye(21, dtype=np.float32)
# Up the palm, across it, to the fingers' side of it, along each finger, and then between fingertips.
_TO_AXES = np.array(
    [
        _JOINTS[9] - _JOINTS[0],
        _JOINTS[5] - _JOINTS[17],
        _JOINTS[[3, 4, 7, 8, 11, 12, 15, 16, 19, 20]].mean(0),
        *(_JOINTS[_TIPS] - _JOINTS[[17, 0, 0, 0, 0]]),
        *(_JOINTS[[8, 12, 16, 20, 12]] - _JOINTS[[4, 4, 4, 4, 8]]),
    ]
)
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


def rows_of(seen: np.ndarray, gaps: np.ndarray, states: np.ndarray, chances: np.ndarray) -> np.ndarray:
    return np.concatenate([seen[..., None], gaps[..., None], states, chances], -1, dtype=np.float32)


def naming(labels: Sequence[str], asl: bool) -> np.ndarray:
    """From a classifier's labels to SHAPES. Another alphabet's letters are nameless to the decoder."""
    known = SHAPES if asl else (NO_LETTER,)
    return np.array([[label == shape and shape in known for shape in SHAPES] for label in labels], np.float32)


def describe(rows: np.ndarray, ticks: np.ndarray, names: np.ndarray, digits: bool) -> np.ndarray:
    """The network's input for the step that ends at each of `ticks`, each of which has HISTORY rows up to it.

    `digits` tells it that number mode is on.
    """
    later, earlier = rows[ticks[:, None] - _LATER], rows[ticks[:, None] - _EARLIER]
    count, now, change = len(ticks), later[:, 0], later - earlier
    axes = _TO_AXES @ now[:, POSE].reshape(count, 21, 3)
    up, across = axes[:, 0], axes[:, 1]
    normal = up[:, _NEXT] * across[:, _LAST] - up[:, _LAST] * across[:, _NEXT]
    side = np.tanh(8 * (normal * axes[:, 2]).sum(1, keepdims=True))  # which hand it is, and how surely

    travel = change[..., PLACE] / (later[..., 4:5] + earlier[..., 4:5]) * 2
    reshaping = change[..., POSE].reshape(count, -1, 21, 3)
    tips = reshaping[:, :, _TIPS]
    traced = (tips[:, :, 1::3, :2] + travel[:, :, None, :2]).reshape(count, -1, 4)  # the fingers of Z and J
    moves = [travel, travel[..., :1] * side[:, None], lengths(tips), traced, reshaping[:, :, 0], reshaping[:, :, 5, :1]]
    roots = np.sqrt(later[..., CHANCES])
    alike = (roots * np.sqrt(earlier[..., CHANCES])).sum(-1)
    parts = [
        2.4 * (roots[:, :2] @ names).reshape(count, -1),
        3 * roots[:, :2].max(-1) - 2,
        2 - 4 * alike**2,
        2 * later[:, :2, SEEN] - 1,
        6 * now[:, GAP, None],
        1.5 * axes[:, :2].reshape(count, -1),
        2 * normal * side,
        2 * lengths(axes[:, 3:]) - 2.5,
        1.2 * axes[:, 3:5, :2].reshape(count, -1),
        side,
        np.full((count, 1), 2 * digits, np.float32),
        # Squashed, so that both a tremor and a sweep of the arm show.
        0.7 * np.arcsinh(8 * np.concatenate(moves, -1)).reshape(count, -1),
    ]
    return within_range(np.concatenate(parts, 1))


INPUT_SIZE = describe(np.ones((HISTORY, CHANCES.start + 1)), np.array([-1]), naming([NO_LETTER], True), False).size
