"""What to say for English that was typed. espeak-ng reads most of it rightly as it stands; this mends the rest."""

import re
from collections.abc import Callable

from handspell.speech.addresses import WRITTEN_ADDRESS, by_character
from handspell.speech.initials import by_name, has_vowel, is_initials
from handspell.speech.numbers import number_form, one_by_one

_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "€": ("euro", "euros", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
}


def written_form(text: str) -> str:
    if re.fullmatch("[a-z]+", text.strip()):  # A correction is seldom typed with its capitals.
        return _initials(text.strip())
    if text.strip().isdecimal():  # A number that was corrected sounds as it would have if it was read rightly.
        return number_form(text.strip())
    text = re.sub(WRITTEN_ADDRESS, lambda found: by_character(found[0]), text)
    text = re.sub(r"\b[A-Z]{2,4}\b(?<!['\u2019][A-Z]{2})", lambda found: _initials(found[0]), text)
    # In a sentence that is all capitals they mark nothing, and US is "us".
    if re.search("[A-Z]{2} +[A-Z]{2}", text) and not re.search("[a-z]{2}", text):
        text = text.lower()
    for pattern, replacement in _RULES:
        text = re.sub(pattern, replacement, text)
    return text


def _initials(word: str) -> str:
    """With no vowel it may be short for something, such as Mrs; espeak-ng spells those that it does not know."""
    return by_name(word) if has_vowel(word) and is_initials(word) else word


def _money(found: re.Match[str]) -> str:
    unit, units, cent, cents = _CURRENCIES[found["sign"]]
    whole, fraction, scale = found["whole"], found["fraction"] or "", found["scale"] or ""
    if scale or len(fraction) not in (0, 2):
        return f" {whole}{fraction and '.'}{fraction}{scale} {units}"
    large = f"{whole} {unit if whole == '1' else units}"
    if not (count := int(fraction or 0)):
        return f" {large}"
    small = f"{count} {cent if count == 1 else cents}"
    return f" {small}" if whole == "0" else f" {large} and {small}"


def _time(found: re.Match[str]) -> str:
    hour, minute = int(found["hour"]), int(found["minute"])
    if minute:
        return f"{hour} {'oh ' if minute < 10 else ''}{minute}"
    return f"{hour} o'clock" if 1 <= hour <= 12 else f"{hour} hundred"


_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"(?<![\w.])\.(?=\d)", "0."),
    (r"(?<![^\s(=])[-\u2013\u2212](?=[$€£]?\d)", "minus "),
    (
        r"(?P<sign>[$€£]) ?(?P<whole>\d+(?:,\d{3})*)(?:\.(?P<fraction>\d+))?"
        r"(?P<scale>(?i: ?(?:thousand|[mbt]r?illion|k|m|bn))\b)?",
        _money,
    ),
    (r"(?<![\d:])(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)(?!:?\d)", _time),
    (r"(?i)(\d|o'clock) ?am\b", r"\1 AM"),
    # A telephone number, but not a range of round numbers.
    (r"\b(?:\d{3}-)?\d{3}-(?!\d\d00)\d{4}\b", lambda found: one_by_one(found[0])),
    (r"\bMs\b\.?(?= [A-Z])", "Miz"),
]
