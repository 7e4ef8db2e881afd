"""What the terminal's line and the OLED say about an unsure or a corrected word."""

from handspell.appliance.conversation import Correction
from handspell.appliance.oled import screen_for
from handspell.appliance.status import Status
from handspell.appliance.terminal import CLEAR_LINE, StatusLine
from handspell.events import Event, Word


def word(kind, text, number):
    return Word(kind, text, 0.0, number, 0.0, 0.5, (), ())


def test_an_accepted_word_replaces_the_unsure_one_and_a_new_conversation_starts_empty(capsys):
    line = StatusLine()
    for event in word("word", "old", 1), Event("clear", "", 0), word("unsure", "xq", 2), word("word", "a\ab", 3):
        line.on_event(event)
    line.refresh()
    assert capsys.readouterr().err.endswith("]  xq? a?b ")
    line.on_event(word("word", "xq", 2))
    line.close()
    assert capsys.readouterr().err.removeprefix(CLEAR_LINE).strip() == "xq a?b"


def test_joined_words_are_one_entry(capsys):
    line = StatusLine()
    for number, text in enumerate(["jo", "@", "x"], 1):
        line.on_event(word("word", text, number))
    for number, text in (2, ""), (3, ""), (1, "jo@x"), (0, "from before a restart"):
        line.on_event(Correction("correction", text, 0.0, number))
    line.close()
    assert capsys.readouterr().err.removeprefix(CLEAR_LINE).strip() == "jo@x"


def test_the_offer_to_say_an_unsure_word_comes_before_a_hint():
    unsure = {"word": "xq", "unsure": True, "alternatives": ("xo", "so")}
    assert screen_for(Status(**unsure, offered=True, hint="too dark")).note == "tap to say it or: xo, so"
    assert screen_for(Status(**unsure)).note == "unsure, so not said or: xo, so"
