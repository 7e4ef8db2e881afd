"""CTC beam search over the decoder's steps, with the language model inside it."""

import math
import statistics
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from handspell.spelling.decoder import AGAIN, BLANK, TOKENS, WIPE
from handspell.spelling.numerals import Shapes
from handspell.spelling.ticks import TICK

_WIDTH = 24
_LEAST_EMISSION = math.log(3e-4)  # An unlikelier token is not tried, so no word list can bring it in.
_MARGIN = 12.0  # below the best score, at which a hypothesis is dropped
_SAME_SECONDS, _NEGLIGIBLE = 0.4, 5.0
_REACH = 8.0  # the same before the language model is asked of a new letter, which is most of the search's cost


class Hypothesis(NamedTuple):
    shapes: Shapes
    score: float  # the log probability of the likeliest way to these shapes, with those that are like it
    times: tuple[float, ...]  # when each was made

    @property
    def haste(self) -> float:
        """How much sooner some shapes follow than most do, as when a passing shape is taken for a letter."""
        changes = [time for n, time in enumerate(self.times) if not n or self.shapes[n] != self.shapes[n - 1]]
        gaps = [math.log(max(later - earlier, TICK)) for earlier, later in pairwise(changes)]
        usual = statistics.median(gaps) if gaps else 0.0
        return sum(min(gap - usual, 0.0) ** 2 for gap in gaps)


class Beam:
    def __init__(self, labels: list[str], prior: Callable[[Shapes], float], before: Shapes = ()) -> None:
        """`prior` scores the start of a word. `before` ended the last word, and is what a first "again" repeats."""
        self._tokens, self._prior, self._before = [*TOKENS, *labels], prior, before
        self.keep(Hypothesis((), 0.0, ()))

    def keep(self, hypothesis: Hypothesis) -> None:
        """Drops all the others."""
        self._paths = {(hypothesis.shapes, BLANK): hypothesis}
        self._priors = {hypothesis.shapes: self._prior(hypothesis.shapes)}
        self._best: Hypothesis | None = hypothesis
        self._settled = True

    @property
    def best(self) -> Hypothesis:
        self._best = self._best or max(self.hypotheses(), key=lambda each: each.score + self._priors[each.shapes])
        return self._best

    def add(self, emission: np.ndarray, time: float, letter_time: float) -> None:
        tokens = np.flatnonzero(emission > _LEAST_EMISSION).tolist()
        only_blank = tokens == [BLANK]
        if only_blank and self._settled:
            return
        scores, priors = emission.tolist(), self._priors
        paths: dict[tuple[Shapes, int], Hypothesis] = {}
        totals = [old.score + priors[old.shapes] for old in self._paths.values()]
        least = max(totals) + max(scores) - _REACH
        for ((_, last), old), total in zip(self._paths.items(), totals, strict=True):
            for token in tokens:
                shapes, times = old.shapes, old.times
                if token not in (BLANK, last):
                    if total + scores[token] < least:
                        continue
                    shapes, times = self._extended(old, token, letter_time if token >= len(TOKENS) else time)
                    if shapes not in priors:
                        priors[shapes] = self._prior(shapes)
                _merge(paths, (shapes, token), Hypothesis(shapes, old.score + scores[token], times))
        ranked = sorted([(new.score + priors[key[0]], key) for key, new in paths.items()], reverse=True)
        self._paths = {key: paths[key] for score, key in ranked[:_WIDTH] if score > ranked[0][0] - _MARGIN}
        self._best, self._settled = None, only_blank

    def hypotheses(self) -> list[Hypothesis]:
        merged: dict[Shapes, Hypothesis] = {}
        for each in self._paths.values():
            _merge(merged, each.shapes, each)
        return list(merged.values())

    def _extended(self, old: Hypothesis, token: int, time: float) -> tuple[Shapes, tuple[float, ...]]:
        if token == WIPE:
            return old.shapes[:-1], old.times[:-1]
        if token >= len(TOKENS) and old.shapes[-1:] == (self._tokens[token],):  # Only "again" doubles a still letter.
            return old.shapes, old.times
        more = (old.shapes or self._before)[-1:] if token == AGAIN else (self._tokens[token],)
        return old.shapes + more, old.times + (time,) * len(more)


def pooled(searches: Sequence[Sequence[Hypothesis]]) -> list[Hypothesis]:
    """Each with its mean chance over the searches, and the times of the one that liked it best."""
    found: dict[Shapes, Hypothesis] = {}
    for each in sorted(chain(*searches), key=lambda each: -each.score):
        old = found.get(each.shapes)
        found[each.shapes] = old._replace(score=float(np.logaddexp(old.score, each.score))) if old else each
    return [each._replace(score=each.score - math.log(len(searches))) for each in found.values()]


def _merge[K](hypotheses: dict[K, Hypothesis], key: K, new: Hypothesis) -> None:
    """Adds up ways that differ only slightly in time. Over a long hold, faint chances of "again" must not add up."""
    if (old := hypotheses.get(key)) is None:
        hypotheses[key] = new
        return
    better, worse = (new, old) if new.score > old.score else (old, new)
    if worse.score > better.score - _NEGLIGIBLE and math.dist(old.times, new.times) < _SAME_SECONDS:
        better = Hypothesis(
            better.shapes, better.score + math.log1p(math.exp(worse.score - better.score)), better.times
        )
    hypotheses[key] = better
