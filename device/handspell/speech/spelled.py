"""What to say for letters and digits that were spelled, which have no case and no punctuation."""

import re

from handspell.speech.initials import by_name, has_vowel, is_initials


def spelled_form(text: str, english: bool = True) -> str:
    """Words as words; initials, lone letters and digits one by one."""
    words = re.sub(r"(\d)", r" \1 ", text.lower()).split()
    spoken = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        # With no vowel it is no word, and espeak-ng would guess: "dr" as "doctor", "st" as "saint".
        said = by_name(word) if (is_initials(word) if english else not has_vowel(word)) else word
        # Without a comma "a b" begins with the article. In "a cat" that is what is meant.
        spoken.append(f"{said}," if len(word) == len(following) == 1 else said)
    return " ".join(spoken)
