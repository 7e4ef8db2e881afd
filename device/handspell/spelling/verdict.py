"""Whether what was just read was spelling at all, and sure enough to say."""

import math
import re
from enum import Enum
from itertools import pairwise

from handspell.spelling.movement import HOLD
from handspell.spelling.slots import Slot

# Seconds of clear holding that a word of one, two, or more letters needs, and how many more for each second of
# other movement around it. Most signs, and most gestures, pass through a letter's shape or two.
_PROOF = ((0.3, 0.5), (0.2, 0.18), (0.18, 0.1))
_WITHIN = 0.7  # more again, for such movement between the letters
_MOST_MOVEMENT = 1.5
MIN_CONFIDENCE = 0.5
RESTING_DOUBT = 0.25
STROKE_WORTH = 3.0
_MIN_DIGIT_CONFIDENCE = 0.5
_MIN_SLIDE = 0.25  # palms


class Verdict(Enum):
    WORD = "word"
    UNSURE = "unsure"
    NOT_SPELLING = ""


def confidence_of(slots: list[Slot]) -> float:
    return sum(slot.confidence for slot in slots) / len(slots) if slots else 0.0


def judge(letters: list[str], slots: list[Slot], movement: float, within: float, expects_number: bool) -> Verdict:
    """`movement` is the seconds, in and around the word, that looked like neither a letter nor a change of letter.

    `within` is the part of them that lies between its first letter and its last.
    """
    if not letters or (set(letters) == {"5"} and len(letters) != 2 and not expects_number):  # an open hand
        return Verdict.NOT_SPELLING
    least, more = _PROOF[min(len(letters), len(_PROOF)) - 1]
    clear = sum(slot.hold.weight * (slot.confidence**2 if slot.hold.kind == HOLD else STROKE_WORTH) for slot in slots)
    if clear < least + more * min(movement, _MOST_MOVEMENT) + _WITHIN * within:
        return Verdict.UNSURE if len(letters) > 2 else Verdict.NOT_SPELLING
    # A hand that comes to rest after gesturing holds a shape or two, for as long as you like.
    needed = MIN_CONFIDENCE + (len(set(letters)) <= 2) * RESTING_DOUBT * min(movement, 1)
    confidence = math.prod(slot.confidence for slot in slots) if len(slots) == 2 else confidence_of(slots)
    if confidence < needed or _may_be_a_number_sign(letters, slots):
        return Verdict.UNSURE
    return Verdict.WORD


def _may_be_a_number_sign(letters: list[str], slots: list[Slot]) -> bool:
    """11 to 15 flick their digit twice on the spot, 16 to 19 start from a fist, and most twenties from an L."""
    shapes = "".join(max(slot.choices, key=slot.choices.__getitem__) for slot in slots)
    if re.fullmatch("l+[345].?", shapes):  # before a 4 could pass for a B
        return True
    if not any(letter.isdigit() for letter in letters):
        return False
    flicks = any(
        a == b and a.isdigit() and abs(second.hold.state[0] - first.hold.state[0]) < _MIN_SLIDE * first.hold.state[2]
        for (a, first), (b, second) in pairwise(zip(letters, slots, strict=True))
    )
    prefixed = len(letters) <= 4 and len(set(letters)) == 2 and letters[0] in "alsgeo"
    faint = any(slot.confidence < _MIN_DIGIT_CONFIDENCE for slot in slots)
    return flicks or prefixed or faint
