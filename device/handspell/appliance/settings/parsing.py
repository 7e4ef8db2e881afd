"""Makes settings of a file's text. A mistake is named, and turns off the part that it may have been meant for."""

import dataclasses
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from handspell.appliance.settings.schema import KEYS, SECTIONS, VERSION, LightSettings, Settings
from handspell.appliance.settings.syntax import Entry, entries
from handspell.appliance.settings.values import checked_value, shown
from handspell.errors import HandspellError
from handspell.text import printable

MAX_PROBLEMS = 10
# What to call each part that gives words out, and the values that turn it off. Without the other parts the box could
# neither read nor show a fault, so there a wrong key takes its default.
_OFF: dict[str, tuple[str, dict[str, Any]]] = {
    "web": ("the captions page", {"enabled": False}),
    "mqtt": ("MQTT", {"host": ""}),
    "speech": ("speech", {"speak": "nothing"}),
    "hearing": ("listening", {"microphone": "none"}),
    "signs": ("the built-in signs", dict.fromkeys(KEYS["signs"], False)),
    "display": ("the display", {"driver": "none"}),
}
# A mistake that cannot be placed may hide a wish for any of these to be off. The display is left to name it.
_UNPLACED = frozenset({"web", "mqtt", "speech", "hearing"})
# Too high a volume, say, still plainly asks for speech.
_SPEECH_DIALS = ("rate", "volume", "lead_seconds")
type _Values = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class _Mistake:
    message: str
    sections: frozenset[str]

    def __str__(self) -> str:
        off = ", ".join(name for section, (name, _) in _OFF.items() if section in self.sections)
        return printable(f"settings.toml: {self.message}" + (f" Off until it is mended: {off}." if off else ""))


def parse_settings(source: str) -> Settings:
    values: _Values = {section: {} for section in SECTIONS}
    mistakes = []
    for entry in entries(source):
        try:
            _take(entry, values)
        except HandspellError as error:
            mistakes.append(_Mistake(str(error), _meant_for(entry)))
    return _settings(values, [*mistakes, *_separate_pins(values)])


def unreadable(cause: str) -> Settings:
    """For a file of which nothing is known."""
    return _settings({section: {} for section in SECTIONS}, [_Mistake(cause, _UNPLACED)])


def _take(entry: Entry, values: _Values) -> None:
    section, key = entry.section, entry.key
    if entry.broken_line:
        raise HandspellError(
            f"line {entry.broken_line} cannot be read. A line is a new [section], or key = value with text in quotes."
        )
    if (section, key) == ("", "version"):
        if entry.value != VERSION:
            raise HandspellError(f"version is {shown(entry.value)}, but this release reads version {VERSION}.")
    elif section not in KEYS:
        raise HandspellError(f"{section or key} is not a section. Each key goes under one of [{'], ['.join(KEYS)}].")
    elif key not in KEYS[section]:
        raise HandspellError(f"{section}.{key} is not a setting. [{section}] has {', '.join(KEYS[section])}.")
    elif key in values[section]:
        raise HandspellError(f"{section}.{key} is given twice. Remove one.")
    else:
        values[section][key] = checked_value(section, key, entry.value)


def _meant_for(entry: Entry) -> frozenset[str]:
    """A line at the end of the file is under the last heading, whichever part its writer had in mind."""
    keys = KEYS.get(entry.section)
    if entry.section == "speech" and entry.key in _SPEECH_DIALS and type(entry.value) in (int, float):
        return frozenset({"speech"} if entry.value <= 0 else ())
    if keys and (entry.key in keys or not entry.key):
        return frozenset({entry.section})
    elsewhere = {section for section in KEYS if entry.key == section or entry.key in KEYS[section]}
    return frozenset({entry.section, *elsewhere, *(() if keys else _UNPLACED)})


def _separate_pins(values: _Values) -> Iterable[_Mistake]:
    pins = {f"lights.{colour}": pin for colour, pin in dataclasses.asdict(LightSettings(**values["lights"])).items()}
    pins["button.pin"] = values["button"].get("pin", Settings().button.pin)
    uses = Counter(pins.values())
    if not (shared := " and ".join(name for name, pin in pins.items() if uses[pin] > 1)):
        return []
    values["lights"].clear()
    values["button"].pop("pin", None)
    return [_Mistake(f"{shared} share a pin. Each needs its own, so the default pins are in use.", frozenset())]


def _settings(values: _Values, mistakes: list[_Mistake]) -> Settings:
    for section, (_, off) in _OFF.items():
        if any(section in mistake.sections for mistake in mistakes):
            values[section] |= off
    sections = {name: section(**values[name]) for name, section in SECTIONS.items()}
    return Settings(**sections, problems=tuple(dict.fromkeys(map(str, mistakes)))[:MAX_PROBLEMS])
