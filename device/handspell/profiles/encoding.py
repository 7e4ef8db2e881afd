"""A profile's file: JSON, with each array as base64 of its little-endian float32 values and their CRC-32."""

import base64
import datetime
import json
import zlib
from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np

from handspell.errors import HandspellError
from handspell.profiles.profile import LetterTake, Profile, ProfileError
from handspell.profiles.record import Practised
from handspell.profiles.words import MAX_WORD_SECONDS, Form, WordTake
from handspell.signs.sign import Sign, SignTake
from handspell.spelling.habits import MOST_BONUS, Habits

KIND = "handspell profile"
FORMAT = 2  # Format 1 has no words or practices.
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
    saved: dict[str, Any] = {"kind": KIND, "format": 1, "letters": letters, "signs": signs}
    if profile.words or profile.practices:  # Any other profile can still go back to an older release.
        saved["format"] = FORMAT
        saved["words"] = [_saved_word(word) for word in profile.words]
        saved["practices"] = [asdict(practice) for practice in profile.practices]
    content = json.dumps(saved, indent=1).encode()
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
        if saved["kind"] != KIND or saved["format"] < 1:
            raise ProfileError("not a Handspell profile")
        words, practices = (saved["words"], saved["practices"]) if saved["format"] > 1 else ((), ())
        letters, signs = tuple(map(_letter, saved["letters"])), tuple(map(_sign, saved["signs"]))
        return Profile(letters, signs, tuple(map(_word, words)), tuple(map(_practice, practices)))
    except HandspellError as error:
        raise ProfileError(f"{name}: {error}") from error
    except (ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise ProfileError(f"{name}: damaged, or not a Handspell profile") from error


def _letter(saved: Any) -> LetterTake:
    label = _typed(saved["label"], str).encode().decode()  # JSON can hold half a character, which nothing can print.
    return LetterTake(label, _unpacked(saved["points"]).reshape(-1, 21, 3), _typed(saved["correction"], int))


def _sign(saved: Any) -> Sign:
    takes = (SignTake(_unpacked(t["times"]), _unpacked(t["hands"]).reshape(-1, 2, 21, 3)) for t in saved["takes"])
    return Sign(_typed(saved["text"], str), tuple(takes), _typed(saved["is_command"], bool))


def _saved_word(word: WordTake) -> dict[str, Any]:
    arrays = {name: _packed(getattr(word, name)) for name in ("times", "points", "opinions")}
    learned = {"forms": [asdict(form) for form in word.forms], "habits": asdict(word.habits)}
    return {"text": word.text, "correction": word.correction, "judge": word.judge, **learned, **arrays}


def _word(saved: Any) -> WordTake:
    times, habits = _unpacked(saved["times"]), msgspec.convert(saved["habits"], Habits)
    bonuses_fit = abs(habits.letter) <= MOST_BONUS and abs(habits.double) <= MOST_BONUS
    if not bonuses_fit or not (habits.pace is None or 0 < habits.pace < 2 * MAX_WORD_SECONDS):
        raise ValueError("habits")
    forms = msgspec.convert(saved["forms"], tuple[Form, ...])
    points, opinions = _unpacked(saved["points"]).reshape(-1, 21, 3), _unpacked(saved["opinions"])
    text, judge, correction = _typed(saved["text"], str), _typed(saved["judge"], str), _typed(saved["correction"], int)
    return WordTake(text, times, points, opinions.reshape(len(times), -1), judge, forms, habits, correction)


def _practice(saved: Any) -> Practised:
    practice = msgspec.convert(saved, Practised)
    counts = (
        practice.characters,
        practice.errors,
        practice.pace or 0,
        *practice.tried.values(),
        *practice.missed.values(),
    )
    if not all(0 <= count < 1e6 for count in counts):
        raise ValueError("counts")
    datetime.date.fromisoformat(practice.day)
    return practice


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
