"""The settings as a form: every key of the schema, but for those that another view sets or that could lock one out."""

import dataclasses
from functools import partial
from typing import Any

from msgspec import inspect

from handspell.appliance.settings import Settings, checked_value, load_settings, save_settings, settings_path
from handspell.appliance.settings.schema import KEYS
from handspell.errors import HandspellError
from handspell.hardware import alsa
from handspell.revisions import revision
from handspell.web import preferences
from handspell.web.changes import Answer, Change
from handspell.web.guard import Refusal
from handspell.web.threads import between_frames, in_thread

ELSEWHERE = {"spelling.profile", *(f"speech.{key}" for key in preferences.SPEECH_KEYS)}
# The first two could end the page, and the others name files.
WITHHELD = {"web.enabled", "web.port", "camera.source", "spelling.model"}
SECRET = "mqtt.password"
_SECTIONS = {"signs": "Built-in signs", "web": "Page", "mqtt": "MQTT", "lights": "Lights' pins", "latency": "Speed"}
_LABELS = {
    "spelling.always": "Spell from power-on, with no button",
    "spelling.literal": "Letters just as seen, with no help from English",
    "spelling.idle_seconds": "Stop after this many seconds with no hand",
    "signs.i_love_you": "I love you",
    "camera.rotation": "Turn the picture clockwise, in degrees",
    "camera.focus_metres": "Distance to the hand, in metres",
    "latency.budget_ms": "Milliseconds for a frame, or auto",
    "speech.speak": "What is said",
    "speech.card": "Sound card",
    "speech.lead_seconds": "Seconds of silence before each word",
    "button.pin": "GPIO pin",
    "button.hold_seconds": "Seconds for a hold, which discards the word",
    "display.driver": "Kind of OLED",
    "display.bus": "I2C bus",
    "display.address": "I2C address: 60 is 0x3C, and 61 is 0x3D",
    "display.flip": "Upside down",
    "web.address": "Name or address in links, or auto",
    "web.conversation_minutes": "Minutes of quiet that end a conversation; 0 is never",
    "mqtt.host": "Broker to send every caption to; empty for none",
    "mqtt.tls": "Encrypt",
    "web.share_replies": "Show viewers what the other person says and types",
    "mqtt.share_replies": "Also send what the other person says and types",
    "mqtt.discovery": "Home Assistant's discovery topic; empty for none",
}


def _offered() -> list[str]:
    names = (f"{section}.{key}" for section, keys in KEYS.items() for key in keys)
    return [name for name in names if name not in ELSEWHERE | WITHHELD]


def _field(name: str, settings: Settings) -> dict[str, Any]:
    section, key = name.split(".")
    value = getattr(getattr(settings, section), key)
    field = {
        "name": name,
        "section": _SECTIONS.get(section, section.capitalize()),
        "label": _LABELS.get(name, key.replace("_", " ").capitalize()),
        "value": value,
    }
    if name == SECRET:
        return field | {"kind": "password", "value": "", "is_set": bool(value)}
    # ALSA takes a device's name as a small program, so only a card that is there may be named.
    if name in ("speech.card", "hearing.microphone"):
        cards = alsa.cards("pcm0p") if section == "speech" else ["none", *alsa.cards("pcm0c")]
        return field | {"kind": "choice", "choices": list(dict.fromkeys(["auto", *cards, value]))}
    match inspect.type_info(KEYS[section][key]):
        case inspect.BoolType():
            return field | {"kind": "checkbox"}
        case inspect.LiteralType(values):
            return field | {"kind": "choice", "choices": values}
        case inspect.IntType(ge=low, le=high) | inspect.FloatType(ge=low, le=high):
            return field | {"kind": "number", "min": low, "max": high}
    return field | {"kind": "text"}


def save(name: str, given: object, seen: str | None) -> None:
    settings, (section, key) = load_settings(), name.split(".")
    value, field = checked_value(section, key, given), _field(name, settings)
    if value not in field.get("choices", [value]):
        raise HandspellError(f"{name} must be one of {', '.join(field['choices'])}.")
    changed = settings.changed(section, **{key: value})
    pins = [changed.button.pin, *dataclasses.astuple(changed.lights)]
    if len(set(pins)) < len(pins):
        raise HandspellError(f"GPIO {value} is in use. To swap two pins, first move one to a free pin.")
    save_settings(section, {key: value}, seen)


class SettingsForm(Change):
    async def get(self) -> None:
        version, settings = revision(settings_path()), await in_thread(load_settings)
        self.write({"fields": [_field(name, settings) for name in _offered()], "version": version})

    async def apply(self) -> Answer:
        fields, service = self.fields(), self.site.service
        if fields.get("name") not in _offered() or "value" not in fields:
            raise Refusal(400, "Give the name of a setting that the page has, and its value.")
        await in_thread(partial(save, fields["name"], fields["value"], self.seen))
        version = revision(settings_path())
        await between_frames(service, service.refresh)
        return {"version": version}
