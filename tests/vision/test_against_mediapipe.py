import sys

import numpy as np
import pytest
from reference import reference_process
from rendered_hand import POSES, draw

from handspell.media.photos import load_photo
from handspell.vision.finder import HandFinder
from handspell.vision.model import MODELS, SHIPPED
from handspell.vision.palms import FULL_PALM, PalmDetector, palm_network
from handspell.vision.still import find_hand


@pytest.fixture(scope="module")
def stock():
    with reference_process() as process:
        yield process


@pytest.fixture
def rendered():
    return [draw(POSES[letter]) for letter in "ablvy"]


@pytest.fixture
def real(data):
    photos = [path for path in sorted(data.glob("photos/*/*/*.jpg")) if path.parent.name != "none"]
    return [load_photo(path) for path in photos[::50]]


@pytest.mark.parametrize("kind", ["rendered", "real"])
def test_we_find_as_many_hands_as_stock_and_place_the_same_joints(stock, kind, request):
    photos, finder = request.getfixturevalue(kind), HandFinder(PalmDetector(palm_network(FULL_PALM)))
    stock.start_hands(static_image_mode=True, max_num_hands=2)
    ours = theirs = 0
    errors = []
    for rgb in photos:
        hand, hands = next(iter(find_hand(rgb, finder)), None), stock.find_hands(rgb).hands
        ours, theirs = ours + bool(hand), theirs + bool(len(hands))
        if hand and len(hands):
            distances = np.linalg.norm(hands - hand.points[:, :2], axis=2).mean(1)
            errors.append((distances / np.ptp(hands, axis=1).max(1)).min())
    print(f"\nOf {len(photos)} photos: ours {ours}, stock {theirs}; median joint distance {np.median(errors):.1%}")
    assert ours >= theirs > len(photos) / 2
    assert np.median(errors) <= 0.03


@pytest.mark.skipif(sys.platform != "linux", reason="tflite-runtime has builds for Linux alone")
@pytest.mark.parametrize("name", [name for name in SHIPPED if name.endswith(".tflite")])
def test_each_model_is_int8_and_runs_in_tflite_runtime(stock, name):
    recurrent = name in ("decoder.tflite", "review.tflite")  # Their memory, which is a part of their input, is float.
    assert stock.run_in_tflite_runtime(MODELS / name) == ("float32" if recurrent else "int8", ["int8"])
