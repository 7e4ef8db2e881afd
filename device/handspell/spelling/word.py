"""One word in the making: its likeliest readings, what to show of it, and how sure it is."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise

import numpy as np

from handspell.events import Letter
from handspell.spelling.beam import Beam, Hypothesis, pooled
from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.decoder import (
    BLANK,
    IN_WORD,
    LEAST_CHANCE,
    NOT_SPELLING,
    TAP_AGES,
    TOKENS,
    Decoder,
    Step,
    Verdict,
)
from handspell.spelling.holds import Hold, Holds
from handspell.spelling.numerals import Shapes
from handspell.spelling.retiming import PLAYINGS, as_made, played_again
from handspell.spelling.ticks import STEP
from handspell.spelling.weights import Evidence
from handspell.spelling.wording import Expected, Wording

_OVER = 0.07  # the chance of being in a word, below which it has ended
_LEAST_SPELLED, _HOPELESS = 0.5, 0.1  # the chance of spelling that a word needs, and that is worth reading again
_DUE_SECONDS = 0.4  # after a hold, by which the decoder has given its letter if it was one
# A last letter that is held for so many times the signer's pace ends the word. A first is held while they think,
# and the slowest signer, in slow motion, takes 13 s over it.
_LONG_HOLD_PACES, _LONG_HOLD_SECONDS = 3.0, (1.0, 14.0)
_RESUME_SECONDS = 1.0  # that a doubtful word, or one that a sign has edited, waits for its next letter
_MOST_STEPS = round(120 / STEP)
_ALTERNATIVES = 4
_SHORT_NUMBER = 4  # digits. The confidence is fitted on no longer one, so those get no benefit of the doubt.
# Of the best reading's chance, that the same shapes' other text needs: to come first, and to make the word unsure.
_LIKELY_RIVAL, _FITTING_RIVAL = 0.05, 1 / 3


@dataclass(frozen=True)
class Reading:
    letters: tuple[Letter, ...]
    alternatives: tuple[str, ...]
    spelled: float  # the chance that the hand was spelling at all
    evidence: Evidence
    both_fit: bool  # letters and digits
    source: Hypothesis
    hypotheses: list[Hypothesis]

    @property
    def text(self) -> str:
        return "".join(letter.text for letter in self.letters)


class WordInProgress:
    def __init__(
        self, labels: list[str], wording: Wording, expected: Expected, pace: float | None, held: Hold | None = None
    ) -> None:
        """`pace` is that of the word before. `held` ended it, and is no part of this one however long it lasts."""
        self.holds = Holds(held)
        self.expected = expected
        self._labels, self._wording, self._earlier_pace = labels, wording, pace
        prior = partial(wording.prior, expected=expected)
        before = (labels[held.label],) if held and labels[held.label] != NO_LETTER else ()
        self._beam = Beam(labels, prior, before)
        self._steps: list[Step] = []
        self._begun = False
        self._used = held  # a hold whose letter is not wanted
        # What stood after the last edit, which the second pass takes as it is.
        self._edited, self._edited_at, self._spelled_before_edit = Hypothesis((), 0.0, ()), -math.inf, 0.0
        self._open_until = -math.inf

    def add(self, step: Step, decoder: Decoder) -> None:
        self.holds.add(step)
        if (taps := self.holds.evened(step.time - TAP_AGES, step.taps)) is not step.taps:
            step = decoder.with_taps(step, taps)
        self._steps.append(step)
        self._search(step)
        self._begun |= step.phases[IN_WORD] > 0.5 or bool(self._beam.best.shapes)
        if not self._begun and len(self._steps) > _RESUME_SECONDS / STEP:
            del self._steps[0], self.holds.all[:-2]
            self._beam.keep(self._edited)

    @property
    def is_over(self) -> bool:
        step = self._steps[-1]
        if step.phases[IN_WORD] >= _OVER or not self._begun or step.time < self._open_until:
            return len(self._steps) >= _MOST_STEPS
        # A first letter may look like the start of a sign, until a second one follows it.
        return self.spelled > 0.5 or step.time > max(self._beam.best.times[-1:], default=-math.inf) + _RESUME_SECONDS

    @property
    def is_held_long(self) -> bool:
        hold = self.holds.current
        if not hold or hold is self._used or hold.end - hold.start < _LONG_HOLD_SECONDS[0]:
            return False
        pace = self.pace or self._earlier_pace
        if not self.pace and pace:
            pace *= 2
        return hold.end - hold.start > (_LONG_HOLD_PACES * pace if pace else _LONG_HOLD_SECONDS[1])

    @property
    def pace(self) -> float | None:
        """Seconds from one letter to the next."""
        holds = ((self.holds.nearest(time), time) for time in self._so_far().times)
        starts = sorted({hold.since if hold else time - STEP / 2 for hold, time in holds})
        return statistics.median(b - a for a, b in pairwise(starts)) if len(starts) > 1 else None

    @property
    def letter_holds(self) -> list[Hold]:
        return [hold for hold in self.holds.all if hold is not self._used and self._labels[hold.label] != NO_LETTER]

    @property
    def text(self) -> str:
        _, texts = self._wording.readings(self._so_far().shapes, self.expected, False)[0]
        return "".join(filter(self._may_come_out, texts))

    @property
    def spelled(self) -> float:
        """The chance that this is spelling at all."""
        return max(1 - self._steps[-1].phases[NOT_SPELLING] if self._steps else 0.0, self._spelled_before_edit)

    def delete_letter(self) -> None:
        self._edit(len(self._so_far().shapes) - 1)
        self._used = self.holds.all[-1] if self.holds.all else None

    def forget(self, since: float) -> None:
        """Drops what was made after a time, because it was a sign. The word stays open."""
        self._edit(sum(self._span(time)[1] <= since or time <= since for time in self._so_far().times))
        self._open_until = self._edited_at + _RESUME_SECONDS
        self.holds.all, self.holds.current = [hold for hold in self.holds.all if hold.end <= since], None
        for last in self._steps[-1:]:  # The hand has yet to leave the sign's shape.
            self._used = Hold(last.time, last.time, 1, last.chances, last.time)

    def reading(self, decoder: Decoder) -> Reading | None:
        """Ends the word, and reads it again as a whole. None if it was no spelling."""
        if not self._begun:
            return None
        steps = [step for step in self._steps if step.time > self._edited_at]
        verdicts = [as_made(steps, self.holds, decoder) if steps else []]
        if steps and self._spelled_in(verdicts[0]) > _HOPELESS:
            verdicts += [played_again(steps, self.holds, playing, decoder) for playing in PLAYINGS]
        spelled = statistics.fmean(map(self._spelled_in, verdicts))
        hypotheses, weights = pooled(list(map(self._searched, verdicts))), self._wording.weights
        weighed = [each._replace(score=each.score + weights.haste * each.haste) for each in hypotheses]
        (score, text, best, texts), *others = self._ranked(weighed)
        if not text or not self._may_come_out(text) or spelled < _LEAST_SPELLED:
            return None
        letters_of = partial(self._letters, list(chain(self._steps, *verdicts)))  # Only the steps go back past an edit.
        letters = tuple(chain(*map(letters_of, texts, best.shapes, best.times)))
        evidence = Evidence(
            -math.log(LEAST_CHANCE + sum(math.exp(other[0] - score) for other in others)),
            max(each.score for each in hypotheses if each.shapes == best.shapes),
            statistics.fmean(math.log(letter.confidence + LEAST_CHANCE) for letter in letters),
            float(text.isdigit() and len(text) <= _SHORT_NUMBER),
            math.log(len(best.shapes)),
            math.log1p(self._wording.recognition(text)),
            float(self._wording.is_literal),
        )
        # The same shapes, taken for digits or for letters, come first.
        others.sort(key=lambda other: other[2].shapes != best.shapes or other[0] < score + math.log(_LIKELY_RIVAL))
        alternatives = tuple(other[1] for other in others if other[1] and self._may_come_out(other[1]))
        # Only the language model parts those, so its weight against the decoder is taken out again.
        fitting = (
            other[2] is best and other[0] > score + weights.language * math.log(_FITTING_RIVAL) for other in others
        )
        both_fit = not text.isdigit() and any(fitting)  # A whole number is not doubted for a code such as 7v.
        return Reading(letters, alternatives[:_ALTERNATIVES], spelled, evidence, both_fit, best, hypotheses)

    def _spelled_in(self, verdicts: Sequence[Verdict]) -> float:
        """The chance of spelling, where the letters were given."""
        given = np.array([1 - math.exp(each.emission[BLANK]) for each in verdicts])
        spelled = given @ [1 - each.phases[NOT_SPELLING] for each in verdicts] / (given.sum() + LEAST_CHANCE)
        return max(float(spelled), self._spelled_before_edit * bool(self._edited.shapes))

    def _searched(self, verdicts: Sequence[Verdict]) -> list[Hypothesis]:
        self._beam.keep(self._edited)
        for each in verdicts:
            self._search(each)
        return self._beam.hypotheses()

    def _ranked(self, hypotheses: list[Hypothesis]) -> list[tuple[float, str, Hypothesis, Shapes]]:
        """Each text with its score and its likeliest source. A number can be signed in more ways than one."""
        readings = (
            (each.score + prior, "".join(texts), each, texts)
            for each in hypotheses
            for prior, texts in self._wording.readings(each.shapes, self.expected, True)
        )
        by_text: dict[str, tuple[float, str, Hypothesis, Shapes]] = {}
        for score, text, source, texts in sorted(readings, reverse=True):
            old = by_text.get(text)
            by_text[text] = (float(np.logaddexp(old[0], score)), *old[1:]) if old else (score, text, source, texts)
        return sorted(by_text.values(), reverse=True)

    def _may_come_out(self, text: str) -> bool:
        return text.isdigit() or self.expected is not Expected.ONLY_DIGITS

    def _search(self, step: Verdict) -> None:
        emission = step.emission
        if self._used and (step.time < self._used.end + _DUE_SECONDS or step.letter_time < self._used.end):
            emission, unwanted = emission.copy(), len(TOKENS) + np.flatnonzero(self._used.chances > 0.01)
            emission[BLANK] = np.logaddexp.reduce(emission[[BLANK, *unwanted]])
            emission[unwanted] = -np.inf
        self._beam.add(emission, step.time, step.letter_time)

    def _edit(self, kept: int) -> None:
        shapes, _, times = self._so_far()
        self._edited = Hypothesis(shapes[:kept], 0.0, times[:kept])
        self._edited_at = max((step.time for step in self._steps), default=-math.inf)
        self._spelled_before_edit = max((1 - step.phases[NOT_SPELLING] for step in self._steps), default=0.0)
        self._beam.keep(self._edited)

    def _so_far(self) -> Hypothesis:
        """The best reading, and after it the shapes that are being held, on trust."""
        shapes, score, times = self._beam.best
        for hold in self.holds.all[-2:]:
            due = bool(self._steps) and self._steps[-1].time < hold.end + _DUE_SECONDS
            new = hold.start > max(times[-1:], default=-math.inf) and not (self._used and hold.end <= self._used.end)
            if due and new and (shape := self._labels[hold.label]) not in (NO_LETTER, *shapes[-1:]):
                shapes, times = (*shapes, shape), (*times, hold.end)
        return Hypothesis(shapes, score, times)

    def _span(self, time: float) -> tuple[float, float]:
        hold = self.holds.nearest(time)
        return (hold.start, hold.end) if hold else (time - STEP / 2, time + STEP / 2)

    def _letters(self, verdicts: Sequence[Verdict], text: str, shape: str, time: float) -> list[Letter]:
        """One, or one for each digit of a number's sign."""
        start, end = self._span(time)

        def near[T: Verdict](steps: Sequence[T]) -> Sequence[T]:
            earliest, latest = min(start, time) - STEP, max(end, time) + STEP
            return [step for step in steps if earliest <= step.time <= latest] or steps[-1:]

        if shape in self._labels:
            confidence = max(float(step.chances[self._labels.index(shape)]) for step in near(self._steps))
        else:
            confidence = math.exp(max(each.emission[TOKENS.index(shape)] for each in near(verdicts)))
        return [Letter(each, start, end, confidence) for each in (text if text.isdigit() else [text])]
