import contextlib
import logging
import os
import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, TextIO

import click

from handspell.text import printable

if TYPE_CHECKING:
    from handspell.appliance.service import Service
    from handspell.appliance.settings import Settings

_DRAIN_SECONDS = 30


@click.command()
@click.option("--camera", metavar="auto|INDEX|FILE", help="The camera, or a video to play in real time.")
@click.option("--microphone", metavar="auto|none|FILE", help="The microphone, or a sound file to play in real time.")
@click.option("--always", is_flag=True, help="Spell from the start, with no button.")
@click.option("--json", "as_json", is_flag=True, help="Print each event as a line of JSON.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="The captions page's port.")
def command(camera: str | None, microphone: str | None, always: bool, as_json: bool, port: int | None) -> None:
    """Be the appliance: watch, and say and show each word.

    On a laptop the space bar is the button. With a video, the command ends when it does.
    """
    with _stop_signals() as signalled, contextlib.ExitStack() as stack:
        from handspell.appliance import backup, reset, systemd, terminal
        from handspell.appliance.hardware_lock import acquire_hardware, serving_lock
        from handspell.appliance.service import Service
        from handspell.hardware.camera import is_file

        reset.finish_reset()
        backup.finish_restore()
        settings = _with_microphone(_settings(camera, always, port), microphone)
        if not systemd.is_service() and not is_file(settings.camera.source):
            stack.enter_context(acquire_hardware())
        service = Service(settings)
        try:
            _add_listeners(service, as_json)
            with terminal.keyboard(service) as keys, serving_lock(service, take_over=systemd.is_service()):
                service.start()
                while not signalled and not keys.wait(0.2):
                    pass
                # A slow reader of stdout gets every line.
                for _ in range(_DRAIN_SECONDS * 5):
                    if signalled or not service.capture.ended or service.broadcast.wait_until_read(0.2):
                        break
        finally:
            _close(service)
    if service.error:
        raise service.error


def _settings(camera: str | None, always: bool, port: int | None) -> "Settings":
    from handspell.appliance.settings import load_settings
    from handspell.hardware.camera import is_file, open_camera

    settings = load_settings()
    if always:
        settings = settings.changed("spelling", always=True)
    if port:
        settings = settings.changed("web", enabled=True, port=port)
    if camera is not None:
        settings = settings.changed("camera", source=camera)
        if is_file(camera):
            open_camera(camera).close()  # A camera is waited for, but a file that was named wrongly is an error.
    return settings


def _with_microphone(settings: "Settings", source: str | None) -> "Settings":
    from handspell.appliance.settings import checked_value
    from handspell.hardware.microphone import is_sound_file
    from handspell.media.sound import read_sound
    from handspell.speech import catalogue

    if source is None:
        return settings
    if is_sound_file(source := checked_value("hearing", "microphone", source)):
        next(read_sound(source), None)
        if missing := catalogue.what_is_missing(catalogue.RECOGNISER):
            raise click.ClickException(missing)
        if not settings.spelling.always:
            click.echo("The sound file plays once a conversation starts: tap, or run with --always.", err=True)
    return settings.changed("hearing", microphone=source)


def _add_listeners(service: "Service", as_json: bool) -> None:
    from handspell.appliance import systemd, terminal
    from handspell.cli._parts import add_parts

    draws_line = _is_terminal(sys.stderr) and not (as_json and _is_terminal(sys.stdout))
    logging.basicConfig(format=f"{terminal.CLEAR_LINE if draws_line else ''}%(message)s")
    logging.getLogger("handspell").setLevel(logging.INFO)
    add_parts(service)
    if draws_line:
        service.broadcast.add(terminal.StatusLine())
    if sys.stdout and (as_json or not (systemd.may_reach_journal(sys.stdout) or (draws_line and sys.stdout.isatty()))):
        service.broadcast.add(terminal.Printer(as_json, service))


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def _close(service: "Service") -> None:
    if not service.close():
        # A normal exit would run picamera2's clean-up, which waits for the same stuck camera.
        if service.error:
            logging.getLogger("handspell").error("Error: %s", printable(str(service.error)))
        os._exit(1 if service.error else 0)


@contextlib.contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Only notes each signal: a handler that took a lock could interrupt its holder."""
    received: list[int] = []
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
    wanted = [number for number in numbers if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in wanted}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
