"""Decides which pieces of a word are letters, by the signer's own pace, and what each might be.

The whole word is worked out afresh each time, so a later letter can revise an earlier one.
"""

import math
import statistics
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.features import lengths
from handspell.spelling.holds import BRIEF, SAME_SHAPE_OVERLAP, TRAVEL, Hold, overlap
from handspell.spelling.movement import AGAIN, BETWEEN, HOLD, REST, WIPE, J, Z
from handspell.spelling.strokes import MIN_WEIGHT_OF, is_double_z, is_stroke, is_twist

MIN_WEIGHT = 0.025
MIDDLE_SHARE = 0.19  # of this signer's usual hold, below which a hold is no letter
EDGE_SHARE = 0.38  # the same for the first and last letter, which people hold longer
LONGEST_USUAL = 1.5  # Slower signers vary their holds too much for the pace to say more.
EDGE_LENGTH = 2.2
MOST_BLANK = 0.7
STEEPNESS = 2.5
UNCLEAR = 0.5
SHAPELESS = 0.16
STROKE_PAUSE = 0.6
DOUBLE_SECONDS = 0.07
LONGEST_WOBBLE = 2.5
LEAST_DOUBLE_ODDS = -2.5
TRAVEL_SECONDS = 0.12
EVENNESS = 0.8
STILL_SECONDS = 0.04
STILL_POSE = 0.08
SLOW_HOLD = 0.45
SETTLING = 2.5
SETTLING_POSE = 0.3
LOOSE_SECONDS = 0.15
LOOSE_POSE = 0.07
LONGEST_SETTLING = 1.3
DOUBTFUL = 3.0  # log odds within which the language model may have a say on whether a hold is a letter

# The shapes in which a stroke starts and ends are part of it.
_BEFORE_STROKE = {J: {"i", "y"}, Z: {"1", "d", "x", "g", "p", "q"}, WIPE: {"5", "4"}}
_AFTER_STROKE = {J: {"g", "q", "p", NO_LETTER}, Z: _BEFORE_STROKE[Z], WIPE: _BEFORE_STROKE[WIPE]}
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
    holds = _joined(_without_loosenings(_whole_strokes(pieces, labels)))
    holds = _without_stroke_ends(_real_strokes(holds, labels), labels)
    holds = _dropped(holds, {index for index, hold in enumerate(holds) if _blankness(hold, labels) > MOST_BLANK})
    holds = _with_twisted_js(holds, labels)
    odds: list[float] = []
    while holds:
        odds = _letter_odds(holds, forming)
        # Of two holds of one shape, each could be left out for the other's sake, and the letter lost.
        margins = [value + DOUBTFUL * (not _has_twin(holds, index)) for index, value in enumerate(odds)]
        if min(margins) > 0:
            break
        holds = _with_twisted_js(_dropped(holds, {margins.index(min(margins))}), labels)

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


def _alike(first: Hold, second: Hold) -> bool:
    return first.kind == second.kind == HOLD and first.label == second.label


def _distance(first: Hold, second: Hold) -> float:
    """How far the joints moved within the hand, in palms."""
    return float(lengths((first.state - second.state)[3:].reshape(21, 3)).mean())


def _has_twin(holds: list[Hold], index: int) -> bool:
    return any(_alike(holds[index], other) for other in holds[index + 1 : index + 2])


def _double_odds(first: Hold, second: Hold) -> float:
    """That a shape was made twice. A long hold has more time to wobble, and a slow signer's repeat is slow too."""
    seconds = second.gap[AGAIN] + 0.3 * (second.gap[BETWEEN] + second.gap[REST])
    seconds += TRAVEL_SECONDS * min(second.gap[TRAVEL], 1.5)
    return STEEPNESS * math.log(
        seconds / (DOUBLE_SECONDS * (1 + min(first.weight + second.weight, LONGEST_WOBBLE))) + 1e-6
    )


def _continues(first: Hold, second: Hold) -> bool:
    if first.kind != second.kind:
        return False
    if first.kind != HOLD:
        return second.start - first.end < 0.12
    if _alike(first, second):
        return _double_odds(first, second) < LEAST_DOUBLE_ODDS and not is_twist(first, second)
    # The classifier changed its mind, but the hand did not move.
    return second.gap[:TRAVEL].sum() < STILL_SECONDS and (
        overlap(first.shapes, second.shapes) > SAME_SHAPE_OVERLAP or _distance(first, second) < STILL_POSE
    )


def _joined(pieces: list[Hold]) -> list[Hold]:
    holds: list[Hold] = []
    for hold in pieces:
        while holds and _continues(holds[-1], hold):
            hold = holds.pop().joined(hold)
        holds.append(hold)
    return holds


