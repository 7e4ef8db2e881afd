"""Tells initials, such as ASL, from words and names. In doubt it is initials: letters are never a wrong word."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handspell.spelling.language import Language

_C, _V = "[b-df-hj-np-tv-xz]", "[aeiouy]"
# The consonants with which a word or name can start, and end.
_ONSET = f"(?:{_C}|y|s[cklmnpqtvw]|[bcfgkpv][lr]|[dt][rw]|[bcdgkprstwz]h|[cpst]hr|s[cpt]r|[gk]w|kn|wr|ts)"
_CODA = rf"(?:(?:{_C}|(?P<twice>{_C})(?P=twice)|[hlmnrw]{_C}|[cgkpst]h|ck|s[kpt]|[cfpx]t|t[sz])s?)"
# What an unlisted word must look like to be one, by its length. Most initials are short, so the shorter the stricter.
_WORD_SHAPES = {
    3: re.compile(rf"(?:{_C}|y)[aeiou](?:{_C}|y)|[aeiou]{_C}a|[aeiou]({_C})\1"),
    4: re.compile(f"{_ONSET}?(?!y{_C}{_C}){_V}+(?:{_C}{{1,2}}{_V}+)?{_CODA}?"),
}


def has_vowel(word: str) -> bool:
    return not re.fullmatch(f"{_C}+", word.lower())


def is_initials(word: str) -> bool:
    """Of English."""
    word = word.lower()
    if not re.fullmatch("[a-z]{2,}", word):
        return False
    if not has_vowel(word) or re.fullmatch("[ivx]+", word):  # espeak-ng would say "iv" as "Roman four".
        return True
    if len(word) > max(_WORD_SHAPES) or (len(word) in _WORD_SHAPES and _WORD_SHAPES[len(word)].fullmatch(word)):
        return False
    return not _language().knows(word)


def by_name(letters: str) -> str:
    """Without the commas, an A among them would be the article."""
    return ", ".join(letters.lower())


@cache
def _language() -> "Language":
    from handspell.spelling.language import Language

    return Language()
