"""Which profile the appliance uses is a line in the settings, whoever changes it."""

from handspell.appliance.settings import load_settings, save_settings
from handspell.spelling.profiles import store


def use_profile(name: str) -> None:
    """The empty name is no profile."""
    if name:
        store.load(name)
    save_settings("spelling", {"profile": name and store.clean_name(name)})


def delete_profile(name: str) -> None:
    store.existing_path(name)
    if load_settings().spelling.profile.lower() == store.clean_name(name):
        use_profile("")
    store.delete(name)
