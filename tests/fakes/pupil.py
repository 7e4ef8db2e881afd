"""The rendered hand as someone who teaches the box: photos, clips, and a pupil who follows a lesson's prompts."""

import functools

import cv2
from click.testing import CliRunner
from rendered_hand import POSES, draw

from handspell.cli import main

SIZE = (320, 240)
FPS = 15


def handspell(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@functools.cache
def showing(shape, turn=0):
    """None is an empty room."""
    pose = POSES[shape or "a"].copy()
    pose[5] += (turn, 0, 0, 0, 0 if shape else -80)
    return draw(pose, SIZE)


def save_photo(path, shape, turn=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", showing(shape, turn)[..., ::-1])[1].tobytes())
    return path


def save_clip(path, pictures):
    path.parent.mkdir(parents=True, exist_ok=True)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), FPS, SIZE)
    for rgb in pictures:
        writer.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


def holding(*shapes_and_seconds):
    return [showing(shape) for shape, seconds in shapes_and_seconds for _ in range(round(seconds * FPS))]


def follow(lesson, picture_for, seconds=0.0):
    """Plays a lesson to its end, and returns each verdict and the time it ended at."""
    verdicts = []
    while not lesson.done:
        lesson.see(picture_for(lesson.progress), seconds)
        seconds += 1 / FPS
        verdicts += [lesson.progress.verdict] * (lesson.progress.checked - len(verdicts))
    return verdicts, seconds
