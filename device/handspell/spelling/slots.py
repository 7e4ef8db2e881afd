"""Decides which pieces of a word are letters, by the signer's own pace, and what each might be.

The whole word is worked out afresh each time, so a later letter can revise an earlier one.
"""

import math
import statistics
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.holds import TRAVEL, Hold
from handspell.spelling.joining import (
    STEEPNESS,
    STILL_SECONDS,
    alike,
    distance,
    double_odds,
    dropped,
    joined,
    without_loosenings,
)
from handspell.spelling.movement import HOLD, REST, WIPE, J, Z
from handspell.spelling.stroke_parts import (
    BEFORE_STROKE,
    UNCLEAR,
    real_strokes,
    whole_strokes,
    with_twisted_js,
    without_stroke_ends,
)
from handspell.spelling.strokes import MIN_WEIGHT_OF, is_double_z

MIN_WEIGHT = 0.025
MIDDLE_SHARE = 0.19  # of this signer's usual hold, below which a hold is no letter
EDGE_SHARE = 0.38  # the same for the first and last letter, which people hold longer
LONGEST_USUAL = 1.5  # Slower signers vary their holds too much for the pace to say more.
EDGE_LENGTH = 2.2
MOST_BLANK = 0.7
SHAPELESS = 0.16
EVENNESS = 0.8
SLOW_HOLD = 0.45
AMPLE = 1.2  # usual holds
SETTLING = 4.0
SETTLING_POSE = 0.4
LONGEST_SETTLING = 1.6
DOUBTFUL = 3.0  # log odds within which the language model may have a say on whether a hold is a letter

_TURNED = {"g", "h", "p", "q"}
_TWO_FINGERS = {"v", "u", "k", "r"}


@dataclass(frozen=True)
class Slot:
    hold: Hold
    choices: dict[str, float]  # log probability of each text; "" if it may be no letter at all
    confidence: float

    @property
    def likely(self) -> bool:
        return self.choices.get("", -math.inf) < max(self.choices.values())


def slots_of(pieces: list[Hold], labels: list[str], deletes: list[float], forming: bool) -> list[Slot]:
    """`deletes` are the times of requests to take a letter back.

    While `forming`, the last hold has had no time to prove itself, and is shown on trust.
    """
    holds = joined(without_loosenings(whole_strokes(pieces, labels)))
    holds = without_stroke_ends(real_strokes(holds, labels), labels)
    holds = dropped(holds, {index for index, hold in enumerate(holds) if _blankness(hold, labels) > MOST_BLANK})
    holds = with_twisted_js(holds, labels)
    odds: list[float] = []
    while holds:
        odds = _letter_odds(holds, forming)
        # Of two holds of one shape, each could be left out for the other's sake, and the letter lost.
        margins = [value + DOUBTFUL * (not _has_twin(holds, index)) for index, value in enumerate(odds)]
        if min(margins) > 0:
            break
        holds = with_twisted_js(dropped(holds, {margins.index(min(margins))}), labels)

    slots: list[Slot] = []
    for index, hold in enumerate(holds):
        before, after = holds[index - 1] if index else None, holds[index + 1] if index + 1 < len(holds) else None
        slots += _slots_for(hold, odds[index], before, after, labels) if hold.kind != WIPE else []
    for seconds in sorted([*deletes, *(hold.start for hold in holds if hold.kind == WIPE)]):
        earlier = [index for index, slot in enumerate(slots) if slot.hold.start < seconds]
        if earlier:
            del slots[max((index for index in earlier if slots[index].likely), default=0) : earlier[-1] + 1]
    return slots


def pace_of(slots: list[Slot]) -> float | None:
    """Seconds from one letter to the next."""
    starts = [slot.hold.start for slot in slots if slot.likely]
    return statistics.median(b - a for a, b in pairwise(starts)) if len(starts) > 1 else None


