"""How much more a string looks like English, or a name, than like a random code, and what numbers look like."""

import io
import math
import zlib
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from handspell.vision.model import MODELS, read_model

VERSION = 3
ALPHABET = " abcdefghijklmnopqrstuvwxyz"
ORDER = 4
STEPS_A_NAT = 10

# What people spell: a listed word or name, two run together, another that sounds like one, a random code, one of
# their own words.
_LISTED, _JOINED, _UNLISTED, _CODE, _OWN = 0.57, 0.03, 0.03, 0.27, 0.1
_CODE_END = 0.2
_SHORTEST_PART = 3


def symbols(word: str) -> list[int]:
    return [0] * (ORDER - 1) + [ALPHABET.index(letter) for letter in word] + [0]


def word_key(word: str) -> int:
    return zlib.crc32(word.encode())


def code_chance(length: int, whole: bool) -> float:
    """The log probability of one code of random letters, or of the start of one."""
    return length * math.log((1 - _CODE_END) / 26) + whole * math.log(_CODE_END) + math.log(_CODE)


class Language:
    def __init__(self, own_words: Iterable[str] = ()) -> None:
        with np.load(io.BytesIO(read_model(MODELS / "language.npz", VERSION).content)) as tables:
            self._letter_costs = tables["letter_costs"].tobytes()
            self._word_keys, self._word_costs = tables["word_keys"], tables["word_costs"]
            self._word_is_listed = tables["word_is_listed"]
            self._number_lengths, self._first_digits = tables["number_lengths"], tables["first_digits"]
            self.numbers_after_numbers = float(tables["numbers_after_numbers"])
            self.before_numbers = set(tables["before_numbers"].tolist())
        self._own = {word.lower() for word in own_words}
        self.odds = lru_cache(2048)(self._odds)

    def knows(self, word: str) -> bool:
        """Whether it is a dictionary word, a name or one of the user's own. Initials and brands are not."""
        return word in self._own or ((place := self._place(word)) is not None and bool(self._word_is_listed[place]))

    def recognition(self, word: str) -> float:
        """The log of how much likelier the lists make a word than its letters alone do."""
        return self.odds(word, True) - self.odds(word, True, False)

    def number_chance(self, digits: str, whole: bool) -> float:
        """The log probability of these digits among numbers."""
        lengths = self._number_lengths[min(len(digits), len(self._number_lengths)) - 1 :]
        chance = (lengths[0] if whole else lengths.sum()) * self._first_digits[int(digits[0])]
        return math.log(chance) - (len(digits) - 1) * math.log(10)

    def _place(self, word: str) -> int | None:
        key = np.uint32(word_key(word))
        place = min(int(self._word_keys.searchsorted(key)), len(self._word_keys) - 1)
        return place if self._word_keys[place] == key else None

    def _share(self, word: str) -> float:
        place = self._place(word)
        return 0.0 if place is None else math.exp(-int(self._word_costs[place]) / STEPS_A_NAT)

    def _odds(self, word: str, whole: bool, lists: bool = True) -> float:
        """Log odds against the code alone, so never below zero: the model favours strings, and forbids none."""
        chance = _OWN / len(self._own) if whole and lists and word in self._own else 0.0
        if word.isascii() and word.isalpha() and word.islower():
            index = cost = 0
            for code in symbols(word)[ORDER - 1 : None if whole else -1]:
                index = (index * len(ALPHABET) + code) % len(self._letter_costs)
                cost += self._letter_costs[index]
            chance += math.exp(-cost / STEPS_A_NAT) * (_UNLISTED if whole else _UNLISTED + _LISTED)
            if whole and lists:
                chance += _LISTED * self._share(word)
                for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
                    chance += (first := self._share(word[:cut])) and _JOINED * first * self._share(word[cut:])
        return float(np.logaddexp(0, math.log(chance) - code_chance(len(word), whole))) if chance else 0.0
