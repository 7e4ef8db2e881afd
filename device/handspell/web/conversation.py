"""The owner's part in a conversation: the buttons, symbols, corrections and replies."""

from functools import partial

from msgspec.structs import replace

from handspell.appliance.service import Command
from handspell.errors import HandspellError
from handspell.revisions import StaleError
from handspell.symbols import SYMBOL_NAMES
from handspell.web.changes import Answer, Change
from handspell.web.guard import Refusal
from handspell.web.lines import MAX_REPLY_CHARACTERS, MAX_WORD_CHARACTERS, Line
from handspell.web.threads import between_frames, in_thread


class Press(Change):
    """Start and Stop name the state that they want, so they have no version. Delete names the letters that it saw."""

    async def apply(self, command: str) -> None:
        if command == Command.DELETE:
            self.expect(self.site.captions.partial_text, "Nothing was deleted, as the spelling had moved on.")
        await between_frames(self.site.service, getattr(self.site.service.modes, Command(command)))


class Numbers(Change):
    """As Start and Stop do, it names the state that it wants."""

    async def apply(self) -> None:
        await between_frames(self.site.service, partial(self._set, self.switch()))

    def _set(self, wanted: bool) -> None:
        modes = self.site.service.modes
        modes.set_digits(wanted)
        if modes.digits != wanted:
            cause = "a lesson is running" if modes.in_lesson else "the box cannot spell now. See Status"
            raise HandspellError(f"Number mode stays off, as {cause}.")


class Symbol(Change):
    async def apply(self) -> None:
        service, symbol = self.site.service, self.line("text", MAX_WORD_CHARACTERS)
        if symbol not in SYMBOL_NAMES:
            raise Refusal(400, f"The text must be one of {' '.join(SYMBOL_NAMES)}")
        self.expect(self.site.captions.conversation, "Nothing was entered, as that conversation had ended.")
        if not service.modes.reader:
            raise HandspellError("The reader has not started. See Status.")
        await between_frames(service, partial(service.modes.enter, symbol))


class Clear(Change):
    async def apply(self) -> None:
        service, captions = self.site.service, self.site.captions
        self.expect(captions.conversation, "Nothing was cleared, as another conversation had begun.")
        captions.clear()
        self.site.refresh()
        service.call(service.modes.discard)
        if service.tutor:
            service.call(service.tutor.recent.clear)
        await self.site.end_conversation()
        captions.clear()  # A word may have been on its way.


class Reply(Change):
    async def apply(self) -> None:
        if not (text := self.line("text", MAX_REPLY_CHARACTERS)):
            raise Refusal(400, "Type a reply first.")
        self.expect(self.site.captions.conversation, "The reply was not shown, as that conversation had ended.")
        self.site.captions.reply(text)
        self.site.service.call(partial(self.site.service.modes.reply, text))


class Restore(Change):
    """After a restart, the owner's screens hand back the conversation, which was never on the box's disk."""

    max_body_bytes = 4_000_000

    async def apply(self) -> None:
        self.site.captions.restore(self.decoded(list[Line]))


class LineChange(Change):
    def target(self) -> Line:
        line = self.find(self.line("ref", 50))
        self.expect(line.version, "That word had been changed on another screen, so it was left as it is.")
        return line

    def find(self, ref: str) -> Line:
        captions = self.site.captions
        if line := captions.line(ref):
            return line
        if captions.is_from_an_earlier_run(ref):
            raise Refusal(503, "The box has restarted, and does not have that word back yet.")
        raise StaleError("That word's conversation has ended, so it was left as it was.")

    def revise(self, before: Line, line: Line, accept: bool = False) -> Line:
        """Changes it on every screen, the box's own included."""
        service, line = self.site.service, self.site.captions.revise(line)
        if self.site.captions.is_from_an_earlier_run(line.ref):
            before = replace(before, id=0)  # To the other listeners, its id may now mean another word.
        if line.is_reply:
            service.call(partial(service.modes.replies.withdraw, line.text))
        else:
            text = "" if line.removed else line.text
            service.call(partial(service.modes.revise, before.as_word(), text, line.spelled, accept))
        self.site.refresh()
        return line


class Repeat(LineChange):
    async def apply(self) -> None:
        service = self.site.service
        if not self.body or "ref" not in self.fields():
            await between_frames(service, service.modes.repeat)
        elif (line := self.target()).kind == "word" and not line.removed:
            await between_frames(service, partial(service.modes.speak, line.text, line.spelled))


class Correct(LineChange):
    """Text accepts a word, as it is or changed, and the box says it. Empty text removes a word or a reply."""

    async def apply(self) -> Answer:
        before = self.target()
        is_offered = self.fields().get("text") in (before.text, *before.alternatives)
        text = self.line("text", MAX_REPLY_CHARACTERS if is_offered else MAX_WORD_CHARACTERS)
        if not text and self.fields()["text"]:
            raise Refusal(400, "Type the word first.")
        if text and before.is_reply:
            raise Refusal(400, "A reply can only be removed.")
        line = self.revise(before, _accepted(before, text) if text else replace(before, removed=True), bool(text))
        return {"line": line.as_message(), "learned": await self._learn(line, text)}

    async def _learn(self, line: Line, text: str) -> list[str]:
        service = self.site.service
        # The tutor has the joints of this run's words alone, and another of them may have the same id.
        if not service.tutor or line.is_reply or self.site.captions.is_from_an_earlier_run(line.ref):
            return []
        async with self.site.saving:
            learned = await in_thread(partial(service.tutor.learn_correction, line.id, text))
        service.call(service.refresh)
        return learned


class PutBack(LineChange):
    """Undoes a removal, and says nothing."""

    async def apply(self) -> Answer:
        line = self.target()
        return {"line": (self.revise(line, replace(line, removed=False)) if line.removed else line).as_message()}


def _accepted(line: Line, text: str) -> Line:
    """What the reader offered is still a spelled word; what was typed is written text."""
    read = (line.text, *line.alternatives) if line.spelled else line.alternatives
    others = tuple(other for other in read if other != text)
    if text != line.text:
        line = replace(line, unjoined=None, parts=())
    return replace(line, kind="word", text=text, alternatives=others, spelled=text in read, removed=False)


ROUTES = {
    "/api/repeat": Repeat,
    f"/api/({'|'.join(Command)})": Press,
    "/api/numbers": Numbers,
    "/api/symbol": Symbol,
    "/api/clear": Clear,
    "/api/correct": Correct,
    "/api/put-back": PutBack,
    "/api/reply": Reply,
    "/api/restore": Restore,
}
