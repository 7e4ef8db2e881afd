"""Chooses the text of a word from its slots: letters or digits, with the language model breaking near-ties."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from handspell.spelling.classifier import DIGIT_SHAPES, LETTER_LIKE
from handspell.spelling.language import Language
from handspell.spelling.slots import Slot

NEAR_TIE = 3.0  # log odds; a shape that is clearer than this stands, whatever the language model thinks
LANGUAGE_WEIGHT = 0.45
_BEAM = 16
_SWITCH_COST = 2.2  # between letters and digits within a word
_NUMBER_COST = 1.0
_DIGIT_OF = {shape: digit for digit, shape in DIGIT_SHAPES.items()}
_BEFORE_NUMBERS = re.compile(
    "age|apartment|apt|area|box|bus|chapter|code|ext|extension|flat|flight|floor|gate|grade|level|line|no|num|number"
    "|page|phone|pin|platform|rm|room|route|row|seat|size|suite|table|unit|zip"
)


class Reading(NamedTuple):
    text: str
    letters: tuple[str, ...]  # one for each slot; "" where it is no letter
    score: float


_Choices = tuple[tuple[str, float], ...]


def announces_number(word: str) -> bool:
    return bool(_BEFORE_NUMBERS.fullmatch(word))


def read_as(text: str, slot: Slot) -> Slot:
    """Once a shape is taken for a D, that it might have been a 1 is no doubt about it."""
    shapes = [text, *(digit for digit, letter in LETTER_LIKE.items() if letter == text)]
    chance = sum(math.exp(slot.choices.get(shape, -math.inf)) for shape in shapes)
    return replace(slot, confidence=max(slot.confidence, chance)) if len(shapes) > 1 else slot


class Wording:
    def __init__(self, language: Language | None, asl: bool = True) -> None:
        self._language, self._asl = language if asl else None, asl
        # From one frame to the next, only a word's last slot changes much.
        self._beam = lru_cache(256)(self._search)

    def readings(self, slots: list[Slot], expects_number: bool, whole: bool) -> Iterator[Reading]:
        """The best first, each with a different text."""
        choices = tuple(_near_ties(slot.choices, LETTER_LIKE if self._asl else {}) for slot in slots)
        seen = set()
        for reading in self._ranked(self._beam(choices, expects_number), expects_number, whole):
            letters = _with_digits(reading.letters, expects_number, self._language) if self._asl else reading.letters
            if (text := "".join(letters)) not in seen:
                seen.add(text)
                yield Reading(text, letters, reading.score)

    def _search(self, choices: tuple[_Choices, ...], expects_number: bool) -> list[Reading]:
        if not choices:
            return [Reading("", (), 0.0)]
        beam = [
            Reading(old.text + text, (*old.letters, text), old.score + score)
            for old in self._beam(choices[:-1], expects_number)
            for text, score in choices[-1]
        ]
        return self._ranked(beam, expects_number, False)[:_BEAM] if len(beam) > _BEAM else beam

    def _ranked(self, beam: list[Reading], expects_number: bool, whole: bool) -> list[Reading]:
        def cost(reading: Reading) -> float:
            text = reading.text
            odds = self._language.odds(text, whole) if self._language and text else 0.0
            return self._asl * _digit_cost(text, expects_number) - LANGUAGE_WEIGHT * odds - reading.score

        return sorted(beam, key=cost)


def _digit_cost(text: str, expects_number: bool) -> float:
    if text.isalpha():
        return expects_number * _NUMBER_COST
    kinds = [kind for kind, _ in groupby(letter.isdigit() for letter in text if letter not in _DIGIT_OF)]
    return _SWITCH_COST * max(len(kinds) - 1, 0) + (any(kinds) != expects_number) * _NUMBER_COST


def _near_ties(choices: dict[str, float], letter_like: dict[str, str]) -> _Choices:
    choices = dict(choices)
    for digit, letter in letter_like.items():
        if digit in choices:
            choices[letter] = math.log(math.exp(choices.get(letter, -math.inf)) + 0.4 * math.exp(choices[digit]))
    best = max(choices.values())
    return tuple((text, round(score, 2)) for text, score in choices.items() if score > best - NEAR_TIE)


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
