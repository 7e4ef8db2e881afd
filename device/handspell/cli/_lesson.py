"""Runs a lesson in a terminal, on a camera borrowed from the service if one is running."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image

from handspell.appliance.hardware_lock import acquire_hardware
from handspell.appliance.settings import CameraSettings
from handspell.appliance.terminal import CLEAR_LINE
from handspell.hardware.camera import is_file, open_camera
from handspell.media.videos import Frames, read_frames
from handspell.teaching.labels import picture_of, shown
from handspell.teaching.lesson import Lesson, Progress
from handspell.text import printable

_PICTURE_PIXELS = 40


def conduct(lesson: Lesson, camera: CameraSettings, pictures: bool) -> bool:
    """Whether every take was kept. Those that were are saved already, however the lesson ends."""
    on_terminal = sys.stderr.isatty()
    before: Progress | None = None
    with _frames(camera) as frames, contextlib.suppress(KeyboardInterrupt):
        for rgb, seconds in frames:
            lesson.see(rgb, seconds)
            now = lesson.progress
            if before and now.checked != before.checked:
                _line(printable(now.verdict), on_terminal)
            if lesson.done:
                break
            if not before or now.number != before.number:
                name = shown(now.prompt) if lesson.course.is_still else now.prompt
                _line(f"\n{now.number} of {now.total}: {click.style(printable(name), bold=True)}", on_terminal)
                if on_terminal and pictures and (path := picture_of(now.prompt)):
                    _line(drawn(path), on_terminal)
            if on_terminal and now != before:
                click.echo(CLEAR_LINE + printable(now.cue), nl=False, err=True)
            elif not before or now.cue != before.cue:
                click.echo(printable(now.cue), err=True)
            before = now
    lesson.stop()
    _line(printable(lesson.progress.cue), on_terminal)
    return lesson.progress.kept == lesson.progress.total


def _line(text: str, on_terminal: bool) -> None:
    click.echo(CLEAR_LINE * on_terminal + text, err=True)


@contextlib.contextmanager
def _frames(settings: CameraSettings) -> Iterator[Frames]:
    """Nobody is waiting on a video's countdown, so it is read at full speed."""
    if is_file(settings.source):
        yield read_frames(str(settings.source))
        return
    with (
        acquire_hardware(),
        contextlib.closing(open_camera(settings.source, settings.rotation, settings.focus_metres)) as camera,
    ):
        yield ((frame.rgb, frame.seconds) for frame in iter(camera.read, None))


def drawn(path: Path) -> str:
    """Two pixels to a character, in the 256 colours' ramp of greys, which every terminal has."""
    picture = np.asarray(Image.open(path).convert("RGBA"))
    grey, cover = cv2.cvtColor(picture, cv2.COLOR_RGBA2GRAY), picture[..., 3] / 255
    low, high = np.percentile(grey[cover > 0.5], (2, 98))
    levels = cover * np.interp(grey, (low, high), (4, 23))
    rows = 232 + cv2.resize(levels, (_PICTURE_PIXELS,) * 2, interpolation=cv2.INTER_AREA).round().astype(int)
    return "\n".join(
        "".join(click.style("▀", fg=above, bg=below) for above, below in zip(top, bottom, strict=True))
        for top, bottom in zip(rows[::2].tolist(), rows[1::2].tolist(), strict=True)
    )
