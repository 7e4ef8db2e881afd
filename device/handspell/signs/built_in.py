"""Knows a few common signs from anyone, with a small int8 network over the last second of one hand."""

import math
from collections import deque
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from handspell.signs.sign import SignError
from handspell.signs.trace import JUMP_PALMS, Match
from handspell.spelling.classifier import log_softmax
from handspell.spelling.features import FEATURE_VERSION, within_range
from handspell.vision.model import MODELS, load_network, read_model

MODEL = MODELS / "signs.tflite"
OUTPUTS = ("logits",)
WINDOW, SHORTEST = 18, 8  # steps
STILL = ("i love you",)

_EVERY = 2  # steps
_MIN_CHANCE, _GOING_ON_CHANCE = 0.8, 0.4
_IN_A_ROW = 2
_RISING_PALMS = 0.4  # in one step
# The most confidence that a sign is given; see arbiter.py. One that is also a gesture needs the hand raised for it
# alone. Another moving one may be the start of a word. A still one has no such doubt, but looks like some letter.
_CONFIDENCE = {"hello": 0.78, "thank you": 0.78, "i love you": 0.89}
_USUAL_CONFIDENCE = 0.83
_PHASES = np.kron(np.eye(3), np.full(WINDOW // 3, 3 / WINDOW)).astype(np.float32)
# The palm's place, and the tips of the thumb and the first two fingers.
_TELLING = np.array([0, 1, 2, 3 + 3 * 4 + 1, 3 + 3 * 8, 3 + 3 * 8 + 1, 3 + 3 * 12 + 1, 3 + 3 * 12 + 2])


def available() -> tuple[str, ...]:
    """The signs that were read well enough, from people who were not trained on, to be offered."""
    return tuple(read_model(MODEL).manifest["offered"])


def describe(steps: np.ndarray) -> np.ndarray:
    """The network's input for up to WINDOW states, oldest first. Little of it depends on when the sign began."""
    steps = steps[np.arange(len(steps) - WINDOW, len(steps)).clip(0)]
    mean = steps.mean(0)
    swing = steps - mean
    swing[:, :3] /= mean[2]
    speed = swing[1:] - swing[:-1]
    telling = swing[:-1, _TELLING]
    turning = telling.T @ speed[:, _TELLING]  # tells a circle from a shake
    moves = [(_PHASES @ swing).ravel(), np.abs(swing).mean(0), 2 * np.abs(speed).mean(0), 0.5 * turning.ravel()]
    return within_range(np.concatenate([1.3 * mean[3:], 0.8 * np.arcsinh(5 * np.concatenate(moves))]))


class BuiltInSigns:
    def __init__(self, names: Iterable[str], path: Path = MODEL) -> None:
        model = read_model(path, FEATURE_VERSION)
        self._labels: list[str] = model.manifest["labels"]
        self._names = {" ".join(name.lower().split()) for name in names}
        if unknown := self._names - set(offered := model.manifest["offered"]):
            raise SignError(f"there is no built-in sign {min(unknown)!r}; they are: {', '.join(offered)}")
        self._network = load_network(model, OUTPUTS)
        self.reset()

    def reset(self) -> None:
        self._times: deque[float] = deque(maxlen=WINDOW)
        self._states: deque[np.ndarray] = deque(maxlen=WINDOW)
        self._chances: deque[np.ndarray] = deque(maxlen=_IN_A_ROW)
        self._count = 0

    def add(self, seconds: float, states: np.ndarray) -> None:
        if self._states:
            across, down = ((states[0, :2] - self._states[-1][:2]) / states[0, 2]).tolist()
            # The rise into view is left out, as it would swamp a small sign.
            if math.hypot(across, down) > JUMP_PALMS or (len(self._states) == 1 and -down > _RISING_PALMS):
                self.reset()
        self._times.append(seconds)
        self._states.append(states[0])
        self._count += 1
        if self._is_due:
            self._chances.append(np.exp(log_softmax(self._network.run(describe(np.array(self._states)))[0])))

    @property
    def _is_due(self) -> bool:
        """A quick sign may be over soon after the first look, so the second does not wait."""
        return self._count >= SHORTEST and (self._count % _EVERY == 0 or self._count == SHORTEST + 1)

    def halves(self) -> Iterable[Match]:
        return ()

    def is_near(self, text: str | None = None) -> bool:
        names = (name for name in self._names if text in (None, name) and self._chances)
        return any(self._chances[-1][self._labels.index(name)] > _GOING_ON_CHANCE for name in names)

    def match(self, since: float) -> Match | None:
        if not self._is_due or len(self._chances) < _IN_A_ROW or self._times[-SHORTEST] < since:
            return None
        label = int(self._chances[-1].argmax())
        chance = min(float(chances[label]) for chances in self._chances)
        if (text := self._labels[label]) not in self._names or chance < _MIN_CHANCE:
            return None
        confidence = chance * _CONFIDENCE.get(text, _USUAL_CONFIDENCE)
        cost = 2 - chance  # more than any of the user's own signs
        start = max(self._times[0], since)
        return Match(text, start, self._times[-1], confidence, cost, is_still=text in STILL, is_built_in=True)
