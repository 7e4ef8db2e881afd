"""Behaviour, through the whole pipeline. The rendered hand is trained on, so none of this is a score."""

from string import ascii_lowercase

import numpy as np
import pytest
from fakes.scenes import cut_together, events_of, read, read_and_seen, spelled_from_joints
from hypothesis import given
from hypothesis import strategies as st
from rendered_hand import POSES, Performance, draw, spell

from handspell import PhotoReader, Reader
from handspell.spelling.classifier import Classifier
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller
from handspell.user_words import parse_words
from handspell.vision.hand import Hand


@pytest.mark.parametrize("left", [False, True])
@pytest.mark.parametrize("text", ["jump", "lazy", "anna", "apple", "room 206", "box of", "vow", "kx7", "j", "z"])
def test_text_is_read_with_either_hand(text, left):
    assert read(spell(text, left=left)) == text


@pytest.mark.parametrize(("pace", "fps"), [(0.4, 15), (1, 8), (2, 10), (4, 30)])
def test_any_pace_and_frame_rate(pace, fps):
    assert read(spell("table", letters_per_second=pace, fps=fps), literal=True) == "table"


@pytest.mark.parametrize("pace", [1.5, 2.5])
def test_a_double_z_however_long_it_takes_beside_the_other_letters(pace):
    assert read(spell("pizza", letters_per_second=pace)) == "pizza"


@pytest.mark.parametrize("way", ["slide", "bounce", "reform"])
@pytest.mark.parametrize("word", ["anna", "apple", "hall"])
def test_a_double_letter_in_each_way(word, way):
    assert read(spell(word, doubles=way)) == word


def test_a_j_made_slowly_with_the_wrist_alone():
    turn = np.pad([[1.0]], ((5, 0), (0, 4)))
    times = np.arange(0, 4, 1 / 15)
    assert read((draw(POSES["i"] + turn * np.interp(t, (1, 2.5), (0, 165))), t) for t in times) == "j"


def test_three_words_with_the_hand_never_lowered():
    assert read(spell("bad cup sun", lower_between_words=False)) == "bad cup sun"


@pytest.mark.parametrize("first", "bc")
def test_a_wipe_deletes_a_letter_and_a_sliding_b_does_not(first):
    assert read(spell(f"{first}at<r abby")) == f"{first}ar abby"


@pytest.mark.parametrize("text", ["mazda", "fiji", "elijah", "benji", "a4", "i", "rv", "off"])
def test_no_word_is_out_of_reach(text):
    assert spelled_from_joints(Performance(text), Language()) == text


@pytest.mark.parametrize("first", ascii_lowercase)
def test_every_pair_of_letters_can_be_read(first):
    pairs = [first + second for second in ascii_lowercase]
    assert [spelled_from_joints(Performance(pair), None, fps=15) for pair in pairs] == pairs


def test_slow_motion_does_not_split_a_word():
    assert read((rgb, 4 * seconds) for rgb, seconds in spell("cat", fps=60)) == "cat"


def test_a_word_is_read_with_the_built_in_signs_on():
    assert read(spell("law", fps=15, size=(320, 240)), built_in_signs=["yes", "no", "i love you"]) == "law"


def test_a_wave_says_nothing():
    text, seen = read_and_seen(spell("~"))
    assert text == "" and seen > 0.4


@pytest.mark.parametrize("letter", "idov")
def test_a_long_still_hold_is_that_one_letter(letter):
    assert read(cut_together((letter, 20), fps=10)) == letter


def test_letters_show_and_words_end_promptly():
    performance = Performance("table")
    events = events_of(performance.frames())
    shown = [next(event.time for event in events if event.text.startswith("table"[:n])) for n in range(1, 6)]
    assert np.median(np.subtract(shown, [letter.formed for letter in performance.letters])) <= 0.15
    assert events[-1].kind == "word"
    assert events[-1].time - performance.letters[-1].end <= 0.5


def test_delete_and_discard_while_the_letter_is_still_held():
    reader, frames = Reader(literal=True), cut_together(("b", 0.8), ("l", 1.2))
    for rgb, seconds in frames[:42]:
        reader.feed(rgb, seconds)
    assert [event.text for event in reader.delete_letter()] == ["b"]
    assert [event for rgb, seconds in frames[42:] for event in reader.feed(rgb, seconds)] == []
    assert [event.text for event in reader.discard()] == [""]
    assert reader.finish() == []


def test_a_dark_room_gives_a_hint_and_no_letters():
    reader, random = Reader(), np.random.default_rng(0)
    frames = [(random.integers(0, 12, (240, 320, 3), np.uint8), n / 10) for n in range(30)]
    assert [event for rgb, seconds in frames for event in reader.feed(rgb, seconds)] == []
    assert reader.hint == "too dark"


def test_a_shape_is_a_digit_only_when_asked_for():
    photo = draw(POSES["v"])
    assert [PhotoReader().read(photo, digits).text for digits in (False, True)] == ["v", "2"]


@pytest.mark.parametrize("picture", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), None])
def test_a_wrong_kind_of_picture_is_named(picture):
    with pytest.raises(ValueError, match="HxWx3 uint8"):
        Reader().feed(picture, 0)


@given(st.lists(st.tuples(st.sampled_from([*"abijlz5", None]), st.floats(0.0, 0.4)), max_size=40))
def test_any_stream_gives_ordered_well_formed_events(steps):
    from rendered_hand.render import joint_pixels

    speller, seconds, events = Speller(Classifier(), None), 0.0, []
    for shape, pause in steps:
        seconds += pause
        events += speller.feed(shape and Hand(joint_pixels(POSES[shape])), seconds)
    events += speller.finish()
    assert [event.time for event in events] == sorted(event.time for event in events)
    assert all(e.text == "".join(letter.text for letter in e.letters) != "" for e in events if e.kind != "partial")
    assert not events or events[-1].kind != "partial" or events[-1].text == ""


def test_own_words_are_favoured_however_they_are_typed():
    words = parse_words("# friends\r\nXÓCHITL;  O'Qwyn\r\n\r\n")
    assert words == ("xochitl", "oqwyn")
    assert Language(words).odds("oqwyn", True) > Language().odds("oqwyn", True) + 5
