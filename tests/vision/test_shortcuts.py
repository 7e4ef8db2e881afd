"""The work that is left out on video, and what must be found all the same."""

from unittest import mock

import cv2
import numpy as np
import pytest
from rendered_hand import POSES, draw, joint_pixels, spell

from handspell import Reader
from handspell.clips.replay import replay, replay_with_track
from handspell.events import transcript
from handspell.media.videos import read_frames
from handspell.vision.drift import Drift
from handspell.vision.finder import HandFinder, views_of
from handspell.vision.hand import Hand
from handspell.vision.palms import Palm, PalmDetector
from handspell.vision.region import Region
from handspell.vision.tracker import REUSE, Tracker


def shifted(rgb, x, y):
    return cv2.warpAffine(rgb, np.float32([[1, 0, x], [0, 1, y]]), rgb.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


@pytest.mark.parametrize("shift", [(9, 0), (-6, 11)])
def test_a_hand_that_only_moves_takes_its_joints_along(shift):
    rgb, hand = draw(POSES["b"]), Hand(joint_pixels(POSES["b"]))
    in_place, change, moved = Drift(rgb, hand).follow(shifted(rgb, *shift))
    assert change < in_place / 2
    assert np.abs(moved.points - hand.points - (*shift, 0)).max() < 1.5


@pytest.mark.parametrize(("before", "after"), ["as", "uv", "di"])
def test_a_change_of_shape_is_no_drift(before, after):
    drift = Drift(draw(POSES[before]), Hand(joint_pixels(POSES[before])))
    assert drift.follow(shifted(draw(POSES[after]), 5, 0))[1] > REUSE[1][0]


@pytest.mark.parametrize(("fps", "least", "most"), [(15, 1, 1), (24, 1, 1), (30, 0.5, 0.65), (60, 0.25, 0.4)])
def test_a_steady_hand_is_read_at_15_frames_a_second_or_more(fps, least, most):
    frames, reader = list(spell("lab", fps=fps, size=(320, 240))), Reader()
    events, track = replay_with_track(reader, frames)
    times = [seconds for hand, seconds in track if hand]
    assert least <= len(times) / (round(np.ptp(times) * fps) + 1) <= most
    assert transcript(events) == "lab" and replay(Reader().speller, track) == events


@pytest.mark.parametrize("size", [(640, 360), (360, 640)])
def test_the_small_palm_network_finds_a_hand_whichever_way_up_the_picture_is(size):
    rgb, wanted = draw(POSES["5"], size), Hand(joint_pixels(POSES["5"], size)).region
    (palm,) = PalmDetector().detect(rgb, views_of(rgb)[0])
    assert palm.region.misfit(wanted) < 1


def test_a_far_hand_that_appears_and_keeps_still_is_soon_found():
    wall = np.full((480, 640, 3), 150, np.uint8)
    room, tracker = wall.copy(), Tracker()
    room[60:165, 440:580] = draw(POSES["5"], (140, 105))
    found = [tracker.update(wall if number < 60 else room, number / 30) for number in range(80)]
    assert found[-1] and found[-1].region.size < 100


def test_an_arm_that_was_taken_for_a_hand_gives_way_to_the_hand(data):
    (clip,) = data.glob("videos/*/word-year.mp4")
    frames = [(cv2.resize(rgb, (362, 640)), seconds) for rgb, seconds in read_frames(clip) if seconds < 1.5]
    tracker = Tracker(finder := HandFinder())
    with mock.patch.object(finder.detector, "detect", return_value=[Palm(Region(144, 319, 302, 0.5), 0.9)]):
        assert tracker.update(*frames[0]).region.size > 280
    assert [tracker.update(*frame, spelling=True) for frame in frames[1:]][-1].region.size < 200
