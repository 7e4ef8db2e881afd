"""Marks what was read against what was asked for, letter by letter, and sums up a practice."""

import datetime
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from handspell.events import Word
from handspell.profiles.record import DOUBLES, NUMBERS, Practised
from handspell.teaching.labels import shown


@dataclass(frozen=True)
class Mark:
    wanted: str  # empty for an extra letter
    read: str  # empty for a missed one
    skill: str

    @property
    def is_right(self) -> bool:
        return self.wanted == self.read

    @property
    def remark(self) -> str:
        if not self.wanted:
            return f"An extra {shown(self.read)} was read."
        if self.read:
            return f"{shown(self.wanted)} was read as {shown(self.read)}."
        if self.skill == DOUBLES:
            return f"The second {shown(self.wanted)} was missed: slide or bounce it a little."
        return f"{shown(self.wanted)} was missed."


def skills_in(text: str) -> list[str]:
    """One for each character."""
    return [
        DOUBLES if x == before else NUMBERS if x.isdigit() else x for before, x in zip(" " + text, text, strict=False)
    ]


@dataclass(frozen=True)
class Attempt:
    text: str
    words: tuple[Word, ...]  # as they were read

    @property
    def read(self) -> str:
        return "".join(word.text for word in self.words)

    @cached_property
    def marks(self) -> list[Mark]:
        from rapidfuzz.distance import Levenshtein

        marks: list[Mark] = []
        for block in Levenshtein.opcodes(self.text, self.read):
            asked = slice(block.src_start, block.src_end)
            wanted, skills = self.text[asked], skills_in(self.text)[asked]
            read = self.read[block.dest_start : block.dest_end]
            for place in range(max(len(wanted), len(read))):
                marks.append(Mark(wanted[place : place + 1], read[place : place + 1], skills[place] if wanted else ""))
        # Of two letters alike, it is the second that was missed.
        for place, (mark, after) in enumerate(pairwise(marks.copy())):
            if not mark.read and after.is_right and after.wanted == mark.wanted and mark.skill != DOUBLES:
                marks[place : place + 2] = Mark(mark.wanted, mark.wanted, mark.skill), Mark(mark.wanted, "", DOUBLES)
        return marks

    @property
    def missed_form(self) -> str | None:
        """The first letter whose usual form is worth showing."""
        return next((x.wanted for x in self.marks if x.wanted and not x.is_right and x.skill != DOUBLES), None)

    @property
    def pace(self) -> float | None:
        """Letters a second."""
        starts = sorted({letter.start for word in self.words for letter in word.letters})
        return (len(starts) - 1) / (starts[-1] - starts[0]) if len(starts) > 1 else None

    @property
    def verdict(self) -> str:
        if wrong := [mark.remark for mark in self.marks if not mark.is_right]:
            return " ".join(wrong) if len(wrong) <= 2 else f"That was read as {self.read!r}."
        if len(self.words) > 1:
            return "Every letter was right, but a pause parted the word. Keep an even pace."
        if self.words[0].kind != "word":
            return "Right, but too unsure to be said. Hold each letter a little longer."
        return "Right."


def summed_up(attempts: Sequence[Attempt]) -> Practised:
    marks = [mark for attempt in attempts for mark in attempt.marks]
    paces = [attempt.pace for attempt in attempts if attempt.pace]
    return Practised(
        datetime.date.today().isoformat(),
        sum(len(attempt.text) for attempt in attempts),
        sum(not mark.is_right for mark in marks),
        round(statistics.median(paces), 2) if paces else None,
        dict(Counter(mark.skill for mark in marks if mark.wanted)),
        dict(Counter(mark.skill for mark in marks if mark.wanted and not mark.is_right)),
    )


def described(practised: Practised) -> str:
    pace = f", at {practised.pace:.1f} letters a second" if practised.pace else ""
    return f"{practised.accuracy:.0%} of {practised.characters} letters right{pace}"
