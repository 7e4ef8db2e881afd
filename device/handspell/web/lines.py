"""One word or reply of the transcript, and the transcript as a file."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import msgspec

from handspell.events import Word
from handspell.media.subtitles import webvtt

MAX_WORD_CHARACTERS = 100
MAX_REPLY_CHARACTERS = 500
RUN_NUMBERS = 10**9
"""Each run of the service that a conversation lasts through numbers its messages from the next multiple of this."""
LINE_PAUSE_SECONDS = 6.0
REPLY_SECONDS = 3.0
_LABELS = {"reply": "Reply:", "heard": "Heard:"}
_Text = Annotated[str, msgspec.Meta(max_length=MAX_REPLY_CHARACTERS)]
_Seconds = Annotated[float, msgspec.Meta(ge=-1e12, le=1e12)]
Ref = Annotated[str, msgspec.Meta(pattern=r"^\w+-[0-9]{1,18}$")]


class Line(msgspec.Struct, frozen=True):
    """As screens get it, and as they hand it back after a restart."""

    kind: Literal["word", "unsure", "reply", "heard"]
    text: _Text
    time: _Seconds
    id: int
    start: _Seconds
    confidence: float
    alternatives: Annotated[tuple[_Text, ...], msgspec.Meta(max_length=20)]
    ref: Ref
    elapsed: Annotated[float, msgspec.Meta(ge=0, le=1e12)]
    """When it ended, from the start of its run or the last Clear."""
    spelled: bool
    version: int = 0
    removed: bool = False
    """A removed line keeps its text for Undo, and the text is sent to nobody."""
    unjoined: "Line | None" = None
    """What it was before other lines were joined to it, for Undo."""
    parts: Annotated[tuple[Ref, ...], msgspec.Meta(max_length=MAX_WORD_CHARACTERS)] = ()
    """Those lines, which the join removed."""
    shared: bool = False
    """Of a reply: whether viewers were to get replies when it was made."""

    @property
    def is_reply(self) -> bool:
        return self.kind in _LABELS

    @property
    def is_private(self) -> bool:
        return self.is_reply and not self.shared

    @property
    def number(self) -> int:
        return int(self.ref.partition("-")[2])

    def as_word(self) -> Word:
        return Word(self.kind, self.text, self.time, self.id, self.start, self.confidence, self.alternatives, ())

    def as_message(self, corrected: bool = False) -> dict[str, Any]:
        if self.removed:
            names = ("time", "id", "ref", "version", "removed")
            return {"kind": "correction", "text": ""} | {name: getattr(self, name) for name in names}
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return fields | ({"kind": "correction"} if corrected else {})


def transcript(lines: Iterable[Line], form: str) -> bytes:
    """`form` is "txt" or "vtt"."""
    words = [word for word in _on_one_clock(line for line in lines if not line.removed) if word.kind != "unsure"]
    return (_text(words) if form == "txt" else _vtt(words)).encode()


def _on_one_clock(lines: Iterable[Line]) -> Iterator[Word]:
    """Nothing tells how long a restart took, so each run follows on from the last line of the one before."""
    offset = end = 0.0
    for _, run in itertools.groupby(lines, lambda line: line.number // RUN_NUMBERS):
        for line in run:
            end, length = offset + line.elapsed, min(max(line.time - line.start, 0), line.elapsed)
            yield Word(line.kind, line.text, end, line.id, end - length, line.confidence, (), ())
        offset = end


def _text(words: list[Word]) -> str:
    lines: list[list[str]] = []
    for before, word in zip([None, *words], words, strict=False):
        if word.kind in _LABELS:
            lines.append([_LABELS[word.kind]])
        elif not before or before.kind in _LABELS or word.start - before.time > LINE_PAUSE_SECONDS:
            lines.append([])
        lines[-1].append(word.text)
    return "".join(" ".join(line) + "\n" for line in lines)


def _vtt(words: list[Word]) -> str:
    """Each reply is a cue of its own, which may overlap the captions."""
    tracks = [[word for word in words if word.kind == "word"]] + [
        [
            dataclasses.replace(
                word, kind="word", text=f"{_LABELS[word.kind]} {word.text}", time=word.time + REPLY_SECONDS
            )
        ]
        for word in words
        if word.kind in _LABELS
    ]
    cues = sorted(cue for track in tracks for cue in webvtt(track).split("\n\n")[1:-1])
    return webvtt([]) + "".join(f"{cue}\n\n" for cue in cues)
