"""Decides whether two pieces of a word are one letter, or the same letter made twice."""

import math
from dataclasses import replace
from itertools import pairwise

from handspell.spelling.features import lengths
from handspell.spelling.holds import SAME_SHAPE_OVERLAP, TRAVEL, Hold, overlap
from handspell.spelling.movement import AGAIN, BETWEEN, HOLD, REST, Z
from handspell.spelling.strokes import is_twist

STEEPNESS = 2.5
DOUBLE_SECONDS = 0.07
LONGEST_WOBBLE = 2.5
LEAST_DOUBLE_ODDS = -2.5
TRAVEL_SECONDS = 0.12
STILL_SECONDS = 0.04
STILL_POSE = 0.08
LOOSE_SECONDS = 0.15
LOOSE_POSE = 0.07


def alike(first: Hold, second: Hold) -> bool:
    return first.kind == second.kind == HOLD and first.label == second.label


def distance(first: Hold, second: Hold) -> float:
    """How far the joints moved within the hand, in palms."""
    return float(lengths((first.state - second.state)[3:].reshape(21, 3)).mean())


def double_odds(first: Hold, second: Hold) -> float:
    """That a shape was made twice. A long hold has more time to wobble, and a slow signer's repeat is slow too."""
    seconds = second.gap[AGAIN] + 0.3 * (second.gap[BETWEEN] + second.gap[REST])
    seconds += TRAVEL_SECONDS * min(second.gap[TRAVEL], 1.5)
    needed = DOUBLE_SECONDS * (1 + min(first.weight + second.weight, LONGEST_WOBBLE))
    return STEEPNESS * math.log(seconds / needed + 1e-6)


def _continues(first: Hold, second: Hold) -> bool:
    if first.kind != second.kind:
        return False
    if first.kind != HOLD:
        return second.start - first.end < 0.12
    if alike(first, second):
        return double_odds(first, second) < LEAST_DOUBLE_ODDS and not is_twist(first, second)
    # The classifier changed its mind, but the hand did not move.
    return second.gap[:TRAVEL].sum() < STILL_SECONDS and (
        overlap(first.shapes, second.shapes) > SAME_SHAPE_OVERLAP or distance(first, second) < STILL_POSE
    )


def joined(pieces: list[Hold]) -> list[Hold]:
    holds: list[Hold] = []
    for hold in pieces:
        while holds and _continues(holds[-1], hold):
            hold = holds.pop().joined(hold)
        holds.append(hold)
    return holds


def dropped(holds: list[Hold], indexes: set[int]) -> list[Hold]:
    """What is dropped becomes part of the gap before the next hold."""
    kept, gap = [], None
    for index, hold in enumerate(holds):
        if gap is not None:
            hold, gap = replace(hold, gap=hold.gap + gap), None
        if index not in indexes:
            kept.append(hold)
        elif kept and alike(kept[-1], hold):
            kept[-1] = kept[-1].joined(hold)
        else:
            gap = hold.gap.copy()
            gap[AGAIN if hold.kind == Z else HOLD] += hold.weight  # A sliding L or D starts out like a Z.
            gap[TRAVEL] += sum(math.dist(a[:2], b[:2]) / a[2] for a, b in pairwise(hold.path))
    return joined(kept) if indexes else holds


def without_loosenings(pieces: list[Hold]) -> list[Hold]:
    """A shape that is loosened and formed again pauses at its loosest, which is part of the repeat and no hold."""
    holds: list[Hold] = []
    for piece in pieces:
        if len(holds) > 1 and _is_loosening(holds[-2], holds[-1], piece):
            loose = holds.pop()
            piece = replace(piece, gap=piece.gap + loose.gap)
            piece.gap[AGAIN] += loose.end - loose.start
        holds.append(piece)
    return holds


def _is_loosening(before: Hold, hold: Hold, after: Hold) -> bool:
    if hold.kind != HOLD or hold.weight > min(LOOSE_SECONDS, before.weight, after.weight):
        return False
    between_repeats = hold.gap[AGAIN] > hold.gap[BETWEEN] and after.gap[AGAIN] > after.gap[BETWEEN]
    if not (between_repeats and alike(before, after)):
        return False
    return min(distance(before, hold), distance(hold, after)) > max(LOOSE_POSE, distance(before, after))
