"""Films scenes and classifies their frames, which gives the decoder's inputs and what it should answer."""

from dataclasses import dataclass, replace
from itertools import zip_longest

import numpy as np

from handspell.spelling import ticks
from handspell.spelling.classifier import DIGIT_SHAPES, NO_LETTER, log_softmax
from handspell.spelling.decoder import GONE_SECONDS, IN_WORD, LEAST_CHANCE, NOT_SPELLING, TOKENS, WORD_OVER
from handspell.spelling.features import geometry, states_of
from handspell.spelling.ticks import CHANCES, HISTORY, SHAPES, STEP, TAPS, TICK, TICKS_A_STEP
from handspell.training.dense import Layers, forward
from handspell.training.poses import as_right_hands, palm_axes

from models.recipes.synthesis.filming import Film, film, wander
from models.recipes.synthesis.scenes import Scene
from models.recipes.synthesis.spelling import WIPE_SIGN, Mark

CLASSES = (*TOKENS, *SHAPES)
UNKNOWN = -1
# A letter is given as its hold ends, when the most is known of it: from this long before, until this long after.
_EARLIEST, _DELAY = 0.07, 0.22
_LAST_DELAY = 0.33  # A hand that vanishes may be in a dropout.
_TRACED = ("j", "z", WIPE_SIGN)
_OVER_SECONDS = 0.8
_SLOW_MOTION_SHARE = 0.05
_RATES = (4, 6, 8, 10, 10, 10, 12, 15, 15, 20, 24, 25, 30, 30, 30, 30, 30, 30, 30, 60)
_THINNED_FPS = 15
_LETTERS = [number for number, shape in enumerate(SHAPES) if shape.isalpha() and shape != NO_LETTER]


@dataclass(frozen=True)
class Script:
    """What a film shows: the letters a second, each word's marks, and the spans in which a letter is held."""

    pace: float
    words: list[list[Mark]]
    holds: list[tuple[float, float]]
    digits: bool = False  # whether number mode is on
    rough: bool = False

    def slowed(self, times: float) -> "Script":
        words = [[replace(m, start=m.start * times, end=m.end * times) for m in word] for word in self.words]
        return replace(self, pace=self.pace / times, words=words, holds=[(a * times, b * times) for a, b in self.holds])


@dataclass(frozen=True)
class Episode:
    inputs: np.ndarray  # (steps, n)
    shapes: np.ndarray  # (TAPS - TICKS_A_STEP + ticks, len(SHAPES)): log chances
    named: bool  # False: as for another alphabet
    classes: np.ndarray  # of each token, in CLASSES
    windows: np.ndarray  # (tokens, 2): the first and last step at which each may be given
    phases: np.ndarray  # of each step
    holding: np.ndarray


def episode_of(
    scene: Scene, classifier: Layers, named: bool, random: np.random.Generator, thinned: bool = False
) -> Episode:
    """`classifier` is of joints alone, and has never seen the scene's signer. `thinned`: as the reader takes frames."""
    fps = max(_RATES[random.integers(len(_RATES))], min(2.6 * scene.pace, 30) if scene.words else 8)
    if thinned and fps > _THINNED_FPS:
        fps = _THINNED_FPS
    script, slowness = (
        Script(scene.pace, scene.words, scene.holds if scene.words else [], scene.digits, scene.moves.rough),
        1.0,
    )
    if scene.words and scene.moves.now < 4 and random.random() < _SLOW_MOTION_SHARE:
        fps, slowness = 30, random.uniform(1.5, 4.5)
    filmed = film(scene.moves, fps, random)
    filmed = replace(filmed, times=filmed.times * slowness)
    return episode_from(filmed, fps / slowness, script.slowed(slowness), classifier, named, random)


def _class_of(mark: Mark) -> str:
    if mark.sign == WIPE_SIGN:
        return "wipe"
    return mark.sign if mark.named else DIGIT_SHAPES.get(mark.sign, mark.sign)


