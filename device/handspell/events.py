"""What the reader tells its listeners. Times are in seconds, on the clock of the frames."""

from dataclasses import asdict, dataclass
from typing import Any

REPLY_KINDS = ("hearing", "heard", "reply")
"""The other person's side. `hearing` is their sentence so far, and `reply` was typed."""


@dataclass(frozen=True)
class Letter:
    text: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class Event:
    """Consumers ignore kinds that they don't know. A `partial` is the whole word so far, and may be empty."""

    kind: str
    text: str
    time: float

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class Partial(Event):
    confidence: float


@dataclass(frozen=True)
class Word(Event):
    """A finished word: of kind `word`, or `unsure` if it is too uncertain to say. It clears the last `partial`."""

    id: int
    start: float
    confidence: float
    alternatives: tuple[str, ...]
    letters: tuple[Letter, ...]


def transcript(events: list[Event]) -> str:
    return " ".join(event.text for event in events if event.kind == "word")
