"""The button and the three LEDs, through gpiozero."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from handspell.errors import HandspellError

DEVICES = Path("/dev")
BOARD_MODEL = Path("/proc/device-tree/model")
_HEADER_CHIPS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
_BOUNCE_SECONDS = 0.02  # lgpio swallows any press shorter than this.


class PinError(HandspellError):
    """The GPIO pins are there, but cannot be used."""


def is_raspberry_pi() -> bool:
    return BOARD_MODEL.exists() and b"Raspberry Pi" in BOARD_MODEL.read_bytes()


def has_pins() -> bool:
    """False on a laptop, unless gpiozero was told to use other pins, such as its mock ones."""
    return "GPIOZERO_PIN_FACTORY" in os.environ or is_raspberry_pi()


class Pins:
    """`on_edge(pressed)` is called on gpiozero's one thread, which an exception would end: it should only enqueue."""

    def __init__(self, button: int, lights: Mapping[str, int], on_edge: Callable[[bool], object]) -> None:
        from gpiozero import LED, Button

        self._devices = contextlib.ExitStack()
        self._lit: dict[str, bool] = {}
        try:
            factory = self._devices.enter_context(_pin_factory())
            self._leds = {
                colour: self._devices.enter_context(LED(pin, pin_factory=factory)) for colour, pin in lights.items()
            }
            self._button = self._devices.enter_context(Button(button, bounce_time=_BOUNCE_SECONDS, pin_factory=factory))
        except Exception as error:  # lgpio's own errors pass through gpiozero.
            self._devices.close()
            if isinstance(error, PinError):
                raise
            raise PinError(
                f"Cannot use the GPIO pins ({error}). Stop other programs that use them, and check the pins in "
                "the settings: an I2S amplifier takes 4 and 18 to 21."
            ) from error
        self._button.when_pressed = lambda: on_edge(True)
        self._button.when_released = lambda: on_edge(False)

    @property
    def pressed(self) -> bool:
        return bool(self._button.is_pressed)

    def show(self, lit: Mapping[str, bool]) -> None:
        for colour, on in lit.items():
            if self._lit.get(colour, False) != on:
                self._leds[colour].value = self._lit[colour] = on

    def close(self) -> None:
        with self._devices:
            self.show(dict.fromkeys(self._leds, False))


def _pin_factory() -> contextlib.AbstractContextManager[Any]:
    """gpiozero's default would guess the chip's number, and fall back to libraries that fail obscurely on a Pi 5."""
    if "GPIOZERO_PIN_FACTORY" not in os.environ:
        # Closing an LED leaves its line claimed. Only closing the factory frees it for another process.
        return contextlib.closing(_lgpio_factory())
    from gpiozero import Device

    Device.ensure_pin_factory()
    return contextlib.nullcontext(Device.pin_factory)


def _lgpio_factory() -> Any:
    try:
        lgpio = sys.modules.get("lgpio") or _import_lgpio()
    except ImportError as error:
        raise PinError("The GPIO pins need lgpio. Run `sudo apt install python3-lgpio`.") from error
    from gpiozero.pins.lgpio import LGPIOFactory

    chip = _header_chip(lgpio)
    factory = LGPIOFactory(chip=chip)
    if factory.chip != chip:
        factory.close()
        raise PinError(f"This gpiozero insists on GPIO chip {factory.chip}, not {chip}. Run install.sh again.")
    return factory


def _import_lgpio() -> Any:
    """The import makes a pipe in the working directory, which may be read-only or hold the service's own pipe."""
    os.environ.pop("LG_WD", None)
    with tempfile.TemporaryDirectory() as private, contextlib.chdir(private):
        import lgpio
    return lgpio


def _header_chip(lgpio: Any) -> int:
    """Found by label, because its number on a Pi 5 has changed from kernel to kernel."""
    for number in sorted(int(node.name.removeprefix("gpiochip")) for node in DEVICES.glob("gpiochip*")):
        with contextlib.suppress(lgpio.error):
            handle = lgpio.gpiochip_open(number)
            label = lgpio.gpio_get_chip_info(handle)[3]
            lgpio.gpiochip_close(handle)
            if label in _HEADER_CHIPS:
                return number
    raise PinError("Cannot open the GPIO header. Run `sudo usermod -aG gpio $USER` and log in again.")
