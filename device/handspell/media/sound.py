"""The sound of a file, in the blocks that a microphone gives: 16-bit, one channel."""

import itertools
from collections.abc import Iterator

from handspell.media import FilePath, MediaError, UnrecognisedError
from handspell.media.files import check_readable

RATE = 16_000
BLOCK_SECONDS = 0.02
BLOCK_BYTES = 2 * round(RATE * BLOCK_SECONDS)
MAX_HOURS = 4
_DEMUXERS = ("wav", "w64", "flac", "mp3", "aac", "aiff", "caf", "amr")
_TOO_LONG = f"longer than the limit of {MAX_HOURS} hours"


def read_sound(path: FilePath) -> Iterator[bytes]:
    """The last block is filled up with silence."""
    import av

    from handspell.media.containers import open_container

    check_readable(path)
    try:
        container = open_container(path, _DEMUXERS)
    except UnrecognisedError as error:
        raise MediaError(path, "not a sound or video file that Handspell reads, or a damaged one") from error
    with container:
        if not container.streams.audio:
            raise MediaError(path, "it has no sound")
        if (container.duration or 0) / av.time_base > MAX_HOURS * 3600:
            raise MediaError(path, _TOO_LONG)
        try:
            for count, block in enumerate(_blocks(container.decode(audio=0))):
                if count * BLOCK_SECONDS > MAX_HOURS * 3600:  # Its header did not say so.
                    raise MediaError(path, _TOO_LONG)
                yield block
        except (av.FFmpegError, ValueError) as error:
            raise MediaError(path, "the sound is damaged; copy or download it again") from error


def _blocks(frames: Iterator) -> Iterator[bytes]:
    import av

    resampler = av.AudioResampler("s16", "mono", RATE, frame_size=BLOCK_BYTES // 2)
    for frame in itertools.chain(frames, [None]):
        for block in resampler.resample(frame):
            yield block.to_ndarray().tobytes().ljust(BLOCK_BYTES, b"\0")
