"""The listeners on the front of the box: the lights with the button, and the OLED."""

import dataclasses
import math
import time

from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.settings import DisplaySettings, Settings
from handspell.appliance.status import SLOW_NOTE, TICK_SECONDS, Blinker, Mode, Status
from handspell.hardware.display import Display, DisplayError, Screen, draw
from handspell.hardware.pins import PinError, Pins

RETRY_SECONDS = 2.0
BLANK_SECONDS = 120.0
LINK_SECONDS = 60.0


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
        if self._status.mode is Mode.LENT:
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


class Oled(Listener):
    """The display is optional, so its absence is no fault. One that is plugged in later is found."""

    interval = RETRY_SECONDS
    holds_hardware = True

    def __init__(self, settings: DisplaySettings) -> None:
        self._settings = settings
        self._status = Status()
        self._display: Display | None = None
        self._shown: Screen | None = None
        self._changed_at, self._tried_at = time.monotonic(), -math.inf
        self._link, self._link_at = "", -math.inf

    def show_link(self, link: str) -> bool:
        """From any thread. It stays for a minute, or until a letter is spelled. False if there is no display."""
        if present := self._display is not None:
            self._link, self._link_at = link, time.monotonic()
        return present

    def on_status(self, status: Status) -> None:
        self._status, self._changed_at = status, time.monotonic()
        if status.partial:
            self._link_at = -math.inf

    def refresh(self) -> None:
        now = time.monotonic()
        if self._status.mode is Mode.LENT:
            self.close()
            return
        # A still picture burns in, and the last word is nobody else's business.
        resting = self._status.mode is Mode.READY and now - self._changed_at > BLANK_SECONDS
        screen = Screen() if resting and not self._status.faults else screen_for(self._status)
        if now - self._link_at < LINK_SECONDS:
            screen = Screen(link=self._link)
        try:
            if not self._display and now - self._tried_at >= RETRY_SECONDS:
                self._tried_at = now
                self._display = Display(**dataclasses.asdict(self._settings))
            if self._display and screen != self._shown:
                self._display.show(draw(screen))
                self._shown = screen
        except DisplayError:
            self.close()

    def close(self) -> None:
        display, self._display, self._shown = self._display, None, None
        if display:
            display.close()


def screen_for(status: Status) -> Screen:
    """What the OLED and the terminal show. The word in progress ends in a cursor, and an unsure one in a "?"."""
    heading = next((name for name in ("speaking", "wait", "hand seen", "watching") if name in status.lights), "")
    if heading == "watching" and status.hand is not None:
        heading = "hand seen"
    word = f"{status.word}?" if status.unsure else status.word
    instead = f" or: {', '.join(status.alternatives)}" if status.alternatives else ""
    if status.offered:
        note = f"tap to say it{instead}"
    elif status.hint:
        note = status.hint
    elif status.faults:
        part, problem = next(iter(status.faults.items()))
        note = f"{part.upper()}: {problem.removeprefix('settings.toml: ')}"
    elif status.slow and not status.unsure:
        note = SLOW_NOTE
    elif status.partial:
        note = word
    elif status.unsure:
        note = f"unsure, so not said{instead}"
    else:
        note = "tap to spell" if status.mode is Mode.READY else ""
    large = f"{status.partial}_" if status.partial else word
    heading = heading or ("fault" if status.faults.keys() & {"camera", "models"} else status.mode)
    return Screen(heading, large, note, badge="numbers" if status.digits else "")
