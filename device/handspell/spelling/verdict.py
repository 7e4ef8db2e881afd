"""Whether what was just read was spelling at all, and sure enough to say."""

from enum import Enum

from handspell.spelling.holds import Holds
from handspell.spelling.slots import Slot


class Verdict(Enum):
    WORD = "word"
    UNSURE = "unsure"
    NOT_SPELLING = ""


def judge(spelled: list[tuple[str, Slot]], holds: Holds, previous_word: str) -> Verdict:
    if not spelled or sum(slot.hold.weight for _, slot in spelled) < 0.25:
        return Verdict.NOT_SPELLING
    return Verdict.WORD
