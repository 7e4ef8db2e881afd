"""What to send us from a real Pi: the checks, the benchmark and the versions. It has no key, picture or word."""

import contextlib
import dataclasses
import platform
import re
import shutil
import subprocess
import time
from importlib.metadata import distributions, version
from pathlib import Path
from typing import Any

from handspell.appliance.checks import Check
from handspell.appliance.hardware_lock import acquire_hardware
from handspell.appliance.settings import Settings
from handspell.appliance.settings.schema import KEYS
from handspell.bench.trial import run_trial
from handspell.errors import HandspellError
from handspell.hardware import pins
from handspell.media import DEMO_CLIP
from handspell.state import state_dir

FORMAT = 1
BENCH_SECONDS = 15
_SYSTEM_PACKAGES = ("espeak-ng", "libcamera[0-9]*", "network-manager", "python3-lgpio", "python3-picamera2", "systemd")
_LEFT_OUT = "(left out)"
_OUR_WORDS = {"speech.speak", "speech.natural", "display.driver"}


def gather(settings: Settings, checks: list[Check]) -> dict[str, Any]:
    private = _private_texts(settings)

    def cleaned(text: str) -> str:
        for each in private:
            text = text.replace(each, _LEFT_OUT)
        return text

    # What is said of the settings can quote them, and so a name or a word.
    checks = [dataclasses.replace(each, message=_LEFT_OUT) if each.name == "settings" else each for each in checks]
    benchmark = _benchmark(settings)
    return {
        "format": FORMAT,
        "handspell": version("handspell"),
        "machine": _machine(),
        "checks": [dataclasses.asdict(each) | {"message": cleaned(each.message)} for each in checks],
        "benchmark": {name: cleaned(value) if isinstance(value, str) else value for name, value in benchmark.items()},
        "settings": _changed_settings(settings),
        "system_packages": _system_packages(),
        "python_packages": dict(sorted((each.name, each.version) for each in distributions() if each.name)),
    }


def _benchmark(settings: Settings) -> dict[str, Any]:
    """On the bundled clip, with the shipped models, so that boards can be compared."""
    settings = settings.changed("camera", source=str(DEMO_CLIP)).changed("spelling", profile="", model="")
    settings = settings.changed("hearing", microphone="none")
    try:
        with acquire_hardware():
            return run_trial(settings, BENCH_SECONDS, time.monotonic()) | {"source": DEMO_CLIP.name}
    except HandspellError as error:
        return {"problem": str(error)}


def _private_texts(settings: Settings) -> list[str]:
    """Folders hold the user's name, and a file's name may be a word. The longest comes first."""
    texts = [str(state_dir()), str(Path.home())]
    for source in map(str, (settings.camera.source, settings.hearing.microphone, settings.speech.card)):
        if not re.fullmatch(r"\w+", source):  # Neither a card's name nor a camera's number.
            texts += [source, Path(source).name]
    return sorted((text for text in texts if len(text) > 1), key=len, reverse=True)


def _changed_settings(settings: Settings) -> dict[str, object]:
    """Switches and numbers. Of any text, only that it is set."""
    changed = {}
    for section, keys in KEYS.items():
        for key in keys:
            name, value = f"{section}.{key}", getattr(getattr(settings, section), key)
            if value != getattr(getattr(Settings(), section), key):
                changed[name] = _LEFT_OUT if isinstance(value, str) and name not in _OUR_WORDS else value
    return changed


def _machine() -> dict[str, object]:
    facts: dict[str, object] = {"system": platform.platform(), "python": platform.python_version()}
    with contextlib.suppress(OSError):
        facts["board"] = pins.BOARD_MODEL.read_text(errors="replace").strip("\0")
    with contextlib.suppress(OSError):
        facts["release"] = platform.freedesktop_os_release().get("PRETTY_NAME")
        if memory := re.search(r"MemTotal: +(\d+)", Path("/proc/meminfo").read_text()):
            facts["memory_mb"] = int(memory[1]) // 1024
    return facts


def _system_packages() -> dict[str, str]:
    if not shutil.which("dpkg-query"):
        return {}
    listing = subprocess.run(["dpkg-query", "--show", *_SYSTEM_PACKAGES], capture_output=True, text=True).stdout
    return dict(re.findall(r"^(\S+)\t(\S+)$", listing, re.MULTILINE))
