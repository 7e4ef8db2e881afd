"""What the box is doing, as every listener sees it, and how three LEDs show that."""

from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from handspell.events import Event

COLOURS = ("green", "yellow", "red")
TICK_SECONDS = 0.1
SLOW_NOTE = "cannot keep up"


class Mode(StrEnum):
    STARTING = "starting"
    READY = "ready"
    SPELLING = "spelling"
    SUSPENDED = "lent"
    """Another command has borrowed the camera and the pins. The value is part of the status stream."""


# How many times the red light blinks for each fault. A steady red is an unsure word.
BLINK_CODES = {
    "camera": 2,
    "speaker": 3,
    "button": 4,
    "settings": 5,
    "disk": 6,
    "models": 7,
    "microphone": 8,
    "recogniser": 9,
}

# Each signal's light, and its pattern with one character a tick.
SIGNALS = {
    "ready": ("green", "**" + "." * 18),
    "watching": ("green", "*"),
    "speaking": ("green", ".*"),
    "wait": ("yellow", "**.."),
    "hint": ("yellow", "*" * 7 + "." * 7),
    "hand seen": ("yellow", "*"),
    "letter taken": ("yellow", "."),
    "listening": ("yellow", "*" + "." * 9),
    "unsure": ("red", "*"),
    **{part: ("red", "**..." * blinks + "." * 12) for part, blinks in BLINK_CODES.items()},
}


@dataclass(frozen=True)
class Status:
    mode: Mode = Mode.STARTING
    lights: tuple[str, ...] = ("wait",)
    """Names from SIGNALS."""
    digits: bool = False
    """Number mode."""
    partial: str = ""
    word: str = ""
    """The last word or text, which was said unless `unsure`."""
    unsure: bool = False
    alternatives: tuple[str, ...] = ()
    """What an unsure word might be instead."""
    offered: bool = False
    """Whether a tap of the button would say the unsure word."""
    speaking: bool = False
    listening: bool = False
    """The microphone is on."""
    deafness: str | None = None
    """Why the box cannot listen, where that is a choice or a missing extra and so no fault."""
    reply: Event | None = None
    """The other person's last turn, until the signer goes on."""
    drafting: bool = False
    """Words are gathered in `line`, and said only when the signer has checked it."""
    line: str = ""
    hint: str | None = None
    slow: bool = False
    """Frames are later than the latency budget, with no work left to shed."""
    faults: dict[str, str] = field(default_factory=dict)
    """A message for each part in BLINK_CODES that is at fault."""
    size: tuple[int, int] | None = None
    """The width and height of the frames, while they are analysed."""
    hand: np.ndarray | None = field(default=None, compare=False)
    """The signing hand's (21, 3) points, in pixels."""


def with_lights(status: Status, letter_taken: bool) -> Status:
    if status.mode is Mode.SUSPENDED:
        return replace(status, lights=())
    able, watching = not status.faults.keys() & {"camera", "models"}, status.size is not None
    # For each light, the first signal that applies.
    green = {"speaking": status.speaking, "watching": watching, "ready": status.mode is Mode.READY and able}
    yellow = {
        "wait": status.mode is not Mode.READY and not watching and able,
        "letter taken": watching and letter_taken,
        "hint": bool(status.hint),
        "hand seen": status.hand is not None,
        "listening": status.listening,
    }
    shown = [next((name for name, applies in light.items() if applies), None) for light in (green, yellow)]
    return replace(status, lights=(*filter(None, shown), *(["unsure"] if status.offered else status.faults)))


class Blinker:
    """Turns signals into on and off. Each pattern starts at its beginning, so that blinks can be counted."""

    def __init__(self) -> None:
        self._playing = dict.fromkeys(COLOURS, (".", 0.0))

    def lit(self, signals: tuple[str, ...], now: float) -> dict[str, bool]:
        lit = {}
        for colour, (playing, since) in self._playing.items():
            pattern = "".join(SIGNALS[name][1] for name in signals if SIGNALS[name][0] == colour) or "."
            if pattern != playing:
                since = now
                self._playing[colour] = pattern, since
            lit[colour] = pattern[round((now - since) / TICK_SECONDS) % len(pattern)] == "*"
        return lit
