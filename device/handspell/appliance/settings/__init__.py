"""settings.toml: what it can hold, and how it is read and saved."""

from handspell.appliance.settings.file import load_settings, reload_settings, save_settings, settings_path
from handspell.appliance.settings.parsing import parse_settings
from handspell.appliance.settings.schema import (
    ButtonSettings,
    CameraSettings,
    DisplaySettings,
    LatencySettings,
    LightSettings,
    MqttSettings,
    Settings,
    SignSettings,
    SpeechSettings,
    SpellingSettings,
    WebSettings,
)
from handspell.appliance.settings.values import checked_value

__all__ = [
    "ButtonSettings",
    "CameraSettings",
    "DisplaySettings",
    "LatencySettings",
    "LightSettings",
    "MqttSettings",
    "Settings",
    "SignSettings",
    "SpeechSettings",
    "SpellingSettings",
    "WebSettings",
    "checked_value",
    "load_settings",
    "parse_settings",
    "reload_settings",
    "save_settings",
    "settings_path",
]
