"""The listener that drives the three LEDs, and watches the button."""

import dataclasses
import math
import time

from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.settings import Settings
from handspell.appliance.status import TICK_SECONDS, Blinker, Mode, Status
from handspell.hardware.pins import PinError, Pins

RETRY_SECONDS = 2.0


class Lights(Listener):
    """Owns the pins, so it also passes the button's edges to the service."""

    interval = TICK_SECONDS
    holds_hardware = True

    def __init__(self, settings: Settings, service: Service) -> None:
        self._settings, self._service = settings, service
        self._status = Status()
        self._blinker = Blinker()
        self._pins: Pins | None = None
        self._tried_at = -math.inf
        self._claim()  # Before other threads start, since loading lgpio changes the working directory for a moment.

    def on_status(self, status: Status) -> None:
        self._status = status
        self.refresh()

    def refresh(self) -> None:
        if self._status.mode is Mode.SUSPENDED:
            self.close()
        elif not self._pins and time.monotonic() - self._tried_at >= RETRY_SECONDS:
            self._claim()
        if self._pins:
            self._pins.show(self._blinker.lit(self._status.lights, time.monotonic()))

    def close(self) -> None:
        pins, self._pins, self._tried_at = self._pins, None, -math.inf
        if pins:
            pins.close()

    def _claim(self) -> None:
        self._tried_at = time.monotonic()
        try:
            lights = dataclasses.asdict(self._settings.lights)
            self._pins = Pins(self._settings.button.pin, lights, self._service.button)
        except PinError as error:
            self._service.report("button", str(error))
            return
        self._service.report("button", None)
        if self._pins.pressed:  # A button that is down already gives no edge.
            self._service.button(True)