def _blankness(hold: Hold, labels: list[str]) -> float:
    if hold.kind != HOLD:
        return 0.0
    return 1.0 if hold.clarity < SHAPELESS else math.exp(hold.shapes[labels.index(NO_LETTER)])


def _has_twin(holds: list[Hold], index: int) -> bool:
    return any(alike(holds[index], other) for other in holds[index + 1 : index + 2])


def _letter_odds(holds: list[Hold], forming: bool) -> list[float]:
    last = len(holds) - 1
    # The usual hold is the one that a random moment falls in. The word's ends count for less, being held longer.
    weights = sorted(
        hold.weight / (1 if 0 < index < last and hold.kind == HOLD else EDGE_LENGTH) for index, hold in enumerate(holds)
    )
    running = np.cumsum(np.sqrt(weights))
    usual = min(weights[int(running.searchsorted(running[-1] / 2))], LONGEST_USUAL)
    evenness = 1 + EVENNESS * (min(usual, 0.8) - 0.2)  # Slow signers hold each letter about as long as the next.
    odds = []
    for index, hold in enumerate(holds):
        share = 0 if forming and index == last else MIDDLE_SHARE if 0 < index < last else EDGE_SHARE
        proof = (hold.weight + min(hold.unseen, hold.weight / 2)) * hold.clarity**0.5
        odds.append(STEEPNESS * math.log(proof / (MIN_WEIGHT + share * usual * evenness)))
        if last > 1 and proof > max(AMPLE * usual, SLOW_HOLD):  # No word list may talk away so plain a letter.
            odds[-1] = max(odds[-1], DOUBTFUL)
    for index, (first, second) in enumerate(pairwise(holds)):
        # A slow signer's letters have a movement between them. Without one, a shape was only settling.
        uneven = not 0.6 < first.weight / second.weight < 1 / 0.6 and not (forming and index + 1 == last)
        brief = min(first.weight, second.weight) < LONGEST_SETTLING
        unmoved = second.gap[:TRAVEL].sum() < STILL_SECONDS and distance(first, second) < SETTLING_POSE
        if uneven and brief and unmoved and usual > SLOW_HOLD:
            odds[index + (second.weight < first.weight)] -= SETTLING
    return [value if hold.kind == HOLD else math.inf for value, hold in zip(odds, holds, strict=True)]


def _slots_for(hold: Hold, odds: float, before: Hold | None, after: Hold | None, labels: list[str]) -> list[Slot]:
    if hold.kind != HOLD:
        twice = hold.kind == Z and (is_double_z(hold) or labels[hold.label] in _TWO_FINGERS)
        return [Slot(hold, {"j" if hold.kind == J else "z": 0.0}, min(0.6 + hold.weight, 0.95))] * (1 + twice)
    if before and alike(before, hold):
        odds = min(odds, double_odds(before, hold))
    little_finger = labels[hold.label] in BEFORE_STROKE[J]
    if little_finger and before and before.kind == J and not after:
        odds = -DOUBTFUL  # The hand turns back after a J, the little finger still up.
    if hold.clarity < UNCLEAR and not (before and after) and (before or after or hold).kind in (J, Z):
        odds = min(odds, -1.0)
    shapes = hold.shapes
    choices = {labels[n]: shapes[n].item() for n in np.argsort(-shapes)[:5] if labels[n] != NO_LETTER}
    best = max(choices.values())
    blank = min(_blankness(hold, labels), MOST_BLANK) + 1e-6
    odds = min(odds, math.log((1 - blank) / blank) + (1.0 if before and after else -1.0))
    if little_finger and after and after.kind == HOLD and after.gap[J] and labels[after.label] not in _TURNED:
        # A quick J can be a blur, but it is far more movement than the way from I to an upright letter.
        choices["j"] = best + STEEPNESS * math.log((after.gap[J] + 0.3 * after.gap[REST] + 1e-6) / MIN_WEIGHT_OF[J])
    if odds < DOUBTFUL:
        choices[""] = best - odds
    return [Slot(hold, choices, math.exp(best))]
