"""The recogniser's shortcuts, against the published model read plainly."""

import numpy as np
import pytest

from handspell.media.sound import RATE, read_sound
from handspell.speech import recogniser


def test_neither_the_8_bit_last_layer_nor_an_earlier_reading_changes_what_is_heard(speech_models, spoken, monkeypatch):
    sound = np.frombuffer(b"".join(read_sound(spoken[0])), "<i2")
    shipped = recogniser.Recogniser()
    alone = shipped(sound)
    partial, _ = shipped(np.pad(sound[: len(sound) // 2], (0, RATE // 2)))
    after_partial = shipped(sound)
    monkeypatch.setattr(recogniser, "lean_decoder", lambda published: published)
    text, confidence = recogniser.Recogniser()(sound)
    assert 0 < len(partial) < len(text)
    assert [alone, after_partial] == [(text, pytest.approx(confidence, abs=0.03))] * 2
