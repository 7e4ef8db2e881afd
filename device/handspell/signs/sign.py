"""A personal sign as plain data: landmarks and words, with nothing that depends on a model."""

from dataclasses import dataclass

import numpy as np

from handspell.errors import HandspellError
from handspell.symbols import SYMBOLS
from handspell.text import is_one_line

COMMANDS = ("space", "delete", "repeat", *SYMBOLS)
TAKES_WANTED = 3
MAX_TAKES = 5
MAX_SIGNS = 50
MAX_PHRASE = 200
MIN_TAKE_SECONDS, MAX_TAKE_SECONDS = 0.4, 10.0
MAX_TAKE_FRAMES = 1200
_MIN_TAKE_FRAMES = 4


class SignError(HandspellError):
    """A sign or a take that cannot be used. The message is for the signer."""


@dataclass(frozen=True, eq=False)
class SignTake:
    times: np.ndarray  # (T,) seconds, rising
    hands: np.ndarray  # (T, 2, 21, 3) the signing hand, then the other, in any one unit; NaN where absent

    def __post_init__(self) -> None:
        if self.times.ndim != 1 or self.hands.shape != (len(self.times), 2, 21, 3):
            raise SignError("a take must hold two hands of 21 joints for each of its times")
        if not np.isfinite(self.times).all() or (np.diff(self.times) <= 0).any() or (np.abs(self.hands) > 1e6).any():
            raise SignError("a take's times must rise, and its joints must be in the picture")
        seen = self.times[self.seen(0)]
        if not len(seen):
            raise SignError("no hand was seen")
        if len(seen) < _MIN_TAKE_FRAMES or np.ptp(seen) < MIN_TAKE_SECONDS:
            raise SignError("the hand was seen too briefly; sign more slowly, and keep it in view")
        if len(self.times) > MAX_TAKE_FRAMES or np.ptp(seen) > MAX_TAKE_SECONDS:
            raise SignError(f"a take can last at most {MAX_TAKE_SECONDS:.0f} seconds")

    def seen(self, hand: int) -> np.ndarray:
        present: np.ndarray = ~np.isnan(self.hands[:, hand]).any((1, 2))
        return present


def check_phrase(text: str, is_command: bool = False) -> None:
    if is_command and text not in COMMANDS:
        raise SignError(f"{text!r} is not a command; the commands are {', '.join(COMMANDS)}")
    if len(text) > MAX_PHRASE or not is_one_line(text):
        raise SignError(f"a sign's phrase must be one line of 1 to {MAX_PHRASE} characters")


@dataclass(frozen=True, eq=False)
class Sign:
    text: str  # the phrase to say, or one of COMMANDS
    takes: tuple[SignTake, ...]
    is_command: bool = False

    def __post_init__(self) -> None:
        check_phrase(self.text, self.is_command)
        if not 1 <= len(self.takes) <= MAX_TAKES:
            raise SignError(f"the sign for {self.text!r} must have 1 to {MAX_TAKES} takes")
