"""The ways in which products like this one fail in use. The rendered hand is trained on, so none of this is a score."""

from unittest import mock

import cv2
import numpy as np
import pytest
from fakes.scenes import cut_together, events_of, read, read_and_seen
from rendered_hand import POSES, Performance, draw, spell
from rendered_hand.render import joint_pixels

from handspell import PhotoReader, Reader
from handspell.clips.replay import hand_of, replay, replay_with_track
from handspell.events import transcript
from handspell.media.videos import read_frames
from handspell.spelling.classifier import Classifier
from handspell.spelling.speller import Speller
from handspell.vision.finder import HandFinder, views_of
from handspell.vision.palms import PalmDetector, View
from handspell.vision.region import Region
from handspell.vision.tracker import Tracker

WALL = draw(POSES["a"] - np.pad([[99.0]], ((5, 0), (4, 0))))  # The hand is far below the picture.


def posed(name, turn=0.0, tilt=0.0, lean=0.0, x=0.0, y=0.0):
    return POSES[name] + np.pad([[turn, tilt, lean, x, y]], ((5, 0), (0, 0)))


@pytest.mark.parametrize("size", [(640, 480), (854, 480)])
@pytest.mark.parametrize(("scale", "tilt", "x"), [(0.5, 0, 0), (2, 0, 0), (1, 20, 0), (1, -20, 0), (0.5, 0, 240)])
def test_a_letter_at_any_size_tilt_and_place(size, scale, tilt, x):
    shift = [[0, 0, (size[0] - 640) / 2 + x], [0, 0, -x / 2]]
    picture = cv2.warpAffine(draw(POSES["l"]), cv2.getRotationMatrix2D((320, 240), tilt, scale) + shift, size)
    assert PhotoReader().read(picture).text == "l"
    assert read((picture, number / 15) for number in range(20)) == "l"


@pytest.mark.parametrize(("scale", "x"), [(0.4, 0), (0.5, 320)])
def test_a_photo_of_a_tiny_hand_or_of_one_at_the_edge(scale, x):
    matrix = cv2.getRotationMatrix2D((320, 240), 0, scale) + np.array([[0, 0, 100 + x], [0, 0, -x / 3]])
    assert PhotoReader().read(cv2.warpAffine(draw(POSES["l"]), matrix, (854, 480))).text == "l"


def test_a_hand_that_is_taken_for_the_other_for_two_frames():
    frames = list(Performance("table").joints())
    for points, _ in frames[40:42]:
        points[:, 0] = 2 * points[:, 0].mean() - points[:, 0]
    assert transcript(replay(Speller(Classifier(), None), ((hand_of(points), t) for points, t in frames))) == "table"


def test_a_hand_that_seems_to_shrink_for_two_frames_does_not_split_the_word():
    frames = list(Performance("table").joints())
    for points, _ in frames[40:42]:
        points[:] = points[9] + (points - points[9]) / 3
    assert transcript(replay(Speller(Classifier(), None), ((hand_of(points), t) for points, t in frames))) == "table"


def test_overlapping_palm_boxes_are_one_hand():
    detector, picture = PalmDetector(), draw(POSES["5"])
    view = View(Region.around(picture))
    _, logits = detector.network.run_picture(view.render(picture, detector.shape))
    assert (logits > 0).sum() >= 2
    assert len(detector.detect(picture, view)) == 1


def test_a_mirrored_recording_reads_the_same():
    frames = list(spell("jinx zebra"))
    assert read(frames) == read((cv2.flip(rgb, 1), t) for rgb, t in frames) == "jinx zebra"


def test_a_second_hand_that_enters_in_mid_word_is_ignored():
    other = draw(POSES["w"], left=True)[:, 170:470]
    frames = [(np.hstack([rgb, other if t > 1.2 else other[:, :1].repeat(300, 1)]), t) for rgb, t in spell("table")]
    assert read(frames).split()[0] == "table"  # Once the signer's hand has gone, the other may be read.


