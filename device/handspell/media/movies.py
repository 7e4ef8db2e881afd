"""Decodes a movie's frames and sound, with FFmpeg."""

from collections.abc import Iterator
from contextlib import ExitStack, suppress

import av
import cv2
import numpy as np
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from handspell.media import FilePath, MediaError
from handspell.media.containers import check_whole, open_container
from handspell.media.frames import halved_size, resize

MAX_FRAME_MEGAPIXELS = 36  # 8K
_LONGEST_LOSS_SECONDS = 0.3  # A letter would fit in more.
_UNDECODABLE = "no frame can be decoded: the video is truncated or damaged, or its codec is unknown"


class Movie:
    """Can be played once, which closes the file."""

    def __init__(self, path: FilePath, threads: int) -> None:
        self._path = path
        with ExitStack() as on_failure:
            self._container = on_failure.enter_context(open_container(path))
            self._stream = self._picture_stream()
            check_whole(path, self._container, self._stream)
            on_failure.pop_all()
        decoder = self._stream.cctx
        decoder.thread_type, decoder.thread_count = "AUTO", threads
        decoder.options = {"max_pixels": str(MAX_FRAME_MEGAPIXELS * 1_000_000)}  # Frames can grow on the way.
        self.rate = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.seconds = self._claimed_seconds()
        self._first_stamp = 0.0

    def frames(self) -> Iterator[tuple[np.ndarray, float]]:
        view = None
        try:
            for frame, seconds in self._timed():
                view = view or _View(frame, float(self._stream.sample_aspect_ratio or 1))
                yield view.shown(frame), seconds
        finally:
            self._stream.cctx.flush_buffers()  # Stops its threads, before another file turns FFmpeg's log on.
            self._container.close()
        if view is None:
            raise MediaError(self._path, _UNDECODABLE)

    def sound(self) -> Iterator[tuple[av.AudioFrame, float]]:
        """On the clock of `frames`, once that has begun. What cannot be decoded is left out."""
        with open_container(self._path) as container, suppress(av.FFmpegError):
            tracks = [stream for stream in container.streams.audio if stream.cctx]
            for packet in container.demux(tracks[0]) if tracks else ():
                with suppress(av.FFmpegError):
                    yield from ((frame, (frame.time or 0) - self._first_stamp) for frame in packet.decode())

    def _picture_stream(self) -> av.VideoStream:
        streams = [x for x in self._container.streams.video if not x.disposition & Disposition.attached_pic]
        if not streams:
            raise MediaError(self._path, "the video is truncated or damaged, or holds only sound")
        if not (decoder := streams[0].cctx):
            raise MediaError(self._path, _UNDECODABLE)
        if decoder.width * decoder.height > MAX_FRAME_MEGAPIXELS * 1e6:
            raise MediaError(
                self._path, f"the frames are too large: the limit is {MAX_FRAME_MEGAPIXELS} megapixels (8K)"
            )
        return streams[0]

    def _claimed_seconds(self) -> float:
        if self._stream.duration:
            return float(self._stream.duration * self._stream.time_base)
        return (self._container.duration or 0) / av.time_base

    def _timed(self) -> Iterator[tuple[av.VideoFrame, float]]:
        """A recording may begin and end in the middle of a frame, so only a fault between frames is damage."""
        interval, tick = 1 / float(self._stream.guessed_rate or self.rate), float(self._stream.time_base)
        seconds, begun, failed, concealed = -interval, False, False, False
        try:
            for packet in self._container.demux(self._stream):
                if failed and packet.size:
                    raise self._damaged(seconds)
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    failed = begun
                    continue
                concealed |= packet.is_corrupt or any(frame.is_corrupt for frame in frames)
                for frame in frames:
                    stamp = (frame.best_effort_timestamp or 0) * tick
                    if not begun:
                        self._first_stamp, begun = stamp, True
                    due = stamp - self._first_stamp
                    if concealed and due - seconds > interval + _LONGEST_LOSS_SECONDS:
                        raise self._damaged(seconds)
                    seconds = due if due > seconds else seconds + interval  # Some frames have no stamp.
                    yield frame, seconds
        except av.FFmpegError as error:
            raise self._damaged(seconds) from error

    def _damaged(self, seconds: float) -> MediaError:
        return MediaError(self._path, f"the video is damaged after {max(seconds, 0):.1f} s")


class _View:
    """How a player sizes, turns and mirrors the frames, going by the first."""

    def __init__(self, first: av.VideoFrame, pixel_aspect: float) -> None:
        self._colours = VideoReformatter()
        self._size = halved_size(first.width * pixel_aspect, first.height)
        matrix = first.side_data.get("DISPLAYMATRIX")
        (a, b, _), (c, d, _), _ = (
            np.frombuffer(bytes(matrix), np.int32).reshape(3, 3) if matrix else np.eye(3)
        ).tolist()
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get((across < 0, down < 0))

    def shown(self, frame: av.VideoFrame) -> np.ndarray:
        rgb = self._colours.reformat(frame, format="rgb24", threads=1).to_ndarray()
        rgb = resize(rgb, self._size)  # Turning is cheaper after reducing.
        if self._transposed:
            rgb = cv2.transpose(rgb)
        return np.ascontiguousarray(rgb) if self._flip is None else cv2.flip(rgb, self._flip)
