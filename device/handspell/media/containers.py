"""Opens a movie file with FFmpeg, and asks it whether all of the file is there."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import av.logging
from av.container import InputContainer
from av.video import VideoStream

from handspell.media import FilePath, MediaError, UnrecognisedError

# Each holds its own pictures. FFmpeg would also play a text file, or whatever a playlist names, here or on the network.
_DEMUXERS = ("mov", "matroska", "avi", "mpegts", "mpeg", "flv", "asf", "ogg", "h264", "hevc")
_OPTIONS = {"protocol_whitelist": "file", "fflags": "-genpts"}
# These skip what is missing and give the decoder only whole frames, so that it never finds a fault.
_SKIPPING = ("matroska", "avi", "asf", "ogg", "flv")
_PHOTO_BRANDS = ("mif1", "msf1", "avif", "heic")  # HEIC and AVIF are boxed like MP4.
_UNKNOWN_LENGTH = 1 << 30  # What an AVI that was written to a pipe claims.

_TRUNCATED = "the file is truncated or damaged; copy or download it again"
_UNKNOWN = "not a photo or video that Handspell reads, or only the start of one"
_UNFINISHED = "the file is truncated or damaged, or not a photo or video; copy or download it again"
_log_lock = threading.Lock()


def open_container(path: FilePath, more_demuxers: tuple[str, ...] = (), /, **options: str) -> InputContainer:
    """Raises UnrecognisedError for all but a movie."""
    options["format_whitelist"] = ",".join(_DEMUXERS + more_demuxers)
    with _complaints() as complaints:
        try:
            # As a Path, since FFmpeg takes a string for an address.
            container = av.open(Path(path), "r", container_options=_OPTIONS | options)
        except av.FFmpegError as error:
            raise UnrecognisedError(path, _UNFINISHED if _from_demuxer(complaints) else _UNKNOWN) from error
    if any(brand in container.metadata.get("compatible_brands", "") for brand in _PHOTO_BRANDS):
        container.close()
        raise UnrecognisedError(path, _TRUNCATED)
    return container


def check_whole(path: FilePath, container: InputContainer, video: VideoStream) -> None:
    """FFmpeg stops without an error where a file was cut, and part of a word is a wrong word."""
    demuxer, size = _short(container.format.name), container.size or 0
    last_entries = [stream.index_entries[-1] for stream in container.streams if len(stream.index_entries)]
    if (
        any(entry.pos + entry.size > size for entry in last_entries)
        or (demuxer == "avi" and (video.duration or 0) < video.frames < _UNKNOWN_LENGTH)  # FFmpeg shortens a cut one.
        or (demuxer in _SKIPPING and _skips_packets(path, demuxer, video))
    ):
        raise MediaError(path, _TRUNCATED)


def _skips_packets(path: FilePath, demuxer: str, video: VideoStream) -> bool:
    """Goes through the file without decoding it."""
    count = 0
    # What is read while opening goes unheard, so read little then. FLV has no header to name its streams.
    with (
        open_container(path, **{} if demuxer == "flv" else {"probesize": "32"}) as container,
        _complaints() as complaints,
    ):
        try:
            for packet in container.demux():
                if packet.is_corrupt:
                    return True
                count += packet.stream_index == video.index and packet.size > 0
        except av.FFmpegError:
            return True
        return _from_demuxer(complaints) or (demuxer == "avi" and count < len(video.index_entries))


@contextmanager
def _complaints() -> Iterator[list[tuple[int, str, str]]]:
    """FFmpeg's log of errors. It is off at other times, since it can deadlock with a decoder's threads."""
    with _log_lock, av.logging.Capture(local=False) as logs:
        level, skip_repeated = av.logging.get_level(), av.logging.get_skip_repeated()
        av.logging.set_level(av.logging.ERROR)
        av.logging.set_skip_repeated(False)
        try:
            yield logs
        finally:
            av.logging.set_level(level)
            av.logging.set_skip_repeated(skip_repeated)


def _from_demuxer(complaints: list[tuple[int, str, str]]) -> bool:
    return any(_short(name) in _DEMUXERS for _, name, _ in complaints)


def _short(demuxer: str) -> str:
    """A demuxer's name lists its formats, as in "matroska,webm"."""
    return demuxer.partition(",")[0]
