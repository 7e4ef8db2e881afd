"""Checks a whole stroke's path. The movement model sees only a moment, in which many movements start alike."""

import numpy as np

from handspell.spelling.holds import Hold
from handspell.spelling.movement import WIPE, J, Z

MIN_WEIGHT_OF = {J: 0.12, Z: 0.2, WIPE: 0.1}
# In palms.
MIN_SWEEP = 0.25
SWEEP_SHARE = 0.4
MIN_Z_HEIGHT = 0.2
MIN_WIPE = 0.9
SURE_Z = 0.7
_FALL = 0.35
_WAVE_PAUSE = 0.35
_INDEX_TIP = slice(3 + 3 * 8, 3 + 3 * 8 + 2)


def _palm(stroke: Hold) -> np.ndarray:
    return np.asarray(np.array(stroke.path)[:, :2] / stroke.state[2])


def _fingertip(stroke: Hold) -> np.ndarray:
    return np.asarray(_palm(stroke) + np.array(stroke.path)[:, _INDEX_TIP])


def is_double_z(stroke: Hold) -> bool:
    return _sweeps(stroke) >= 5 and _sweeps(stroke, axis=1) >= 3


def _sweeps(stroke: Hold, axis: int = 0) -> int:
    """How many times the fingertip goes left or right, or on axis 1 up or down."""
    across = _fingertip(stroke)[:, axis].tolist()
    least = max(MIN_SWEEP, SWEEP_SHARE * (max(across) - min(across)))
    count, heading, low, high = 0, 0, across[0], across[0]
    for x in across:
        low, high = min(low, x), max(high, x)
        if heading <= 0 and x - low > least:
            count, heading, high = count + 1, 1, x
        elif heading >= 0 and high - x > least:
            count, heading, low = count + 1, -1, x
    return count


def is_stroke(stroke: Hold, holds: list[Hold]) -> bool:
    if stroke.weight < MIN_WEIGHT_OF[stroke.kind]:
        return False
    if stroke.kind == Z:
        heights = _fingertip(stroke)[:, 1]
        descent = heights[len(heights) * 2 // 3 :].mean() - heights[: len(heights) // 3 + 1].mean()
        return _sweeps(stroke) >= 5 or (_sweeps(stroke) >= 2 + (stroke.weight < SURE_Z) and descent > MIN_Z_HEIGHT)
    path = _palm(stroke)
    across, down = path[-1] - path[0]
    if stroke.kind == J:  # An I or a Y that falls at the end of a word starts out like a J, but never curves.
        falls = down > max(_FALL, 1.5 * abs(across)) and path[-1, 1] == path[:, 1].max()
        return not (falls and stroke is holds[-1] and stroke.weight < 0.45)
    # Back and forth without a pause is a wave.
    others = [hold for hold in holds if hold.kind == WIPE and hold is not stroke]
    pause = min((max(other.start - stroke.end, stroke.start - other.end) for other in others), default=np.inf)
    return bool(abs(across) > max(MIN_WIPE, 2 * abs(down)) and pause > _WAVE_PAUSE)
