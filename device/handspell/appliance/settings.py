"""Reads settings.toml. Whatever is wrong in it is named and replaced by its default, so the box always starts."""

import dataclasses
import json
import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from handspell.errors import HandspellError
from handspell.state import state_dir, write_atomically

VERSION = 1
MAX_BYTES = 100_000
_MAX_BROKEN_LINES = 10
_SKIPPED = "under-a-broken-heading"
_HOST = r"[A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*"


def setting(default: Any, allowed: str, accepts: Callable[[Any], bool]) -> Any:
    """A field of a section. `allowed` completes the sentence "It must be ..."."""
    return field(default=default, metadata={"allowed": allowed, "accepts": accepts})


def switch(default: bool) -> Any:
    return setting(default, "true or false", lambda value: type(value) is bool)


def whole_number(default: int, low: int, high: int) -> Any:
    return setting(default, f"a whole number from {low} to {high}", lambda v: type(v) is int and low <= v <= high)


def number(default: float, low: float, high: float) -> Any:
    return setting(default, f"a number from {low} to {high}", lambda v: type(v) in (int, float) and low <= v <= high)


def choice(default: Any, *options: Any) -> Any:
    allowed = "one of " + ", ".join(map(json.dumps, options))
    return setting(default, allowed, lambda value: type(value) is type(default) and value in options)


def text(default: str) -> Any:
    return setting(default, "a name in quotes", _is_name)


def pattern(default: str, allowed: str, expression: str) -> Any:
    return setting(default, allowed, lambda value: type(value) is str and bool(re.fullmatch(expression, value)))


def optional_text() -> Any:
    return setting("", "a name in quotes, or empty quotes", lambda value: value == "" or _is_name(value))


def _is_name(value: Any) -> bool:
    return type(value) is str and value.isprintable() and bool(value.strip())


def _pin(default: int) -> Any:
    return whole_number(default, 4, 27)  # 0 to 3 belong to the I2C buses.


@dataclass(frozen=True)
class SpellingSettings:
    always: bool = switch(False)
    literal: bool = switch(False)
    idle_seconds: float = number(30, 2, 3600)
    profile: str = optional_text()
    model: str = optional_text()

    @property
    def model_path(self) -> Path | None:
        return state_dir() / os.path.expanduser(self.model) if self.model else None  # noqa: PTH111 (never raises)


@dataclass(frozen=True)
class SignSettings:
    hello: bool = switch(False)
    thank_you: bool = switch(False)
    yes: bool = switch(True)
    no: bool = switch(True)
    please: bool = switch(False)
    i_love_you: bool = switch(True)

    @property
    def names(self) -> list[str]:
        return [name.replace("_", " ") for name, on in dataclasses.asdict(self).items() if on]


@dataclass(frozen=True)
class CameraSettings:
    source: str | int = setting(
        "auto", '"auto", a camera\'s number or a path in quotes', lambda v: _is_name(v) or (type(v) is int and v >= 0)
    )
    rotation: int = choice(0, 0, 90, 180, 270)
    focus_metres: float = number(0.7, 0.1, 10)


@dataclass(frozen=True)
class LatencySettings:
    budget_ms: str | float = setting(
        "auto",
        '"auto", or a number from 5 to 2000',
        lambda value: value == "auto" or (type(value) in (int, float) and 5 <= value <= 2000),
    )


@dataclass(frozen=True)
class SpeechSettings:
    speak: str = choice("words", "words", "letters", "both", "nothing")
    card: str = text("auto")
    voice: str = text("en-us")
    rate: int = whole_number(160, 80, 450)
    volume: int = whole_number(100, 0, 200)
    lead_seconds: float = number(0, 0, 1)


@dataclass(frozen=True)
class ButtonSettings:
    pin: int = _pin(17)
    hold_seconds: float = number(0.8, 0.3, 5)


@dataclass(frozen=True)
class LightSettings:
    green: int = _pin(22)
    yellow: int = _pin(23)
    red: int = _pin(24)


@dataclass(frozen=True)
class DisplaySettings:
    driver: str = choice("ssd1306", "ssd1306", "sh1106", "none")
    bus: int = whole_number(1, 0, 99)
    address: int = whole_number(0x3C, 0x08, 0x77)
    flip: bool = switch(False)


@dataclass(frozen=True)
class WebSettings:
    enabled: bool = switch(True)
    port: int = whole_number(8355, 1024, 65535)
    address: str = pattern("auto", '"auto", or a host\'s name or IPv4 address in quotes', _HOST)


@dataclass(frozen=True)
class MqttSettings:
    host: str = pattern("", "a host's name or address in quotes, with no mqtt:// or port", f"|{_HOST}")
    port: int = whole_number(1883, 1, 65535)
    topic: str = pattern("handspell", "a topic in quotes, with no + or #", r"[^+#\0]{0,200}[^+#\0/]")
    username: str = pattern("", "text in quotes", ".{0,1000}")
    password: str = pattern("", "text in quotes", ".{0,1000}")
    tls: bool = switch(False)


