"""Checks a whole stroke's path. The movement model sees only a moment, in which many movements start alike."""

import numpy as np

from handspell.spelling.holds import Hold
from handspell.spelling.movement import WIPE, J, Z

MIN_WEIGHT_OF = {J: 0.12, Z: 0.2, WIPE: 0.1}
# In palms.
MIN_SWEEP = 0.25
MIN_Z_HEIGHT = 0.2
MIN_WIPE = 0.9
_WAVE_PAUSE = 0.35


def sweeps(stroke: Hold) -> int:
    """How many times the fingertip goes left or right."""
    across = (np.array(stroke.path)[:, 0] / stroke.state[2]).tolist()
    least = max(MIN_SWEEP, 0.3 * (max(across) - min(across)))
    count, heading, low, high = 0, 0, across[0], across[0]
    for x in across:
        low, high = min(low, x), max(high, x)
        if heading <= 0 and x - low > least:
            count, heading, high = count + 1, 1, x
        elif heading >= 0 and high - x > least:
            count, heading, low = count + 1, -1, x
    return count


def is_stroke(stroke: Hold, wipes: list[Hold]) -> bool:
    if stroke.weight < MIN_WEIGHT_OF[stroke.kind]:
        return False
    path = np.array(stroke.path) / stroke.state[2]
    if stroke.kind == Z:
        descent = path[len(path) * 2 // 3 :, 1].mean() - path[: len(path) // 3 + 1, 1].mean()
        return sweeps(stroke) >= 5 or (sweeps(stroke) >= 2 and descent > MIN_Z_HEIGHT)
    if stroke.kind == WIPE:
        across, down = np.abs(path[-1] - path[0])
        # Back and forth without a pause is a wave.
        pauses = [max(other.start - stroke.end, stroke.start - other.end) for other in wipes if other is not stroke]
        return bool(across > MIN_WIPE and down < 0.5 * across and min(pauses, default=np.inf) > _WAVE_PAUSE)
    return True
