"""Joins words into one entry, such as an e-mail address, and splits it again. To listeners both are corrections."""

from typing import Annotated

import msgspec
from msgspec.structs import replace

from handspell.web.changes import Answer
from handspell.web.conversation import LineChange
from handspell.web.guard import Refusal
from handspell.web.lines import MAX_WORD_CHARACTERS, RUN_NUMBERS, Line, Ref


class _Chosen(msgspec.Struct):
    refs: Annotated[list[Ref], msgspec.Meta(min_length=2, max_length=MAX_WORD_CHARACTERS)]


class Join(LineChange):
    """The earliest word takes the text of them all, and is said. The version is theirs, with commas between."""

    async def apply(self) -> Answer:
        lines = [self.find(ref) for ref in self.decoded(_Chosen).refs]
        versions = ",".join(str(line.version) for line in lines)
        self.expect(versions, "Nothing was joined, as one of the words had been changed on another screen.")
        if len({line.ref for line in lines}) < len(lines) or any(x.kind != "word" or x.removed for x in lines):
            raise Refusal(400, "Only words that were said and are still shown can be joined, and each of them once.")
        first, *rest = sorted(lines, key=lambda line: line.number)
        joined = _joined(first, rest)
        if len(joined.text) > MAX_WORD_CHARACTERS:
            raise Refusal(400, f"Nothing was joined, as an entry can have at most {MAX_WORD_CHARACTERS} characters.")
        parts = [self.revise(line, replace(line, removed=True)).as_message() for line in rest]
        return {"line": self.revise(first, joined, accept=True).as_message(), "parts": parts}


class Split(LineChange):
    """Undoes the last join to a word, and says nothing."""

    async def apply(self) -> Answer:
        line = self.target()
        if line.removed or not line.unjoined:
            raise Refusal(400, "That is no joined word.")
        removed = [part for part in map(self.site.captions.line, line.parts) if part and part.removed]
        first = self.revise(line, replace(line.unjoined, ref=line.ref))
        parts = [self.revise(part, replace(part, removed=False)).as_message() for part in removed]
        return {"line": first.as_message(), "parts": parts}


def _joined(first: Line, rest: list[Line]) -> Line:
    # It ends when its last word did, unless a restart has put that on another clock.
    last = rest[-1] if rest[-1].number // RUN_NUMBERS == first.number // RUN_NUMBERS else first
    return replace(
        first,
        text="".join(line.text for line in (first, *rest)),
        time=last.time,
        elapsed=last.elapsed,
        alternatives=(),
        spelled=True,
        unjoined=first,
        parts=tuple(line.ref for line in rest),
    )


ROUTES = {"/api/join": Join, "/api/split": Split}
