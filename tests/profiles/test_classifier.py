"""A taught letter beside an untaught one."""

from unittest.mock import Mock

import numpy as np
import pytest
from rendered_hand import POSES, joint_pixels

from handspell.profiles.classifier import personalised
from handspell.profiles.distance import ShapeMetric
from handspell.profiles.profile import LetterTake
from handspell.spelling.classifier import Classifier
from handspell.vision.hand import Hand

LABELS = ["1", "d", "none", "x"]
TAKE = joint_pixels(POSES["x"], (640, 480), False)


def hand_at(distance):
    """On the way from the taught X to a D."""
    hands = np.linspace(TAKE, joint_pixels(POSES["d"], (640, 480), False), 100)
    places = ShapeMetric(TAKE[None]).embed(hands)
    return Hand(hands[np.abs(np.linalg.norm(places - places[0], axis=1) - distance).argmin()])


@pytest.mark.parametrize("read_as", ["d", "1"])
def test_a_take_that_is_misread_claims_only_the_hands_that_are_as_near_as_another_take(read_as):
    base = Mock(spec=Classifier, labels=LABELS, asl=True, trained_on=[], network=None)
    base.base = base
    base.log_probabilities.return_value = np.log([0.97 if label == read_as else 0.01 for label in LABELS])
    taught = personalised(base, [LetterTake("x", TAKE[None])])
    assert [LABELS[taught.log_probabilities(hand_at(far)).argmax()] for far in (1, 1.5)] == ["x", read_as]
