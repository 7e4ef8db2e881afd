"""Words that the letters so far may be the start of."""

import itertools
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

MIN_LETTERS, OFFERED = 2, 3


@cache
def _common_words() -> str:
    """One a line, the commonest first. As one string it takes a tenth of a list's memory."""
    return (files("handspell") / "assets/completions.txt").read_text("utf-8")


def completions(letters: str, own: Iterable[str]) -> list[str]:
    """`own` is text of this signer's, the likeliest first. A number is never completed: that would be a guess."""
    if len(letters) < MIN_LETTERS or not letters.isalpha():
        return []
    longer = re.compile(rf"(?<![\w']){re.escape(letters)}[^\W\d_]+\b(?!')", re.IGNORECASE)
    found: dict[str, None] = {}
    for match in itertools.chain.from_iterable(map(longer.finditer, itertools.chain(own, [_common_words()]))):
        found[match[0].lower()] = None
        if len(found) == OFFERED:
            break
    return list(found)
