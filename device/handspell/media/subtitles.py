"""Groups words into timed lines, and writes those as SRT or WebVTT."""

import html
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from handspell.events import Word

LINE_CHARACTERS = 42
LINE_SECONDS = 7.0
PAUSE_SECONDS = 1.5  # A longer pause starts a new line, and the old one stays up for this long.


class Cue(NamedTuple):
    start: float
    end: float
    text: str


def shown(word: Word) -> str:
    return word.text if word.kind == "word" else f"[{word.text}?]"


def cues(words: Iterable[Word]) -> list[Cue]:
    lines: list[Cue] = []
    for word in words:
        if lines and _fits(lines[-1], word):
            lines[-1] = Cue(lines[-1].start, word.time, f"{lines[-1].text} {shown(word)}")
        else:
            lines.append(Cue(word.start, word.time, shown(word)))
    limits = [*(line.start for line in lines[1:]), float("inf")]
    return [line._replace(end=min(line.end + PAUSE_SECONDS, limit)) for line, limit in zip(lines, limits, strict=False)]


def srt(words: Sequence[Word]) -> str:
    """SRT has no header, so players know it by its first cue. With no word, that is a blank one."""
    lines = cues(words) or [Cue(0, 0.001, "\N{NO-BREAK SPACE}")]
    return "".join(f"{number}\n{_span(cue, ',')}\n{cue.text}\n\n" for number, cue in enumerate(lines, 1))


def webvtt(words: Sequence[Word]) -> str:
    return "WEBVTT\n\n" + "".join(f"{_span(cue, '.')}\n{html.escape(cue.text, quote=False)}\n\n" for cue in cues(words))


def _fits(line: Cue, word: Word) -> bool:
    return (
        word.start - line.end <= PAUSE_SECONDS
        and word.time - line.start <= LINE_SECONDS
        and len(line.text) + 1 + len(shown(word)) <= LINE_CHARACTERS
    )


def _span(cue: Cue, point: str) -> str:
    return f"{_clock(cue.start, point)} --> {_clock(cue.end, point)}"


def _clock(seconds: float, point: str) -> str:
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{milliseconds:03}"
