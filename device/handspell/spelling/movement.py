"""Tells what a hand is doing from the way it moves: holding a letter, passing between letters, tracing J, and so on."""

from collections import deque

import numpy as np

from handspell.errors import ModelError
from handspell.spelling.classifier import log_softmax
from handspell.spelling.features import FEATURE_VERSION, lengths, palm_centre, palm_size, true_depth, within_range
from handspell.vision.model import MODELS, load_network, read_model

PHASES = ("hold", "between", "again", "rest", "j", "z", "wipe")
HOLD, BETWEEN, AGAIN, REST, J, Z, WIPE = range(len(PHASES))
OUTPUTS = ("logits",)

# A moment is judged this long afterwards: a fluent letter is only a pause, which shows once the hand moves on.
LOOKAHEAD = 0.1
_TAPS = np.array([0, 3, 2, 1, -1, -2, -3, -5, -7, -10, -13, -17, -22]) * LOOKAHEAD / 3
_HISTORY_SECONDS = 1.1
_WATCHED_JOINTS = np.array([0, 4, 5, 8, 12, 16, 17, 20])


def states_of(points: np.ndarray) -> np.ndarray:
    """For (..., 21, 3) joints: the palm's x, y and size, then the normalised pose."""
    points = true_depth(points)
    centre, size = palm_centre(points), palm_size(points)[..., None]
    pose = (points - centre[..., None, :]).reshape(*size.shape[:-1], 63) / size
    return np.concatenate([centre[..., :2], size, pose], -1)


def windows(times: np.ndarray, states: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """The model's input for each moment. The taps are in seconds, so the frame rate does not matter."""
    taps = moments[:, None] + _TAPS
    places = np.interp(taps, times, np.arange(len(times)))
    # Each row of `mix` interpolates between two frames.
    mix = np.maximum(1 - np.abs(places[..., None] - np.arange(len(times))), 0).astype(np.float32)
    seen = mix @ states
    now, size = seen[:, :1], seen[:, :, 2:3].sum(1, keepdims=True) / len(_TAPS)
    change = seen[:, 1:] - now
    reshaping = change[..., 3:].reshape(len(moments), -1, 21, 3)
    moves = [change[..., :3] / size, lengths(reshaping).sum(-1) / 21, reshaping.take(_WATCHED_JOINTS, 2)]
    moved = np.concatenate([part.reshape(len(moments), -1) for part in moves], 1)
    known = (taps > times[0] - 0.02) & (taps < times[-1] + 0.02)
    # Squashed, so that int8 keeps both a tremor and a sweep of the arm.
    return within_range(np.concatenate([1.3 * now[:, 0, 3:], 0.8 * np.arcsinh(5 * moved), known], 1, dtype=np.float32))


def without_traced_letters(phases: np.ndarray) -> np.ndarray:
    result = phases.copy()
    result[[BETWEEN, J, Z]] = phases[[BETWEEN, J, Z]].sum(), 0, 0
    return result


class Movement:
    def __init__(self) -> None:
        model = read_model(MODELS / "movement.tflite", FEATURE_VERSION)
        if model.manifest["labels"] != list(PHASES):
            raise ModelError(f"{model.path}: its labels are not {', '.join(PHASES)}")
        self._network = load_network(model, OUTPUTS)
        self._times: deque[float] = deque()
        self._states: deque[np.ndarray] = deque()

    def reset(self) -> None:
        self._times.clear()
        self._states.clear()

    def add(self, seconds: float, state: np.ndarray) -> None:
        self._times.append(seconds)
        self._states.append(state)
        while len(self._times) > 2 and self._times[1] < seconds - _HISTORY_SECONDS:
            self._times.popleft()
            self._states.popleft()

    def phases(self, moment: float) -> np.ndarray:
        """The probability of each of PHASES."""
        window = windows(np.array(self._times), np.array(self._states), np.array([moment]))[0]
        result: np.ndarray = np.exp(log_softmax(self._network.run(window)[0]))
        return result
