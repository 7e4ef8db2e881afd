"""Loads settings.toml, and saves changes into it with the user's comments and layout kept."""

from pathlib import Path
from typing import Any

from handspell.appliance.settings.parsing import parse_settings, unreadable
from handspell.appliance.settings.schema import VERSION, Settings
from handspell.appliance.settings.syntax import as_toml
from handspell.errors import HandspellError
from handspell.revisions import editing
from handspell.state import state_dir, write_atomically
from handspell.text import decode

MAX_BYTES = 100_000


def settings_path() -> Path:
    return state_dir() / "settings.toml"


def load_settings() -> Settings:
    """The defaults if there is no file. What is wrong with the file is in `problems`."""
    path = settings_path()
    try:
        return parse_settings(decode(_read(path)))
    except HandspellError as error:
        return unreadable(f"Cannot read {path}: {error}.")


def reload_settings(settings: Settings) -> Settings:
    """The file as it is now, with whatever was `changed` in `settings`."""
    fresh = load_settings()
    for section, values in settings.overrides:
        fresh = fresh.changed(section, **values)
    return fresh


def save_settings(section: str, changes: dict[str, Any], seen: str | None = None) -> None:
    """Raises StaleError if `seen` is given, and is not the file's revision."""
    path = settings_path()
    with editing(path, seen):
        try:
            text = with_changes(_read(path), section, changes)
        except HandspellError as error:
            raise HandspellError(f"The change is not saved: {path} has a mistake in it.") from error
        write_atomically(path, text)


def with_changes(content: bytes, section: str, changes: dict[str, Any]) -> str:
    import tomlkit

    def as_written(name: str, table: Any) -> str:
        return next((key for key in table if key.lower() == name), name)

    try:
        document = tomlkit.parse(as_toml(decode(content)))
        table = document.setdefault(as_written(section, document), {})
        for name, value in changes.items():
            table[as_written(name, table)] = value
    except (TypeError, ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise HandspellError("it is not TOML") from error
    return tomlkit.dumps(document).replace("\n", "\r\n" if b"\r" in content else "\n")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        return f"version = {VERSION}\n".encode()
    except OSError as error:
        raise HandspellError(error.strerror) from error
    if len(content) > MAX_BYTES:
        raise HandspellError(f"larger than the limit of {MAX_BYTES:,} bytes")
    return content
