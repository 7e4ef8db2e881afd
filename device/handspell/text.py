"""Text from users' files, and text for their terminals."""

import math
import re
import unicodedata
from pathlib import Path

from handspell.errors import HandspellError, NotTextError

# Control characters, line separators, bytes that are no text, and the marks that reverse what follows them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def decode(content: bytes) -> str:
    """A file as Notepad or Excel saves it, with no byte order mark, and \\n for any line end. Raises NotTextError."""
    from charset_normalizer import from_bytes

    # A few names are too little to judge by how they look, so nothing is refused for its looks.
    match = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf, steps=1, chunk_size=1)
    if (best := match.best()) is None or "\0" in str(best):
        raise NotTextError("not a text file; save it as plain text, in UTF-8")
    return re.sub(r"\r\n?", "\n", str(best))


def read_text(path: Path, max_bytes: int) -> str | None:
    """None if there is no such file."""
    try:
        if path.stat().st_size > max_bytes:
            raise HandspellError(f"{path}: larger than the limit of {max_bytes / 1_000_000:g} MB")
        return decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except NotTextError as error:
        raise HandspellError(f"{path}: {error}") from error
    except OSError as error:
        raise HandspellError(f"{path}: {error.strerror}") from error


def printable(text: str) -> str:
    """One line that cannot command a terminal, as a file's name or a phrase might."""
    return _UNPRINTABLE.sub("?", text)


def is_one_line(text: str) -> bool:
    """Has something to see, and nothing unprintable. Unlike `str.isprintable`, allows no-break spaces and joiners."""
    return printable(text) == text and any(unicodedata.category(x) not in ("Zs", "Cf") for x in text)
