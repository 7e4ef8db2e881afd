"""The rendered hand is trained on, so none of this is a score."""

import pytest
from fakes.scenes import events_of, read
from hypothesis import given
from hypothesis import strategies as st
from rendered_hand import spell

from handspell import Reader
from handspell.events import Word
from handspell.spelling.language import Language
from handspell.spelling.numerals import ways_to_read
from handspell.spelling.weights import shipped_weights
from handspell.spelling.wording import Expected, Wording


def words_in(text, **options):
    return [event for event in events_of(spell(text, fps=15), **options) if isinstance(event, Word)]


@pytest.mark.parametrize("text", ["10 mg", "100", "no wow"])
def test_what_fits_one_way_is_said(text):
    assert read(spell(text, fps=15)) == text


def test_a_phone_number_keeps_its_repeated_digits():
    """Outside number mode, a long number is often unsure: one wrong digit spoils it."""
    assert [word.text for word in words_in("2065550100")] == ["2065550100"]


def test_a_date_is_said_once_it_is_plain_that_it_is_one():
    month, day, year = words_in("02 26 1990")
    assert (month.kind, {month.text, month.alternatives[0]}) == ("unsure", {"02", "ov"})
    assert [(word.kind, word.text) for word in (day, year)] == [("word", "26"), ("word", "1990")]


@pytest.mark.parametrize(("text", "other"), [("6f", "69"), ("2b", "vb")])
def test_where_letters_and_digits_both_fit_the_word_is_unsure(text, other):
    (word,) = words_in(text)
    assert word.kind == "unsure"
    assert {text, other} <= {word.text, *word.alternatives}


@pytest.mark.parametrize(("signs", "number"), [("l4", "24"), ("3c", "300")])
def test_twenty_and_hundred_are_no_letters(signs, number):
    assert read(spell(signs, fps=15)) == number


@pytest.mark.parametrize("text", ["02 26 1990", "0", "606", "2065550100"])
def test_number_mode_reads_shared_shapes_as_digits(text):
    assert read(spell(text, fps=15), digits=True) == text


@pytest.mark.parametrize("text", ["cat", "hello", "a4", "z"])
def test_in_number_mode_no_letter_comes_out(text):
    events = events_of(spell(f"{text} 38", fps=15), digits=True)
    texts = [text for event in events for text in (event.text, *getattr(event, "alternatives", ()))]
    assert "".join(texts).isdigit()
    assert [event.text for event in events if event.kind == "word"] == ["38"]


def test_a_word_on_show_ends_in_the_mode_that_it_began_in():
    reader, events = Reader(), []
    for rgb, seconds in spell("vow 206", fps=15):
        events += reader.feed(rgb, seconds)
        reader.digits = bool(events)
    assert [event.text for event in events + reader.finish() if event.kind == "word"] == ["vow", "206"]


@pytest.mark.parametrize(
    ("before", "shapes", "text"),
    [
        ("the", "vow", "vow"),
        ("room", "vow", "206"),
        ("highway", "ww", "66"),
        ("box", "of", "of"),
        ("555", "oow", "006"),
        ("take", "5ooml", "500ml"),
        ("no", "wow", "wow"),
    ],
)
def test_context_weighs_letters_against_digits(before, shapes, text):
    wording = Wording(Language(), True, shipped_weights())
    assert "".join(wording.readings(tuple(shapes), wording.expected_after(before), True)[0][1]) == text


def test_another_alphabet_has_no_digits_among_its_letters():
    wording = Wording(Language(), False, shipped_weights())
    assert [texts for _, texts in wording.readings(tuple("vol4"), Expected.ANOTHER_NUMBER, True)] == [tuple("vol4")]


@given(st.lists(st.sampled_from([*"ovwflca37", "12"]), max_size=40).map(tuple))
def test_any_shapes_have_a_few_readings_and_none_has_a_lone_twenty_or_hundred(shapes):
    ways = [texts for _, texts in ways_to_read(shapes)]
    assert 0 < len(ways) == len(set(ways)) <= 16
    for texts in ways:
        for place, pair in enumerate(zip(shapes, texts, strict=True)):
            if pair == ("l", "2"):
                assert texts[place + 1].isdigit()
            if pair == ("c", "00"):
                assert place and texts[place - 1].isdigit()
