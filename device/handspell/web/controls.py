"""What only the owner's key may do."""

import asyncio
import dataclasses
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

import cv2

from handspell import user_words
from handspell.appliance.service import Command
from handspell.appliance.settings import save_settings
from handspell.errors import HandspellError
from handspell.hardware.camera import WIDTH
from handspell.vision.hand import BONES
from handspell.web import preferences
from handspell.web.guard import Handler, Refusal
from handspell.web.pairing import Pairing, hosts, link, new_key

MAX_WORD_CHARACTERS = 100
MAX_REPLY_CHARACTERS = 500
T = TypeVar("T")


async def in_thread(work: Callable[[], T]) -> T:
    """For slow work, so that captions keep flowing. Unlike an executor's, this thread cannot hold up an exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="web work", daemon=True).start()
    return await asyncio.wrap_future(outcome)


class Press(Handler):
    def post(self, command: str) -> None:
        self.site.service.send(Command(command))


class Clear(Handler):
    def post(self) -> None:
        self.site.service.send(Command.DISCARD)
        self.site.service.call(self.site.service.modes.forget)
        self.site.captions.clear()
        if tutor := self.site.service.tutor:
            self.site.service.call(tutor.recent.clear)
        self.site.wake()


class Correct(Handler):
    async def post(self) -> None:
        service, text = self.site.service, self.line("text", MAX_WORD_CHARACTERS)
        correction, replaced = self.site.captions.correct(self.line("ref", 50), text)
        self.site.wake()
        service.call(partial(service.broadcast.send_event, correction))
        service.call(partial(service.modes.forget, replaced))
        service.say(text)
        learned = []
        if service.tutor:
            async with self.site.saving:
                learned = await in_thread(partial(service.tutor.learn_correction, correction.id, text))
            service.call(service.refresh_profile)
        self.write({"learned": learned})


class Reply(Handler):
    def post(self) -> None:
        if not (text := self.line("text", MAX_REPLY_CHARACTERS)):
            raise Refusal(400, "Type a reply first.")
        self.site.captions.reply(text)
        self.site.wake()


class Bones(Handler):
    def get(self) -> None:
        self.write({"bones": BONES})


class Preview(Handler):
    """One picture for each request, so none is made unless a page is asking."""

    async def get(self) -> None:
        if not (frame := self.site.service.modes.frame):
            self.set_status(204)
            return
        scale = min(WIDTH / max(frame.rgb.shape), 1)

        def compress() -> bytes:
            bgr = cv2.cvtColor(cv2.resize(frame.rgb, None, fx=scale, fy=scale), cv2.COLOR_RGB2BGR)
            return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()

        self.set_header("Content-Type", "image/jpeg")
        self.write(await in_thread(compress))


class Checks(Handler):
    async def post(self) -> None:
        from handspell.appliance.checks import run_checks

        service = self.site.service
        if self.site.checking.locked():
            raise HandspellError("The checks are already running.")
        settings = dataclasses.replace(service.modes.settings, speech=service.speech.settings)
        async with self.site.checking:
            self.write({"checks": await in_thread(lambda: [*map(dataclasses.asdict, run_checks(settings))])})


class Delays(Handler):
    def get(self) -> None:
        self.write({"delays": list(self.site.delays), "dropped": self.site.service.dropped})


class Speech(Handler):
    async def get(self) -> None:
        settings = self.site.service.speech.settings
        values = {name: getattr(settings, name) for name in preferences.SPEECH_KEYS}
        self.write(values | {"voices": await in_thread(preferences.voices)})

    async def post(self) -> None:
        speech, changes = self.site.service.speech, self.fields()
        async with self.site.saving:
            await in_thread(partial(preferences.check_speech, changes))
            speech.settings = dataclasses.replace(speech.settings, **changes)
            speech.say("hello", skippable=True)
            try:
                await in_thread(partial(save_settings, "speech", changes))
            except HandspellError as error:
                raise HandspellError(f"{error} It lasts until the next restart.") from error


class Words(Handler):
    max_body_bytes = user_words.MAX_BYTES

    async def get(self) -> None:
        self.write({"text": await in_thread(preferences.read_words)})

    async def post(self) -> None:
        service, text = self.site.service, self.fields().get("text")
        if not isinstance(text, str):
            raise Refusal(400, "The words must be text.")
        async with self.site.saving:
            words = await in_thread(partial(preferences.save_words, text))
        service.call(lambda: service.modes.reader.set_words(words) if service.modes.reader else None)
        self.write({"count": len(words)})


class Share(Handler):
    """The viewer's link. The owner's is never sent or shown."""

    def get(self, action: str | None = None) -> None:
        import segno

        code = segno.make_qr(self._link()).svg_data_uri(light="white")
        self.write({"link": self._link(), "code": code, "open": self._paired.network})

    async def post(self, action: str | None = None) -> None:
        if action == "renew":
            await in_thread(dataclasses.replace(self._paired, viewer_key=new_key()).save)
            self.site.reload_pairing()
        elif not (self.site.show_link and self.site.show_link(self._link())):
            raise HandspellError("This box has no display.")

    @property
    def _paired(self) -> Pairing:
        assert self.site.pairing, "the request's key was checked against it"
        return self.site.pairing

    def _link(self) -> str:
        return link(hosts(self.site.settings, self._paired)[0], self.site.settings.port, self._paired.viewer_key)
