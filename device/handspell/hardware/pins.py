"""The button and the three LEDs, through gpiozero."""

import contextlib
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from handspell.errors import HandspellError

DEVICES = Path("/dev")
BOARD_MODEL = Path("/proc/device-tree/model")
_HEADER_CHIPS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
_POLL_SECONDS = 0.025
_SETTLE_SECONDS = 0.005  # A level counts once it has been read twice, this far apart, so a spike is no press.


class PinError(HandspellError):
    """The GPIO pins are there, but cannot be used."""


def is_raspberry_pi() -> bool:
    return BOARD_MODEL.exists() and b"Raspberry Pi" in BOARD_MODEL.read_bytes()


def has_pins() -> bool:
    """False on a laptop, unless gpiozero was told to use other pins, such as its mock ones."""
    return "GPIOZERO_PIN_FACTORY" in os.environ or is_raspberry_pi()


class Pins:
    """`on_edge(pressed)` is called on another thread, which an exception would end: it should only enqueue."""

    def __init__(self, button: int, lights: Mapping[str, int], on_edge: Callable[[bool], object]) -> None:
        from gpiozero import LED

        self._lit: dict[str, bool] = {}
        on_header = os.environ.get("GPIOZERO_PIN_FACTORY", "lgpio") == "lgpio"
        try:
            with contextlib.ExitStack() as devices:
                # Closing an LED leaves its line claimed. Only closing the factory frees it for another process.
                factory = devices.enter_context(contextlib.closing(_lgpio_factory())) if on_header else None
                self._leds = {
                    colour: devices.enter_context(LED(pin, pin_factory=factory)) for colour, pin in lights.items()
                }
                watched = _polled_button(button, on_edge, factory) if on_header else _chosen_button(button, on_edge)
                self._button = devices.enter_context(watched)
                self._devices = devices.pop_all()
        except PinError:
            raise
        except Exception as error:  # lgpio's own errors pass through gpiozero.
            raise PinError(
                f"Cannot use the GPIO pins ({error}). Stop other programs that use them, and check the pins in "
                "the settings: an I2S amplifier takes 4 and 18 to 21."
            ) from error

    @property
    def pressed(self) -> bool:
        return bool(self._button.is_active)

    def show(self, lit: Mapping[str, bool]) -> None:
        for colour, on in lit.items():
            if self._lit.get(colour, False) != on:
                self._leds[colour].value = self._lit[colour] = on

    def close(self) -> None:
        with self._devices:
            self.show(dict.fromkeys(self._leds, False))


@contextlib.contextmanager
def _polled_button(pin: int, on_edge: Callable[[bool], object], factory: Any) -> Iterator[Any]:
    """lgpio's edge callbacks can stop for good, so none is used.

    Their thread can miss its wake-up as a chip is opened, and the callback that a closed Button leaves behind ends it.
    """
    from gpiozero import InputDevice

    closed = threading.Event()

    def poll(pressed: bool) -> None:
        while not closed.wait(_POLL_SECONDS):
            if button.is_active != pressed and not closed.wait(_SETTLE_SECONDS) and button.is_active != pressed:
                pressed = not pressed
                on_edge(pressed)

    with InputDevice(pin, pull_up=True, pin_factory=factory) as button:
        poller = threading.Thread(target=poll, args=[button.is_active], name="button", daemon=True)
        poller.start()
        try:
            yield button
        finally:
            closed.set()
            poller.join()


def _chosen_button(pin: int, on_edge: Callable[[bool], object]) -> Any:
    """On the pins that $GPIOZERO_PIN_FACTORY names, which may be mock ones, or another Pi's across the network."""
    from gpiozero import Button

    button = Button(pin, bounce_time=_POLL_SECONDS)
    button.when_pressed = lambda: on_edge(True)
    button.when_released = lambda: on_edge(False)
    return button


def _lgpio_factory() -> Any:
    """gpiozero's default would guess the chip's number, and fall back to libraries that fail obscurely on a Pi 5."""
    try:
        lgpio = sys.modules.get("lgpio") or _import_lgpio()
    except ImportError as error:
        raise PinError("The GPIO pins need lgpio. Run `sudo apt install python3-lgpio`.") from error
    from gpiozero.pins.lgpio import LGPIOFactory

    return LGPIOFactory(chip=_header_chip(lgpio))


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
