"""Which hand is read when there are several. The rendered hand is trained on, so none of this is a score."""

from functools import cache
from unittest import mock

import cv2
import numpy as np
import pytest
from fakes.scenes import events_of, read
from rendered_hand import POSES, Performance, draw

from handspell import Reader
from handspell.events import transcript
from handspell.vision.tracker import Tracker

SIZE, FPS = (240, 240), 15
WALL = draw(Performance("").pose(0), SIZE)
NOISE = np.random.default_rng(0).integers(0, 9, (7, SIZE[1], 2 * SIZE[0], 3), np.uint8)


@cache
def performed(text):
    return [rgb for rgb, _ in Performance(text).frames(FPS, SIZE)]


def acting(text, start=0.0):
    """One half of the room, as a picture for each time."""
    return lambda seconds: performed(text)[np.clip(round((seconds - start) * FPS), 0, len(performed(text)) - 1)]


def poster(letter, start=0.0):
    picture = draw(POSES[letter], SIZE, left=True)
    return lambda seconds: picture if seconds >= start else WALL


def far(half):
    smaller = cv2.getRotationMatrix2D((SIZE[0] / 2, SIZE[1]), 0, 0.55)
    return lambda seconds: cv2.warpAffine(half(seconds), smaller, SIZE, borderMode=cv2.BORDER_REPLICATE)


def room(left, right, end, start=0.0):
    for tick in range(round(start * FPS), round(end * FPS)):
        yield cv2.add(np.hstack([left(tick / FPS), right(tick / FPS)]), NOISE[tick % len(NOISE)]), tick / FPS


def fed(reader, frames):
    return [event for frame in frames for event in reader.feed(*frame)]


@pytest.mark.parametrize("wait", [0.0, 0.6, 2.0])
def test_a_poster_is_read_neither_before_a_word_nor_after_it(wait):
    events = events_of(room(acting("cab", wait), poster("l"), wait + 4.5))
    assert [event.text for event in events if event.kind != "partial"] == ["cab"]
    assert [event.time for event in events] == sorted(event.time for event in events)


def test_a_poster_that_is_first_noticed_after_a_word():
    assert read(room(acting("table"), poster("l", start=0.8), 5.5)) == "table"


def test_a_poster_alone_is_given_up_and_stays_so_when_spelling_restarts():
    reader, halves = Reader(), (acting(""), poster("l"))
    events = fed(reader, room(*halves, 7)) + reader.finish()
    assert [event.text for event in events] == ["l", ""]
    assert fed(reader, room(*halves, 10, start=8)) + reader.finish() == []
    # A clock that starts again is another clip's, in which this may be a letter.
    assert transcript(fed(reader, room(*halves, 1.5)) + reader.finish()) == "l"


def test_a_poster_stays_scenery_when_the_light_changes():
    reader, halves = Reader(), (acting(""), poster("l"))
    fed(reader, room(*halves, 3))
    assert reader.hand is not None
    fed(reader, ((cv2.convertScaleAbs(rgb, alpha=0.7), seconds) for rgb, seconds in room(*halves, 5, start=3)))
    assert reader.hand is None


def test_a_hand_that_was_taken_for_scenery_is_read_from_its_first_letter():
    formed = Performance("cab").letters[0].end
    word = acting("cab", 5 - formed)
    assert read(room(lambda seconds: word(max(seconds, 5)), acting(""), 7.5)) == "cab"


def test_a_word_is_read_beside_a_bystander_who_was_there_first():
    assert read(room(acting("cab", 1.0), far(acting("~~~")), 4.5)) == "cab"


def test_a_word_whose_start_was_missed_is_not_said():
    reader, events = Reader(), []
    frames = list(room(acting("caterpillar"), acting(""), 7))
    with mock.patch.object(reader.finder.detector, "detect", return_value=[]):
        events += fed(reader, frames[: 2 * FPS])
    events += fed(reader, frames[2 * FPS :]) + reader.finish()
    (word,) = (event for event in events if event.kind != "partial")
    assert word.kind == "unsure" and "caterpillar".endswith(word.text) and word.text != "caterpillar"


def test_a_nearer_hand_that_enters_in_mid_word_does_not_take_over_in_a_dropout():
    frames = list(room(far(acting("table")), acting("~", 0.8), 4.5))
    frames[25:27] = [(np.hstack([WALL, rgb[:, SIZE[0] :]]), seconds) for rgb, seconds in frames[25:27]]
    assert read(frames) == "table"


def test_a_lone_hand_is_not_searched_around_while_it_spells():
    reader = Reader()
    frames = [(rgb, tick / FPS) for tick, rgb in enumerate(performed("table"))]
    fed(reader, frames[:FPS])
    with mock.patch.object(reader.finder.detector, "detect") as detect:
        events = fed(reader, frames[FPS : 2 * FPS])
    assert events and not detect.called


@pytest.mark.parametrize("shed", [1, 2])
def test_a_slow_board_leaves_a_poster_too(shed):
    tracker = Tracker()
    tracker.shed = shed
    hands = [tracker.update(*frame, spelling=True) for frame in room(acting("cab", 1), poster("l"), 2.5)]
    assert hands[FPS].region.x > SIZE[0] > hands[-1].region.x
