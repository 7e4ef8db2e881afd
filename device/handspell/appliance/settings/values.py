"""Checks one value against its setting's type, and says in words what the type allows."""

import contextlib
import json
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect

from handspell.appliance.settings.schema import KEYS, SECTIONS
from handspell.errors import HandspellError
from handspell.text import printable

_MAX_SHOWN = 80
_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def checked_value(section: str, key: str, value: object) -> Any:
    """The value as the setting holds it. Raises HandspellError, naming what is allowed."""
    kind = KEYS[section][key]
    if not isinstance(value, str) or printable(value) == value or key == "password":
        for reading in _readings(value, getattr(SECTIONS[section], key)):
            with contextlib.suppress(msgspec.ValidationError, ValueError):
                return msgspec.convert(reading, kind, strict=False)
    given = "wrong" if key == "password" else shown(value)
    raise HandspellError(f"{section}.{key} is {given}. It must be {_allowed(inspect.type_info(kind))}.")


def shown(value: object) -> str:
    """For a message, which goes to the journal: not if it is long, or may be an address with a password in it."""
    with contextlib.suppress(ValueError, RecursionError):
        if len(text := json.dumps(value, default=str)) <= _MAX_SHOWN and "@" not in text:
            return text
    return "wrong"


def _readings(value: object, default: object) -> Iterator[object]:
    if not isinstance(value, str):
        yield value
        return
    # Letter case matters in a path, a card's name or a topic, but not in one of our own words.
    word = value.strip().lower()
    if default == "auto" and word == "none":
        yield word
    yield default if word == default == "auto" else value
    yield _SWITCHES.get(word, word)


def _allowed(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata(extra_json_schema={"description": str(description)}):
            return description
        case inspect.UnionType(types):
            return " or ".join(map(_allowed, types))
        case inspect.LiteralType(values):
            return ("one of " if len(values) > 1 else "") + ", ".join(map(json.dumps, values))
        case inspect.IntType(ge=low, le=high):
            return f"a whole number from {low} to {high}"
        case inspect.FloatType(ge=low, le=high):
            return f"a number from {low} to {high}"
    return "true or false"
