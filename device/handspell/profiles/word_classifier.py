"""A classifier that knows how one person forms their letters within words.

It is a kernel logistic regression on top of another classifier's answers. So it learns most from a letter that was
misread, little from one that was clear already, and nothing for a hand that is like none that it was shown.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from handspell.profiles.distance import ShapeMetric
from handspell.profiles.words import WordTake
from handspell.spelling.classifier import Classifier, JudgedHand, log_softmax
from handspell.spelling.invariance import both_hands
from handspell.vision.hand import Hand

_WIDTH = 2.0  # a distance, as in distance.py
_VARIANCE = 60.0  # of the change in a logit, before anything is known
_FORMS_A_LETTER = 12
_DIMENSIONS = 48
_ROUNDS, _MOMENTUM, _CURVATURE = 60, 0.85, 0.3
_LEAST_CHANCE = 1e-4


def newest_forms(words: Sequence[WordTake], labels: Sequence[str]) -> dict[str, list[list[JudgedHand]]]:
    """The frames of each letter's last few forms, so that the cost of a frame has a limit."""
    forms: dict[str, list[list[JudgedHand]]] = defaultdict(list)
    for word in reversed(words):
        for form in word.forms:
            if form.label in labels and len(forms[form.label]) < _FORMS_A_LETTER:
                forms[form.label].append([word.hand(frame) for frame in form.frames])
    return forms


class WordClassifier(Classifier):
    def __init__(self, inner: Classifier, forms: dict[str, list[list[JudgedHand]]]) -> None:
        self._inner, self._base = inner, inner.base
        self.asl, self.trained_on, self.network, self.labels = inner.asl, inner.trained_on, inner.network, inner.labels
        rows = [
            (hand, self.labels.index(label), 1 / len(frames))
            for label, own in forms.items()
            for frames in own
            for hand in frames
        ]
        hands, classes, shares = zip(*rows, strict=True)
        points, beliefs = np.array([h.points for h in hands]), np.array([inner.log_probabilities(h) for h in hands])
        misread = {self.labels[right] for right, read in zip(classes, beliefs.argmax(1), strict=True) if right != read}
        self.taught = sorted({*inner.taught, *misread})

        self._metric = ShapeMetric(points)
        places = self._metric.embed(both_hands(points))
        self._centre = places.mean(0)
        places -= self._centre
        self._axes = np.ascontiguousarray(np.linalg.eigh(places.T @ places)[1][:, -_DIMENSIONS:])
        self._places = places @ self._axes
        self._squares = (self._places**2).sum(1)
        own = slice(len(hands))
        kernel = _kernel(self._squares[own, None] - 2 * self._places[own] @ self._places.T + self._squares)
        self._pulls = _fitted(kernel, beliefs, np.eye(len(self.labels), dtype=np.float32)[list(classes)], shares)

    @property
    def base(self) -> Classifier:
        return self._base

    def log_probabilities(self, hand: Hand) -> np.ndarray:
        # Not matrix products, which would wake BLAS's threads for every frame.
        place = self._metric.embed(hand.points) - self._centre
        products = np.einsum("ij,j->i", self._places, np.einsum("i,ij->j", place, self._axes))
        change = np.einsum("i,ij->j", _kernel(self._squares - 2 * products + place @ place), self._pulls)
        # No surer than the base model ever is, or one stray frame would outweigh a whole hold.
        chances = np.exp(log_softmax(self._inner.log_probabilities(hand) + change)) + _LEAST_CHANCE
        result: np.ndarray = np.log(chances / chances.sum(), dtype=np.float32)
        return result


def _kernel(squares: np.ndarray) -> np.ndarray:
    """From the squared distances to each frame, and then to each one's mirror image."""
    nearness = _VARIANCE * np.exp(squares / (-2 * _WIDTH**2), dtype=np.float32)
    half = squares.shape[-1] // 2
    result: np.ndarray = nearness[..., :half] + nearness[..., half:]
    return result


def _fitted(kernel: np.ndarray, beliefs: np.ndarray, wanted: np.ndarray, shares: Sequence[float]) -> np.ndarray:
    """Each frame's pull on each logit. At the optimum, that is what is still wrong with the frame's own chances."""
    weights = np.array(shares, np.float32)[:, None]
    rates = 1 / (1 + _CURVATURE * kernel @ weights)
    pulls = speed = np.zeros_like(wanted)
    for _ in range(_ROUNDS):
        ahead = pulls + _MOMENTUM * speed
        moved = ahead + rates * (weights * (wanted - np.exp(log_softmax(beliefs + kernel @ ahead))) - ahead)
        pulls, speed = moved, moved - pulls
    return pulls
