"""Lessons on the page. Each belongs to the page that began it, and moves on only while that page shows it."""

import dataclasses
import math
import secrets
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from handspell.appliance.status import Mode
from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.profiles import store
from handspell.revisions import StaleError
from handspell.signs.sign import COMMANDS, MAX_PHRASE
from handspell.teaching.courses import LetterCourse, SignCourse
from handspell.teaching.labels import as_typed, chosen_letters, picture_of
from handspell.teaching.lesson import Course, Lesson, Phase, Progress
from handspell.teaching.practice import Practice
from handspell.web.changes import Answer
from handspell.web.guard import Handler, Refusal
from handspell.web.site import PageLesson
from handspell.web.teaching import Teaching
from handspell.web.threads import between_frames

LESSONS_KEPT = 20
_UNKNOWN = "Stopped, as the box has restarted. The takes that were checked are saved."


class Begin(Teaching):
    async def apply(self) -> Answer:
        name = self.target()
        self.expect(store.revision_of(name), f"No lesson began, as {name} had been changed elsewhere.")
        return await self.begin(name, self._course(name))

    async def begin(self, name: str, make_course: Callable[[], Course]) -> Answer:
        lessons, lesson_id = self.site.lessons, secrets.token_hex(8)
        lessons[lesson_id] = await between_frames(self.site.service, partial(self._begin, name, make_course))
        if len(lessons) > LESSONS_KEPT:
            del lessons[next(iter(lessons))]
        return {"id": lesson_id}

    def _course(self, name: str) -> Callable[[], Course]:
        tutor, fields = self.tutor, self.fields()
        if "letters" in fields:
            letters = chosen_letters(self.line("letters", 1000), tutor.base)
            return partial(LetterCourse, name, letters, tutor.base, tutor.reader.finder, as_typed(fields["letters"]))
        is_command = fields.get("command") in COMMANDS
        text = self.line("command" if is_command else "phrase", MAX_PHRASE)
        return partial(SignCourse, name, text, is_command, tutor.reader.finder, tutor.base)

    def _begin(self, name: str, make_course: Callable[[], Course]) -> PageLesson:
        course, service = make_course(), self.site.service
        service.refresh()
        if fault := service.status.faults.get("camera"):
            raise HandspellError(fault)
        service.modes.interrupt_lesson("another screen began a lesson")
        service.modes.stop()
        service.modes.start()
        if service.modes.mode is not Mode.SPELLING:
            raise HandspellError("Another command has borrowed the camera.")
        begun = PageLesson(self.tutor.begin_lesson(course), name)
        begun.lesson.is_watched = begun.is_watched
        service.modes.follow_lesson(begun.lesson)
        return begun


class Follow(Teaching):
    """Only the page that began a lesson knows its id. A take's version is its number."""

    async def get(self, lesson_id: str, action: str | None = None) -> None:
        known = self._known(lesson_id)
        if not known.lesson.done and known.profile not in (
            "",
            clean_label(self.site.service.settings.spelling.profile),
        ):
            reason = f"Stopped, as {known.profile} is no longer the profile in use."
            await between_frames(self.site.service, partial(known.lesson.stop, reason))
        known.asked_at, progress = time.monotonic(), known.lesson.progress
        course, fields = known.lesson.course, dataclasses.asdict(progress)
        form = progress.prompt if course.is_still else None
        if isinstance(course, Practice):
            fields |= _practice_fields(course, progress)
            form = course.attempts[-1].missed_form if course.attempts else None
        self.write(fields | {"picture": form if form and self.tutor.base.asl and picture_of(form) else None})

    async def apply(self, lesson_id: str, action: str | None = None) -> None:
        known = self._known(lesson_id)
        if action != "skip":
            known.asked_at = -math.inf
        if action != "pause":
            await between_frames(self.site.service, partial(self._act, known.lesson, action))

    def _act(self, lesson: Lesson, action: str | None) -> None:
        if lesson.done:
            return
        if action == "skip":
            self.expect(lesson.progress.number, "Nothing was skipped, as the lesson had moved on.")
            self.tutor.skip_take()
        else:
            self.tutor.end_lesson()

    def _known(self, lesson_id: str) -> PageLesson:
        if lesson_id not in self.site.lessons:
            raise StaleError(_UNKNOWN)
        return self.site.lessons[lesson_id]


def _practice_fields(practice: Practice, progress: Progress) -> dict[str, Any]:
    last = practice.attempts[-1].marks if practice.attempts else []
    marks = [{"wanted": x.wanted, "read": x.read, "remark": "" if x.is_right else x.remark} for x in last]
    fields: dict[str, Any] = {
        "practice": {"marks": marks, "spelled": practice.spelled, "can_save": bool(practice.takes)}
    }
    if progress.phase is Phase.DONE:
        outcome = "One moment." if practice.outcome is None else practice.outcome
        fields |= {"title": "Practice", "verdict": f"{progress.verdict} {outcome}".strip()}
        fields |= {"phase": "learning"} if practice.outcome is None else {}
    return fields


class Picture(Handler):
    allowed = (None,)

    def get(self, label: str) -> None:
        if not (path := picture_of(label)):
            raise Refusal(404, "There is no such picture.")
        self.set_header("Content-Type", "image/png")
        self.write(path.read_bytes())


ROUTES = {
    "/api/lesson": Begin,
    r"/api/lesson/(\w+)(?:/(skip|pause|stop))?": Follow,
    r"/letters/(\w)\.png": Picture,
}
