"""Gives a string of handshapes its text, as letters or digits, and says how likely anyone is to spell it."""

import operator
import re
from functools import lru_cache
from itertools import groupby

from handspell.spelling.beam import Shapes
from handspell.spelling.classifier import DIGIT_SHAPES
from handspell.spelling.language import Language
from handspell.spelling.weights import Weights

_SWITCH_COST = 2.2  # between letters and digits within a word
_CONTEXT_COST = 1.0  # of digits where none were announced, or of letters where they were
_DIGIT_OF = {shape: digit for digit, shape in DIGIT_SHAPES.items()}
_BEFORE_NUMBERS = re.compile(
    "age|apartment|apt|area|box|bus|chapter|code|ext|extension|flat|flight|floor|gate|grade|level|line|no|num|number"
    "|page|phone|pin|platform|rm|room|route|row|seat|size|suite|table|unit|zip"
)


def announces_number(word: str) -> bool:
    return bool(_BEFORE_NUMBERS.fullmatch(word))


class Wording:
    """Another alphabet's labels are only names, so without `asl` every string is as likely as any other."""

    def __init__(self, language: Language | None, asl: bool, weights: Weights) -> None:
        self._language, self._asl, self.weights = language if asl else None, asl, weights
        self.prior = lru_cache(4096)(self._prior)

    def familiarity(self, shapes: Shapes, whole: bool = True) -> float:
        return self._language.odds("".join(shapes), whole) if self._language and shapes else 0.0

    def _prior(self, shapes: Shapes, expects_number: bool, whole: bool) -> float:
        weights = self.weights
        score = weights.letter * len(shapes) + weights.double * sum(map(operator.eq, shapes, shapes[1:]))
        score += weights.language * self.familiarity(shapes, whole)
        if self._asl and (kinds := [kind for kind, _ in groupby(s.isdigit() for s in shapes if s not in _DIGIT_OF)]):
            score -= _SWITCH_COST * (len(kinds) - 1) + _CONTEXT_COST * (any(kinds) != expects_number)
        return score

    def letters(self, shapes: Shapes, expects_number: bool) -> Shapes:
        """O, V, W and F are also 0, 2, 6 and 9. Each follows its nearest plain neighbour, or else the word before."""
        plain, text = [index for index, shape in enumerate(shapes) if shape not in _DIGIT_OF], "".join(shapes)
        if not self._asl or len(plain) == len(shapes):
            return shapes
        # "Number of" and "box of" are far likelier than a number that starts with a zero.
        announced = expects_number and text not in ("of", "off")
        alone = announced or (len(text) > 2 and self._language is not None and not self._language.knows(text))

        def is_digit(index: int) -> bool:
            return shapes[min(plain, key=lambda other: abs(other - index))].isdigit() if plain else alone

        return tuple(_DIGIT_OF[s] if s in _DIGIT_OF and is_digit(i) else s for i, s in enumerate(shapes))
