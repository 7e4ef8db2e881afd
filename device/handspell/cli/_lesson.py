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
from handspell.teaching.labels import picture_of
from handspell.teaching.lesson import Lesson, Progress
from handspell.teaching.marking import Attempt
from handspell.teaching.practice import Practice
from handspell.text import printable

_PICTURE_PIXELS = 40


def conduct(lesson: Lesson, camera: CameraSettings, pictures: bool) -> bool:
    """Whether every take was kept. Those that were are saved already, however the lesson ends."""
    on_terminal, course = sys.stderr.isatty(), lesson.course
    before: Progress | None = None
    marked = 0

    def picture(label: str | None) -> None:
        if on_terminal and pictures and label and (path := picture_of(label)):
            _line(drawn(path), on_terminal)

    def verdict(now: Progress) -> None:
        nonlocal marked
        if now.checked != (before.checked if before else 0):
            attempts = course.attempts[marked:] if isinstance(course, Practice) else []
            marked += len(attempts)
            _line("\n".join([*map(_marked, attempts), printable(now.verdict)]), on_terminal)
            for attempt in attempts:
                picture(attempt.missed_form)

    with _frames(camera) as frames, contextlib.suppress(KeyboardInterrupt):
        for rgb, seconds in frames:
            lesson.see(rgb, seconds)
            verdict(now := lesson.progress)
            if lesson.done:
                break
            if not before or now.number != before.number:
                _line(f"\n{now.number} of {now.total}: {click.style(printable(now.title), bold=True)}", on_terminal)
                picture(now.prompt if course.is_still else None)
            if on_terminal and now != before:
                click.echo(CLEAR_LINE + printable(now.cue), nl=False, err=True)
            elif not before or (now.cue != before.cue and course.countdown_seconds):
                click.echo(printable(now.cue), err=True)
            before = now
        else:
            lesson.run_out()
            verdict(lesson.progress)
    lesson.stop()
    _line(printable(lesson.progress.cue), on_terminal)
    return lesson.progress.kept == lesson.progress.total


def _marked(attempt: Attempt) -> str:
    """What was asked for, over what was read, over a sign under each fault: colour alone would not tell everyone."""
    rows = zip(*((x.wanted or " ", x.read or "_", " " if x.is_right else "^") for x in attempt.marks), strict=True)
    colours = ["green" if mark.is_right else "red" for mark in attempt.marks]
    styled = (" ".join(click.style(x, fg=colour) for x, colour in zip(row, colours, strict=True)) for row in rows)
    lines = [f"{name:>7}  {row}" for name, row in zip(("Asked", "Read", ""), styled, strict=True)]
    return "\n".join(lines[: 2 + (attempt.read != attempt.text)])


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
