"""Reads one still letter, or digit, from a photo."""

from dataclasses import dataclass

import numpy as np

from handspell.spelling.classifier import DIGIT_SHAPES, LETTER_LIKE, NO_LETTER, Classifier
from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.model import ModelPath
from handspell.vision.region import checked_picture
from handspell.vision.still import find_hand, photo_finder


@dataclass(frozen=True)
class PhotoReading:
    text: str  # empty if there is no hand, or it makes no letter
    confidence: float
    hand: Hand | None


class PhotoReader:
    def __init__(self, model: ModelPath | None = None) -> None:
        self.finder, self.scout = photo_finder(), HandFinder()
        self.classifier = Classifier(model)

    def read(self, rgb: np.ndarray, digits: bool = False) -> PhotoReading:
        return name_shape(self.classifier, self.look(rgb), digits)

    def look(self, rgb: np.ndarray) -> list[Hand]:
        return find_hand(checked_picture(rgb), self.finder, self.scout)


def name_shape(classifier: Classifier, looks: list[Hand], digits: bool = False) -> PhotoReading:
    if not looks:
        return PhotoReading("", 0.0, None)
    chances = np.exp(np.mean([classifier.log_probabilities(hand) for hand in looks], 0))
    digit_of = {shape: digit for digit, shape in (DIGIT_SHAPES | LETTER_LIKE).items()}
    votes: dict[str, float] = {}
    for label, chance in zip(classifier.labels, (chances / chances.sum()).tolist(), strict=True):
        text = (digit_of if digits else LETTER_LIKE).get(label, label)
        text = text if text.isdigit() == digits else ""
        text = "" if label == NO_LETTER else text if classifier.asl else label
        votes[text] = votes.get(text, 0.0) + chance
    best = max(votes, key=votes.__getitem__)
    return PhotoReading(best, votes[best], looks[0])
