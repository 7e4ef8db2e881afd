"""The signer's other ways to talk: typing, phrases, completions and whole lines; and the switch for listening."""

import contextlib
from functools import partial

from handspell import phrases
from handspell.errors import HandspellError
from handspell.revisions import StaleError, revision
from handspell.user_words import load_words
from handspell.web.changes import Answer, Change
from handspell.web.completions import completions
from handspell.web.guard import Handler, Refusal
from handspell.web.lines import MAX_REPLY_CHARACTERS, MAX_WORD_CHARACTERS
from handspell.web.threads import between_frames, in_thread


class Say(Change):
    async def apply(self) -> None:
        if not (text := self.line("text", MAX_REPLY_CHARACTERS)):
            raise Refusal(400, "Type something to say first.")
        self.expect(self.site.captions.conversation, "Nothing was said, as that conversation had ended.")
        await between_frames(self.site.service, partial(self.site.service.modes.type_out, text))


class Listen(Change):
    async def apply(self) -> None:
        service, wanted = self.site.service, self.switch()
        if wanted and service.status.deafness:
            raise HandspellError(service.status.deafness)
        await between_frames(service, partial(service.modes.set_listening, wanted))


class WholeLines(Change):
    async def apply(self) -> None:
        await between_frames(self.site.service, partial(self.site.service.modes.set_drafting, self.switch()))


class Draft(Change):
    """The version of the line that is being built is its text."""

    async def apply(self, action: str) -> None:
        await between_frames(self.site.service, partial(self._change, action))

    def _change(self, action: str) -> None:
        modes = self.site.service.modes
        self.expect(modes.draft.text, "The line had changed, so check it again.")
        {"speak": modes.speak_draft, "delete": modes.draft.drop_last, "discard": modes.draft.take}[action]()


class Completions(Handler):
    async def post(self) -> None:
        """It changes nothing. The letters are in the body, as an address may be logged on its way."""
        letters, said = self.line("letters", MAX_WORD_CHARACTERS), self.site.captions.said()
        self.write({"words": await in_thread(lambda: completions(letters, [*said, *_own_text()]))})


class Complete(Change):
    """The version is the letters that were seen. More may have come since, if the word begins with those too."""

    async def apply(self) -> None:
        if not (text := self.line("text", MAX_WORD_CHARACTERS)):
            raise Refusal(400, "Choose a word first.")
        service = self.site.service
        if not await between_frames(service, partial(service.modes.complete, text, self.seen)):
            raise StaleError("Nothing was completed, as the spelling had moved on.")


class Phrases(Change):
    max_body_bytes = 2 * phrases.MAX_BYTES

    async def get(self) -> None:
        version = revision(phrases.phrases_path())
        self.write({"phrases": await in_thread(phrases.load_phrases), "version": version})

    async def apply(self) -> Answer:
        if not isinstance(text := self.fields().get("text"), str):
            raise Refusal(400, "The phrases must be text.")
        async with self.site.saving:
            await in_thread(partial(phrases.save_phrases, text, self.seen))
            return {"version": revision(phrases.phrases_path())}


def _own_text() -> list[str]:
    texts = []
    for load in load_words, phrases.load_phrases:
        with contextlib.suppress(HandspellError):  # Status names a file that cannot be read.
            texts.append("\n".join(load()))
    return texts


ROUTES = {
    "/api/say": Say,
    "/api/listen": Listen,
    "/api/whole-lines": WholeLines,
    "/api/line/(speak|delete|discard)": Draft,
    "/api/completions": Completions,
    "/api/complete": Complete,
    "/api/phrases": Phrases,
}
