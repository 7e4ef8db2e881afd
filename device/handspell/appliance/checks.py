"""What `handspell doctor` and the page's Status check, as data. Each check that does not pass says how to fix it."""

import contextlib
import dataclasses
import itertools
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from handspell.appliance.hardware_lock import HardwareLockError, acquire_hardware
from handspell.appliance.settings import Settings, reload_settings, settings_path
from handspell.appliance.speech import voice_for
from handspell.appliance.status import COLOURS
from handspell.errors import HandspellError
from handspell.hardware import board
from handspell.hardware.camera import open_camera
from handspell.hardware.display import Display, DisplayError, Screen, draw
from handspell.hardware.microphone import open_microphone
from handspell.hardware.pins import Pins, has_pins
from handspell.hardware.speaker import Speaker
from handspell.media.sound import BLOCK_SECONDS
from handspell.phrases import load_phrases
from handspell.speech import catalogue
from handspell.state import PERMISSION_FIX, state_dir

CAMERA_FRAMES = 30  # Automatic exposure needs about this many to settle.
LIGHT_SECONDS = 0.4
MICROPHONE_SECONDS, MICROPHONE_PATIENCE_SECONDS = 0.5, 4.0
PRESS_SECONDS = 15.0
DIM, GLARING = 60, 240
HOT_CELSIUS = 80


@dataclass(frozen=True)
class Check:
    name: str
    result: Literal["ok", "warning", "failed", "skipped"]
    message: str


@dataclass(frozen=True)
class Helper:
    """Someone at the box, who can tell what software cannot: whether a light lit or a sound was heard."""

    tell: Callable[[str], object]
    confirm: Callable[[str], bool]


def run_checks(settings: Settings, helper: Helper | None = None) -> Iterator[Check]:
    """Each judges the files as they are now: of `settings`, only what the command line has changed is kept."""
    yield from file_checks(settings)
    yield from hardware_checks(settings, helper)


def file_checks(settings: Settings) -> Iterator[Check]:
    yield from _settings(reload_settings(settings))
    yield from _guarded("models", _models())
    yield from _guarded("speech", _speech())
    yield _storage()


def hardware_checks(settings: Settings, helper: Helper | None = None) -> Iterator[Check]:
    """Takes a few seconds, during which a running service is suspended. Not for the frame thread."""
    settings = reload_settings(settings)
    try:
        with acquire_hardware() as running:
            if running:
                yield Check("service", "ok", "Running; it lends its camera and pins for these checks.")
            yield from _guarded("camera", _camera(settings))
            yield from _guarded("speaker", _speaker(settings, helper))
            yield _microphone(settings.hearing.microphone)
            yield from _guarded("button", _button_and_lights(settings, helper))
            yield _display(settings, helper)
    except HardwareLockError as error:
        yield Check("service", "failed", str(error))
    yield _power()
    yield _heat()