@dataclass(frozen=True)
class Settings:
    """Each dataclass field is a [section] of the file."""

    spelling: SpellingSettings = field(default_factory=SpellingSettings)
    signs: SignSettings = field(default_factory=SignSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    latency: LatencySettings = field(default_factory=LatencySettings)
    speech: SpeechSettings = field(default_factory=SpeechSettings)
    button: ButtonSettings = field(default_factory=ButtonSettings)
    lights: LightSettings = field(default_factory=LightSettings)
    display: DisplaySettings = field(default_factory=DisplaySettings)
    web: WebSettings = field(default_factory=WebSettings)
    mqtt: MqttSettings = field(default_factory=MqttSettings)
    problems: tuple[str, ...] = ()

    def changed(self, section: str, **values: Any) -> "Settings":
        return dataclasses.replace(self, **{section: dataclasses.replace(getattr(self, section), **values)})


_SECTIONS: dict[str, Any] = {f.name: f.type for f in dataclasses.fields(Settings) if dataclasses.is_dataclass(f.type)}


def settings_path() -> Path:
    return state_dir() / "settings.toml"


def load_settings() -> Settings:
    """The defaults if there is no file. What is wrong with the file is in `problems`."""
    path = settings_path()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        return Settings(problems=(f"Cannot read {path}: {error.strerror}.",))
    if len(content) > MAX_BYTES:
        return Settings(problems=(f"{path} is larger than the limit of {MAX_BYTES:,} bytes.",))
    return parse_settings(content.decode("utf-8-sig", errors="replace"))


def save_settings(section: str, changes: dict[str, Any]) -> None:
    """Keeps whatever else the user has written in the file."""
    import tomlkit

    def as_written(name: str, table: Any) -> str:
        return next((key for key in table if key.lower() == name), name)

    path = settings_path()
    try:
        source = path.read_bytes().decode("utf-8-sig") if path.exists() else f"version = {VERSION}\n"
        document = tomlkit.parse(source.replace("\r\n", "\n"))
        table = document.setdefault(as_written(section, document), {})
        for name, value in changes.items():
            table[as_written(name, table)] = value
    except (OSError, TypeError, ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise HandspellError(f"The change is not saved: {path} has a mistake in it.") from error
    write_atomically(path, tomlkit.dumps(document).replace("\n", "\r\n" if "\r\n" in source else "\n"))


def parse_settings(source: str) -> Settings:
    problems: list[str] = []
    document = _lower_keys(_parse_around_broken_lines(source, problems))
    if (version := document.pop("version", VERSION)) != VERSION:
        problems.append(f"version is {version!r}, but this release reads version {VERSION}.")
    sections = {}
    for name, table in document.items():
        if name in _SECTIONS and isinstance(table, dict):
            sections[name] = _read_section(name, _lower_keys(table), problems)
        else:
            problems.append(f"{name} is not a section. Each key goes under one of [{'], ['.join(_SECTIONS)}].")
    settings = _with_distinct_pins(Settings(**sections), problems)
    return dataclasses.replace(settings, problems=tuple(f"settings.toml: {problem}" for problem in problems))


def _parse_around_broken_lines(source: str, problems: list[str]) -> dict[str, Any]:
    """One slip must not lose the pins, or the fault would be shown on lights that are not there."""
    lines = source.splitlines()
    for _ in range(_MAX_BROKEN_LINES):
        try:
            document = tomllib.loads("\n".join(lines) + "\n")
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"at line (\d+)", str(error))
            # A quote or bracket that is never closed is reported at the end of the file.
            number = int(place[1]) if place else _first_broken(lines)
            cause = str(error).replace("end of document", f"line {number}")
            problems.append(f"{cause}. A line is [section] or key = value, with text in quotes.")
            # The keys under a broken or repeated heading must not join the section above it.
            lines[number - 1] = f"[[{_SKIPPED}]]" if lines[number - 1].lstrip().startswith("[") else ""
        else:
            document.pop(_SKIPPED, None)
            return document
    return {}


def _first_broken(lines: list[str]) -> int:
    for number, line in enumerate(lines, 1):
        try:
            tomllib.loads(line)
        except tomllib.TOMLDecodeError:
            return number
    return len(lines)


def _lower_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def _read_section(name: str, table: dict[str, Any], problems: list[str]) -> Any:
    fields = {f.name: f for f in dataclasses.fields(_SECTIONS[name])}
    values = {}
    for key, value in table.items():
        if key not in fields:
            problems.append(f"{name}.{key} is not a setting. [{name}] has {', '.join(fields)}.")
            continue
        rule = fields[key].metadata
        # Letter case matters in a path or a card's name, but not in one of our own words.
        if isinstance(value, str) and (value.lower() == fields[key].default or not rule["accepts"](value)):
            value = value.lower()
        if rule["accepts"](value):
            values[key] = value
        else:
            shown = "wrong" if key == "password" else json.dumps(table[key], default=str)
            problems.append(f"{name}.{key} is {shown}. It must be {rule['allowed']}.")
    return _SECTIONS[name](**values)


def _with_distinct_pins(settings: Settings, problems: list[str]) -> Settings:
    pins = {f"lights.{colour}": pin for colour, pin in dataclasses.asdict(settings.lights).items()}
    pins["button.pin"] = settings.button.pin
    shared = [name for name, pin in pins.items() if list(pins.values()).count(pin) > 1]
    if not shared:
        return settings
    problems.append(f"{' and '.join(shared)} share a pin. Each needs its own, so the default pins are in use.")
    return dataclasses.replace(settings.changed("button", pin=ButtonSettings().pin), lights=LightSettings())
