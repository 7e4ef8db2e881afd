"""What has been said, in memory: a numbered log that each viewer reads at its own pace."""

import dataclasses
import json
import secrets
import time
from dataclasses import dataclass
from typing import Any

from handspell.errors import HandspellError
from handspell.events import Event, Word
from handspell.media.subtitles import webvtt

MAX_ENTRIES = 10_000
NEWCOMER_ENTRIES = 200
BATCH_ENTRIES = 100
LINE_PAUSE_SECONDS = 6.0
REPLY_SECONDS = 3.0


@dataclass(frozen=True)
class Correction(Event):
    """The owner's text for the word with this `id`. If it is empty, the word was removed."""

    id: int


@dataclass(slots=True)
class _Entry:
    kind: str
    message: bytes
    word: Word | None = None
    """A caption or a reply, timed from the start of the transcript."""
    corrects: int | None = None


def encode(fields: dict[str, Any]) -> bytes:
    """JSON escapes every line break, so no text can end its message early."""
    return b"data: %s\n\n" % json.dumps(fields).encode()


class Captions:
    """For one thread. A `ref` names an entry in this run of the service, and is its id in the stream."""

    def __init__(self) -> None:
        self.last = 0
        self.partial = b""
        """The message for the word in progress. Only the newest matters, so it is not in the log."""
        self.time = 0.0
        """That of the reader's last event, which messages made here carry too."""
        self._run = secrets.token_hex(4)
        self._entries: dict[int, _Entry] = {}
        self._began = time.monotonic()
        self._transcripts: dict[tuple[str, bool], bytes] = {}

    def add(self, event: Event) -> None:
        if event.kind == "partial":
            self.time, self.partial = event.time, encode(event.as_dict())
        elif isinstance(event, Word):
            self.time, self.partial = event.time, b""
            self._append_word(dataclasses.replace(event, letters=()))

    def reply(self, text: str) -> None:
        self._append_word(Word("reply", text, self.time, 0, self.time, 1.0, (), ()))

    def correct(self, ref: str, text: str) -> tuple[Correction, str]:
        """Also gives the text that it replaces."""
        number = self._number(ref)
        entry = self._entries.get(number or 0)
        if not number or not entry or not entry.word or entry.kind == "reply":
            raise HandspellError("That word is no longer in the transcript.")
        # The log is rewritten too, so that nobody who comes later is sent what was taken back.
        for earlier in self._entries.values():
            if earlier.corrects == number:
                earlier.message = b""
        sent = json.loads(entry.message.partition(b"data: ")[2])
        correction = Correction("correction", text, self.time, entry.word.id)
        entry.kind, entry.word = "word", dataclasses.replace(entry.word, kind="word", text=text) if text else None
        entry.message = self._numbered(number, sent | {"kind": "word", "text": text}) if text else b""
        self._append(correction.as_dict() | {"ref": ref}).corrects = number
        return correction, sent["text"]

    def clear(self) -> None:
        self._entries.clear()
        self.partial, self._began = b"", time.monotonic()
        self._append(Event("clear", "", self.time).as_dict())

    def resume(self, last_ref: str | None) -> int:
        """The number after which a viewer's stream begins. One who knew an earlier run has missed all of this one."""
        if not last_ref:
            return max(self.last - NEWCOMER_ENTRIES, 0)
        return self._number(last_ref) or 0

    def after(self, number: int, replies: bool) -> tuple[bytes, int]:
        """The next batch of messages, and the number to go on from."""
        first = max(number, self.last - len(self._entries)) + 1
        last = min(first + BATCH_ENTRIES - 1, self.last)
        batch = (self._entries[each] for each in range(first, last + 1))
        return b"".join(entry.message for entry in batch if replies or entry.kind != "reply"), last

    def ref(self, number: int) -> str:
        return f"{self._run}-{number}"

    def transcript(self, form: str, replies: bool) -> bytes:
        """`form` is "txt" or "vtt". It is kept until the next entry, as a whole room may ask at once."""
        if (form, replies) not in self._transcripts:
            kinds = ("word", "reply") if replies else ("word",)
            words = [entry.word for entry in self._entries.values() if entry.word and entry.kind in kinds]
            self._transcripts[form, replies] = (_text(words) if form == "txt" else _vtt(words)).encode()
        return self._transcripts[form, replies]

    def _number(self, ref: str) -> int | None:
        run, _, number = ref.partition("-")
        known = run == self._run and number.isdecimal() and len(number) < 20 and int(number) <= self.last
        return int(number) if known else None

    def _append_word(self, word: Word) -> None:
        fields = word.as_dict() | {"ref": self.ref(self.last + 1)}
        del fields["letters"]
        now = time.monotonic() - self._began
        start = max(now - (word.time - word.start), 0)
        self._append(fields).word = dataclasses.replace(word, start=start, time=now, alternatives=())

    def _append(self, fields: dict[str, Any]) -> _Entry:
        self.last += 1
        self._entries[self.last] = entry = _Entry(fields["kind"], self._numbered(self.last, fields))
        self._entries.pop(self.last - MAX_ENTRIES, None)
        self._transcripts.clear()
        return entry

    def _numbered(self, number: int, fields: dict[str, Any]) -> bytes:
        return b"id: %s\n%s" % (self.ref(number).encode(), encode(fields))


def _text(words: list[Word]) -> str:
    lines: list[list[str]] = []
    for before, word in zip([None, *words], words, strict=False):
        if word.kind == "reply":
            lines.append(["Reply:"])
        elif not before or before.kind == "reply" or word.start - before.time > LINE_PAUSE_SECONDS:
            lines.append([])
        lines[-1].append(word.text)
    return "".join(" ".join(line) + "\n" for line in lines)


def _vtt(words: list[Word]) -> str:
    """Each reply is a cue of its own, which may overlap the captions."""
    tracks = [[word for word in words if word.kind == "word"]] + [
        [dataclasses.replace(word, kind="word", text=f"Reply: {word.text}", time=word.time + REPLY_SECONDS)]
        for word in words
        if word.kind == "reply"
    ]
    cues = sorted(cue for track in tracks for cue in webvtt(track).split("\n\n")[1:-1])
    return webvtt([]) + "".join(f"{cue}\n\n" for cue in cues)
