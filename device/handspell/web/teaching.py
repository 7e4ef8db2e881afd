"""The owner's Teach view: the profiles. Each request names the one that it is for."""

import contextlib
import functools
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from handspell.appliance.active_profile import delete_profile, use_profile
from handspell.appliance.settings import load_settings
from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.profiles import store
from handspell.profiles.encoding import MAX_BYTES, encode
from handspell.profiles.profile import Profile
from handspell.revisions import StaleError, Stamp, stamp
from handspell.signs.sign import MAX_PHRASE
from handspell.teaching.labels import alphabet, shown
from handspell.web.changes import Change
from handspell.web.threads import between_frames, in_thread

if TYPE_CHECKING:
    from handspell.appliance.tutor import Tutor

_FILE_NAME_CHARACTERS = 255  # A file that was copied in may have a longer name than a new profile can.


def name_in_use() -> str:
    return clean_label(load_settings().spelling.profile)


class Teaching(Change):
    @property
    def tutor(self) -> "Tutor":
        if not self.site.service.tutor:
            raise HandspellError("The reader has not started. See Status.")
        return self.site.service.tutor

    def target(self) -> str:
        """The profile that the request names, which the page showed as the one in use."""
        if not (name := clean_label(self.line("name", _FILE_NAME_CHARACTERS))):
            raise HandspellError("Choose or make a profile first.")
        if name != name_in_use():
            raise StaleError(f"Nothing was changed, as {name} is no longer the profile in use.")
        return name

    async def save(self, work: Callable[[], object]) -> None:
        async with self.site.saving:
            await in_thread(work)
        await between_frames(self.site.service, self.site.service.refresh)


class Profiles(Teaching):
    async def get(self, action: str | None = None) -> None:
        self.write(await in_thread(partial(_view, alphabet(self.tutor.base.labels))))

    async def apply(self, action: str | None = None) -> None:
        if action == "undo":
            await self.save(partial(store.update, self.target(), Profile.without_correction, self.seen))
        elif action == "forget":
            if "letter" in self.fields():
                without = partial(Profile.without_letter, label=self.line("letter", MAX_PHRASE))
            else:
                without = partial(Profile.without, text=self.line("text", MAX_PHRASE))
            await self.save(partial(store.update, self.target(), without, self.seen))
        else:
            name = self.line("name", _FILE_NAME_CHARACTERS)
            change = {"new": _add, "delete": self._delete}.get(action or "", self._use)
            await self.save(partial(change, name))

    def _use(self, name: str) -> None:
        """Its version is the name that was in use."""
        if clean_label(name) != name_in_use():
            self.expect(name_in_use(), "Another profile had been chosen elsewhere, so nothing was changed.")
        use_profile(name)

    def _delete(self, name: str) -> None:
        self.expect(store.revision_of(name), f"Nothing was deleted, as {name} had been changed elsewhere.")
        delete_profile(name, self.seen)


def _add(name: str, content: bytes | None = None) -> None:
    store.add(name, encode(Profile()) if content is None else content, name)
    use_profile(name)


def _view(alphabet: list[str]) -> dict[str, Any]:
    """From the files, which the reader may not have taken up yet."""
    chosen, profile, name, version = name_in_use(), Profile(), "", ""
    faults = {each: _fault(each, stamp(path)) for each, path in store.files().items()}
    if chosen in faults:
        with contextlib.suppress(HandspellError):
            version, profile, name = store.revision_of(chosen), store.load(chosen), chosen
    labels = dict.fromkeys([*alphabet, *profile.labels])
    return {
        "names": sorted(each for each, fault in faults.items() if not fault),
        "titles": {each: store.title(each) for each in faults},
        "damaged": [
            {"name": each, "fault": fault, "version": store.revision_of(each)}
            for each, fault in faults.items()
            if fault
        ],
        "chosen": chosen,
        "name": name,
        "version": version,
        "letters": [{"label": x, "shown": shown(x), "taught": x in profile.labels} for x in labels],
        "signs": [{"text": sign.text, "is_command": sign.is_command} for sign in profile.signs],
        "corrected": [
            *(shown(take.label) for take in profile.letters if 0 < take.correction == profile.last_correction),
            *(word.text for word in profile.words if 0 < word.correction == profile.last_correction),
        ],
    }


@functools.lru_cache(maxsize=1000)
def _fault(name: str, file_stamp: Stamp) -> str:
    """The stamp is for the cache, so that a file is read again only when it has changed."""
    try:
        store.load(name)
    except HandspellError as error:
        return str(error)
    return ""


class ProfileFile(Teaching):
    max_body_bytes = MAX_BYTES

    async def get(self) -> None:
        name = self.get_query_argument("name")
        self.expect(store.revision_of(name), f"{name} had been changed elsewhere. Here it is as it is now.")
        self.set_header("Content-Type", "application/json")
        self.write(await in_thread(lambda: encode(store.load(name))))

    async def apply(self) -> None:
        await self.save(partial(_add, self.get_query_argument("name"), bytes(self.body)))


ROUTES = {"/api/profiles(?:/(new|use|delete|forget|undo))?": Profiles, "/api/profile-file": ProfileFile}
