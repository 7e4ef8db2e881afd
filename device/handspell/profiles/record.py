"""How a person did in their practices: counts, and no words."""

from collections.abc import Sequence
from dataclasses import dataclass

DOUBLES, NUMBERS = "doubles", "numbers"
MAX_PRACTICES = 200
_FADING = 0.6  # what a practice counts for, beside the one after it


@dataclass(frozen=True)
class Practised:
    day: str  # as 2027-01-31
    characters: int
    errors: int
    pace: float | None  # letters a second
    # By skill, which is a letter, DOUBLES or NUMBERS.
    tried: dict[str, int]
    missed: dict[str, int]

    @property
    def accuracy(self) -> float:
        return max(1 - self.errors / max(self.characters, 1), 0.0)


def tallies(practices: Sequence[Practised]) -> tuple[dict[str, float], dict[str, float]]:
    """How often each skill was tried and missed, lately."""
    totals: tuple[dict[str, float], dict[str, float]] = ({}, {})
    for age, practice in enumerate(reversed(practices)):
        for total, counts in zip(totals, (practice.tried, practice.missed), strict=True):
            for skill, count in counts.items():
                total[skill] = total.get(skill, 0) + count * _FADING**age
    return totals
