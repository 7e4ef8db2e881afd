"""Decodes videos one frame at a time, upright, with the time at which a player would show each.

The decoders are imported on first use, since the service imports this module and seldom plays a file.
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from handspell.media import FilePath, MediaError, UnrecognisedError
from handspell.media.files import check_readable

if TYPE_CHECKING:
    from av import AudioFrame

type Frames = Iterator[tuple[np.ndarray, float]]
type Sound = Iterable[tuple[AudioFrame, float]]


class Video(NamedTuple):
    frames: Frames
    rate: float  # Frames a second, on average.
    seconds: float  # As the file claims, or 0 if it does not say.
    sound: Sound = ()  # On the frames' clock, so take a frame first. It is decoded only if it is used.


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
    from handspell.media.movies import Movie

    check_readable(path)
    try:
        movie = Movie(path, threads)
    except UnrecognisedError as not_a_movie:
        try:
            return _open_animation(path)
        except UnrecognisedError:
            raise not_a_movie from None
    return Video(movie.frames(), movie.rate, movie.seconds, movie.sound())


def _open_animation(path: FilePath) -> Video | None:
    from handspell.media import photos

    if not photos.is_animation(path):
        return None
    rate, count = photos.animation_pace(path)
    return Video(photos.animation_frames(path), rate, count / rate)
