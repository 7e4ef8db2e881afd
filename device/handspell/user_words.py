"""The user's own words and names, which win near-ties: words.txt in the state folder."""

import re
import unicodedata
from pathlib import Path

from handspell.errors import HandspellError, NotTextError
from handspell.state import state_dir
from handspell.text import decode

MAX_BYTES = 1_000_000


def words_path() -> Path:
    return state_dir() / "words.txt"


def parse_words(text: str) -> tuple[str, ...]:
    """Any separator and letter case. José is spelled "jose", and O'Neil "oneil". A # starts a comment."""
    plain = re.sub(r"#.*|['\u2019\u0300-\u036f-]", "", unicodedata.normalize("NFKD", text).lower())
    return tuple(dict.fromkeys(re.findall(r"[^\W_]+", plain)))


def load_words() -> tuple[str, ...]:
    return parse_words(words_text())


def words_text() -> str:
    """The list as its owner wrote it, and empty if there is none."""
    path = words_path()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise HandspellError(f"{path}: larger than the limit of {MAX_BYTES // 1_000_000} MB")
        return decode(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except NotTextError as error:
        raise HandspellError(f"{path}: {error}") from error
    except OSError as error:
        raise HandspellError(f"{path}: {error.strerror}") from error