def _guarded(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    try:
        yield from checks
    except HandspellError as error:
        yield Check(name, "failed", str(error))


def _settings(settings: Settings) -> Iterator[Check]:
    """The same problems as the service's fault of this name."""
    from handspell.appliance.readers import load_setup

    setup = load_setup(settings)
    problems = [*settings.problems, *setup.problems]
    for problem in problems:
        yield Check("settings", "failed", problem)
    if not problems:
        source = settings_path() if settings_path().exists() else f"The defaults, as there is no {settings_path()}"
        yield Check("settings", "ok", f"{source}; {len(setup.words)} words of your own.")


def _models() -> Iterator[Check]:
    from handspell.vision.model import check_models

    check_models()
    yield Check("models", "ok", "Each matches its manifest.")


def _speech() -> Iterator[Check]:
    load_phrases()
    if missing := catalogue.what_is_missing():
        yield Check("speech", "skipped", f"No captions of speech, and no natural voice. {missing}")
        return
    for file in catalogue.FILES:
        file.checked()
    yield Check("speech", "ok", "The recogniser and both natural voices match their hashes.")


def _microphone(source: str) -> Check:
    if source == "none" or catalogue.what_is_missing(catalogue.RECOGNISER):
        return Check("microphone", "skipped", "None is in use.")
    try:
        microphone = open_microphone(source)
        deadline = threading.Timer(MICROPHONE_PATIENCE_SECONDS, microphone.stop)
        deadline.start()
        try:
            sound = b"".join(itertools.islice(microphone.blocks(), round(MICROPHONE_SECONDS / BLOCK_SECONDS)))
        finally:
            deadline.cancel()
            microphone.stop()
    except HandspellError as error:
        return Check("microphone", "warning" if source == "auto" else "failed", str(error))
    if not any(sound):
        return Check("microphone", "warning", f"{microphone.name} is silent. Unmute it in `alsamixer`, with F4.")
    return Check("microphone", "ok", f"Sound comes from {microphone.name}.")


def _storage() -> Check:
    folder = state_dir()
    if board.forgets_at_reboot():
        return Check(
            "storage", "warning", "What is saved is lost at reboot. Turn off the overlay file system in raspi-config."
        )
    if problem := board.disk_problem(folder):
        return Check("storage", "failed", problem)
    if folder.exists() and not os.access(folder, os.W_OK):
        return Check("storage", "failed", f"You may not write to {folder}. {PERMISSION_FIX}")
    return Check("storage", "ok", f"{folder} has room.")


def _camera(settings: Settings) -> Iterator[Check]:
    with contextlib.closing(open_camera(**dataclasses.asdict(settings.camera))) as camera:
        times = []
        for _ in range(CAMERA_FRAMES):
            if frame := camera.read():
                last = frame.rgb
                times.append(frame.seconds)
    recent = times[len(times) // 2 :]
    rate = (len(recent) - 1) / (recent[-1] - recent[0] or 1)
    height, width, _ = last.shape
    found = f"{camera.name}, {width}x{height} at {rate:.0f} frames a second."
    if rate < 12:
        yield Check("camera", "warning", f"{found} That misses fast letters; more light often speeds a camera up.")
    else:
        yield Check("camera", "ok", found)
    yield _light_level(last)


def _light_level(rgb: np.ndarray) -> Check:
    # A lit signer against a dark wall is fine, so darkness is judged by the brighter parts.
    middle, bright = (round(level) for level in np.percentile(rgb, [50, 95]))
    if bright < DIM:
        return Check("light", "warning", f"Too dark ({bright} of 255). Uncover the lens, or put a lamp by the camera.")
    if middle > GLARING:
        return Check("light", "warning", f"Too bright ({middle} of 255). Turn the camera away from the window or lamp.")
    return Check("light", "ok", f"The brighter parts of the picture are at {bright} of 255.")


def _speaker(settings: Settings, helper: Helper | None) -> Iterator[Check]:
    if settings.speech.speak == "nothing":
        yield Check("speaker", "skipped", "Speech is off in the settings.")
        return
    speaker = Speaker(settings.speech.card)
    speaker.play(voice_for(settings.speech).wav("testing the speaker"))
    device = speaker.device()
    if helper and not helper.confirm('Did the speaker say "testing the speaker"? If you cannot tell, feel it or ask'):
        fix = "Turn it up with `alsamixer`, or set speech.card to another name from `aplay -l`."
        yield Check("speaker", "failed", f"Nothing came from {device}. {fix}")
    else:
        yield Check("speaker", "ok", f"Played on {device}.")


def _button_and_lights(settings: Settings, helper: Helper | None) -> Iterator[Check]:
    if not has_pins():
        yield Check("lights", "skipped", "This is no Raspberry Pi; `handspell run` shows them in the terminal.")
        yield Check("button", "skipped", "This is no Raspberry Pi; the space bar is the button.")
        return
    pressed = threading.Event()
    lights, pin = dataclasses.asdict(settings.lights), settings.button.pin
    with contextlib.closing(Pins(pin, lights, lambda down: pressed.set() if down else None)) as pins:
        for lit in COLOURS:
            pins.show({colour: colour == lit for colour in COLOURS})
            if not helper:
                time.sleep(LIGHT_SECONDS)
            elif not helper.confirm(f"Is the {lit} light on, and no other?"):
                fix = f"Wire its long leg through a resistor to GPIO {lights[lit]}, and its short leg to ground."
                yield Check("lights", "failed", f"The {lit} light is wrong. {fix}")
                break
        else:
            wiring = ", ".join(f"{colour} on GPIO {number}" for colour, number in lights.items())
            yield Check("lights", "ok", f"{'Seen' if helper else 'Switched'} in turn: {wiring}.")
        pins.show(dict.fromkeys(COLOURS, False))
        if pins.pressed:
            fix = "Free it; on a four-legged button, use legs that are diagonally opposite."
            yield Check("button", "failed", f"GPIO {pin} reads as pressed all the time. {fix}")
        elif not helper:
            yield Check("button", "ok", f"GPIO {pin} is not stuck. Run this in a terminal to try a press.")
        else:
            helper.tell("Press the button.")
            if pressed.wait(PRESS_SECONDS):
                yield Check("button", "ok", f"Pressed, on GPIO {pin}.")
            else:
                yield Check("button", "failed", f"No press came. Wire the button between GPIO {pin} and ground.")


def _display(settings: Settings, helper: Helper | None) -> Check:
    if settings.display.driver == "none" or not has_pins():
        return Check("display", "skipped", "None is in use.")
    try:
        with contextlib.closing(Display(**dataclasses.asdict(settings.display))) as display:
            display.show(draw(Screen("handspell doctor", "hello")))
            if helper and not helper.confirm('Does the display say "hello", the right way up?'):
                return Check("display", "warning", 'Try display.driver = "sh1106", or display.flip, in the settings.')
    except DisplayError as error:
        return Check("display", "warning", f"{error} The box works without a display.")
    return Check("display", "ok", f"It answers at {settings.display.address:#04x}.")


def _power() -> Check:
    if (throttling := board.throttling()) is None:
        return Check("power", "skipped", "vcgencmd, which a Raspberry Pi has, does not answer.")
    now, since_boot = throttling
    fix = "Use the official power supply for this board."
    if "under-voltage" in now:
        return Check("power", "failed", f"The voltage is too low. {fix}")
    if "under-voltage" in since_boot:
        return Check("power", "warning", f"The voltage has dipped since boot. {fix}")
    if since_boot or now:
        return Check("power", "warning", f"The board has been slowed ({', '.join(now or since_boot)}). Fit a fan.")
    return Check("power", "ok", "No dip and no throttling since boot.")


def _heat() -> Check:
    if (celsius := board.temperature()) is None:
        return Check("heat", "skipped", "There is no temperature sensor.")
    if celsius >= HOT_CELSIUS:
        return Check("heat", "warning", f"{celsius:.0f} C, which slows the processor. Fit a fan or open the case.")
    return Check("heat", "ok", f"{celsius:.0f} C.")
