"""How one person's spelling differs from a stranger's, apart from the shapes of their letters."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handspell.spelling.alignment import Alignment
from handspell.spelling.numerals import Shapes
from handspell.spelling.weights import Weights
from handspell.spelling.wording import Expected, Wording

MOST_BONUS = 4.0
_BONUSES = np.linspace(-MOST_BONUS, MOST_BONUS, 161)
_LETTER_SPREAD, _DOUBLE_SPREAD = 0.4, 1.0  # nats, by which one lesson is expected to move each bonus
_HOPELESS = 8.0  # nats. No bonus would mend such an error, so it has no pull.
_WORDS_FOR_A_NEW_PACE = 5


@dataclass(frozen=True)
class Habits:
    pace: float | None = None  # seconds from one letter to the next
    letter: float = 0.0  # added to the weights' own: more for someone whose letters flit by, less if they linger
    double: float = 0.0  # likewise: more for someone who barely marks a double, less if their hand wobbles

    def applied_to(self, weights: Weights) -> Weights:
        return replace(weights, letter=weights.letter + self.letter, double=weights.double + self.double - self.letter)

    def updated(self, alignments: Sequence[Alignment], wording: Wording) -> "Habits":
        """The bonuses under which these words best beat their rivals. `wording` has no habits in it."""

        def prior(shapes: Shapes) -> float:
            return wording.readings(shapes, Expected.ANYTHING, True)[0][0]

        contests: dict[bool, list[tuple[float, int]]] = {False: [], True: []}
        for each in alignments:
            for rival in () if each.text.isdigit() else each.rivals:
                odds = rival.odds + prior(rival.shapes) - prior(each.shapes_meant)
                contests[rival.is_double].append((odds, len(rival.shapes) - len(each.shapes_meant)))
        letter = _bonus(self.letter, _LETTER_SPREAD, contests[False])
        double = _bonus(self.double, _DOUBLE_SPREAD, contests[True])
        pace = self.pace
        if paces := [each.pace for each in alignments if each.pace]:
            share = min(len(paces) / _WORDS_FOR_A_NEW_PACE, 1) if pace else 1
            pace = share * statistics.median(paces) + (1 - share) * (pace or 0)
        return Habits(pace, letter, double)


def _bonus(before: float, spread: float, contests: Sequence[tuple[float, int]]) -> float:
    """The likeliest, with a prior about the last. A contest is a rival's log odds, and how many more signs it has."""
    odds, more = np.reshape(contests, (-1, 2, 1)).swapaxes(0, 1)
    wrongness = odds + more * _BONUSES
    surprise = np.logaddexp(0, np.minimum(wrongness, _HOPELESS)).sum(0) + (_BONUSES - before) ** 2 / (2 * spread**2)
    return round(float(_BONUSES[surprise.argmin()]), 2)
