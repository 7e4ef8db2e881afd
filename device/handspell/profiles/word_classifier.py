"""A classifier that knows how one person forms their letters within words.

It is a kernel logistic regression on top of another classifier's answers. So it learns most from a letter that was
misread, little from one that was clear already, and nothing for a hand that is like none that it was shown.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from handspell.profiles.distance import ShapeMetric
from handspell.profiles.words import WordTake
from handspell.spelling.classifier import Classifier, JudgedHand, log_softmax
from handspell.spelling.invariance import both_hands
from handspell.vision.hand import Hand

_WIDTH = 2.0  # a distance, as in distance.py
_VARIANCE = 120.0  # of the change in a logit, before anything is known
_CLEAR = 0.97  # the chance that a form is raised to. To ask for more would only take from the letters near it.
_REACH_INTO_UNTAUGHT, _SOFTNESS = 1.4, 0.17  # distances, for a letter that was neither shown nor mistaken for one
_MOST_FORMS, _FORMS_A_LETTER = 400, 12  # A letter may have so many beyond the most.
_DIMENSIONS = 48
_ROUNDS, _MOMENTUM, _CURVATURE = 100, 0.85, 0.3


def newest_forms(words: Sequence[WordTake], labels: Sequence[str]) -> dict[str, list[list[JudgedHand]]]:
    """The frames of each. Only a profile of very long words loses any, so that the cost of a frame has a limit."""
    forms: dict[str, list[list[JudgedHand]]] = defaultdict(list)
    newest = ((word, form) for word in reversed(words) for form in word.forms if form.label in labels)
    for count, (word, form) in enumerate(newest):
        if count < _MOST_FORMS or len(forms[form.label]) < _FORMS_A_LETTER:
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
        mistakes = [(right, read) for right, read in zip(classes, beliefs.argmax(1), strict=True) if right != read]
        self.taught = sorted({*inner.taught, *(self.labels[right] for right, _ in mistakes)})
        self._spared = ~np.isin(self.labels, [*forms, *(self.labels[read] for _, read in mistakes)])

        self._metric = ShapeMetric(points)
        places = self._metric.embed(both_hands(points))
        self._centre = places.mean(0)
        places -= self._centre
        self._axes = np.ascontiguousarray(np.linalg.eigh(places.T @ places)[1][:, -_DIMENSIONS:])
        self._places = places @ self._axes
        self._squares = (self._places**2).sum(1)
        own = slice(len(hands))
        kernel = _kernel(self._squares[own, None] - 2 * self._places[own] @ self._places.T + self._squares)
        self._pulls = _fitted(kernel, beliefs, _wanted(beliefs, classes), shares)

    @property
    def base(self) -> Classifier:
        return self._base

    def log_probabilities(self, hand: Hand) -> np.ndarray:
        # Not matrix products, which would wake BLAS's threads for every frame.
        place = self._metric.embed(hand.points) - self._centre
        products = np.einsum("ij,j->i", self._places, np.einsum("i,ij->j", place, self._axes))
        squares = self._squares - 2 * products + place @ place
        change = np.einsum("i,ij->j", _kernel(squares), self._pulls)
        far = (1 + math.tanh((math.sqrt(max(squares.min(), 0)) - _REACH_INTO_UNTAUGHT) / (2 * _SOFTNESS))) / 2
        before = self._inner.log_probabilities(hand)
        after = log_softmax(before + change)
        return log_softmax(after + far * self._spared * np.maximum(before - after, 0))


def _kernel(squares: np.ndarray) -> np.ndarray:
    """From the squared distances to each frame, and then to each one's mirror image."""
    nearness = _VARIANCE * np.exp(squares / (-2 * _WIDTH**2), dtype=np.float32)
    half = squares.shape[-1] // 2
    result: np.ndarray = nearness[..., :half] + nearness[..., half:]
    return result


def _wanted(beliefs: np.ndarray, classes: Sequence[int]) -> np.ndarray:
    chances, right = np.exp(beliefs), np.eye(beliefs.shape[1], dtype=np.float32)[list(classes)]
    doubt = (chances * (1 - right)).sum(1, keepdims=True)
    # What stays of the doubt. None does in a form that was misread, or the next one like it would be unsure.
    kept = (1 - _CLEAR) / np.maximum(doubt, 1 - _CLEAR) * (doubt < 0.5)
    result: np.ndarray = right + (chances - right) * kept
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
