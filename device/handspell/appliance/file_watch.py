"""Notices edits to the settings, and to the files that they name."""

from handspell.appliance.settings import Settings, settings_path
from handspell.labels import clean_label
from handspell.profiles import store
from handspell.revisions import Stamp, stamp
from handspell.user_words import words_path


def reader_stamps(settings: Settings) -> list[Stamp]:
    """Of the words, the profile and the model."""
    model, profile = settings.spelling.model_path, store.files().get(clean_label(settings.spelling.profile))
    manifest = model and model.parent / f"{model.stem}.json"
    return [stamp(path) for path in (words_path(), profile, model, manifest)]


class FileWatcher:
    def __init__(self) -> None:
        self._seen: list[Stamp] = []
        self._told: list[Stamp] = []

    def settled(self, settings: Settings) -> bool:
        """True once for each edit, at the second look: while an editor saves, a file may be empty or missing."""
        before, self._seen = self._seen, [stamp(settings_path()), *reader_stamps(settings)]
        if before != self._seen or before == self._told:
            return False
        self._told = before
        return True
