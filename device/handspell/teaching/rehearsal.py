"""Reads a person's takes again, as the box would with some profile."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from handspell.clips.replay import replay
from handspell.events import Word
from handspell.profiles.classifier import opinion, personalised
from handspell.profiles.distance import shape_of
from handspell.profiles.profile import LetterTake, Profile
from handspell.profiles.words import WordTake
from handspell.spelling.alignment import Alignment, align
from handspell.spelling.classifier import Classifier
from handspell.spelling.decoder import GONE_SECONDS, Step
from handspell.spelling.features import states_of
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller

type Take = WordTake | LetterTake


class Errors(NamedTuple):
    characters: int  # in what would be said. An unsure word counts as unread.
    is_wrong_word: bool


class Rehearsal:
    """Use it from one thread, with a classifier that no other thread runs."""

    def __init__(self, profile: Profile, base: Classifier, language: Language | None) -> None:
        self.classifier = personalised(base, profile.letters, profile.words)
        self._speller = Speller(self.classifier, language)
        self._speller.use_habits(profile.habits)
        self._errors: dict[Take, Errors] = {}

    def errors(self, take: Take) -> Errors:
        if take not in self._errors:
            self._errors[take] = self._misspelled(take) if isinstance(take, WordTake) else self._misread(take)
        return self._errors[take]

    def spoiled(self, takes: Sequence[Take], before: "Rehearsal") -> list[Take]:
        """Those that are read worse than they were, by either measure."""
        faulty = (take for take in takes if any(self.errors(take)))
        return [take for take in faulty if any(map(operator.gt, self.errors(take), before.errors(take)))]

    def shapes_in(self, word: WordTake) -> list[str]:
        """What each of its letters looks like, which is much quicker to tell than what the word is read as."""
        hands = (word.hand(form.frames[len(form.frames) // 2]) for form in word.forms)
        return [self.classifier.labels[self.classifier.log_probabilities(hand).argmax()] for hand in hands]

    def aligned(self, word: WordTake) -> Alignment:
        return align(word.text, self._steps(word), self.classifier.labels, self.classifier.asl)

    def read(self, word: WordTake) -> list[Word]:
        """The unsure ones too."""
        self._speller.digits = word.text.isdigit()
        return [event for event in replay(self._speller, word.track()) if isinstance(event, Word)]

    def _misspelled(self, word: WordTake) -> Errors:
        from rapidfuzz.distance import Levenshtein

        said = "".join(each.text for each in self.read(word) if each.kind == "word")
        return Errors(Levenshtein.distance(word.text, said), said not in ("", word.text))

    def _misread(self, take: LetterTake) -> Errors:
        wrong = self.classifier.labels[opinion(self.classifier, take.points).argmax()] != shape_of(take)
        return Errors(int(wrong), wrong)

    def _steps(self, word: WordTake) -> list[Step]:
        """Of the whole take, wherever the speller would have ended a word."""
        decoder = self._speller.decoder
        decoder.digits = word.text.isdigit() and self.classifier.asl
        decoder.restart(self.classifier)
        steps: list[Step] = []
        last, last_seen = None, 0.0
        for hand, seconds in word.track():
            if hand and hand is not last:
                last, state, chances = hand, states_of(hand.points), np.exp(self.classifier.log_probabilities(hand))
            last_seen = seconds if hand else last_seen
            if last and seconds - last_seen <= GONE_SECONDS:
                steps += decoder.add(seconds, state, chances, seen=hand is not None)
        steps += decoder.leaving() if word.seen[-1] else []
        return decoder.reviewed(steps) if steps else []
