"""How people say a string of digits. espeak-ng names the numbers, and a comma is a pause."""

import re

_AMOUNT = re.compile(r"[1-9]\d{0,2}|[1-9]\d00|[1-9]\d{1,2}000|[1-9]000000")
_YEAR = re.compile(r"19\d\d|20[1-9]\d")  # 2000 to 2009 are said as amounts.
_DATE = re.compile(r"\d\d?[-.]\d\d?[-.]\d{4}|\d{4}[-.]\d\d?[-.]\d\d?")
_TELEPHONE_DIGITS = 7  # at least


def number_form(digits: str, english: bool = True) -> str:
    """An amount or a year by its name. Anything else is likely a code, which the listener will write down."""
    if english and _YEAR.fullmatch(digits):
        century, year = digits[:2], int(digits[2:])
        return f"{century} {year if year >= 10 else f'oh {year}' if year else 'hundred'}"
    if _AMOUNT.fullmatch(digits) or re.fullmatch(r"(19|20)\d\d", digits):
        return digits
    return one_by_one(digits)


def is_telephone_number(text: str) -> bool:
    """With its groups marked. A date, a range of years and a network address have as many digits."""
    if not re.fullmatch(r"\d+(-\d+)+|\d{3}\.\d{3}\.\d{4}", text) or _DATE.fullmatch(text):
        return False
    return sum(map(str.isdecimal, text)) >= _TELEPHONE_DIGITS and not re.fullmatch(r"[12]\d{3}-[12]\d{3}", text)


def one_by_one(text: str) -> str:
    """The digits, with a pause at each mark between them, and within a long run."""
    return ", ".join(" ".join(group) for run in re.findall(r"\d+", text) for group in _groups(run))


def _groups(digits: str) -> list[str]:
    """As telephone and card numbers are printed. No digit is left over at the end."""
    if len(digits) == 11:
        return [digits[0], *_groups(digits[1:])]
    return re.findall(r"\d{4}" if len(digits) % 4 == 0 else r"\d{1,4}$|\d{3}", digits)
