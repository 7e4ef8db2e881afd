"""Practice on the page. It runs as any lesson does, and needs no profile."""

import io
import zipfile
from functools import partial
from typing import Any

from handspell.errors import HandspellError
from handspell.profiles import store
from handspell.profiles.record import Practised
from handspell.revisions import StaleError
from handspell.teaching.marking import described
from handspell.teaching.practice import Practice
from handspell.teaching.practice_sets import clean_signer, joints_file, joints_name
from handspell.teaching.syllabus import weak_skills
from handspell.web.changes import Answer
from handspell.web.guard import Refusal
from handspell.web.lessons import Begin
from handspell.web.teaching import Teaching, name_in_use
from handspell.web.threads import in_thread

_PRACTICES_SHOWN = 10


class Practices(Begin):
    async def get(self) -> None:
        self.write(await in_thread(_history))

    async def apply(self) -> Answer:
        """It names the profile that the page showed, which may be none."""
        fields = self.fields()
        if not isinstance(learns := fields.get("learn", True), bool):
            raise Refusal(400, '"learn" must be true or false.')
        name = self.target() if fields.get("name") else ""
        if not name and store.exists(name_in_use()):
            raise StaleError("No practice began, as a profile had been chosen elsewhere.")
        for earlier in self.site.lessons.values():
            if isinstance(course := earlier.lesson.course, Practice) and course.outcome is not None:
                course.takes = []  # Only the last practice can be saved, so that joints do not pile up.
        return await self.begin(name, partial(Practice, name, self.tutor.reader, learns))


def _history() -> dict[str, Any]:
    def row(each: Practised) -> dict[str, Any]:
        return {"day": each.day, "accuracy": each.accuracy, "pace": each.pace, "text": described(each)}

    try:
        practices = store.load(name_in_use()).practices if name_in_use() else ()
    except HandspellError:  # The profile's own card says what is wrong with it.
        practices = ()
    return {"practices": [row(each) for each in practices[-_PRACTICES_SHOWN:]], "weak": weak_skills(practices)}


class SavedSet(Teaching):
    """The joints of a practice, as a folder in a zip file. The box keeps no copy."""

    async def get(self, lesson_id: str) -> None:
        signer, known = clean_signer(self.get_query_argument("signer", "")), self.site.lessons.get(lesson_id)
        if not known or not isinstance(practice := known.lesson.course, Practice) or not practice.takes:
            raise StaleError("There is nothing to save: the box holds only the words of its last practice.")
        work = partial(joints_file, list(practice.takes), practice.picture_size, signer, self.tutor.base.path)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr(joints_name(signer, lesson_id[:6]).as_posix(), await in_thread(work))
        self.set_header("Content-Type", "application/zip")
        self.write(content.getvalue())


ROUTES = {"/api/practice": Practices, r"/api/practice/(\w+)/set": SavedSet}
