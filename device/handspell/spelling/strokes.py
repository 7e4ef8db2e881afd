"""Checks a whole stroke's path. The movement model sees only a moment, in which many movements start alike."""

import numpy as np

from handspell.spelling.holds import BRIEF, Hold
from handspell.spelling.movement import WIPE, J, Z

MIN_WEIGHT_OF = {J: 0.12, Z: 0.2, WIPE: 0.1}
# In palms.
MIN_SWEEP = 0.25
SWEEP_SHARE = 0.4
MIN_Z_HEIGHT = 0.2
MIN_WIPE = 0.9
SURE_Z = 0.7
_FALL = 0.35
_UNTURNED_CLARITY = 0.9
_WAVE_PAUSE = 0.35
_FACING_WIDTH = 0.3
_TWIST_SECONDS = 0.2
_INDEX_KNUCKLE_X, _LITTLE_KNUCKLE_X = 3 + 3 * 5, 3 + 3 * 17
_INDEX_TIP = slice(3 + 3 * 8, 3 + 3 * 8 + 2)


def is_twist(first: Hold, second: Hold) -> bool:
    """Whether the hand turned from showing one side to showing the other. The tracker's slips do so at once."""
    before, after = (hold.state[_INDEX_KNUCKLE_X] - hold.state[_LITTLE_KNUCKLE_X] for hold in (first, second))
    return bool(before * after < -(_FACING_WIDTH**2) and second.start - first.end > _TWIST_SECONDS)


def _palm(stroke: Hold) -> np.ndarray:
    return np.asarray(np.array(stroke.path)[:, :2] / stroke.state[2])


def _fingertip(stroke: Hold) -> np.ndarray:
    return np.asarray(_palm(stroke) + np.array(stroke.path)[:, _INDEX_TIP])


def is_double_z(stroke: Hold) -> bool:
    return _sweeps(stroke) >= 5 and _sweeps(stroke, axis=1) >= 3


def _sweeps(stroke: Hold, axis: int = 0) -> int:
    """How many times the fingertip goes left or right, or on axis 1 up or down."""
    across = _fingertip(stroke)[:, axis].tolist()
    # The path may run on into the hand's fall, so its extremes don't count.
    ranked, spare = sorted(across), len(across) // 12
    least = max(MIN_SWEEP, SWEEP_SHARE * (ranked[-1 - spare] - ranked[spare]))
    count, heading, low, high = 0, 0, across[0], across[0]
    for x in across:
        low, high = min(low, x), max(high, x)
        if heading <= 0 and x - low > least:
            count, heading, high = count + 1, 1, x
        elif heading >= 0 and high - x > least:
            count, heading, low = count + 1, -1, x
    return count


def is_stroke(stroke: Hold, shape: str, holds: list[Hold]) -> bool:
    if stroke.weight < MIN_WEIGHT_OF[stroke.kind]:
        return False
    if stroke.kind == Z:
        heights = _fingertip(stroke)[:, 1]
        descent = heights[len(heights) * 2 // 3 :].mean() - heights[: len(heights) // 3 + 1].mean()
        return _sweeps(stroke) >= 5 or (_sweeps(stroke) >= 2 + (stroke.weight < SURE_Z) and descent > MIN_Z_HEIGHT)
    path = _palm(stroke)
    across, down = path[-1] - path[0]
    if stroke.kind == J:  # An I or a Y that falls at the end of a word starts out like a J, but never curves.
        ends_word = sum(hold.weight for hold in holds if hold.start > stroke.start) < BRIEF
        falls = down > max(_FALL, 1.5 * abs(across)) and path[-1, 1] == path[:, 1].max()
        falls |= shape == "y" and stroke.clarity > _UNTURNED_CLARITY
        return not (falls and ends_word and stroke.weight < 0.45)
    # Back and forth without a pause is a wave.
    others = [hold for hold in holds if hold.kind == WIPE and hold is not stroke]
    pause = min((max(other.start - stroke.end, stroke.start - other.end) for other in others), default=np.inf)
    return bool(abs(across) > max(MIN_WIPE, 2 * abs(down)) and pause > _WAVE_PAUSE)
