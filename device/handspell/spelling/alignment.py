"""Finds where each character of a known text was made, along the likeliest path through the decoder's steps."""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from handspell.spelling.classifier import DIGIT_SHAPES, NO_LETTER
from handspell.spelling.decoder import AGAIN, BLANK, TOKENS, Step
from handspell.spelling.numerals import NUMBER_SIGNS, Shapes
from handspell.spelling.ticks import STEP

# In nats: the most that a letter in an unknown form costs, a step of a letter that is not in the text, and a character
# that is nowhere to be found.
_OWN_FORM, _EXTRA, _MISSING = 5.0, 4.0, 11.0
_UNLIKE = math.log(0.01)  # the chance of a shape that the reader does not take for its letter at all
_FAINT = -4.0  # the log odds of a still letter that may not have been made there at all
_LEAST_LOG = -30.0
_TRACED = ("j", "z")


@dataclass(frozen=True)
class Part:
    """One sign of the text: a still letter, "again", a traced letter or a number's sign."""

    start: int
    end: int
    token: int | None  # in a step's emission; None for a character that the classifier lacks, which any shape may be


@dataclass(frozen=True)
class Made:
    part: Part
    shape: str | None  # the classifier's label, if it is a still letter
    time: float
    odds: float  # the log odds that the decoder gave to a sign of this kind, against none
    fit: float  # the log probability of this shape, among the still letters

    @property
    def is_unlike(self) -> bool:
        return self.fit < _UNLIKE

    @property
    def is_again(self) -> bool:
        return self.part.token == AGAIN


@dataclass(frozen=True)
class Rival:
    """The likeliest reading with one sign more, or one fewer, at some place."""

    shapes: Shapes
    odds: float  # the decoder's log odds of it, against the text
    is_double: bool


@dataclass(frozen=True)
class Alignment:
    text: str
    made: tuple[Made, ...]
    shapes_meant: Shapes  # empty if the classifier lacks one of them
    rivals: tuple[Rival, ...]
    extra: int  # signs that were clearly made, and are not in the text

    @property
    def shapes(self) -> list[Made]:
        """The still letters whose place is known well enough to learn from."""
        return [each for each in self.made if each.shape and each.odds > _FAINT]

    @property
    def pace(self) -> float | None:
        """Seconds from one letter to the next."""
        gaps = np.diff(sorted(each.time for each in self.made)).tolist()
        return max(statistics.median(gaps), STEP) if gaps else None

    @property
    def fits(self) -> bool:
        """Up to half of a word may be missing, added or in forms of the signer's own. More is another word."""
        found = [each for each in self.made if each.odds > _FAINT or each.is_again]
        missing = len(self.text) - sum(each.part.end - each.part.start for each in found)
        unlike = sum(each.is_unlike or each.part.token is None for each in found)
        return bool(found) and unlike + max(missing, self.extra) <= len(self.text) // 2


def align(text: str, steps: Sequence[Step], labels: Sequence[str], asl: bool) -> Alignment:
    """`text` has only letters and digits, and `steps` have been reviewed."""
    if not steps or not text:
        return Alignment(text, (), (), (), 0)
    emissions = np.maximum([step.emission for step in steps], _LEAST_LOG)
    blank, still = emissions[:, BLANK], np.logaddexp.reduce(emissions[:, len(TOKENS) :], 1)
    parts = [Part(place, place, BLANK) for place in range(len(text) + 1)] + [*_parts(text, labels, asl)]

    def scores_of(token: int | None) -> np.ndarray:
        if token is None:
            return still
        floor = -_EXTRA if token == BLANK else still - _OWN_FORM if token >= len(TOKENS) else -np.inf
        return np.logaddexp(emissions[:, token], floor)

    scores = np.array([scores_of(part.token) for part in parts]).T
    path = _likeliest_path(scores, parts, len(text))
    made = []
    for state in dict.fromkeys(path[path > len(text)].tolist()):
        part, peak = parts[state], int(np.where(path == state, scores[:, state], -np.inf).argmax())
        if part.token is None:
            made.append(Made(part, None, steps[peak].letter_time, float(still[peak] - blank[peak]), 0.0))
        elif part.token >= len(TOKENS):
            odds, fit = float(still[peak] - blank[peak]), float(emissions[peak, part.token] - still[peak])
            made.append(Made(part, labels[part.token - len(TOKENS)], steps[peak].letter_time, odds, fit))
        else:
            made.append(Made(part, None, steps[peak].time, float(emissions[peak, part.token] - blank[peak]), 0.0))

    # A step beside a sign is that sign, given a little early or late.
    apart = np.convolve(path > len(text), np.ones(3))[1:-1] == 0
    extra = int((np.diff(((blank < math.log(0.5)) & apart).astype(int), prepend=0) > 0).sum())
    if not all(tokens := [each.part.token or BLANK for each in made]) or tokens[:1] == [AGAIN]:
        return Alignment(text, tuple(made), (), (), extra)
    names = [*TOKENS, *labels]
    shapes: Shapes = ()
    for token in tokens:
        shapes += shapes[-1:] if token == AGAIN else (names[token],)
    rivals = [Rival(shapes[:n] + shapes[n + 1 :], -each.odds, each.is_again) for n, each in enumerate(made)]
    for place in np.unique(path[apart]):
        odds = (emissions - blank[:, None])[apart & (path == place)].max(0)
        before, stray = sum(each.part.end <= place for each in made), len(TOKENS) + odds[len(TOKENS) :].argmax()
        if names[stray] not in shapes[max(before - 1, 0) : before + 1]:
            rivals.append(Rival((*shapes[:before], names[stray], *shapes[before:]), float(odds[stray]), False))
        if before:
            rivals.append(Rival(shapes[:before] + shapes[before - 1 :], float(odds[AGAIN]), True))
    return Alignment(text, tuple(made), shapes, tuple(rivals), extra)


def _parts(text: str, labels: Sequence[str], asl: bool) -> Iterator[Part]:
    def still(start: int, end: int, shape: str) -> Part:
        return Part(start, end, len(TOKENS) + labels.index(shape) if shape in labels else None)

    for place, character in enumerate(text):
        repeats = text[place - 1 : place] == character
        if repeats:
            yield Part(place, place + 1, AGAIN)
        if asl and character in _TRACED:
            yield Part(place, place + 1, TOKENS.index(character))
        elif not repeats:
            yield still(place, place + 1, DIGIT_SHAPES.get(character, character) if asl else character)
        for label in labels:
            if len(label) > 1 and label != NO_LETTER and text.startswith(label, place):
                yield still(place, place + len(label), label)
        if asl:
            for sign in NUMBER_SIGNS:
                if text.startswith(sign, place):
                    yield Part(place, place + len(sign), TOKENS.index(sign))
            if character == "2" and text[place + 1 : place + 2].isdigit():  # twenty
                yield still(place, place + 1, "l")
            if text.startswith("00", place):  # hundred
                yield still(place, place + 2, "c")


def _likeliest_path(scores: np.ndarray, parts: Sequence[Part], length: int) -> np.ndarray:
    """Viterbi's. `scores` has a row for each step and a column for each part, and the path a part for each step."""
    starts, ends = np.array([(part.start, part.end) for part in parts]).T
    skipped = starts - ends[:, None]
    moves = np.where(skipped >= 0, -_MISSING * skipped, -np.inf)
    np.fill_diagonal(moves, 0)
    best, origins = scores[0] - _MISSING * starts, []
    for row in scores[1:]:
        ways = best[:, None] + moves
        origins.append(ways.argmax(0))
        best = ways.max(0) + row
    path = [(best - _MISSING * (length - ends)).argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])
