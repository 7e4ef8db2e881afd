"""Picks the frames of a take in which its shape is held, leaving out the hand's rise, fall and rest."""

from collections.abc import Sequence

import numpy as np

from handspell.spelling.features import states_of
from handspell.vision.hand import Hand

FRAMES_A_TAKE = 8
_MOST_COMPARED = 400
_SAME_POSE, _SAME_PLACE = 0.13, 0.7  # palms
_PAUSE_SECONDS = 0.3
_LOWERED_PALMS = 1.5
_LONGEST_FRAME_SECONDS = 0.2


def held_frames(seen: Sequence[tuple[float, Hand]]) -> tuple[list[int], float]:
    """Indexes spread over the longest hold at the height of spelling, and how many seconds that lasted."""
    if not seen:
        return [], 0.0
    indexes = np.arange(0, len(seen), -(-len(seen) // _MOST_COMPARED))
    times = np.array([seconds for seconds, _ in seen])
    lengths = np.add.reduceat(np.minimum(np.diff(times, append=times[-1]), _LONGEST_FRAME_SECONDS), indexes)
    states = states_of(np.array([seen[index][1].points for index in indexes]))
    place, size, pose = states[:, :2], states[:, 2], states[:, 3:]
    alike = (_squares(pose) < 21 * _SAME_POSE**2) & (_squares(place) < (_SAME_PLACE * size) ** 2)
    held = alike @ lengths
    pauses = np.flatnonzero(held >= min(_PAUSE_SECONDS, held.max()))
    top = pauses[place[pauses, 1].argmin()]
    best = np.where(place[:, 1] < place[top, 1] + _LOWERED_PALMS * size[top], held, -1).argmax()
    return spread(indexes[alike[best]].tolist(), FRAMES_A_TAKE), float(held[best])


def spread(items: list[int], most: int) -> list[int]:
    """The middles of equal parts, since the ends of a hold are its least typical frames."""
    count = min(len(items), most)
    return [items[(2 * part + 1) * len(items) // (2 * count)] for part in range(count)]


def _squares(rows: np.ndarray) -> np.ndarray:
    """The squared distance between each pair of rows."""
    rows = rows.astype(np.float64)
    own = (rows**2).sum(1)
    result: np.ndarray = own[:, None] + own - 2 * rows @ rows.T
    return result
