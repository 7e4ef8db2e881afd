"""A classifier that knows one person's own forms.

The base model's belief in each label is shared out between that label and the taught letters, by how near the hand
is to each one's takes. A hand that is near no take is read as the base model reads it.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from handspell.labels import MOVING_LETTERS
from handspell.profiles.distance import ShapeMetric, shape_of
from handspell.profiles.profile import LetterTake
from handspell.profiles.word_classifier import WordClassifier, newest_forms
from handspell.profiles.words import WordTake
from handspell.spelling.classifier import LETTER_LIKE, NO_LETTER, Classifier
from handspell.spelling.invariance import both_hands
from handspell.vision.hand import Hand

# Distances, as in distance.py.
_REACH = 2.3  # beyond which a take has no say
_REACH_INTO_UNTAUGHT = 1.3  # the same against an untaught letter, which has no takes of its own to defend it
_CERTAIN = 0.6  # within which a take wins over an untaught label, whatever the base model makes of it
_SOFTNESS = 0.17
_BETWEEN_TAUGHT = 0.01  # the least claim of one taught letter on another, where the nearer takes can decide
_FRAMES_A_LETTER = 24
_OPINIONS_A_LETTER = 8
_LEAST_CHANCE = 1e-4


def personalised(classifier: Classifier, takes: Sequence[LetterTake], words: Sequence[WordTake] = ()) -> Classifier:
    """These takes replace any that `classifier` had been given. Words have the last say, as they are what is read."""
    base = classifier.base
    takes = [take for take in takes if not is_moving(take.label, base)]
    posed = PersonalClassifier(base, takes) if takes else base
    return WordClassifier(posed, forms) if (forms := newest_forms(words, posed.labels)) else posed


def is_moving(label: str, base: Classifier) -> bool:
    """A frame of J is an I, and a frame of Z is nearly a D. Another alphabet may hold them still."""
    return base.asl and label in MOVING_LETTERS


def opinion(classifier: Classifier, points: np.ndarray) -> np.ndarray:
    """The mean probability of each label, over some of these hands."""
    some = points[:: -(-len(points) // _OPINIONS_A_LETTER)]
    result: np.ndarray = np.exp([classifier.log_probabilities(Hand(hand)) for hand in some]).mean(0)
    return result


class PersonalClassifier(Classifier):
    def __init__(self, base: Classifier, takes: Sequence[LetterTake]) -> None:
        frames = _frames_by_letter(takes, base.asl)
        self._base, self.asl, self.trained_on, self.network = base, base.asl, base.trained_on, base.network
        self.labels = base.labels + [label for label in frames if label not in base.labels]
        self.taught = list(frames)
        self._taught = np.array([self.labels.index(label) for label in frames])
        self._metric = ShapeMetric(np.concatenate(list(frames.values())))
        self._places = self._metric.embed(np.concatenate([both_hands(points) for points in frames.values()]))
        self._squares = (self._places**2).sum(1)
        self._starts = np.cumsum([0, *(2 * len(points) for points in frames.values())])[:-1]

        # Rows are taught letters, and columns are the labels that they may take belief from.
        own = np.arange(len(self.labels)) == self._taught[:, None]
        read_as = np.full(own.shape, _LEAST_CHANCE)
        for row, points in zip(read_as, frames.values(), strict=True):
            row[: len(base.labels)] = opinion(base, both_hands(points))
        self._untaught = ~own.any(0)
        self._usual_margins = np.log(read_as / read_as[own][:, None])
        letters = [LETTER_LIKE.get(label, label) for label in self.labels]
        undefended = [letter not in (NO_LETTER, *frames) and not letter.isdigit() for letter in letters]
        wariness = np.where(self._untaught & undefended, np.exp((_REACH_INTO_UNTAUGHT - _REACH) / _SOFTNESS), 1)
        self._claims = read_as * wariness * ~own
        self._least_claims = np.where(self._untaught, np.exp((_CERTAIN - _REACH) / _SOFTNESS), _BETWEEN_TAUGHT) * ~own
        self._beliefs = np.full(len(self.labels), np.log(_LEAST_CHANCE))

    @property
    def base(self) -> Classifier:
        return self._base

    def log_probabilities(self, hand: Hand) -> np.ndarray:
        beliefs = self._beliefs
        beliefs[: len(self.base.labels)] = self.base.log_probabilities(hand)
        place = self._metric.embed(hand.points)
        squares = np.minimum.reduceat(self._squares - 2 * np.einsum("ij,j->i", self._places, place), self._starts)
        distances = np.sqrt(np.maximum(squares + place @ place, 0), dtype=np.float64)
        nearness = np.exp((_REACH - distances) / _SOFTNESS)

        # If a taught M was half taken for S, a hand that the base model is surer is an S is the person's real S.
        surer = np.maximum(beliefs - beliefs[self._taught, None] - self._usual_margins, 0) * self._untaught
        claims = nearness[:, None] * (self._claims * np.exp(-surer) + self._least_claims)
        kept = np.ones(len(beliefs))
        kept[self._taught] = np.maximum(nearness, 1)
        shares = np.exp(beliefs) / (kept + claims.sum(0))
        chances = shares * kept
        chances[self._taught] += claims @ shares
        # No surer than the base model ever is, or one stray frame would outweigh a whole hold.
        result: np.ndarray = np.log(chances + _LEAST_CHANCE, dtype=np.float32) - np.log(
            chances.sum() + _LEAST_CHANCE * len(chances), dtype=np.float32
        )
        return result


def _frames_by_letter(takes: Sequence[LetterTake], asl: bool) -> dict[str, np.ndarray]:
    """A frame from each take in turn, newest first, so that the cost of a frame has a limit."""
    groups = defaultdict(list)
    for take in reversed(takes):
        groups[shape_of(take) if asl else take.label].append(take.points)
    return {
        shape: np.array([hand for turn in zip_longest(*group) for hand in turn if hand is not None][:_FRAMES_A_LETTER])
        for shape, group in groups.items()
    }
