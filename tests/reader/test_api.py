"""Slips that are easy to make in a program that calls the readers."""

import numpy as np
import pytest
from rendered_hand import POSES, draw

from handspell import PhotoReader, Reader
from handspell.errors import ModelError
from handspell.vision.model import MODELS


def test_a_model_is_named_by_a_string_as_well_as_a_path():
    model = str(MODELS / "classifier.tflite")
    assert PhotoReader(model=model).read(draw(POSES["l"])).text == "l"
    assert "l" in Reader(model=model).speller.classifier.labels


@pytest.mark.parametrize("model", ["missing.tflite", ".", "/"])
def test_a_string_that_names_no_model_is_refused(model):
    with pytest.raises(ModelError):
        Reader(model=model)


@pytest.mark.parametrize("literal", [False, True])
@pytest.mark.parametrize("name", ["words", "built_in_signs"])
def test_one_string_is_not_taken_for_a_list_of_its_letters(name, literal):
    with pytest.raises(TypeError, match=rf"{name} must be a list of strings, such as \['yes'\]"):
        Reader(literal, **{name: "yes"})


def test_times_in_milliseconds_are_named_as_the_cause():
    reader, picture = Reader(), draw(POSES["l"])
    with pytest.warns(RuntimeWarning, match="milliseconds") as caught:
        for number in range(20):
            reader.feed(picture, number * 33)
    assert len(caught) == 1
    assert "milliseconds" in reader.hint


@pytest.mark.filterwarnings("error")
def test_a_camera_that_pauses_is_not_taken_for_milliseconds():
    reader, picture = Reader(), draw(POSES["l"])
    for seconds in np.cumsum([60, 0.1] * 10):
        reader.feed(picture, seconds)
    assert reader.hint is None


@pytest.mark.parametrize("shape", [(1, 1), (10, 40_000), (40_000, 10), (1, 3000)])
def test_a_sliver_of_a_picture_holds_no_hand(shape):
    picture = np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)
    reader = Reader()
    assert [event for n in range(8) for event in reader.feed(np.roll(picture, n, 1), n / 10)] == []
    assert PhotoReader().read(picture).hand is None