def test_letters_with_no_frames_between_them():
    assert read(cut_together(("s", 0.5), ("d", 0.5), ("a", 0.5), ("b", 0.5), fps=8), literal=True) == "sdab"


@pytest.mark.parametrize("lost", [1, 2, 3])
def test_flicker_and_a_dropout_change_nothing(lost):
    frames = cut_together(("b", 0.8), ("l", 1 / 30), ("b", 0.8), ("y", 0.8))
    frames[10 : 10 + lost] = [(np.zeros_like(rgb), seconds) for rgb, seconds in frames[10 : 10 + lost]]
    assert read(frames, literal=True) == "by"


def test_ten_minutes_with_no_hand_then_a_resting_a_waving_and_a_spelling_one():
    random = np.random.default_rng(0)
    noisy = [cv2.add(WALL, random.integers(0, 9, WALL.shape, np.uint8)) for _ in range(7)]
    pictures = [noisy[number % 7] for number in range(6000)] + [draw(posed("relaxed", 90, 0, 140, y=18))] * 600
    pictures += [rgb for rgb, _ in spell("~ ~ cab", fps=10)]
    events, track = replay_with_track(Reader(), ((rgb, number / 10) for number, rgb in enumerate(pictures)))
    assert not any(hand for hand, _ in track[:6000]) and any(hand for hand, _ in track[6000:6600])
    assert transcript(events) == "cab"


def test_an_unchanging_room_is_searched_in_every_view_but_seldom():
    finder = HandFinder()
    tracker = Tracker(finder)
    with mock.patch.object(finder.detector, "detect", wraps=finder.detector.detect) as detect:
        for number in range(300):
            tracker.update(WALL, number / 30)
    views = [call.args[1] for call in detect.call_args_list]
    assert set(views) == set(views_of(WALL)) and len(views) <= 10


@pytest.mark.parametrize("letter", "ceo")
def test_c_e_and_o_are_told_apart_from_the_front(letter):
    pose = POSES[letter].copy()
    pose[5, :3] = 10, 5, 0
    assert read((draw(pose), number / 15) for number in range(20)) == letter


@pytest.mark.parametrize("left", [False, True])
@pytest.mark.parametrize("name", ["chin", "mug", "pen"])
def test_chin_on_fist_and_holding_a_mug_or_a_pen_spell_nothing(name, left):
    def scene(seconds):
        pose = posed(name, x=0.6 * np.sin(2 * seconds), y=-30 * max(1 - seconds, seconds - 9, 0))
        rgb, points = draw(pose), joint_pixels(pose)[:, :2].astype(int)
        behind = WALL.copy()
        if name == "chin":
            cv2.ellipse(behind, points[9] - (0, 120), (95, 125), 0, 0, 360, (205, 150, 125), -1)
        elif name == "mug":
            cv2.rectangle(behind, points[10] - (50, 75), points[10] + (60, 65), (235, 235, 225), -1)
        rgb = np.where(rgb == WALL, behind, rgb)
        if name == "pen":
            cv2.line(rgb, points[8] + (15, 30), points[5] - (40, 70), (20, 30, 120), 9)
        return cv2.flip(rgb, 1) if left else rgb

    text, seen = read_and_seen((scene(number / 10), number / 10) for number in range(105))
    assert text == "" and seen > 0.5


def test_blurred_shapes_between_letters_are_no_letters():
    performance = Performance("world", letters_per_second=3)

    def exposed(seconds):
        return np.mean([draw(performance.pose(seconds - early)) for early in (0, 0.012, 0.024, 0.036)], 0)

    times = np.arange(0, performance.seconds, 1 / 25)
    assert read(((exposed(t).astype(np.uint8), t) for t in times), literal=True) == "world"


@pytest.mark.parametrize("letter", "ghpq")
def test_the_turned_letters_from_several_angles(letter):
    reader = PhotoReader()
    angles = [{"turn": -25}, {"turn": 25}, {"tilt": -20}, {"tilt": 30}, {"lean": -12}, {"lean": 12}]
    assert [reader.read(draw(posed(letter, **angle))).text for angle in angles] == [letter] * len(angles)


