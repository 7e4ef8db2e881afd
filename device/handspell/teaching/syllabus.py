"""Picks the words to practise: first those that show every letter, then those with what this person gets wrong."""

import random
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from handspell.profiles.record import Practised, tallies
from handspell.spelling.classifier import Classifier
from handspell.teaching.labels import alphabet, shown
from handspell.teaching.marking import skills_in

_WORDS = Path(__file__).parents[1] / "assets" / "practice.txt"
_MADE_UP = 30
_BENEFIT = 0.4  # the need of a skill that has never been tried; one that is always missed has 1
_SATED = 0.6  # what is left of a skill's need after a word with it, so that one weakness does not fill a practice
_WEAK, _WEAKEST_NAMED = 0.25, 5


def words_for(base: Classifier, chance: random.Random) -> list[str]:
    """For another alphabet there is no word list, so its letters are strung together."""
    if base.asl:
        words = _WORDS.read_text("utf-8").split() + [str(chance.randrange(300, 10_000)) for _ in range(_MADE_UP)]
    else:
        letters = alphabet(base.labels)
        words = ["".join(chance.sample(letters, min(len(letters), 4))) for _ in range(4 * _MADE_UP)]
    return chance.sample(words, len(words))


def next_word(words: Sequence[str], done: Collection[str], practices: Sequence[Practised]) -> str:
    """`done` are this practice's words so far, and the last of `practices` is how they went."""
    tried, missed = tallies(practices)
    had = Counter(skill for word in done for skill in set(skills_in(word)))

    def need(skill: str) -> float:
        return (missed.get(skill, 0) + _BENEFIT) / (tried.get(skill, 0) + 1) * _SATED ** had[skill] ** 0.5

    fresh = [word for word in words if word not in done] or words
    return max(fresh, key=lambda word: sum(map(need, sorted(set(skills_in(word))))) / (len(word) + 2) ** 0.7)


def weak_skills(practices: Sequence[Practised]) -> list[str]:
    """As they are shown, the weakest first."""
    tried, missed = tallies(practices)
    shares = {skill: count / (tried.get(skill, 0) + 0.5) for skill, count in missed.items()}
    weak = sorted((skill for skill in shares if shares[skill] > _WEAK), key=lambda skill: -shares[skill])
    return [shown(skill) for skill in weak[:_WEAKEST_NAMED]]
