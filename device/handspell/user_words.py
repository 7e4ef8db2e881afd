"""The user's own words and names, which win near-ties: words.txt in the state folder."""

import re
import unicodedata
from pathlib import Path

from anyascii import anyascii

from handspell.state import state_dir
from handspell.text import read_text

MAX_BYTES = 1_000_000
# Comments, and what stands inside a word unspelled: apostrophes, hyphens and joiners, of each kind that people type.
_UNSPELLED = re.compile(r"#[^\r\n]*|['`\xb4\u2018\u2019\u2032\-\xad\u2010\u2011\u200c\u200d\u2060]")
_ACCENTS = re.compile("[\u0300-\u036f]")


def words_path() -> Path:
    return state_dir() / "words.txt"


def parse_words(text: str) -> tuple[str, ...]:
    """As the manual alphabet spells them: José is "jose", Søren "soren" and O'Neil "oneil". A # starts a comment."""
    joined = _ACCENTS.sub("", unicodedata.normalize("NFKD", _UNSPELLED.sub("", text)))
    words = (re.sub("[^a-z0-9]", "", anyascii(word).lower()) for word in re.findall(r"[^\W_]+", joined))
    return tuple(dict.fromkeys(filter(None, words)))


def load_words() -> tuple[str, ...]:
    return parse_words(words_text())


def words_text() -> str:
    """The list as its owner wrote it, and empty if there is none."""
    return read_text(words_path(), MAX_BYTES) or ""