def _dropped(holds: list[Hold], indexes: set[int]) -> list[Hold]:
    """What is dropped becomes part of the gap before the next hold."""
    kept, gap = [], None
    for index, hold in enumerate(holds):
        if gap is not None:
            hold, gap = replace(hold, gap=hold.gap + gap), None
        if index not in indexes:
            kept.append(hold)
        elif kept and _alike(kept[-1], hold):
            kept[-1] = kept[-1].joined(hold)
        else:
            gap = hold.gap.copy()
            gap[AGAIN if hold.kind == Z else HOLD] += hold.weight  # A sliding L or D starts out like a Z.
            gap[TRAVEL] += sum(math.dist(a[:2], b[:2]) / a[2] for a, b in pairwise(hold.path))
    return _joined(kept) if indexes else holds


def _without_loosenings(pieces: list[Hold]) -> list[Hold]:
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
    if not (between_repeats and _alike(before, after)):
        return False
    return min(_distance(before, hold), _distance(hold, after)) > max(LOOSE_POSE, _distance(before, after))


def _whole_strokes(pieces: list[Hold], labels: list[str]) -> list[Hold]:
    """A slow J or Z comes in parts, with pauses at its corners. If the parts make no stroke, the pauses stand."""
    holds: list[Hold] = []
    first = 0
    while first < len(pieces):
        whole, after = _stroke_from(pieces, first, labels)
        real = after > first + 1 and is_stroke(whole, labels[whole.label], pieces[after:])
        holds.append(whole if real else pieces[first])
        first = after if real else first + 1
    return holds


def _stroke_from(pieces: list[Hold], first: int, labels: list[str]) -> tuple[Hold, int]:
    """All the parts of the J or Z that starts at this piece, as one, and the index after the last."""
    whole, after = pieces[first], first + 1
    for index in range(after, len(pieces) if whole.kind in (J, Z) else 0):
        piece = pieces[index]
        if piece.start - whole.end >= STROKE_PAUSE:
            break
        if piece.kind == whole.kind:
            whole, after = whole.joined(piece), index + 1
        elif piece.weight > BRIEF:
            own = _BEFORE_STROKE[whole.kind] | {NO_LETTER, labels[whole.label]}
            if piece.kind in (J, Z) or labels[piece.label] not in own:
                break
    return whole, after


def _real_strokes(holds: list[Hold], labels: list[str]) -> list[Hold]:
    strokes = ((index, hold) for index, hold in enumerate(holds) if hold.kind != HOLD)
    return _dropped(holds, {index for index, hold in strokes if not is_stroke(hold, labels[hold.label], holds)})


def _with_twisted_js(holds: list[Hold], labels: list[str]) -> list[Hold]:
    """Some make J with the wrist alone, too slowly to look like a stroke. No double I shows the hand's back."""
    result: list[Hold] = []
    for hold in holds:
        both_i = result and all(one.kind == HOLD and labels[one.label] == "i" for one in (result[-1], hold))
        result.append(replace(result.pop().joined(hold), kind=J) if both_i and is_twist(result[-1], hold) else hold)
    return result


def _without_stroke_ends(holds: list[Hold], labels: list[str]) -> list[Hold]:
    ends = set()
    for index, stroke in enumerate(holds):
        if stroke.kind == HOLD:
            continue
        own = {labels[stroke.label]} if stroke.kind == Z else set()
        for step, shapes in ((-1, _BEFORE_STROKE[stroke.kind] | own), (1, _AFTER_STROKE[stroke.kind] | own)):
            other = index + step
            while 0 <= other < len(holds) and holds[other].kind == HOLD:
                if labels[holds[other].label] in shapes:
                    ends.add(other)
                elif holds[other].weight > BRIEF:
                    break
                other += step
    return _dropped(holds, ends)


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
    for index, (first, second) in enumerate(pairwise(holds)):
        # A slow signer's letters have a movement between them. Without one, a shape was only settling.
        uneven = not 0.6 < first.weight / second.weight < 1 / 0.6 and not (forming and index + 1 == last)
        brief = min(first.weight, second.weight) < LONGEST_SETTLING
        unmoved = second.gap[:TRAVEL].sum() < STILL_SECONDS and _distance(first, second) < SETTLING_POSE
        if uneven and brief and unmoved and usual > SLOW_HOLD:
            odds[index + (second.weight < first.weight)] -= SETTLING
    return [value if hold.kind == HOLD else math.inf for value, hold in zip(odds, holds, strict=True)]


def _slots_for(hold: Hold, odds: float, before: Hold | None, after: Hold | None, labels: list[str]) -> list[Slot]:
    if hold.kind != HOLD:
        twice = hold.kind == Z and (is_double_z(hold) or labels[hold.label] in _TWO_FINGERS)
        return [Slot(hold, {"j" if hold.kind == J else "z": 0.0}, min(0.6 + hold.weight, 0.95))] * (1 + twice)
    if before and _alike(before, hold):
        odds = min(odds, _double_odds(before, hold))
    little_finger = labels[hold.label] in _BEFORE_STROKE[J]
    if little_finger and before and before.kind == J and not after:
        odds = -DOUBTFUL  # The hand turns back after a J, the little finger still up.
    if hold.clarity < UNCLEAR and not (before and after) and (before or after or hold).kind in (J, Z):
        odds = min(odds, -1.0)  # A stroke often starts or ends with its finger end-on, which fits no shape well.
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
