"""The numbers that weigh the decoder against the language model, and turn their scores into a chance."""

import io
import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from handspell.vision.model import MODELS, read_model

VERSION = 4


class Evidence(NamedTuple):
    """What tells whether a word that was spelled was read rightly."""

    lead: float  # log odds of this reading against all the others
    likelihood: float  # the log probability of its shapes, over all the readings of the word
    clarity: float  # the mean log probability that the classifier gave each letter
    digits: float  # 1 if it is a short number
    length: float  # the log of it. A long word has more rivals, each of which takes from its lead.
    recognition: float  # above 0 for a word, a name or a compound that the language model knows
    literal: float  # 1 with no language model, when not being recognised says nothing against it


@dataclass(frozen=True)
class Weights:
    """Fitted by the recipe in models/recipes/build_weights.py."""

    # The decoder learned beside a weaker classifier than the shipped one, and so trusts its own view too much.
    classifier: float
    favour: float
    language: float
    letter: float  # for each letter of a reading
    double: float  # for each letter that repeats the last
    haste: float  # of a finished word
    evidence: tuple[float, ...]  # of a logistic regression: one for each kind of Evidence, then the intercept
    threshold: float  # the least confidence of a word that is said

    def confidence(self, evidence: Evidence, odds: float = 1.0) -> float:
        """The odds that the evidence gives are multiplied by `odds`."""
        chance = (1 + math.tanh(float(np.dot(self.evidence, [*evidence, 1])) / 2)) / 2
        return chance * odds / (chance * odds + 1 - chance) if odds else 0.0


def shipped_weights() -> Weights:
    with np.load(io.BytesIO(read_model(MODELS / "weights.npz", VERSION).content)) as saved:
        return Weights(**{name: values.tolist() for name, values in saved.items()})
