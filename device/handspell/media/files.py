"""What any input must be before a decoder is given it, and the words for why it is not."""

import stat
from pathlib import Path

from handspell.media import FilePath, MediaError


def check_readable(path: FilePath) -> None:
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):  # Opening a pipe would wait for ever.
            raise MediaError(path, "not a regular file")
        if status.st_size == 0:
            raise MediaError(path, "the file is empty")
        Path(path).open("rb").close()
    except OSError as error:
        raise MediaError(path, describe(error)) from error


def describe(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
