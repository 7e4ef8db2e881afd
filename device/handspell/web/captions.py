"""What has been said, in memory: the transcript's lines, and a numbered log that each screen reads at its own pace."""

import itertools
import json
import secrets
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from handspell.appliance.conversation import Revised, Withdrawal
from handspell.events import REPLY_KINDS, Event, Partial, Word
from handspell.web.bookmark import Bookmark
from handspell.web.lines import MAX_REPLY_CHARACTERS, RUN_NUMBERS, Line, transcript

MAX_ENTRIES = 10_000
NEWCOMER_ENTRIES = 200
BATCH_ENTRIES = 100


@dataclass(slots=True)
class _Entry:
    message: bytes
    ref: str = ""
    is_correction: bool = False
    is_private: bool = False
    is_restored: bool = False
    """A program that follows the stream had it in the run before. Pages can tell it by its ref."""


def encode(fields: dict[str, Any]) -> bytes:
    """JSON escapes every line break, so no text can end its message early."""
    return b"data: %s\n\n" % json.dumps(fields).encode()


class Captions:
    """For one thread. A `ref` names a message, is its id in the stream, and names the line that it first brought.

    The log holds the present conversation. `earlier` is the bookmark of one that the last run left unfinished.
    """

    def __init__(self, earlier: Bookmark | None = None) -> None:
        self._series = earlier.series if earlier else secrets.token_hex(4)
        self._began = earlier.began if earlier else 0
        self.run_began = self.last = earlier.run_began + RUN_NUMBERS if earlier else 0
        self.partial_text, self.partial = "", b""
        """The word in progress, and its message. Only the newest matters, so it is not in the log."""
        self.hearing = b""
        """Likewise the other person's sentence so far."""
        self.share_replies = False
        self.time = 0.0
        """That of the reader's last event, which messages made here carry too."""
        self._entries: dict[int, _Entry] = {}
        self._lines: dict[str, Line] = {}
        self._cleared_at = time.monotonic()
        self._transcripts: dict[tuple[str, bool], bytes] = {}

    @property
    def conversation(self) -> str:
        return self.ref(self._began)

    @property
    def bookmark(self) -> Bookmark | None:
        """None between conversations."""
        return Bookmark(self._series, self._began, self.run_began) if self.last > self._began else None

    def add(self, event: Event) -> None:
        """Of a revision, only what the button did is news: the others were made here first."""
        if event.kind == "partial":
            self.time, self.partial_text, self.partial = event.time, event.text, encode(event.as_dict())
        elif event.kind == "hearing":
            self.hearing = encode(event.as_dict())
        elif event.kind == "heard":
            self.hearing = b""
            self.reply(event.text[:MAX_REPLY_CHARACTERS], "heard")
        elif event.kind == "clear":
            self.end_conversation()
        elif isinstance(event, Revised):
            same = (line for line in reversed(self._lines.values()) if (line.id, line.start) == (event.id, event.start))
            line = next(same, None)
            if line and self.line(line.ref) and (line.kind, event.kind) == ("unsure", "word"):
                self.revise(replace(line, kind="word", text=event.text, removed=False))
        elif isinstance(event, Withdrawal):
            same = (line for line in reversed(self._lines.values()) if (line.id, line.time) == (event.id, event.time))
            if (line := next(same, None)) and self.line(line.ref):
                self.revise(replace(line, removed=True))
        elif isinstance(event, Word):
            self.time, self.partial_text, self.partial = event.time, "", b""
            self._add_line(event)

    def reply(self, text: str, kind: str = "reply") -> None:
        self._add_line(Word(kind, text, self.time, 0, self.time, 1.0, (), ()))

    def said(self) -> list[str]:
        """The signer's latest words since the last Clear, the newest first."""
        latest = itertools.islice(reversed(self._lines.values()), NEWCOMER_ENTRIES)
        return [line.text for line in latest if line.kind == "word" and not line.removed]

    def line(self, ref: str) -> Line | None:
        """None unless it is in the present conversation."""
        line = self._lines.get(ref)
        return line if line and line.number > self._began else None

    def revise(self, line: Line) -> Line:
        """Puts it in place of the line with its ref, as the next version."""
        before = self._lines[line.ref]
        self._lines[line.ref] = line = replace(line, version=before.version + 1)
        is_correction = line.removed or (line.kind, line.removed) == (before.kind, before.removed)
        self._rewrite_log(line, keep_place=is_correction and not line.removed)
        self._announce(line, is_correction)
        return line

    def is_from_an_earlier_run(self, ref: str) -> bool:
        """And from the present conversation."""
        return self._began < (self._number(ref) or 0) < self.run_began

    def restore(self, lines: Iterable[Line]) -> None:
        """Takes back what an owner's screen kept through a restart. Of two screens' versions, the later stands."""
        for line in lines:
            known = self._lines.get(line.ref)
            if self.is_from_an_earlier_run(line.ref) and (not known or known.version < line.version):
                self._lines[line.ref] = line
                if known:
                    self._rewrite_log(line, keep_place=False)
                self._announce(line).is_restored = True
        newest = sorted(self._lines.values(), key=lambda line: line.number)[-MAX_ENTRIES:]
        self._lines = {line.ref: line for line in newest}

    def end_conversation(self) -> None:
        self.hearing = b""
        if self.last > self._began:
            self._entries.clear()
            self._append(Event("clear", "", self.time).as_dict())
            self._began = self.last

    def clear(self) -> None:
        self.end_conversation()
        self._lines.clear()
        self._transcripts.clear()
        self._cleared_at = time.monotonic()
        if self.partial_text:
            self.add(Partial("partial", "", self.time, 0.0))

    def resume(self, last_ref: str | None) -> tuple[bytes, int]:
        """How a stream opens, and the number that it goes on from. A screen that missed an ending is told of it."""
        number, missed = self._number(last_ref or ""), b""
        if not last_ref:
            number = max(self.last - NEWCOMER_ENTRIES, self._began)
        elif number is None or number < self._began:
            number, missed = self._began, encode(Event("clear", "", self.time).as_dict())
        return b"id: %s\n%s" % (self.ref(number).encode(), missed or b"\n"), number

    def after(self, number: int, owner: bool, page: bool = False) -> tuple[bytes, int]:
        """The next batch of messages, and the number to go on from."""
        first = max(number, self.last - len(self._entries)) + 1
        last = min(first + BATCH_ENTRIES - 1, self.last)
        batch = (self._entries[each] for each in range(first, last + 1))
        wanted = (entry for entry in batch if (owner or not entry.is_private) and (page or not entry.is_restored))
        return b"".join(entry.message for entry in wanted), last

    def ref(self, number: int) -> str:
        return f"{self._series}-{number}"

    def transcript(self, form: str, owner: bool, kept: Sequence[Line] = ()) -> bytes:
        """`kept` is what the screen that asks has from before a restart. It goes into that screen's copy alone."""
        if lost := [line for line in kept if self.is_from_an_earlier_run(line.ref) and line.ref not in self._lines]:
            return transcript(sorted([*lost, *self._lines_for(owner)], key=lambda line: line.number), form)
        if (form, owner) not in self._transcripts:  # A whole room may ask at once.
            self._transcripts[form, owner] = transcript(self._lines_for(owner), form)
        return self._transcripts[form, owner]

    def _lines_for(self, owner: bool) -> list[Line]:
        return [line for line in self._lines.values() if owner or (not line.is_private and line.number > self._began)]

    def _number(self, ref: str) -> int | None:
        series, _, number = ref.partition("-")
        known = series == self._series and number.isdecimal() and len(number) < 20 and int(number) <= self.last
        return int(number) if known else None

    def _add_line(self, word: Word) -> None:
        fields = {name: value for name, value in vars(word).items() if name in Line.__struct_fields__}
        elapsed = round(time.monotonic() - self._cleared_at, 3)
        fields["shared"] = self.share_replies and word.kind in REPLY_KINDS
        line = Line(**fields, ref=self.ref(self.last + 1), elapsed=elapsed, spelled=bool(word.letters))
        self._lines[line.ref] = line
        if len(self._lines) > MAX_ENTRIES:
            del self._lines[next(iter(self._lines))]
        self._announce(line)

    def _rewrite_log(self, line: Line, keep_place: bool) -> None:
        """So that nobody who comes later is sent what was taken back, or is sent a word twice."""
        for number, entry in self._entries.items():
            if entry.ref == line.ref and entry.message:
                stays = keep_place and not entry.is_correction
                entry.message = self._numbered(number, line.as_message()) if stays else b""

    def _announce(self, line: Line, is_correction: bool = False) -> _Entry:
        entry = self._append(line.as_message(is_correction))
        entry.ref, entry.is_correction, entry.is_private = line.ref, is_correction, line.is_private
        return entry

    def _append(self, fields: dict[str, Any]) -> _Entry:
        self.last += 1
        self._entries[self.last] = entry = _Entry(self._numbered(self.last, fields))
        self._entries.pop(self.last - MAX_ENTRIES, None)
        self._transcripts.clear()
        return entry

    def _numbered(self, number: int, fields: dict[str, Any]) -> bytes:
        return b"id: %s\n%s" % (self.ref(number).encode(), encode(fields))
