import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspell.errors import NotTextError
from handspell.text import decode, is_one_line, printable

SAVED = {
    "utf-8": lambda text: text.encode(),
    "utf-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16 big-endian": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "windows-1252": lambda text: text.encode("cp1252"),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    "text", ["", "é", "Zoë", "O\u2018Neil\nSøren\n", "ÅÄÖ", "€5 “x” …", "# coding: cp1252\né", "anna\n" * 3000 + "José"]
)
def test_text_is_the_same_however_it_was_saved(text, saved):
    assert decode(SAVED[saved](text)) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert decode(text.encode()) == text


def test_any_line_end():
    assert decode(b"a\rb\r\nc\n\rd") == "a\nb\nc\n\nd"


@pytest.mark.parametrize("content", [b"PK\3\4\0\0", b"\x81\x8d", "anna".encode("utf-16-le")])
def test_what_is_no_text_is_refused(content):
    with pytest.raises(NotTextError, match="not a text file"):
        decode(content)


def test_nothing_commands_the_terminal():
    assert printable("a\x1b[2J\x9b\r\n\u202egpj.\udcff") == "a?[2J????gpj.?"
    assert printable("Søren\u00a0👩\u200d👧") == "Søren\u00a0👩\u200d👧"


def test_one_line():
    assert is_one_line("5\u00a0mg") and is_one_line("👩\u200d👧")
    assert not any(map(is_one_line, ["", " \u00a0\u200d", "a\nb", "a\u2028b", "\x1b[2J"]))
