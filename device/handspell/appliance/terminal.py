"""The box on a laptop: keys for the button, a line for the lights and the caption, and events on stdout."""

import contextlib
import json
import os
import shutil
import sys
import time
from collections.abc import Iterator

import click

from handspell.appliance.conversation import Correction
from handspell.appliance.listeners import Listener
from handspell.appliance.oled import screen_for
from handspell.appliance.service import Command, Service
from handspell.appliance.status import SLOW_NOTE, TICK_SECONDS, Blinker, Status
from handspell.errors import HandspellError
from handspell.events import Event, Word
from handspell.hardware.keys import ReadKeys, single_keys
from handspell.text import printable

KEYS_HELP = "Space: start or stop.  N: numbers.  X: discard.  Backspace: delete a letter.  R: repeat.  Q: quit."
CLEAR_LINE = "\r\x1b[K"
_CAPTION_WORDS = 200
_COMMANDS = {"x": Command.DISCARD, "\x7f": Command.DELETE, "\b": Command.DELETE, "r": Command.REPEAT}


class Printer(Listener):
    """Each event as a line of JSON, or each word as a line of text."""

    def __init__(self, as_json: bool, service: Service) -> None:
        self._as_json, self._service = as_json, service

    def on_event(self, event: Event) -> None:
        try:
            if self._as_json:
                click.echo(json.dumps({"kind": event.kind, "text": event.text, "time": event.time}))
            elif event.kind == "word":
                click.echo(printable(event.text))
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains again at exit.
            if not isinstance(error, BrokenPipeError):  # `| head` has simply seen enough.
                self._service.error = HandspellError(f"Cannot write the output: {error.strerror}.")
            self._service.finished.set()


class StatusLine(Listener):
    """One line on stderr, redrawn in place."""

    interval = TICK_SECONDS

    def __init__(self) -> None:
        self._status = Status()
        self._blinker = Blinker()
        self._words: dict[object, str] = {}
        self._shown = ""
        self._hearing = ""

    @property
    def _caption(self) -> str:
        return "".join(self._words.values())

    def on_event(self, event: Event) -> None:
        if event.kind == "clear":
            self._words.clear()
        elif event.kind == "hearing":
            self._hearing = event.text and f"[hearing: {printable(event.text)}]"
        elif event.kind in ("heard", "reply"):
            # On a line of its own, so that none of it scrolls away, and after the words that it answers.
            before = self._caption and f"{self._caption}\n"
            click.echo(f"{CLEAR_LINE}{before}{event.kind.capitalize()}: {printable(event.text)}", err=True)
            self._words.clear()
            self._hearing = self._shown = ""
        elif isinstance(event, Correction):
            if event.id in self._words:
                self._words[event.id] = event.text and f"{printable(event.text)} "
        elif event.kind in ("word", "unsure"):
            # An unsure word that is accepted comes again with the same id.
            key = event.id if isinstance(event, Word) else object()
            self._words[key] = f"{printable(event.text)}{'?' if event.kind == 'unsure' else ''} "
            if len(self._words) > _CAPTION_WORDS:
                del self._words[next(iter(self._words))]

    def on_status(self, status: Status) -> None:
        self._status = status

    def refresh(self) -> None:
        status = self._status
        lit = self._blinker.lit(status.lights, time.monotonic())
        lights = " ".join(click.style("●" if on else "○", fg=colour) for colour, on in lit.items())
        note = status.hint or ", ".join(f"{part} fault" for part in status.faults) or SLOW_NOTE * status.slow
        screen, letter = screen_for(status), status.partial[-1:].upper() or " "
        state = f"  {screen.heading:<9}  {screen.badge and f'{screen.badge} '}[{letter}]  {note and f'({note})  '}"
        room = shutil.get_terminal_size().columns - 6
        caption = (
            self._caption + printable(status.line and f"[{status.line}] ") + printable(status.partial) + self._hearing
        )[-max(room - len(state), 1) :]
        if (line := lights + (state + caption)[:room]) != self._shown:
            self._shown = line
            click.echo(CLEAR_LINE + line, nl=False, err=True)

    def close(self) -> None:
        click.echo(CLEAR_LINE + self._caption, nl=bool(self._caption), err=True)


class Keyboard:
    def __init__(self, service: Service, read: ReadKeys | None) -> None:
        self._service, self._read = service, read

    def wait(self, seconds: float) -> bool:
        """Passes on the keys typed in that time. True when the user asks to quit, or the service has ended."""
        if self._read is None:
            return self._service.finished.wait(seconds)
        keys = self._read(seconds)
        if keys is None or "q" in keys.lower():
            return True
        for key in keys.lower():
            self._press(key)
        return self._service.finished.is_set()

    def _press(self, key: str) -> None:
        if key in " \r\n":
            self._service.button(True)
            self._service.button(False)
        elif key == "n":
            self._service.call(self._service.modes.switch_digits)
        elif key in _COMMANDS:
            with contextlib.suppress(HandspellError):
                self._service.send(_COMMANDS[key])


@contextlib.contextmanager
def keyboard(service: Service) -> Iterator[Keyboard]:
    with single_keys() as read:
        if read:
            click.echo(KEYS_HELP, err=True)
        yield Keyboard(service, read)
