"""The owner's Status and Share views, and the camera's preview."""

import dataclasses
from collections.abc import Callable, Iterable
from functools import partial

import cv2

from handspell import user_words
from handspell.appliance import checks
from handspell.appliance.settings import Settings, load_settings, save_settings, settings_path
from handspell.errors import HandspellError
from handspell.hardware.camera import WIDTH
from handspell.revisions import revision
from handspell.vision.hand import BONES
from handspell.web import preferences
from handspell.web.changes import Answer, Change
from handspell.web.guard import Handler, Refusal
from handspell.web.pairing import Pairing, hosts, link, new_key, update_pairing
from handspell.web.threads import between_frames, in_thread

_JSON_BYTES_A_BYTE = 6  # At most, as in \u0009.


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


class Checks(Change):
    """`doctor`'s own. Those of the files are cheap, and disturb nothing."""

    async def get(self) -> None:
        self.write({"checks": await self._run(checks.file_checks)})

    async def apply(self) -> Answer:
        if self.site.checking.locked():
            raise HandspellError("The checks are already running.")
        async with self.site.checking:
            hardware = await self._run(checks.hardware_checks)
        return {"checks": await self._run(checks.file_checks), "hardware": hardware}

    async def _run(self, group: Callable[[Settings], Iterable[checks.Check]]) -> list[dict[str, str]]:
        return await in_thread(lambda: [*map(dataclasses.asdict, group(self.site.service.settings))])


class Delays(Handler):
    def get(self) -> None:
        self.write({"delays": list(self.site.delays), "dropped": self.site.service.dropped})


class Speech(Change):
    async def get(self) -> None:
        version, settings = revision(settings_path()), (await in_thread(load_settings)).speech
        values = {name: getattr(settings, name) for name in preferences.SPEECH_KEYS}
        self.write(values | {"voices": await in_thread(preferences.voices), "version": version})

    async def apply(self) -> Answer:
        service, changes = self.site.service, self.fields()
        await in_thread(partial(preferences.check_speech, changes))
        await in_thread(partial(save_settings, "speech", changes, self.seen))
        version = revision(settings_path())
        await between_frames(service, service.refresh)
        service.speech.say("hello", skippable=True)
        return {"version": version}


class Words(Change):
    max_body_bytes = _JSON_BYTES_A_BYTE * user_words.MAX_BYTES + Change.max_body_bytes

    async def get(self) -> None:
        version = revision(user_words.words_path())
        self.write({"text": await in_thread(preferences.read_words), "version": version})

    async def apply(self) -> Answer:
        service, text = self.site.service, self.fields().get("text")
        if not isinstance(text, str):
            raise Refusal(400, "The words must be text.")
        async with self.site.saving:
            words = await in_thread(partial(preferences.save_words, text, self.seen))
            version = revision(user_words.words_path())
        service.call(service.refresh)
        return {"count": len(words), "version": version}


class Share(Change):
    """The viewer's link, which is also its version. The owner's is never sent or shown."""

    def get(self, action: str | None = None) -> None:
        import segno

        code = segno.make_qr(self._link()).svg_data_uri(light="white")
        self.write({"link": self._link(), "code": code, "open": self._paired.network})

    async def apply(self, action: str | None = None) -> None:
        async with self.site.saving:
            self.expect(self._link(), "The link had already been changed elsewhere. This is the new one.")
            if action == "renew":
                await in_thread(partial(update_pairing, partial(dataclasses.replace, viewer_key=new_key())))
                self.site.reload_pairing()
                await self.site.end_conversation()
            elif not (self.site.show_link and self.site.show_link(self._link(short=True))):
                raise HandspellError("This box has no display.")

    @property
    def _paired(self) -> Pairing:
        assert self.site.pairing, "the request's key was checked against it"
        return self.site.pairing

    def _link(self, short: bool = False) -> str:
        """A `short` one is for the OLED, where the box's name would make the code too fine to scan."""
        known = hosts(self.site.settings, self._paired)
        # Of a box's addresses and its name, the one that this screen came by is known to work.
        came_by = self.site.settings.address == "auto" and self.request.host_name in (known[:-1] if short else known)
        return link(self.request.host_name if came_by else known[0], self.site.settings.port, self._paired.viewer_key)
