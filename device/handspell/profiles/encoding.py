"""A profile's file: JSON, with each array as base64 of its little-endian float32 values and their CRC-32."""

import base64
import json
import zlib
from typing import Any

import numpy as np

from handspell.errors import HandspellError
from handspell.profiles.profile import LetterTake, Profile, ProfileError
from handspell.signs.sign import Sign, SignTake

KIND = "handspell profile"
FORMAT = 1
MAX_BYTES = 24 * 2**20


def encode(profile: Profile) -> bytes:
    letters = [
        {"label": take.label, "correction": take.correction, "points": _packed(take.points)} for take in profile.letters
    ]
    signs = [
        {
            "text": sign.text,
            "is_command": sign.is_command,
            "takes": [{"times": _packed(take.times), "hands": _packed(take.hands)} for take in sign.takes],
        }
        for sign in profile.signs
    ]
    content = json.dumps({"kind": KIND, "format": FORMAT, "letters": letters, "signs": signs}, indent=1).encode()
    if len(content) > MAX_BYTES:
        raise ProfileError(f"The profile is full: the limit is {MAX_BYTES // 2**20} MB. Forget a sign to make room.")
    return content


def decode(content: bytes, name: object) -> Profile:
    """`name` is what to call the file in a refusal."""
    if len(content) > MAX_BYTES:
        raise ProfileError(f"{name}: larger than a profile's limit of {MAX_BYTES // 2**20} MB")
    try:
        saved = json.loads(content)
        if _typed(saved["format"], int) > FORMAT:
            raise ProfileError(f"format {saved['format']}, but this Handspell reads format {FORMAT}; upgrade to use it")
        if saved["kind"] != KIND or saved["format"] != FORMAT:
            raise ProfileError("not a Handspell profile")
        return Profile(tuple(map(_letter, saved["letters"])), tuple(map(_sign, saved["signs"])))
    except HandspellError as error:
        raise ProfileError(f"{name}: {error}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise ProfileError(f"{name}: damaged, or not a Handspell profile") from error


def _letter(saved: Any) -> LetterTake:
    label = _typed(saved["label"], str).encode().decode()  # JSON can hold half a character, which nothing can print.
    return LetterTake(label, _unpacked(saved["points"]).reshape(-1, 21, 3), _typed(saved["correction"], int))


def _sign(saved: Any) -> Sign:
    takes = (SignTake(_unpacked(t["times"]), _unpacked(t["hands"]).reshape(-1, 2, 21, 3)) for t in saved["takes"])
    return Sign(_typed(saved["text"], str), tuple(takes), _typed(saved["is_command"], bool))


def _typed[T](value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(kind)
    return value


def _packed(values: np.ndarray) -> str:
    content = values.astype("<f4").tobytes()
    return base64.b64encode(content + zlib.crc32(content).to_bytes(4, "little")).decode()


def _unpacked(text: str) -> np.ndarray:
    content = base64.b64decode(text, validate=True)
    if zlib.crc32(content[:-4]).to_bytes(4, "little") != content[-4:]:
        raise ValueError("checksum")
    return np.frombuffer(content[:-4], "<f4")
