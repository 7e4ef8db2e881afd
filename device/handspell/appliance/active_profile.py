"""Which profile the appliance uses is a line in the settings, whoever changes it."""

from handspell.appliance.settings import load_settings, save_settings, settings_path
from handspell.labels import clean_label
from handspell.profiles import store
from handspell.revisions import editing


def use_profile(name: str) -> None:
    """The empty name is no profile."""
    with editing(settings_path()):
        if name:
            store.load(name)
        save_settings("spelling", {"profile": clean_label(name)})


def delete_profile(name: str, seen: str | None = None) -> None:
    with editing(store.existing_path(name), seen):
        if clean_label(load_settings().spelling.profile) == clean_label(name):
            use_profile("")
        store.delete(name)
