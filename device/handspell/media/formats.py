"""Tells what a file is from its bytes, whatever its name, and whether all of it is there.

FFmpeg cannot be asked: it plays text files and playlists as videos, and stops without complaint where a file was cut.
"""

import os
import stat
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from handspell.media import FilePath, MediaError

TRUNCATED = "the file is truncated; copy or download it again"
UNKNOWN = "not a photo or video that Handspell reads (JPEG, PNG, WebP, GIF, BMP, TIFF, MP4, MOV, WebM, MKV, AVI)"
_HEIC = "HEIC photos cannot be read; export it as JPEG, or run `heif-convert photo.heic photo.jpg`"

_HEIC_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1"}
_BOXES = {b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"uuid", b"meta", b"moof", b"sidx"}
_EBML = b"\x1a\x45\xdf\xa3"
_SEGMENT = b"\x18\x53\x80\x67"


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
    part_length: Callable[[bytes], int | None]
    if head[4:8] == b"ftyp" and head[8:] in _HEIC_BRANDS:
        raise MediaError(path, _HEIC)
    if head[4:8] in _BOXES and head[8:11] != b"avi":  # AVIF photos are boxed like MP4.
        part_length = _box_length
    elif head.startswith(_EBML):
        part_length = _element_length
    elif head.startswith(b"RIFF") and head[8:] == b"AVI ":
        part_length = _chunk_length
    else:
        if head.startswith(b"GIF8") and not _has_gif_trailer(file, size):
            raise MediaError(path, TRUNCATED)
        return False

    # Each of these formats is a row of parts that state their lengths, so the last must end within the file.
    position = 0
    while position < size and (length := part_length(_read_at(file, position, 16).ljust(16, b"\1"))):
        position += length
    if position > size:
        raise MediaError(path, TRUNCATED)
    if position < size and part_length is _element_length:  # FFmpeg would skip, unasked, to the next sound part.
        raise MediaError(path, "the video is damaged")
    return True


def _read_at(file: BinaryIO, position: int, count: int) -> bytes:
    return os.pread(file.fileno(), count, position)


def _has_gif_trailer(file: BinaryIO, size: int) -> bool:
    return b"\0;" in _read_at(file, max(size - 256, 0), 256)


def _box_length(header: bytes) -> int | None:
    """MP4 and MOV. Phones append data of their own, which is no box, after the last one."""
    if header[4:8] not in _BOXES:
        return None
    length = int.from_bytes(header[:4])
    return int.from_bytes(header[8:16]) if length == 1 else length


def _chunk_length(header: bytes) -> int | None:
    """AVI. One that was written to a pipe has all ones for its length."""
    length = int.from_bytes(header[4:8], "little")
    return 8 + length if header.startswith(b"RIFF") and length != 0xFFFFFFFF else None


def _element_length(header: bytes) -> int | None:
    """WebM and MKV. Steps inside the one segment, and inside elements whose length a browser left unknown."""
    id_bytes = 9 - header[0].bit_length()
    if id_bytes > 4:
        return None
    length_bytes = 9 - header[id_bytes].bit_length()
    unknown = (1 << 7 * length_bytes) - 1
    length = int.from_bytes(header[id_bytes : id_bytes + length_bytes]) & unknown
    return id_bytes + length_bytes + (0 if length == unknown or header.startswith(_SEGMENT) else length)
