"""Runs in the reference environment; see scripts/test."""

import numpy as np
import pytest

from handspell.media.photos import load_photo
from handspell.vision.finder import HandFinder
from handspell.vision.model import MODELS, SHIPPED
from handspell.vision.still import find_hand


def test_we_find_as_many_hands_as_stock_and_place_the_same_joints(data):
    mediapipe = pytest.importorskip("mediapipe", reason="needs the reference environment")
    finder, stock = HandFinder(), mediapipe.solutions.hands.Hands(static_image_mode=True, max_num_hands=2)
    photos = [path for path in sorted(data.glob("photos/*/*/*.jpg")) if path.parent.name != "none"][::25]
    ours = theirs = 0
    errors = []
    for path in photos:
        rgb = load_photo(path)
        hand = next(iter(find_hand(rgb, finder)), None)
        found = stock.process(rgb).multi_hand_landmarks or []
        ours, theirs = ours + bool(hand), theirs + bool(found)
        if hand and found:
            hands = np.array([[(p.x, p.y) for p in one.landmark] for one in found]) * rgb.shape[1::-1]
            distances = np.linalg.norm(hands - hand.points[:, :2], axis=2).mean(1)
            errors.append((distances / np.ptp(hands, axis=1).max(1)).min())
    print(f"\nOf {len(photos)} photos: ours {ours}, stock {theirs}; median joint distance {np.median(errors):.1%}")
    assert ours >= theirs > len(photos) / 2
    assert np.median(errors) <= 0.03


@pytest.mark.parametrize("name", [name for name in SHIPPED if name.endswith(".tflite")])
def test_each_model_is_int8_and_runs_in_tflite_runtime(name):
    runtime = pytest.importorskip("tflite_runtime.interpreter", reason="needs the reference environment")
    interpreter = runtime.Interpreter(str(MODELS / name))
    interpreter.allocate_tensors()
    interpreter.invoke()
    assert interpreter.get_input_details()[0]["dtype"] == np.int8
