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


def as_made(steps: Sequence[Step], holds: Holds, decoder: Decoder) -> Sequence[Verdict]:
    """The second pass alone, unless a hold must be shortened."""
    if any(hold.end - hold.start > _LONGEST_HOLD for hold in holds.all):
        return played_again(steps, holds, Playing(1.0, False), decoder)
    return decoder.reviewed(steps)


def played_again(steps: Sequence[Step], holds: Holds, playing: Playing, decoder: Decoder) -> list[Verdict]:
    """Through both passes, until the hand has gone. Times are on the clock of `steps`."""
    rows = np.concatenate([steps[0].rows, *(step.rows[-TICKS_A_STEP:] for step in steps[1:])])
    times = steps[0].time + np.arange(1 - HISTORY, len(rows) + 1 - HISTORY) * TICK
    slowness = np.full(len(rows), playing.slowness)
    for hold in holds.all:
        during = (times >= hold.start) & (times <= hold.end)
        slowness[during] = min(playing.slowness, _LONGEST_HOLD / (hold.end - hold.start + STEP))
    played = slowness.cumsum() - slowness[:HISTORY].sum()  # where each tick falls among the new ones
    last_seen = played[rows[:, SEEN] > 0].max(initial=0)
    ticks = np.arange(1 - HISTORY, last_seen + (GONE_SECONDS + STEP) / TICK)
    clock = np.interp(ticks, played, times) + np.maximum(ticks - played[-1], 0) * TICK / playing.slowness

    places = np.interp(ticks, played, np.arange(len(rows)))
    before, share = places.astype(int), (places[:, None] % 1).astype(np.float32)
    after = np.minimum(before + 1, len(rows) - 1)
    rows, evened = (
        each[before] + share * (each[after] - each[before]) for each in (rows, holds.evened(times, rows[:, CHANCES]))
    )
    rows[ticks > played[-1], SEEN] = 0
    rows[:, GAP] = np.minimum(rows[:, GAP] * slowness[before], _LONGEST_GAP)
    if playing.mirrored:
        rows[:, PLACE.start : POSE.stop] *= MIRROR
    return decoder.read_whole(clock, rows, evened)
