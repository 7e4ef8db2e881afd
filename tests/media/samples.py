"""Real files for the tests, made by Pillow and FFmpeg."""

import shutil
import subprocess

import numpy as np
import pytest

from handspell.events import Letter, Word


def ffmpeg(*arguments, **options):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    return subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True, **options)


def rotate(source, degrees, target):
    """Tags the video to be shown turned left, as a phone does. FFmpeg 6 changed the option for this."""
    if b"-display_rotation" in ffmpeg("-h", "full", capture_output=True).stdout:
        ffmpeg("-display_rotation", degrees, "-i", source, "-c", "copy", target)
    else:
        ffmpeg("-i", source, "-c", "copy", "-metadata:s:v", f"rotate={degrees}", target)


def quadrants(width=96, height=64):
    """Four colours, so that any turn, mirroring or swap of channels shows."""
    colours = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 220]]], np.uint8)
    return colours.repeat(height // 2, 0).repeat(width // 2, 1)


def looks_like(picture, expected):
    if picture.shape != expected.shape or picture.dtype != np.uint8:
        return False
    return np.abs(picture.astype(int) - expected).mean() < 8


def word(text, start, end, kind="word"):
    step = (end - start) / len(text)
    letters = tuple(Letter(letter, start + i * step, start + (i + 1) * step, 0.9) for i, letter in enumerate(text))
    return Word(kind, text, end, 1, start, 0.9, (), letters)
