"""Finds a user's own signs in the stream, by comparing the last moments with their takes."""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from handspell.signs.sign import MAX_SIGNS, Sign, SignError, SignTake
from handspell.signs.templates import (
    LAG,
    LONGEST,
    SHORTEST,
    STILL_EXTENT,
    Examples,
    describe,
    other_in_play,
    sign_itself,
    steps_of,
    uses_both_hands,
)
from handspell.signs.trace import Match, extents
from handspell.spelling.classifier import NO_LETTER, Classifier
from handspell.vision.hand import Hand

_HALF_LAPSE_SECONDS = 0.4  # One hand often hides the other.
# When matches are compared: for each step that one accounts for, and against a one-handed sign while two are in play.
_REWARD, _HAND_UNUSED = 0.003, 0.02
_TOLERANCE, _TWO_HANDED_TOLERANCE = 0.075, 0.14  # Two hands are rarely matched by chance.
_NEAR = 2.0  # tolerances, for one step

# Teaching refuses a take that costs so little as another sign, or so much as its own, or is so surely a letter.
_ALIKE, _UNLIKE = 0.025, 0.2
_LETTER_CHANCE = 0.9


class PersonalSigns:
    def __init__(self, signs: Sequence[Sign]) -> None:
        if len(signs) > MAX_SIGNS:
            raise SignError(f"there can be at most {MAX_SIGNS} personal signs, not {len(signs)}")
        self._signs = signs
        self._examples = Examples([sign.takes for sign in signs])
        self._tolerances = np.where(self._examples.both, _TWO_HANDED_TOLERANCE, _TOLERANCE)
        self._recent: deque[tuple[float, np.ndarray, np.ndarray]] = deque(maxlen=LONGEST)  # newest first
        self._strays = np.full(len(signs), np.inf)  # of the newest step from each sign, in tolerances
        self._halves: dict[int, Match] = {}

    def reset(self) -> None:
        self._recent.clear()
        self._halves.clear()

    def add(self, seconds: float, states: np.ndarray) -> None:
        earlier = self._recent[min(LAG, len(self._recent)) - 1][1] if self._recent else states
        row = describe(states, earlier)
        distances = self._examples.distances(row)
        self._recent.appendleft((seconds, states, distances))
        self._strays = self._examples.nearest(distances) / self._tolerances
        self._halves = {n: half for n, half in self._halves.items() if seconds - half.end < _HALF_LAPSE_SECONDS}
        for number in self._examples.half_made_by(row):
            sign, start = self._signs[number], self._halves[number].start if number in self._halves else seconds
            self._halves[number] = Match(sign.text, start, seconds, 0.5, math.inf, sign.is_command)

    def halves(self) -> Iterable[Match]:
        return self._halves.values()

    def is_near(self, text: str | None = None) -> bool:
        return any(text in (None, sign.text) for sign in compress(self._signs, self._strays < 1))

    def match(self, since: float) -> Match | None:
        recent = [step for step in self._recent if step[0] > since]
        one_hand = all(math.isnan(states[1, 0]) for _, states, _ in recent)
        far = (self._strays > _NEAR) | (self._examples.both & one_hand)
        if len(recent) < SHORTEST or far.all():
            return None
        times, steps, distances = map(np.array, zip(*recent, strict=True))
        owners = self._examples.owners
        costs = self._examples.costs(distances, steps, np.where(far, -np.inf, self._tolerances))
        if costs.min() == np.inf:
            return None
        unused = _HAND_UNUSED * other_in_play(steps).mean() * ~self._examples.both[owners]
        ranks = costs + unused - _REWARD * np.arange(len(costs))[:, None]
        first, example = divmod(int(ranks.argmin()), len(owners))
        rank, number = float(ranks[first, example]), owners[example]
        cost = float(costs[:, owners == number].min())
        # The best stretch may be only a part of the sign, or take in a little of the letter before it.
        strays = self._examples.nearest(distances)[:, number] / self._tolerances[number]
        while first and strays[first] > _NEAR:
            first -= 1
        while first + 1 < len(strays) and strays[first + 1] < 1:
            first += 1
        sign, confidence = self._signs[number], 1 - cost / float(2 * self._tolerances[number])
        start, end = float(times[first]), float(times[0])
        return Match(sign.text, start, end, confidence, rank, sign.is_command, bool(self._examples.still[example]))


def check_take(
    take: SignTake, classifier: Classifier, earlier: Sequence[SignTake] = (), others: Sequence[Sign] = ()
) -> None:
    """Raises SignError for a take that is a letter, is another sign, or is unlike the `earlier` takes of its own."""
    steps = sign_itself(steps_of(take))
    if extents(steps[:, 0])[-1] < STILL_EXTENT and not uses_both_hands([steps]):
        hands = take.hands[take.seen(0), 0]
        chances = np.exp(np.median([classifier.log_probabilities(Hand(points)) for points in hands], 0))
        if chances.max() > _LETTER_CHANCE and (label := classifier.labels[chances.argmax()]) not in (NO_LETTER, "5"):
            raise SignError(f"that is how {label.upper()} is spelled; add a movement, or choose another shape")
    own = Examples([earlier]).cost_of(take)[0] if earlier else math.inf
    if others:
        costs = Examples([sign.takes for sign in others]).cost_of(take)
        if costs.min() < min(own, _ALIKE):
            raise SignError(f"that is too like the sign for {others[int(costs.argmin())].text!r}")
    if earlier and own > _UNLIKE:
        raise SignError("that was unlike the earlier takes; sign it the same way each time")