def episode_from(
    filmed: Film, fps: float, script: Script, classifier: Layers, named: bool, random: np.random.Generator
) -> Episode:
    states = states_of(filmed.points * np.array([random.choice([-1, 1]), 1, 1], np.float32))
    chances = _classified(states, filmed, script, classifier, fps, random)
    marks = [mark for word in script.words for mark in word]
    classes = np.array([CLASSES.index(_class_of(mark)) for mark in marks], int)
    # A person's own forms: the classifier's word goes, whatever the fingers look like.
    order = np.arange(len(SHAPES))
    if not named or (not script.digits and random.random() < 0.05):
        swapped = random.permutation(_LETTERS)[: 6 if named else None]
        order[swapped] = np.roll(swapped, 1)
    classes = np.r_[: len(TOKENS), len(TOKENS) + np.argsort(order)][classes]

    # The hand then leaves, in frames at the same rate.
    after = np.arange(1, int(GONE_SECONDS * fps) + 1) if random.random() < 0.7 else np.array([1, GONE_SECONDS * 30])
    times = np.r_[filmed.times, filmed.times[-1] + after / (fps if len(after) != 2 else 30)]
    frames = np.arange(len(times)).clip(0, len(states) - 1)
    seen, gaps = np.r_[filmed.seen, np.zeros(len(after))], np.diff(times, prepend=times[0] - TICK)
    rows = ticks.rows_of(seen, gaps, states[frames], chances[frames][:, order])
    count = max(int((times[-1] - times[0]) / STEP + 0.5), 1)
    clock = times[0] + np.arange(1 - HISTORY, count * TICKS_A_STEP) * TICK
    places = np.interp(clock, times, np.arange(len(times)))
    before, share = places.astype(int), (places[:, None] % 1).astype(np.float32)
    rows = rows[before] + share * (rows[np.minimum(before + 1, len(rows) - 1)] - rows[before])
    ends = np.arange(count) * TICKS_A_STEP + HISTORY
    windows, phases, holding = _answers(script, clock[ends], fps, vanishes=filmed.times[-1])
    if len(windows) and random.random() < 0.5:  # The second pass starts from wherever the first found the word over.
        ends = ends[: windows[:, 1].max() + random.integers(1, 6)]
    inputs = ticks.describe(rows, ends, _NAMES[named], script.digits)
    if script.rough:  # No measure of a real hand is quite that of an acted one.
        measures = inputs[:, 2 * len(SHAPES) :]
        measures *= random.lognormal(0, 0.15, measures.shape[1])
        measures += random.normal(0, 0.12, measures.shape[1])
    shapes = np.log(rows[HISTORY + 1 - TAPS : ends[-1] + 1, CHANCES] + LEAST_CHANCE)
    answers = classes, windows, phases[: len(ends)], holding[: len(ends)]
    return Episode(inputs.astype(np.float16), shapes.astype(np.float16), named, *answers)


_NAMES = [ticks.naming(SHAPES, asl) for asl in (False, True)]


def _classified(
    states: np.ndarray, filmed: Film, script: Script, classifier: Layers, fps: float, random: np.random.Generator
) -> np.ndarray:
    """A made-up hand has no appearance. In life that adds some sureness and some errors of its own, so these do."""
    logits = forward(classifier, geometry(states[:, 3:].reshape(-1, 21, 3)))
    logits += wander(len(logits), len(SHAPES), 0.1 * fps, random) * random.uniform(0, 0.5)
    help = random.choice([0, random.uniform(0, 1.5)])
    if script.rough:  # By its look, a hand that is turned away is no letter. And a camera favours some shapes.
        hands = as_right_hands(states[:, 3:].reshape(-1, 21, 3))
        turned_away = (0.3 - palm_axes(hands)[:, 2, 2]).clip(0, 1)
        logits[:, SHAPES.index(NO_LETTER)] += turned_away * random.choice([0, random.uniform(0, 5)])
        logits += random.normal(0, 0.35, len(SHAPES))
        help += random.uniform(0, 0.7)
    for mark in (mark for word in script.words for mark in word if _class_of(mark) in SHAPES):
        away = np.maximum(np.maximum(mark.start - filmed.times, filmed.times - mark.end), 0) * script.pace
        logits[:, SHAPES.index(_class_of(mark))] += random.normal(help, help / 2) * np.maximum(1 - 3 * away, 0)
    chances = np.exp(log_softmax(logits * random.uniform(0.9, 1.25)))
    fresh = np.r_[True, (filmed.points[1:, 0, 0] != filmed.points[:-1, 0, 0])]
    return np.asarray(chances[np.maximum.accumulate(np.arange(len(fresh)) * fresh)])


def _answers(script: Script, times: np.ndarray, fps: float, vanishes: float) -> tuple[np.ndarray, ...]:
    slack = max(1 / fps - STEP, 0) + min(0.08 / script.pace, 0.15)  # Sparse frames and slow hands show an end late.
    phases, holding, windows = np.full(len(times), NOT_SPELLING), np.zeros(len(times), np.int8), []
    for word in script.words:
        for mark, following in zip_longest(word, word[1:]):
            # The first of a double may have no end of its own.
            end = following.end if following and following.sign == "again" else mark.end
            latest = end + slack + (_LAST_DELAY if end > vanishes - 0.1 else _DELAY) + STEP * (mark.sign == "again")
            moving = mark.sign in _TRACED or (mark.named and len(mark.sign) > 1)
            earliest = mark.start if moving else max(mark.start, min(mark.end, vanishes) - _EARLIEST)
            first = min(int(times.searchsorted(earliest)), len(times) - 1)
            windows.append((first, max(int(times.searchsorted(latest, "right")) - 1, first)))
        start, end = times.searchsorted(word[0].start), windows[-1][1] + 1
        phases[end : end + round(_OVER_SECONDS / STEP)] = WORD_OVER
        phases[max(start - 2, 0) : start] = UNKNOWN
        phases[start:end] = IN_WORD
    for start, end in script.holds:
        holding[(times >= start) & (times <= min(end, vanishes) + TICK / 2)] = 1
    return np.array(windows, int).reshape(-1, 2), phases.astype(np.int8), holding
