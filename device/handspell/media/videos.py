"""Decodes videos one frame at a time, upright, with the time at which a player would show each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from handspell.media import FilePath, MediaError, formats
from handspell.media.frames import halved_size, resize

Frames = Iterator[tuple[np.ndarray, float]]

MAX_FRAME_MEGAPIXELS = 36  # 8K
_UNDECODABLE = (
    "no frame can be decoded: the video is damaged, or in a codec such as AV1 that needs "
    "converting, with `ffmpeg -i VIDEO -c:v libx264 converted.mp4`"
)
_STRIP_ROWS = 48
_ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}

# FFmpeg and OpenCV write to stderr themselves. Each failure is reported once, as a MediaError.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.utils.logging.setLogLevel(0)


class Video(NamedTuple):
    frames: Frames
    rate: float  # Frames a second, on average.
    seconds: float  # As the file claims, or 0 if it does not say.


def read_frames(path: FilePath) -> Frames:
    """Yields (HxWx3 uint8 RGB, seconds from the first frame), with large frames reduced and times that always rise.

    Raises MediaError: at once if the file cannot be opened, and while iterating if it is damaged further on.
    """
    video = open_video(path, threads=1)
    if video is None:
        raise MediaError(path, "a photo, where a video was expected")
    return video.frames


def open_video(path: FilePath, threads: int = 2) -> Video | None:
    """None for a still photo. An animated picture is a video. Each decoding thread costs 11 MB at 1080p."""
    if formats.is_movie(path):
        capture = _open(path, threads)
        rate = capture.get(cv2.CAP_PROP_FPS) or 30
        return Video(_decode(path, capture, 1 / rate), rate, max(capture.get(cv2.CAP_PROP_FRAME_COUNT), 0) / rate)
    from handspell.media import photos  # The service, playing a movie, need not load Pillow.

    if not photos.is_animation(path):
        return None
    rate, count = photos.animation_pace(path)
    return Video(photos.animation_frames(path), rate, count / rate)


def _open(path: FilePath, threads: int) -> cv2.VideoCapture:
    # By descriptor, since FFmpeg takes some names for addresses or patterns, and OpenCV crashes on any but UTF-8.
    with Path(path).open("rb") as file:
        capture = cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, threads])
    if not capture.isOpened():
        raise MediaError(path, "the video is truncated or damaged, or holds only sound")
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_FRAME_MEGAPIXELS * 1e6:
        raise MediaError(path, f"the frames are too large: the limit is {MAX_FRAME_MEGAPIXELS} megapixels (8K)")
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)  # Turning is cheaper after reducing.
    return capture


def _decode(path: FilePath, capture: cv2.VideoCapture, interval: float) -> Frames:
    rotation = _ROTATIONS.get(round(capture.get(cv2.CAP_PROP_ORIENTATION_META)) % 360)
    pixel_aspect = capture.get(cv2.CAP_PROP_SAR_NUM) / (capture.get(cv2.CAP_PROP_SAR_DEN) or 1) or 1
    size = halved_size(capture.get(cv2.CAP_PROP_FRAME_WIDTH) * pixel_aspect, capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    seconds, first = -interval, None
    try:
        while capture.grab():
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            first = stamp if first is None else first
            seconds = stamp - first if stamp - first > seconds else seconds + interval  # AVI omits some stamps.
            rgb = _to_rgb(resize(capture.retrieve()[1], size))
            yield (rgb if rotation is None else cv2.rotate(rgb, rotation)), seconds
        if first is None:
            raise MediaError(path, _UNDECODABLE)
        if _resumes(capture):
            raise MediaError(path, f"the video is damaged after {seconds:.1f} s")
    finally:
        capture.release()


def _to_rgb(picture: np.ndarray) -> np.ndarray:
    """In place, and in strips, since OpenCV first copies what it converts in place."""
    for top in range(0, len(picture), _STRIP_ROWS):
        strip = picture[top : top + _STRIP_ROWS]
        cv2.cvtColor(strip, cv2.COLOR_BGR2RGB, strip)
    return picture


def _resumes(capture: cv2.VideoCapture) -> bool:
    """A frame that cannot be decoded looks just like the end, except that more follow. The count is only a guide."""
    unread = capture.get(cv2.CAP_PROP_FRAME_COUNT) - capture.get(cv2.CAP_PROP_POS_FRAMES)
    return any(capture.grab() for _ in range(min(round(unread), 10_000)))
