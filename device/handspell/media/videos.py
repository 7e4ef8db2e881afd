"""Decodes videos one frame at a time, upright, with the time at which a player would show each."""

import os
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from handspell.media import FilePath, MediaError, formats
from handspell.media.frames import reduced_size, resize

Frames = Iterator[tuple[np.ndarray, float]]

MAX_FRAME_MEGAPIXELS = 36  # 8K
_UNDECODABLE = (
    "no frame can be decoded: the video is damaged, or in a codec such as AV1 that needs "
    "converting, with `ffmpeg -i VIDEO -c:v libx264 converted.mp4`"
)
_ROTATIONS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}

# FFmpeg and OpenCV write to stderr themselves. Each failure is reported once, as a MediaError.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
cv2.setLogLevel(0)


def read_frames(path: FilePath) -> Frames:
    """Yields (HxWx3 uint8 RGB, seconds from the first frame), with large frames reduced and times that always rise.

    Raises MediaError: at once if the file cannot be opened, and while iterating if it is damaged further on.
    """
    if formats.is_movie(path):
        return _decode(path, _open(path))
    from handspell.media import photos  # Pillow is needed only for animated pictures.

    if not photos.is_animation(path):
        raise MediaError(path, "a photo, where a video was expected")
    return photos.animation_frames(path)


def _open(path: FilePath) -> cv2.VideoCapture:
    # By descriptor, since FFmpeg takes some names for addresses or patterns, and OpenCV crashes on any but UTF-8.
    with Path(path).open("rb") as file:
        capture = cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
    if not capture.isOpened():
        raise MediaError(path, "the video is truncated or damaged, or holds only sound")
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_FRAME_MEGAPIXELS * 1e6:
        raise MediaError(path, f"the frames are too large: the limit is {MAX_FRAME_MEGAPIXELS} megapixels (8K)")
    capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 0)  # Turning is cheaper after reducing.
    return capture


def _decode(path: FilePath, capture: cv2.VideoCapture) -> Frames:
    rotation = _ROTATIONS.get(round(capture.get(cv2.CAP_PROP_ORIENTATION_META)) % 360)
    pixel_aspect = capture.get(cv2.CAP_PROP_SAR_NUM) / (capture.get(cv2.CAP_PROP_SAR_DEN) or 1) or 1
    size = reduced_size(capture.get(cv2.CAP_PROP_FRAME_WIDTH) * pixel_aspect, capture.get(cv2.CAP_PROP_FRAME_HEIGHT))
    interval = 1 / (capture.get(cv2.CAP_PROP_FPS) or 30)
    seconds, first, bgr = -interval, None, None
    try:
        while capture.grab():
            _, bgr = capture.retrieve(bgr)
            stamp = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            first = stamp if first is None else first
            seconds = stamp - first if stamp - first > seconds else seconds + interval  # AVI omits some stamps.
            rgb = cv2.cvtColor(resize(bgr, size), cv2.COLOR_BGR2RGB)
            yield (rgb if rotation is None else cv2.rotate(rgb, rotation)), seconds
        if first is None:
            raise MediaError(path, _UNDECODABLE)
        if _resumes(capture):
            raise MediaError(path, f"the video is damaged after {seconds:.1f} s")
    finally:
        capture.release()


def _resumes(capture: cv2.VideoCapture) -> bool:
    """A frame that cannot be decoded looks just like the end, except that more follow. The count is only a guide."""
    unread = capture.get(cv2.CAP_PROP_FRAME_COUNT) - capture.get(cv2.CAP_PROP_POS_FRAMES)
    return any(capture.grab() for _ in range(min(round(unread), 10_000)))
