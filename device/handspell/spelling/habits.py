"""How one person's spelling differs from a stranger's, apart from the shapes of their letters."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handspell.spelling.alignment import Alignment
from handspell.spelling.weights import Weights

MOST_BONUS = 4.0
_BONUSES = np.linspace(-MOST_BONUS, MOST_BONUS, 161)
_SPREAD = 1.0  # nats, by which one lesson is expected to move a bonus
_HOPELESS = 8.0  # nats. No bonus would mend such an error, so it has no pull.
_WORDS_FOR_A_NEW_PACE = 5


@dataclass(frozen=True)
class Habits:
    pace: float | None = None  # seconds from one letter to the next
    letter: float = 0.0  # added to the weights' own: more for someone whose letters flit by, less if they linger
    double: float = 0.0  # likewise: more for someone who barely marks a double, less if their hand wobbles

    def applied_to(self, weights: Weights) -> Weights:
        return replace(weights, letter=weights.letter + self.letter, double=weights.double + self.double - self.letter)

    def updated(self, alignments: Sequence[Alignment], weights: Weights) -> "Habits":
        """The bonuses that best tell what these words held from what only seemed to be in them."""
        made = [each for alignment in alignments for each in alignment.made]
        letter = _bonus(
            self.letter,
            [each.odds + weights.letter for each in made if each.shape],
            [odds + weights.letter for each in alignments for odds in each.stray_letters],
        )
        double = _bonus(
            self.double,
            [each.odds + weights.letter + weights.double for each in made if each.is_again],
            [odds + weights.letter + weights.double for each in alignments for odds in each.stray_doubles],
        )
        pace = self.pace
        if paces := [each.pace for each in alignments if each.pace]:
            share = min(len(paces) / _WORDS_FOR_A_NEW_PACE, 1) if pace else 1
            pace = share * statistics.median(paces) + (1 - share) * (pace or 0)
        return Habits(pace, letter, double)


def _bonus(before: float, there: Sequence[float], not_there: Sequence[float]) -> float:
    """The likeliest intercept of a logistic regression on these log odds, with a prior about the last one."""
    wrongness = np.concatenate([-np.add.outer(there, _BONUSES), np.add.outer(not_there, _BONUSES)])
    surprise = np.logaddexp(0, np.minimum(wrongness, _HOPELESS)).sum(0) + (_BONUSES - before) ** 2 / (2 * _SPREAD**2)
    return round(float(_BONUSES[surprise.argmin()]), 2)