def backlit(rgb):
    hand = (rgb != WALL).any(2, keepdims=True)
    return cv2.GaussianBlur(np.where(hand, rgb // 4 + 25, 255).astype(np.uint8), (0, 0), 1.2)


LIGHTS = {
    "a fifth as bright": lambda rgb: rgb // 5,
    "backlit": backlit,
    "grey": lambda rgb: cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_bad_light_gives_the_word(light):
    assert read(((LIGHTS[light](rgb), t) for rgb, t in spell("world", fps=15)), literal=True) == "world"


def gloved(rgb):
    blue = cv2.transform(rgb, np.outer((0.4, 0.75, 1.3), (0.3, 0.59, 0.11)))
    return np.where((rgb != WALL).any(2, keepdims=True), blue, rgb)


def test_a_blue_glove_is_read_and_so_is_a_bare_hand_after_it():
    first = [(gloved(rgb), seconds) for rgb, seconds in spell("world", fps=15)]
    then = [(rgb, first[-1][1] + 0.5 + seconds) for rgb, seconds in spell("table", fps=15)]
    assert read(first + then) == "world table"


def test_a_hand_that_is_cut_off_gives_a_hint_and_needs_better_odds():
    def seen(bottom):
        reader, events, hints = Reader(), [], set()
        for rgb, seconds in spell("lab", fps=10):
            events += reader.feed(rgb[:bottom], seconds)
            hints.add(reader.hint)
        (word,) = (event for event in events + reader.finish() if event.kind != "partial")
        return word.text, word.confidence / (1 - word.confidence), hints - {None}

    whole, cut = seen(None), seen(round(joint_pixels(POSES["l"])[0, 1]) - 15)
    assert (whole[0], whole[2], cut[0], cut[2]) == ("lab", set(), "lab", {"hand cut off"})
    assert cut[1] < whole[1] / 3


def test_a_small_hand_with_no_colour_gives_a_hint_and_an_unsure_word():
    reader, events, hints = Reader(), [], set()
    for rgb, seconds in spell("lab", fps=15):
        events += reader.feed(LIGHTS["grey"](cv2.resize(rgb, (160, 120), interpolation=cv2.INTER_AREA)), seconds)
        hints.add(reader.hint)
    assert [(e.kind, e.text) for e in events + reader.finish() if e.kind != "partial"] == [("unsure", "lab")]
    assert "move closer" in hints


def test_a_faint_word_is_unsure_when_a_space_ends_it_too():
    reader, performance = Reader(), Performance("lab")
    for seconds in np.arange(0, performance.letters[-1].end, 1 / 15):
        small = cv2.resize(draw(performance.pose(seconds)), (160, 120), interpolation=cv2.INTER_AREA)
        reader.feed(LIGHTS["grey"](small), seconds)
    assert [(event.kind, event.text) for event in reader.end_word()] == [("unsure", "lab")]


@pytest.mark.parametrize("fps", [30, 15, 8, 4])
def test_uneven_frames_give_the_word_and_no_growing_delay(fps):
    performance = Performance("world world world", letters_per_second=1.2)
    times = np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, round(performance.seconds * fps)) / fps)
    events = events_of(((draw(performance.pose(t)), t) for t in times), literal=True)
    assert transcript(events) == "world world world"
    ends = [letter.end for letter in performance.letters[4::5]]
    assert max(np.subtract([event.time for event in events if event.kind == "word"], ends)) < 0.5 + 2 / fps


@pytest.mark.parametrize("clip", ["v04a/letter-r.mp4", "v04b/letter-c.mp4", "v04b/letter-e.mp4"])
def test_in_a_close_up_a_fingertip_is_not_followed_as_a_hand(data, clip):
    tracker = Tracker()
    hands = [tracker.update(rgb, t, spelling=t > 0.3) for rgb, t in read_frames(data / "videos" / clip)]
    assert min(hand.region.size if hand else 0 for hand in hands[-len(hands) // 3 :]) > 150
