"""The networks that turn handshapes and movement into the chances of what was spelled."""

import copy
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from handspell.errors import ModelError
from handspell.spelling import ticks
from handspell.spelling.classifier import NO_LETTER, Classifier, log_softmax
from handspell.spelling.numerals import NUMBER_SIGNS
from handspell.spelling.ticks import CHANCES, GAP, HISTORY, SEEN, SHAPES, TAPS, TICK, TICKS_A_STEP
from handspell.spelling.weights import Weights
from handspell.vision.model import MODELS, load_network, read_model

# A step's emission is the chance of each of these, and then of each still letter that the classifier knows.
TOKENS = ("blank", "again", "j", "z", "wipe", *NUMBER_SIGNS)
BLANK, AGAIN, J, Z, WIPE = range(5)
_ONLY_IN_ASL = [J, Z, *map(TOKENS.index, NUMBER_SIGNS)]
PHASES = ("not spelling", "in a word", "word over")
NOT_SPELLING, IN_WORD, WORD_OVER = range(len(PHASES))
OUTPUTS = ("outputs",)
# The network's outputs, before its memory. It does not name a still letter itself: it says when one was made, which
# ticks show it best, and which shapes to favour. So it serves any classifier, and a person's own forms.
KINDS = slice(0, len(TOKENS) + 1)
TAP_WEIGHTS = slice(KINDS.stop, KINDS.stop + TAPS)
FAVOUR = slice(TAP_WEIGHTS.stop, TAP_WEIGHTS.stop + len(SHAPES))
PHASE = slice(FAVOUR.stop, FAVOUR.stop + len(PHASES))
HOLDING = PHASE.stop
TRACE_SIZE = 160
TRACE = slice(HOLDING + 1, HOLDING + 1 + TRACE_SIZE)
LEAST_CHANCE = 1e-3
GONE_SECONDS = 0.45  # longer than a dropout, and than the network takes to give a word's last letter

TAP_AGES = np.arange(TAPS) * TICK
_NEWEST = np.array([HISTORY - 1])


@dataclass(frozen=True)
class Verdict:
    time: float
    emission: np.ndarray  # log probabilities
    letter_time: float  # when the still letter in `emission` was made
    phases: list[float]


@dataclass(frozen=True)
class Step(Verdict):
    holding: float  # the chance that the hand is holding a letter now
    taps: np.ndarray  # the classifier's chances, newest first
    outputs: np.ndarray  # the first pass's
    trace: np.ndarray  # what the second pass reads
    rows: np.ndarray  # the ticks that it looked at, oldest first

    @property
    def chances(self) -> np.ndarray:
        chances: np.ndarray = self.taps[0]
        return chances


