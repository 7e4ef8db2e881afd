"""What the names that a user types, or gives to folders, stand for."""

import re
import string
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from handspell.errors import HandspellError
from handspell.labels import NO_LETTER_LABELS, clean_label
from handspell.profiles.classifier import is_moving, opinion
from handspell.profiles.distance import shape_of
from handspell.profiles.profile import MAX_LABEL_CHARACTERS, MAX_LABELS, LetterTake
from handspell.spelling.classifier import NO_LETTER, Classifier

PICTURES = Path(__file__).parents[1] / "assets" / "letters"
MOVING = "is read by its movement, and needs no teaching"


def letter_called(name: str, shapes: Sequence[str]) -> str | None:
    """None for a word or phrase. Any one character is a letter, whether or not the model knows it."""
    label = clean_label(name)
    if label in NO_LETTER_LABELS:
        return NO_LETTER
    return label if len(label) == 1 or label in shapes else None


def alphabet(shapes: Sequence[str]) -> list[str]:
    letters = [shape for shape in shapes if shape != NO_LETTER and not shape.isdigit()]
    return letters or [shape for shape in shapes if shape != NO_LETTER]


def listed(text: str) -> list[str]:
    """Labels separated by commas or, if there are none, by spaces."""
    labels = list(dict.fromkeys(filter(None, map(clean_label, re.split("," if "," in text else r"\s", text)))))
    if not 0 < len(labels) <= MAX_LABELS or any(len(x) > MAX_LABEL_CHARACTERS or "\0" in x for x in labels):
        raise HandspellError(f"Name 1 to {MAX_LABELS} letters, of at most {MAX_LABEL_CHARACTERS} characters each.")
    return labels


def chosen_letters(text: str, base: Classifier) -> list[str]:
    """Reads mnt, or M, N, T. Nothing at all is the whole alphabet."""
    shapes = base.labels
    if not text.strip():
        return alphabet(shapes)
    words = listed(text)
    if odd := [word for word in words if len(word) > 1 and word not in shapes and set(word) & set(string.punctuation)]:
        raise HandspellError(f"Name each letter, as in mnt or m,n,t, not {odd[0]!r}.")
    names = [name for word in words for name in ([word] if letter_called(word, shapes) else word)]
    letters = list(dict.fromkeys(filter(None, (letter_called(name, shapes) for name in names))))
    if not (still := [letter for letter in letters if not is_moving(letter, base)]):
        raise HandspellError(f"{shown(letters[0])} {MOVING}.")
    return still


def shown(label: str) -> str:
    if label == NO_LETTER:
        return "no letter"
    # Other scripts' capitals are easily taken for Latin ones, as the Greek alpha's is for an A.
    is_latin = len(label) == 1 and unicodedata.name(label, "").startswith("LATIN")
    return label.upper() if is_latin and len(label.upper()) == 1 else label


def as_typed(text: str) -> dict[str, str]:
    """What to prompt for each label in this list. A to Z stay capitals, as on the chart."""
    text = unicodedata.normalize("NFC", text)
    names = [*text, *text.split(), *(" ".join(name.split()) for name in text.split(","))]
    typed = {clean_label(name): name for name in names}
    return {label: name for label, name in typed.items() if not re.fullmatch(f"[a-z]?|{NO_LETTER}", label)}


def advice(take: LetterTake, base: Classifier, taught: Collection[str]) -> str:
    """A form that looks like an untaught letter can draw that letter to itself."""
    read_as = base.labels[opinion(base, take.points).argmax()]
    if read_as.isdigit() or read_as in (shape_of(take), NO_LETTER, *taught):
        return ""
    return f"Your {shown(take.label)} is much like the usual {shown(read_as)}, so teach your {shown(read_as)} too."


def picture_of(label: str) -> Path | None:
    """ASL's form, which is all that there are pictures of."""
    return PICTURES / f"{label}.png" if re.fullmatch("[a-z0-9]", label) else None
