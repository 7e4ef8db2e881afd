"""Picks the frames of a take in which its shape is held, leaving out the hand's rise, fall and rest."""

from collections.abc import Sequence

import numpy as np

from handspell.spelling.features import states_of
from handspell.vision.lookback import TimedHand

FRAMES_A_TAKE = 8
_MOST_COMPARED = 400
_SAME_POSE, _SAME_PLACE = 0.13, 0.7  # palms
_SAME_LETTER, _LETTER_SECONDS = 0.08, (-1.0, 0.1)  # palms; and about the time that a letter is given for
_PAUSE_SECONDS = 0.3
_LOWERED_PALMS = 1.5
_LONGEST_FRAME_SECONDS = 0.2


def longest_hold(seen: Sequence[TimedHand]) -> tuple[list[int], float]:
    """Indexes spread over the longest hold at the height of spelling, and how many seconds that lasted."""
    if not seen:
        return [], 0.0
    indexes = np.arange(0, len(seen), -(-len(seen) // _MOST_COMPARED))
    times = np.array([seconds for _, seconds in seen])
    lengths = np.add.reduceat(np.minimum(np.diff(times, append=times[-1]), _LONGEST_FRAME_SECONDS), indexes)
    states = states_of(np.array([seen[index][0].points for index in indexes]))
    place, size, pose = states[:, :2], states[:, 2], states[:, 3:]
    alike = (_squares(pose) < 21 * _SAME_POSE**2) & (_squares(place) < (_SAME_PLACE * size) ** 2)
    durations = alike @ lengths
    pauses = np.flatnonzero(durations >= min(_PAUSE_SECONDS, durations.max()))
    top = pauses[place[pauses, 1].argmin()]
    best = np.where(place[:, 1] < place[top, 1] + _LOWERED_PALMS * size[top], durations, -1).argmax()
    return spread(indexes[alike[best]].tolist(), FRAMES_A_TAKE), float(durations[best])


def frames_like(times: np.ndarray, points: np.ndarray, time: float, count: int) -> list[int]:
    """Indexes spread over the unbroken run of frames that have the pose of the one at `time`, which ends a hold."""
    poses, centre = states_of(points)[:, 3:], int(np.abs(times - time).argmin())
    since = times - times[centre]
    alike = ((poses - poses[centre]) ** 2).sum(1) < 21 * _SAME_LETTER**2
    runs = np.cumsum(~alike | (since < _LETTER_SECONDS[0]) | (since > _LETTER_SECONDS[1]))
    run = np.flatnonzero(runs == runs[centre])
    return spread(run[bool(runs[centre]) :].tolist(), count)  # A run's first frame is the break before it.


def near_median(seen: Sequence[TimedHand], count: int) -> list[int]:
    """Indexes spread over the frames near the clip's median pose. They vary more than a hold's, as training wants."""
    distances = distances_from_median(np.array([hand.points[:, :2] for hand, _ in seen]))
    near = np.flatnonzero(distances <= np.quantile(distances, 0.6))
    indexes: list[int] = near[np.linspace(0, len(near) - 1, count).astype(int)].tolist()
    return indexes


def distances_from_median(poses: np.ndarray) -> np.ndarray:
    return np.abs(poses - np.median(poses, 0)).mean((1, 2))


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
