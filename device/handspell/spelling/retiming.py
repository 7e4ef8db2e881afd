"""Plays a finished word again at another speed, for the decoder to read once more.

Its mistakes depend on where its steps happen to fall. Slowed down, a fleeting letter has steps of its own, and sped up,
a passing shape is too short to be taken for one.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handspell.spelling.decoder import GONE_SECONDS, Decoder, Step, Verdict
from handspell.spelling.features import MIRROR
from handspell.spelling.holds import Holds
from handspell.spelling.ticks import CHANCES, GAP, HISTORY, PLACE, POSE, SEEN, STEP, TICK, TICKS_A_STEP

_LONGEST_GAP, _LONGEST_HOLD = 0.25, 3.0  # seconds, of the frames and letters that the decoder has learned from


class Playing(NamedTuple):
    slowness: float
    mirrored: bool


PLAYINGS = (Playing(2.0, True), Playing(0.5, False))


def played_again(steps: Sequence[Step], holds: Holds, playing: Playing, decoder: Decoder) -> list[Verdict]:
    """Through both passes, until the hand has gone. Times are on the clock of `steps`."""
    slowness = min([playing.slowness, *(_LONGEST_HOLD / (hold.end - hold.start + STEP) for hold in holds.all)])
    rows = np.concatenate([steps[0].rows, *(step.rows[-TICKS_A_STEP:] for step in steps[1:])])
    times = steps[0].time + np.arange(1 - HISTORY, len(rows) + 1 - HISTORY) * TICK
    in_view = max(times[rows[:, SEEN] > 0].max(initial=times[0]) - steps[0].time, 0)
    count = int((in_view * slowness + GONE_SECONDS) / STEP) + 2
    clock = steps[0].time + np.arange(1 - HISTORY, count * TICKS_A_STEP) * TICK / slowness

    places = np.interp(clock, times, np.arange(len(times)))
    before, share = places.astype(int), (places[:, None] % 1).astype(np.float32)
    after = np.minimum(before + 1, len(times) - 1)
    rows, evened = (
        each[before] + share * (each[after] - each[before]) for each in (rows, holds.evened(times, rows[:, CHANCES]))
    )
    rows[clock > times[-1], SEEN] = 0
    rows[:, GAP] = np.minimum(rows[:, GAP] * slowness, _LONGEST_GAP)
    if playing.mirrored:
        rows[:, PLACE.start : POSE.stop] *= MIRROR
    return decoder.read_whole(clock, rows, evened)
