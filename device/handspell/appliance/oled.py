"""The listener that drives the OLED, and what that shows for each status."""

import dataclasses
import math
import time

from handspell.appliance.listeners import Listener
from handspell.appliance.settings import DisplaySettings
from handspell.appliance.status import SLOW_NOTE, Mode, Status
from handspell.hardware.display import Display, DisplayError, Screen, draw, pages

RETRY_SECONDS = 2.0
BLANK_SECONDS = 120.0
LINK_SECONDS = 60.0
PAGE_SECONDS = 2 * RETRY_SECONDS
_REPLY_HEADINGS = {"hearing": "they say", "heard": "they said", "reply": "they typed"}


class OledListener(Listener):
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
        self._cover: Screen | None = None
        self._replied_at = 0.0

    def show_link(self, link: str) -> bool:
        """From any thread. It stays for a minute, or until a letter is spelled. False if there is no display."""
        if present := self._display is not None:
            self._link, self._link_at = link, time.monotonic()
        return present

    def cover(self, screen: Screen | None) -> bool:
        """From any thread. It stays in place of all else until it is None. False if there is no display."""
        self._cover = screen
        return self._display is not None

    def on_status(self, status: Status) -> None:
        if status.reply is not self._status.reply:
            self._replied_at = time.monotonic()
        self._status, self._changed_at = status, time.monotonic()
        if status.partial:
            self._link_at = -math.inf

    def refresh(self) -> None:
        now = time.monotonic()
        if self._status.mode is Mode.SUSPENDED:
            self.close()
            return
        # A still picture burns in, and the last word is nobody else's business.
        resting = self._status.mode is Mode.READY and now - self._changed_at > BLANK_SECONDS
        screen = Screen() if resting and not self._status.faults else screen_for(self._status)
        if resting and self._status.listening and not self._status.faults:
            screen = Screen(badge="mic")
        elif not resting and (reply := reply_screen(self._status, now - self._replied_at)):
            screen = reply
        if now - self._link_at < LINK_SECONDS:
            screen = Screen(link=self._link)
        screen = self._cover or screen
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


def reply_screen(status: Status, seconds: float) -> Screen | None:
    """The other person's words, in quotes and under a heading. A long reply is shown page by page, from its start."""
    if not status.reply or status.partial or status.offered:
        return None
    parts = pages(f'"{status.reply.text}"')
    number = len(parts) - 1 if status.reply.kind == "hearing" else int(seconds / PAGE_SECONDS) % len(parts)
    heading = _REPLY_HEADINGS[status.reply.kind] + (f" {number + 1}/{len(parts)}" if len(parts) > 1 else "")
    return Screen(heading, note=parts[number], badge="mic" if status.listening else "")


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
    if status.line and not status.partial:
        heading, large, note = "tap to say", "", pages(status.line)[-1]
    badges = [name for name, on in (("mic", status.listening), ("numbers", status.digits)) if on]
    return Screen(heading, large, note, badge=" ".join(badges))