class _Pass:
    def __init__(self, name: str) -> None:
        model = read_model(MODELS / name, ticks.VERSION)
        if model.manifest["labels"] != [*TOKENS, *SHAPES]:
            raise ModelError(f"{model.path}: its labels are not this decoder's")
        self._network = load_network(model, OUTPUTS)
        self.no_memory = np.zeros_like(self._network.run(np.zeros(self._network.input_shape))[0][TRACE.stop :])

    def run(self, inputs: np.ndarray, memory: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        outputs = self._network.run(np.concatenate([inputs, memory]))[0]
        return outputs[: TRACE.stop], outputs[TRACE.stop :]

    def run_all(self, inputs: Iterable[np.ndarray]) -> np.ndarray:
        memory, outputs = self.no_memory, []
        for each in inputs:
            answers, memory = self.run(each, memory)
            outputs.append(answers)
        return np.array(outputs)


class Decoder:
    """Follows one hand from when it comes into view."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self._streaming, self._review = _Pass("decoder.tflite"), _Pass("review.tflite")
        self.digits = False

    def restart(self, classifier: Classifier) -> None:
        self._names = ticks.naming(classifier.labels, classifier.asl)
        self._asl = classifier.asl
        self._never = np.where(np.array(classifier.labels) == NO_LETTER, -np.inf, 0)
        self._untaught = ~np.isin(classifier.labels, classifier.taught)
        self.forget()

    def forget(self) -> None:
        """Goes on as if the hand had just come into view."""
        self._memory = self._streaming.no_memory
        self._rows = self._row = np.empty(0, np.float32)
        self._time, self._ticks = -math.inf, 0

    def add(self, seconds: float, state: np.ndarray, chances: np.ndarray, seen: bool) -> list[Step]:
        """Takes a frame, and gives the steps that it completes. An unseen hand is given as it was last seen."""
        row = ticks.rows_of(np.float32(seen), np.float32(seconds - self._time), state, chances)
        if not self._ticks:
            row[GAP], self._start, self._ticks = TICK, seconds, 1
            self._rows = np.tile(row, (HISTORY, 1))
        return self._advance(seconds, row)

    def leaving(self) -> list[Step]:
        """The steps that would follow if the hand vanished now. The decoder itself stays as it is."""
        if not self._ticks:
            return []
        ghost, row = copy.copy(self), self._row.copy()
        row[[SEEN, GAP]] = 0, TICK
        return ghost._advance(self._time + TICK, row) + ghost._advance(self._time + GONE_SECONDS, row)

    def with_taps(self, step: Step, taps: np.ndarray) -> Step:
        return replace(step, emission=self._answers(step.outputs[None], taps[None])[0][0], taps=taps)

    def reviewed(self, steps: Sequence[Step]) -> list[Step]:
        """The same steps, judged again from the last to the first, and so by what followed each."""
        outputs = self._review.run_all([step.trace for step in reversed(steps)])[::-1]
        answers = self._answers(outputs, np.array([step.taps for step in steps]))
        return [
            replace(step, emission=emission, letter_time=step.time - age, phases=phases)
            for step, emission, age, phases in zip(steps, *answers, strict=True)
        ]

    def read_whole(self, clock: np.ndarray, rows: np.ndarray, chances: np.ndarray) -> list[Verdict]:
        """Both passes over ticks that stand for the times in `clock`. The first HISTORY lead up to the first step."""
        ends = np.arange(HISTORY - 1, len(rows), TICKS_A_STEP)
        described = ticks.describe(rows, ends, self._names, self.digits)
        traces = np.concatenate([described, self._streaming.run_all(described)[:, TRACE]], 1)
        outputs = self._review.run_all(traces[::-1])[::-1]
        emissions, ages, phases = self._answers(outputs, chances[ends[:, None] - np.arange(TAPS)])
        letter_times = np.interp(ends - np.divide(ages, TICK), np.arange(len(clock)), clock)
        return list(map(Verdict, clock[ends].tolist(), emissions, letter_times.tolist(), phases))

    def _advance(self, seconds: float, row: np.ndarray) -> list[Step]:
        steps = []
        while (time := self._start + self._ticks * TICK) <= seconds + TICK / 10:
            between = row + max(seconds - time, 0) / (seconds - self._time) * (self._row - row)
            self._rows = np.concatenate([self._rows[1:], between[None]])
            self._ticks += 1
            if self._ticks % TICKS_A_STEP == 0:
                steps.append(self._step(time))
        self._time, self._row = seconds, row
        return steps

    def _step(self, time: float) -> Step:
        described = ticks.describe(self._rows, _NEWEST, self._names, self.digits)[0]
        outputs, self._memory = self._streaming.run(described, self._memory)
        taps = self._rows[: -TAPS - 1 : -1, CHANCES]
        (emission,), (age,), (phases,) = self._answers(outputs[None], taps[None])
        holding = (1 + math.tanh(outputs[HOLDING] / 2)) / 2
        trace = np.concatenate([described, outputs[TRACE]])
        return Step(time, emission, time - age, phases, holding, taps, outputs, trace, self._rows)

    def _answers(self, outputs: np.ndarray, taps: np.ndarray) -> tuple[np.ndarray, list[float], list[list[float]]]:
        """For each row: the emission, the age of its still letter, and the phases."""
        weights = np.logaddexp(0, outputs[:, TAP_WEIGHTS])
        evidence = (weights[:, None] @ np.log(taps + LEAST_CHANCE))[:, 0]
        # The networks know strangers' forms, and have no say against a person's own.
        favour = outputs[:, FAVOUR] @ self._names.T * (np.exp(log_softmax(evidence)) @ self._untaught)[:, None]
        letters = log_softmax(self.weights.classifier * evidence + self.weights.favour * favour + self._never)
        if not self._asl:
            outputs[:, _ONLY_IN_ASL] = -np.inf
        kinds = log_softmax(outputs[:, KINDS])
        ages = weights @ TAP_AGES / (weights.sum(1) + 1e-9)
        emissions = np.concatenate([kinds[:, :-1], kinds[:, -1:] + letters], 1)
        return emissions, ages.tolist(), np.exp(log_softmax(outputs[:, PHASE])).tolist()
