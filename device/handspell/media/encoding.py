"""Writes H.264 with AAC sound, which every browser plays."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import chain, groupby, starmap
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from handspell.media.videos import Sound

_TICKS = 90_000  # a second
_SAMPLE_RATE = 48_000
_LONGEST_FILL_SECONDS = 10  # A gap in the sound is filled in steps, since each is held in memory.


class Encoder:
    """Frames keep their own times, and the sound is woven in between them."""

    def __init__(self, container: OutputContainer, rate: float, sound: Sound) -> None:
        self._container = container
        self._rate = Fraction(min(max(rate, 1), 240)).limit_denominator(1001)
        self._pictures = container.add_stream("libx264", self._rate, {"preset": "ultrafast", "crf": "23"})
        self._colours = VideoReformatter()
        self._sound = self._encoded(sound)
        self._next_sound: av.Packet | None = None
        self._tick = -1

    def write(self, rgb: np.ndarray, seconds: float) -> None:
        if self._tick < 0:
            self._begin(rgb)
        encoder = self._pictures.cctx
        frame = self._colours.reformat(
            av.VideoFrame.from_numpy_buffer(rgb),
            encoder.width,
            encoder.height,
            encoder.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = self._tick = max(round(seconds * _TICKS), self._tick + 1)
        frame.time_base = encoder.time_base
        self._container.mux(self._pictures.encode(frame))
        self._write_sound(until=seconds)

    def flush(self) -> None:
        self._container.mux(self._pictures.encode())
        self._write_sound(until=float("inf"))

    def _begin(self, rgb: np.ndarray) -> None:
        encoder = self._pictures.cctx
        encoder.height, encoder.width = (side + side % 2 for side in rgb.shape[:2])  # Colour is stored by 2x2 blocks.
        encoder.pix_fmt, encoder.time_base, encoder.thread_type = "yuv420p", Fraction(1, _TICKS), "AUTO"
        encoder.colorspace, encoder.color_range = Colorspace.ITU709, ColorRange.MPEG
        encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709
        self._next_sound = next(self._sound, None)  # Adds its stream, which must come before any packet.

    def _write_sound(self, until: float) -> None:
        while (packet := self._next_sound) is not None and (packet.pts or 0) <= until * _SAMPLE_RATE:
            self._container.mux(packet)
            self._next_sound = next(self._sound, None)

    def _encoded(self, sound: Sound) -> Iterator[av.Packet]:
        stream = None
        for frame in _continuous(sound):
            stream = stream or self._container.add_stream("aac", _SAMPLE_RATE, layout="stereo")
            yield from stream.encode(frame)
        if stream:
            yield from stream.encode()


@contextmanager
def encoding(path: Path, rate: float, sound: Sound) -> Iterator[Encoder]:
    """The index goes first, so that a page can play the file before it has all of it."""
    container = av.open(path, "w", container_options={"movflags": "faststart"})
    try:
        yield (encoder := Encoder(container, rate, sound))
        encoder.flush()
        container.close()
    finally:
        with suppress(av.FFmpegError):  # The first failure is the one to report.
            container.close()


def _continuous(sound: Sound) -> Iterator[av.AudioFrame]:
    """Stereo from time 0, with silence for what is missing, so that it stays in step with the pictures."""
    written = 0

    def stamped(frame: av.AudioFrame, seconds: float) -> av.AudioFrame:
        frame.time_base = Fraction(1, frame.sample_rate)
        frame.pts = round(min(seconds, written / _SAMPLE_RATE + _LONGEST_FILL_SECONDS) * frame.sample_rate)
        return frame

    for (*_, rate), timed in groupby(sound, lambda timed: _kind(timed[0])):  # A broadcast changes kind midway.
        in_step = {"async": "1", "first_pts": str(written * rate // _SAMPLE_RATE)}
        # Without a frame size, sound that is of this kind already would pass untouched.
        resampler = av.AudioResampler("fltp", "stereo", _SAMPLE_RATE, frame_size=1024, options=in_step)
        for frame in chain(starmap(stamped, timed), [None]):
            for piece in resampler.resample(frame):
                piece.pts = written
                written += piece.samples
                yield piece


def _kind(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
