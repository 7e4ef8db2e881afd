"""Gives a string of handshapes its text, as letters or digits, and says how likely anyone is to spell it."""

import math
import operator
import re
from enum import IntEnum, auto
from functools import lru_cache

from handspell.spelling.classifier import LETTER_LIKE
from handspell.spelling.language import Language, code_chance
from handspell.spelling.numerals import Shapes, as_digits, ways_to_read
from handspell.spelling.weights import Weights

# Shares of what is spelled at a desk: numbers with no warning and after a word such as "room", and codes such as 2b.
_UNANNOUNCED, _ANNOUNCED, _MIXED = 0.05, 0.6, 0.04
# Beside digits, letters are mostly one alone, or a unit or an ending.
_UNITS = ("am", "cc", "cm", "ft", "iu", "kg", "lb", "mcg", "mg", "ml", "mm", "nd", "oz", "pm", "rd", "st", "th")
_LONE_LETTER, _UNIT = 0.5 / 26, 0.3 / len(_UNITS)
# A digit after a letter is mostly given a sign of its own, if its shape is a letter's too. This share is not.
_UNMARKED = 0.3
_LETTER_AMONG_DIGITS = -3.0  # in number mode
# A digit is one of 10, and a code's letter one of 26. Once a number has begun, the decoder knows that itself.
_DIGIT_AFTER_DIGIT = math.log(26 / 10)
_LOOSE_DIGITS = {letter: digit for digit, letter in LETTER_LIKE.items()}
_BEFORE_NUMBERS = re.compile(
    "age|apartment|apt|area|box|bus|chapter|code|dob|ext|extension|flat|flight|floor|gate|grade|level|line|num|number"
    "|page|phone|pin|platform|rm|room|route|row|seat|size|suite|table|unit|zip"
)


class Expected(IntEnum):  # An int hashes quickly.
    ANYTHING = auto()
    ANNOUNCED_NUMBER = auto()
    ANOTHER_NUMBER = auto()
    ONLY_DIGITS = auto()


class Wording:
    """Another alphabet's labels are only names, so without `asl` every string is as likely as any other."""

    def __init__(self, language: Language | None, asl: bool, weights: Weights) -> None:
        self._language, self._asl, self.weights = language if asl else None, asl, weights
        self.readings = lru_cache(4096)(self._readings)

    def expected_after(self, word: str) -> Expected:
        if _BEFORE_NUMBERS.fullmatch(word) or (self._language and word in self._language.before_numbers):
            return Expected.ANNOUNCED_NUMBER
        return Expected.ANOTHER_NUMBER if word.isdigit() else Expected.ANYTHING

    @property
    def is_literal(self) -> bool:
        return self._language is None

    def recognition(self, text: str) -> float:
        """A lone letter is no word."""
        return self._language.recognition(text) if self._language and len(text) > 1 else 0.0

    def prior(self, shapes: Shapes, expected: Expected) -> float:
        """Of the start of a word."""
        return self.readings(shapes, expected, False)[0][0]

    def _readings(self, shapes: Shapes, expected: Expected, whole: bool) -> list[tuple[float, Shapes]]:
        """The score of each, and each shape's text in it, from the likeliest down."""
        weights = self.weights
        bonus = weights.letter * len(shapes)
        if expected is Expected.ONLY_DIGITS:
            loose = as_digits(tuple(_LOOSE_DIGITS.get(shape, shape) for shape in shapes), whole) if self._asl else ()
            texts = tuple(map(lambda digit, shape: digit or shape, loose, shapes)) or shapes
            return [(bonus + _LETTER_AMONG_DIGITS * sum(not text.isdigit() for text in texts), texts)]
        bonus += weights.double * sum(map(operator.eq, shapes, shapes[1:]))
        bonus -= weights.language * _DIGIT_AFTER_DIGIT * max(sum(map(str.isdigit, shapes)) - 1, 0)
        scored = []
        for texts in self._candidates(shapes, expected, whole):
            triples = zip(texts, shapes[1:], texts[1:], strict=False)
            unmarked = sum(before.isalpha() and shape.isalpha() and text.isdigit() for before, shape, text in triples)
            odds = self._odds("".join(texts), expected, whole) + unmarked * math.log(_UNMARKED)
            scored.append((bonus + weights.language * odds, texts))
        return sorted(scored, reverse=True)

    def _candidates(self, shapes: Shapes, expected: Expected, whole: bool) -> list[Shapes]:
        word, unexpected = "".join(shapes), expected is Expected.ANYTHING
        listed = self._language is not None and self._language.knows(word) if whole and len(shapes) > 1 else False
        # A lone 2, 6 or 9 has a sign of its own, and a word of the dictionary is no number unless one is due.
        if not self._asl or (unexpected and word.isalpha() and (listed or len(shapes) == 1 or not whole)):
            return [shapes]
        ways = ways_to_read(shapes, whole)
        if expected is Expected.ANNOUNCED_NUMBER and word.isalpha():  # "Box of" is far likelier than box 09.
            ways = [way for way in ways if way[1][0] != "0" or not (listed or self._language is None)]
        if self._language:
            return [texts for _, texts in ways]
        return [min(ways, key=lambda way: (way[0], "".join(way[1]).isdigit() == unexpected))[1]]

    def _odds(self, text: str, expected: Expected, whole: bool) -> float:
        """The log odds of a text against a code of as many random letters."""
        if not (language := self._language) or not text:
            return 0.0
        numbers = {Expected.ANNOUNCED_NUMBER: _ANNOUNCED, Expected.ANOTHER_NUMBER: language.numbers_after_numbers}
        share = numbers.get(expected, _UNANNOUNCED)
        runs = re.findall(r"\d+|\D+", text)
        if text.isalpha():
            return language.odds(text, whole) + math.log((1 - share) / (1 - _UNANNOUNCED))
        if len(runs) == 1:
            return math.log(share) + language.number_chance(text, whole) - code_chance(len(text), whole)
        chance = math.log(max(share / 4, _MIXED) / 2 ** (len(runs) - 1))
        for number, run in enumerate(runs, 1):
            ended = whole or number < len(runs)
            if run.isdigit():  # Each digit halves the chance of another, and none starts with a zero.
                chance -= (len(run) + (run[0] == "0")) * math.log(20)
            elif len(run) == 1 or run in _UNITS:
                chance += math.log(_LONE_LETTER if len(run) == 1 else _UNIT)
            else:
                chance += code_chance(len(run), ended) + language.odds(run, ended)
        return chance - code_chance(len(text), whole)
