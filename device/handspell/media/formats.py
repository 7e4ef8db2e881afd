"""Tells what a file is from its bytes, whatever its name, and whether all of it is there.

FFmpeg cannot be asked: it plays text files and playlists as videos, and stops without complaint where a file was cut.
"""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, NamedTuple

from handspell.media import FilePath, MediaError

_TRUNCATED = "the file is truncated; copy or download it again"
UNKNOWN = "not a photo or video that Handspell reads (JPEG, PNG, WebP, GIF, BMP, TIFF, MP4, MOV, WebM, MKV, AVI)"
_HEIC = "HEIC photos cannot be read; export it as JPEG, or run `heif-convert photo.heic photo.jpg`"

_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
_BOXES = {b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"uuid", b"meta", b"moof", b"sidx"}
_EBML = b"\x1a\x45\xdf\xa3"
_SEGMENT_AND_CLUSTER = (b"\x18\x53\x80\x67", b"\x1f\x43\xb6\x75")


def is_movie(path: FilePath) -> bool:
    """Whether this is an MP4, MOV, WebM, MKV or AVI file. Refuses what is missing, empty, cut short or HEIC."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise MediaError(path, "not a regular file")
        if status.st_size == 0:
            raise MediaError(path, "the file is empty")
        with Path(path).open("rb") as file:
            return _check(path, file, status.st_size)
    except OSError as error:
        raise MediaError(path, describe(error)) from error


def looks_like_photo(path: FilePath) -> bool:
    """Tells a picture whose header is damaged from a file that never was one."""
    with Path(path).open("rb") as file:
        head = file.read(12)
    return head.startswith((b"\xff\xd8\xff", b"\x89PNG", b"GIF8", b"II*\0", b"MM\0*")) or head[8:] == b"WEBP"


def describe(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def _check(path: FilePath, file: BinaryIO, size: int) -> bool:
    head = file.read(12)
    if head[4:8] == b"ftyp" and head[8:] in _HEIC_BRANDS:
        raise MediaError(path, _HEIC)
    if head[4:8] in _BOXES and head[8:11] != b"avi":  # AVIF photos are boxed like MP4.
        _walk(path, file, size, _box)
    elif head.startswith(_EBML):
        _walk(path, file, size, _element)
    elif head.startswith(b"RIFF") and head[8:] == b"AVI ":
        _walk(path, file, size, _chunk)
    else:
        if head.startswith(b"GIF8") and b"\0;" not in os.pread(file.fileno(), 256, max(size - 256, 0)):
            raise MediaError(path, _TRUNCATED)  # That is its trailer. Pillow takes any end for the last frame's.
        return False
    return True


class _Part(NamedTuple):
    length: int
    step: int  # To the next header: less than the length if we look inside, where FFmpeg would skip damage.


def _walk(path: FilePath, file: BinaryIO, size: int, measure: Callable[[bytes], _Part | None]) -> None:
    """Each format is a row of parts that state their lengths, so all must be there, and end within the file."""
    position = end = 0
    while position < size and (part := measure(os.pread(file.fileno(), 16, position).ljust(16, b"\1"))):
        end = max(end, position + part.length)
        position += part.step
    if end > size:
        raise MediaError(path, _TRUNCATED)
    if position < end:
        raise MediaError(path, "the video is damaged")


def _box(header: bytes) -> _Part | None:
    """MP4 and MOV. Phones append data of their own, which is no box, after the last one."""
    length = int.from_bytes(header[:4])
    if length == 1:
        length = int.from_bytes(header[8:16])
    return _Part(length, length) if header[4:8] in _BOXES and length >= 8 else None


def _chunk(header: bytes) -> _Part | None:
    """AVI. One that was written to a pipe has all ones for its length."""
    length = int.from_bytes(header[4:8], "little")
    if not header[:3].isalnum() or length == 0xFFFFFFFF:
        return None
    return _Part(8 + length, 12 if header.startswith((b"RIFF", b"LIST")) else 8 + length + length % 2)


def _element(header: bytes) -> _Part | None:
    """WebM and MKV."""
    id_bytes = 9 - header[0].bit_length()
    if id_bytes > 4:
        return None
    length_bytes = 9 - header[id_bytes].bit_length()
    header_bytes = id_bytes + length_bytes
    unknown = (1 << 7 * length_bytes) - 1  # Browsers write this as they record.
    content = int.from_bytes(header[id_bytes:header_bytes]) & unknown
    length = header_bytes + (0 if content == unknown else content)
    return _Part(length, header_bytes if header.startswith(_SEGMENT_AND_CLUSTER) else length)
