"""What to say for letters, digits and symbols that were spelled, which have no case."""

import re

from handspell.speech.addresses import by_character, is_spelled_address
from handspell.speech.initials import by_name, has_vowel, is_initials
from handspell.speech.numbers import is_telephone_number, number_form, one_by_one
from handspell.symbols import SYMBOL_NAMES

_SYMBOLS = re.escape("".join(SYMBOL_NAMES))
_PART = re.compile(rf"\d+|[{_SYMBOLS}]|[^\d{_SYMBOLS}]+")
_DECIMAL = re.compile(r"(?P<whole>\d*)\.(?P<fraction>\d+)(?P<unit>[^\d.].*)?")
_ORDINAL = re.compile(r"(?!0)(\d?[02-9])?(1st|2nd|3rd)|(?!0)\d?(1\d|\d?[04-9])th")


def spelled_form(text: str, english: bool = True) -> str:
    """Words as words, numbers as people say them, and initials, codes and addresses in their parts."""
    words = text.lower().split()
    spoken = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        # Without a comma "a b" begins with the article, and "20 4" is 24. In "a cat" the article is meant.
        pause = len(word) == len(following) == 1 or (word[-1].isdecimal() and following[:1].isdecimal())
        spoken.append(_entry(word, english) + "," * pause)
    return " ".join(spoken)


def _entry(word: str, english: bool) -> str:
    if is_spelled_address(word) or set(word) <= SYMBOL_NAMES.keys():
        return by_character(word, english)
    if re.match(r"-\.?\d", word):
        return ("minus " if english else "-, ") + _entry(word[1:], english)
    word = word.strip("-")
    if is_telephone_number(word):
        return one_by_one(word)
    if english and _ORDINAL.fullmatch(word):
        return word
    if english and (decimal := _DECIMAL.fullmatch(word)):
        amount = f"{number_form(decimal['whole'] or '0')} point {' '.join(decimal['fraction'])}"
        return ", ".join([amount, *_parts(decimal["unit"] or "", english, in_code=True)])
    return ", ".join(_parts(word, english, in_code=any(map(str.isdecimal, word))))


def _parts(word: str, english: bool, in_code: bool) -> list[str]:
    return [_part(part, english, in_code) for part in _PART.findall(word)]


def _part(part: str, english: bool, in_code: bool) -> str:
    if part.isdecimal():
        return number_form(part, english)
    if part in SYMBOL_NAMES:
        return by_character(part, english)
    # With no vowel it is no word, and espeak-ng would guess: "dr" as "doctor", "st" as "saint".
    initials = is_initials(part) if english else not has_vowel(part)
    return by_name(part) if initials or (in_code and len(part) <= 2) else part
