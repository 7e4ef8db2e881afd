"""Chooses the text of a word from its slots: letters or digits, with the language model breaking near-ties."""

import heapq
import math
from dataclasses import dataclass
from itertools import groupby

from handspell.spelling.classifier import DIGIT_SHAPES, LETTER_LIKE
from handspell.spelling.language import Language
from handspell.spelling.slots import Slot

NEAR_TIE = 3.0  # log odds; a shape that is clearer than this stands, whatever the language model thinks
LANGUAGE_WEIGHT = 0.48
_BEAM = 16
_SWITCH_COST = 2.2  # between letters and digits within a word
_NUMBER_COST = 1.0
_DIGIT_OF = {shape: digit for digit, shape in DIGIT_SHAPES.items()}
_BEFORE_NUMBERS = frozenset(
    [
        "age",
        "apartment",
        "apt",
        "area",
        "box",
        "bus",
        "chapter",
        "code",
        "ext",
        "extension",
        "flat",
        "flight",
        "floor",
        "gate",
        "grade",
        "level",
        "line",
        "no",
        "num",
        "number",
        "page",
        "phone",
        "pin",
        "platform",
        "rm",
        "room",
        "route",
        "row",
        "seat",
        "size",
        "suite",
        "table",
        "unit",
        "zip",
    ]
)


@dataclass(frozen=True)
class Reading:
    letters: tuple[str, ...]  # one for each slot; "" where it is no letter
    score: float

    @property
    def text(self) -> str:
        return "".join(self.letters)


def announces_number(word: str) -> bool:
    return word in _BEFORE_NUMBERS


def readings(
    slots: list[Slot], language: Language | None, expects_number: bool, whole: bool, asl: bool = True
) -> list[Reading]:
    """The best first, each with a different text."""

    def rank(reading: Reading, ended: bool) -> float:
        text = reading.text
        kinds = [kind for kind, _ in groupby(letter.isdigit() for letter in text if letter not in _DIGIT_OF)]
        cost = _SWITCH_COST * max(len(kinds) - 1, 0) + (any(kinds) != expects_number) * _NUMBER_COST
        return reading.score - asl * cost + (LANGUAGE_WEIGHT * language.odds(text, ended) if language and text else 0.0)

    beam = [Reading((), 0.0)]
    for slot in slots:
        choices = _near_ties(slot.choices, LETTER_LIKE if asl else {})
        beam = [Reading((*old.letters, text), old.score + score) for old in beam for text, score in choices.items()]
        if len(beam) > _BEAM:
            beam = heapq.nlargest(_BEAM, beam, key=lambda reading: rank(reading, False))
    best: dict[str, Reading] = {}
    for reading in sorted((Reading(r.letters, rank(r, whole)) for r in beam), key=lambda r: -r.score):
        settled = Reading(_with_digits(reading.letters, expects_number, language), reading.score) if asl else reading
        best.setdefault(settled.text, settled)
    return list(best.values())


def _near_ties(choices: dict[str, float], letter_like: dict[str, str]) -> dict[str, float]:
    choices = dict(choices)
    for digit, letter in letter_like.items():
        if digit in choices:
            choices[letter] = math.log(math.exp(choices.get(letter, -math.inf)) + 0.4 * math.exp(choices[digit]))
    best = max(choices.values())
    return {text: score for text, score in choices.items() if score > best - NEAR_TIE}


def _with_digits(letters: tuple[str, ...], expects_number: bool, language: Language | None) -> tuple[str, ...]:
    """O, V, W and F are also 0, 2, 6 and 9. Each follows its nearest plain neighbour, or else the word before."""
    plain = [index for index, letter in enumerate(letters) if letter and letter not in _DIGIT_OF]
    text = "".join(letters)
    # "Number of" and "box of" are far likelier than a number that starts with a zero.
    announced = expects_number and text not in ("of", "off")
    alone = announced or (len(text) > 2 and language is not None and not language.knows(text))

    def is_digit(index: int) -> bool:
        return letters[min(plain, key=lambda other: abs(other - index))].isdigit() if plain else alone

    if language and language.knows(text) and plain:
        return letters
    return tuple(
        _DIGIT_OF[letter] if letter in _DIGIT_OF and is_digit(i) else letter for i, letter in enumerate(letters)
    )
