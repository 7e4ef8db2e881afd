"""Every setting, with its type, limits and default. msgspec checks values against these annotations."""

import dataclasses
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from handspell.state import state_dir

VERSION = 1
_HOST = r"[A-Za-z0-9_-]{1,63}(\.[A-Za-z0-9_-]{1,63})*"
_TOPIC = r"[^+#]{0,200}[^+#/]"


def _matching(pattern: str, description: str) -> Meta:
    return Meta(pattern=rf"\A({pattern})\Z", description=description)


Name = Annotated[str, Meta(min_length=1, description="a name in quotes")]
OptionalName = Annotated[str, Meta(description="a name in quotes, or empty quotes")]
Credential = Annotated[str, Meta(max_length=1000, description="text in quotes")]
Pin = Annotated[int, Meta(ge=4, le=27)]  # 0 to 3 belong to the I2C buses.


@dataclass(frozen=True)
class SpellingSettings:
    always: bool = False
    literal: bool = False
    idle_seconds: Annotated[float, Meta(ge=2, le=3600)] = 30
    profile: OptionalName = ""
    model: OptionalName = ""

    @property
    def model_path(self) -> Path | None:
        return state_dir() / os.path.expanduser(self.model) if self.model else None  # noqa: PTH111 (never raises)


@dataclass(frozen=True)
class SignSettings:
    hello: bool = False
    thank_you: bool = False
    yes: bool = True
    no: bool = True
    please: bool = False
    i_love_you: bool = True

    @property
    def names(self) -> list[str]:
        return [name.replace("_", " ") for name, on in dataclasses.asdict(self).items() if on]


@dataclass(frozen=True)
class CameraSettings:
    source: (
        Annotated[str, Meta(min_length=1, description='"auto", a path in quotes')]
        | Annotated[int, Meta(ge=0, description="a camera's number")]
    ) = "auto"
    rotation: Literal[0, 90, 180, 270] = 0
    focus_metres: Annotated[float, Meta(ge=0.1, le=10)] = 0.7


@dataclass(frozen=True)
class LatencySettings:
    budget_ms: Literal["auto"] | Annotated[float, Meta(ge=5, le=2000)] = "auto"


@dataclass(frozen=True)
class SpeechSettings:
    speak: Literal["words", "letters", "both", "nothing"] = "words"
    card: Name = "auto"
    voice: Name = "en-us"
    natural: Literal["female", "male", "off"] = "female"
    rate: Annotated[int, Meta(ge=80, le=450)] = 160
    volume: Annotated[int, Meta(ge=0, le=200)] = 100
    lead_seconds: Annotated[float, Meta(ge=0, le=5)] = 0


@dataclass(frozen=True)
class HearingSettings:
    microphone: Annotated[str, Meta(min_length=1, description='"auto", "none", a name or a path in quotes')] = "auto"


@dataclass(frozen=True)
class ButtonSettings:
    pin: Pin = 17
    hold_seconds: Annotated[float, Meta(ge=0.3, le=5)] = 0.8


@dataclass(frozen=True)
class LightSettings:
    green: Pin = 22
    yellow: Pin = 23
    red: Pin = 24


@dataclass(frozen=True)
class DisplaySettings:
    driver: Literal["ssd1306", "sh1106", "none"] = "ssd1306"
    bus: Annotated[int, Meta(ge=0, le=99)] = 1
    address: Annotated[int, Meta(ge=0x08, le=0x77)] = 0x3C
    flip: bool = False


@dataclass(frozen=True)
class WebSettings:
    enabled: bool = True
    port: Annotated[int, Meta(ge=1024, le=65535)] = 8355
    address: Annotated[str, _matching(_HOST, '"auto", or a host\'s name or IPv4 address in quotes')] = "auto"
    conversation_minutes: Annotated[float, Meta(ge=0, le=1440)] = 3
    share_replies: bool = False


@dataclass(frozen=True)
class MqttSettings:
    host: Annotated[str, _matching(f"|{_HOST}", "a host's name or address in quotes, with no mqtt:// or port")] = ""
    port: Annotated[int, Meta(ge=1, le=65535)] = 1883
    topic: Annotated[str, _matching(_TOPIC, "a topic in quotes, with no + or #, and no / at the end")] = "handspell"
    username: Credential = ""
    password: Credential = field(default="", repr=False)
    tls: bool = False
    share_replies: bool = False
    discovery: Annotated[str, _matching(f"|{_TOPIC}", "a topic in quotes, or empty quotes")] = "homeassistant"


@dataclass(frozen=True)
class Settings:
    """Each dataclass field is a [section] of the file."""

    spelling: SpellingSettings = SpellingSettings()
    signs: SignSettings = SignSettings()
    camera: CameraSettings = CameraSettings()
    latency: LatencySettings = LatencySettings()
    speech: SpeechSettings = SpeechSettings()
    hearing: HearingSettings = HearingSettings()
    button: ButtonSettings = ButtonSettings()
    lights: LightSettings = LightSettings()
    display: DisplaySettings = DisplaySettings()
    web: WebSettings = WebSettings()
    mqtt: MqttSettings = MqttSettings()
    problems: tuple[str, ...] = ()
    overrides: tuple[tuple[str, dict[str, Any]], ...] = field(default=(), compare=False)

    def changed(self, section: str, **values: Any) -> "Settings":
        """With values from elsewhere than the file, such as the command line. They outlast `reload_settings`."""
        changes: dict[str, Any] = {section: dataclasses.replace(getattr(self, section), **values)}
        return dataclasses.replace(self, **changes, overrides=(*self.overrides, (section, values)))


SECTIONS: dict[str, Any] = {f.name: f.type for f in dataclasses.fields(Settings) if dataclasses.is_dataclass(f.type)}
# The type of each key of each section.
KEYS: dict[str, dict[str, Any]] = {
    name: {key.name: key.type for key in dataclasses.fields(section)} for name, section in SECTIONS.items()
}
