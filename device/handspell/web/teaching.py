"""The owner's Teach view: profiles, lessons, and learning from corrections."""

import asyncio
import dataclasses
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Any

from handspell.appliance.service import Service
from handspell.appliance.status import Mode
from handspell.errors import HandspellError
from handspell.spelling.profiles import store
from handspell.spelling.profiles.encoding import MAX_BYTES, encode
from handspell.spelling.profiles.profile import Profile
from handspell.spelling.signs.sign import COMMANDS, MAX_PHRASE
from handspell.teaching.choosing import delete_profile, use_profile
from handspell.teaching.courses import LetterCourse, SignCourse
from handspell.teaching.labels import alphabet, chosen_letters, picture_of, shown
from handspell.teaching.lesson import Course
from handspell.web.controls import in_thread
from handspell.web.guard import Handler, Refusal

if TYPE_CHECKING:
    from handspell.teaching.tutor import Tutor

_PATIENCE_SECONDS = 20


async def _between_frames(service: Service, work: Callable[[], object]) -> None:
    outcome: Future[object] = Future()

    def run() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

    service.call(run)
    try:
        await asyncio.wait_for(asyncio.wrap_future(outcome), _PATIENCE_SECONDS)
    except TimeoutError:
        raise HandspellError("The box is busy. Try again in a moment.") from None


class _Teaching(Handler):
    @property
    def tutor(self) -> "Tutor":
        if not self.site.service.tutor:
            raise HandspellError("The reader has not started. See Status.")
        return self.site.service.tutor

    @property
    def name_in_use(self) -> str:
        if not self.tutor.profile:
            raise HandspellError("Choose or make a profile first.")
        return self.tutor.name

    async def save(self, work: Callable[[], object]) -> None:
        async with self.site.saving:
            await in_thread(work)
        await _between_frames(self.site.service, self.site.service.refresh_profile)


class Profiles(_Teaching):
    def get(self, action: str | None = None) -> None:
        tutor, profile = self.tutor, self.tutor.profile or Profile()
        labels = dict.fromkeys([*alphabet(tutor.base.labels), *profile.labels])
        self.write(
            {
                "names": store.names(),
                "name": store.clean_name(tutor.name) if tutor.profile else "",
                "problem": tutor.problem,
                "letters": [{"label": x, "shown": shown(x), "taught": x in profile.labels} for x in labels],
                "signs": [{"text": sign.text, "is_command": sign.is_command} for sign in profile.signs],
                "corrected": [shown(t.label) for t in profile.letters if 0 < t.correction == profile.last_correction],
            }
        )

    async def post(self, action: str | None = None) -> None:
        work: Callable[[], object]
        if action == "undo":
            work = partial(store.update, self.name_in_use, Profile.without_correction)
        elif action == "forget":
            work = partial(store.update, self.name_in_use, partial(Profile.without, text=self.line("text", MAX_PHRASE)))
        else:
            change = {"new": _make_profile, "delete": delete_profile}.get(action or "", use_profile)
            work = partial(change, self.line("name", store.MAX_NAME_CHARACTERS))
        await self.save(work)


def _make_profile(name: str) -> None:
    store.add(name, encode(Profile()), name)
    use_profile(name)


class ProfileFile(_Teaching):
    max_body_bytes = MAX_BYTES

    async def get(self) -> None:
        name = self.name_in_use
        self.set_header("Content-Type", "application/json")
        self.write(await in_thread(lambda: encode(store.load(name))))

    async def post(self) -> None:
        name = self.get_query_argument("name")
        await self.save(partial(store.add, name, bytes(self.body), name))


class Lessons(_Teaching):
    def get(self, action: str | None = None) -> None:
        progress, is_letter = self.tutor.progress, self.tutor.teaches_letters
        fields: dict[str, Any] = dataclasses.asdict(progress) if progress else {"phase": "done"}
        if progress and is_letter:
            pictured = self.tutor.base.asl and picture_of(progress.prompt)
            fields |= {"prompt": shown(progress.prompt), "picture": progress.prompt if pictured else None}
        self.write(fields)

    async def post(self, action: str | None = None) -> None:
        work = {"skip": self.tutor.skip_take, "stop": self.tutor.end_lesson}.get(action or "")
        await _between_frames(self.site.service, work or partial(self._begin, self._course()))

    def _course(self) -> Callable[[], Course]:
        tutor, name, fields = self.tutor, self.name_in_use, self.fields()
        if "letters" in fields:
            letters = chosen_letters(self.line("letters", 1000), tutor.base)
            return partial(LetterCourse, name, letters, tutor.base, tutor.finder)
        is_command = fields.get("command") in COMMANDS
        text = self.line("command" if is_command else "phrase", MAX_PHRASE)
        return partial(SignCourse, name, text, is_command, tutor.finder, tutor.base)

    def _begin(self, make_course: Callable[[], Course]) -> None:
        course, service = make_course(), self.site.service
        if fault := service.status.faults.get("camera"):
            raise HandspellError(fault)
        service.modes.stop()
        service.modes.start()
        if service.modes.mode is not Mode.SPELLING:
            raise HandspellError("Another command has borrowed the camera.")
        self.tutor.begin_lesson(course)


class Picture(Handler):
    allowed = (None,)

    def get(self, label: str) -> None:
        if not (path := picture_of(label)):
            raise Refusal(404, "There is no such picture.")
        self.set_header("Content-Type", "image/png")
        self.write(path.read_bytes())


ROUTES = {
    "/api/profiles(?:/(new|use|delete|forget|undo))?": Profiles,
    "/api/profile-file": ProfileFile,
    "/api/lesson(?:/(skip|stop))?": Lessons,
    r"/letters/(\w)\.png": Picture,
}
