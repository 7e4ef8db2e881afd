"""Trains the handshape classifier."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.linalg import block_diag

from handspell.spelling.classifier import NO_LETTER, OUTPUTS, Classifier
from handspell.spelling.features import APPEARANCE_SIZE, FEATURE_VERSION, geometry, texture
from handspell.training import poses
from handspell.training.dense import Batch, Layers, as_tflite, fit, forward
from handspell.training.examples import Examples
from handspell.training.quantise import quantise, save_model

_ROUND = 20_480
_REAL_WORDS_SHARE = 0.15  # of the frames from fluent signers
_FLUENT_SHARE = 0.25
_BORROWED_SHARE = 0.25
_HURRIED_SHARE = 0.25
_FACING_SHARE = 0.35
_RESTING_SHARE = 0.12
_SHOWN_SIDEWAYS = list("cdfox")
_UPRIGHT_LETTERS = list("abdefiklrstuvwy")
_RELAXED_FROM = ["5", "b", "c", "s", "a", "e", "4"]
# Each person's form of one letter gives a form of another that is made alike. Many learners make P as a fallen D.
_SIBLINGS: list[tuple[str, str, Callable[[np.ndarray, np.random.Generator], np.ndarray]]] = [
    ("l", "g", poses.pinched_into_g),
    ("q", "g", poses.raised_into_g),
    ("g", "q", partial(poses.pointing, dip=1.3)),
    ("k", "p", partial(poses.pointing, dip=0.4)),
    ("d", "p", partial(poses.pointing, dip=0.2)),
    ("u", "h", partial(poses.pointing, dip=0.0)),
    ("e", "o", partial(poses.rounded, opening=(0.0, 0.12))),
    ("e", "c", partial(poses.rounded, opening=(0.4, 0.8))),
]


def _may_be_upturned(examples: Examples) -> np.ndarray:
    """The upright hands, which pointing down are resting ones. None, if the alphabet has a letter that points down."""
    rise = examples.poses[:, 0, 1] - examples.poses[:, 9, 1]
    hangs = any(np.median(rise[examples.labels == label]) < 0 for label in set(examples.labels) - {NO_LETTER})
    result: np.ndarray = (rise > 0.7) & (not hangs)
    return result


def _odds(share: float) -> float:
    return share / (1 - share)


class _Sampler:
    """Draws each person's form of each letter about equally often, however many frames there are of it."""

    def __init__(self, examples: Examples, labels: list[str], random: np.random.Generator, asl: bool) -> None:
        self.examples, self.random = examples, random
        self.classes = np.searchsorted(labels, examples.labels)
        self._labels = labels
        self.no_letter = labels.index(NO_LETTER)
        signer = np.unique(examples.signers, return_inverse=True)[1]
        _, group, sizes = np.unique(signer * len(labels) + self.classes, return_inverse=True, return_counts=True)
        # ASL's variations are chosen by name, and would spoil another alphabet's letter of the same name.
        self._names = examples.labels if asl else np.full(len(examples.labels), "")
        self._chances = sizes[group] ** -0.75
        self._real_words = examples.fluent
        if 0 < self._real_words.mean() < 1:
            self._chances[self._real_words] *= _odds(_REAL_WORDS_SHARE) / _odds(
                self._chances[self._real_words].sum() / self._chances.sum()
            )
        for source, _, _ in _SIBLINGS:  # A letter that lends its forms must not become rarer for it.
            self._chances[self._names == source] /= 1 - _BORROWED_SHARE
        self._chances /= self._chances.sum()
        self._upright = np.isin(self._names, _UPRIGHT_LETTERS) if asl else _may_be_upturned(examples)

    def rows(self, count: int) -> np.ndarray:
        return self.random.choice(len(self._chances), count, p=self._chances)

    def joints(self) -> Batch:
        rows = self.rows(_ROUND)
        shapes, classes, names = self.examples.poses[rows], self.classes[rows], self._names[rows]
        chosen = (self.random.random(_ROUND) < _FLUENT_SHARE) & ~self._real_words[rows]
        for name in np.unique(names):
            some = chosen & (names == name)
            shapes[some] = poses.fluent(shapes[some], name, self.random)
        self._borrow(shapes, classes, np.where(chosen, "", names))
        hurried = (self.random.random(_ROUND) < _HURRIED_SHARE) & (classes != self.no_letter)
        hurried &= ~self._real_words[rows]
        shapes[hurried] = poses.coarticulated(shapes[hurried], shapes[: hurried.sum()], self.random)
        facing = (self.random.random(_ROUND) < _FACING_SHARE) & np.isin(names, _SHOWN_SIDEWAYS)
        shapes[facing] = poses.facing_the_camera(shapes[facing], self.random)
        resting = np.flatnonzero((self.random.random(_ROUND) < _RESTING_SHARE) & self._upright[rows])
        shapes[resting], classes[resting] = self._resting(shapes[resting]), self.no_letter
        shapes = poses.varied(shapes, self.random, self.random.uniform(0.2, 1.2))
        return geometry(poses.mirrored(shapes, self.random.random(_ROUND) < 0.5)), classes

    def _borrow(self, shapes: np.ndarray, classes: np.ndarray, names: np.ndarray) -> None:
        for source, target, change in _SIBLINGS:
            if target not in self._labels or source not in self._labels:
                continue
            unchanged = (names == source) & (classes == self._labels.index(source))
            if (some := unchanged & (self.random.random(len(names)) < _BORROWED_SHARE)).any():
                shapes[some], classes[some] = change(shapes[some], self.random), self._labels.index(target)

    def _resting(self, letters: np.ndarray) -> np.ndarray:
        """Hands that hang or lie on a desk: upright shapes, half of them slack, pointing down or along."""
        count = len(letters)
        pool = self.examples.poses[np.isin(self._names, _RELAXED_FROM)]
        if len(pool):
            slack = pool[self.random.integers(len(pool), size=(2, count // 2))]
            slack = np.array([poses.as_right_hands(some) for some in slack])
            letters[: count // 2] = slack.mean(0)
        yaw = self.random.uniform(-np.pi, np.pi, count)
        return poses.viewed(letters, yaw, self.random.normal(0, 0.4, count), self.random.normal(np.pi, 0.55, count))

    def joints_and_appearance(self) -> Batch:
        rows = self.rows(_ROUND)
        shapes, classes = self.examples.poses[rows], self.classes[rows]
        self._borrow(shapes, classes, self._names[rows])  # Crops are turned upright, so siblings look alike in them.
        shapes = poses.varied(shapes, self.random, 0.7)
        return np.hstack([geometry(shapes), texture(self.examples.appearance[rows])]), classes


def train_on_joints(examples: Examples, labels: list[str], width: int, effort: float, asl: bool = True) -> Layers:
    sampler = _Sampler(examples, labels, np.random.default_rng(0), asl)
    return fit(sampler.joints, (width, width // 2), len(labels), max(round(72 * effort), 1))


def train(examples: Examples, width: int = 256, effort: float = 1.0, asl: bool = True) -> tuple[Layers, list[str]]:
    """Two networks side by side, as one. Recorded landmarks and bent poses can teach only the first."""
    labels = sorted({*examples.labels.tolist(), NO_LETTER})
    pictured = _Sampler(examples.only(examples.pictured), labels, np.random.default_rng(1), asl)
    joints = train_on_joints(examples, labels, width, effort, asl)
    both = fit(
        pictured.joints_and_appearance, (width, width // 2), len(labels), max(round(24 * effort), 1), (0.35, 0.2)
    )
    joints[0] = np.pad(joints[0][0], ((0, 0), (0, APPEARANCE_SIZE))), joints[0][1]
    layers = [
        (block_diag(a, b) if number else np.vstack([a, b]), np.concatenate([a_bias, b_bias]))
        for number, ((a, a_bias), (b, b_bias)) in enumerate(zip(joints, both, strict=True))
    ]
    return layers, labels


def export(layers: Layers, labels: list[str], examples: Examples, path: Path, asl: bool = True, **facts: Any) -> float:
    """Saves the int8 model, and returns how often it agrees with the float one on the pictured examples."""
    pictured = examples.only(examples.pictured)
    rows = np.random.default_rng(0).permutation(len(pictured.poses))[:5000]
    inputs = np.hstack([geometry(pictured.poses[rows]), texture(pictured.appearance[rows])])
    content = quantise(as_tflite(layers, *OUTPUTS), inputs[:300], {"input": (-2.5, 2.5)})
    facts = {"asl": asl, "signers": np.unique(examples.signers).tolist(), **facts}
    save_model(path, content, labels, FEATURE_VERSION, **facts)
    network = Classifier(path).network
    both = np.array([[network.run(row)[0] for row in inputs], forward(layers, inputs)])
    int8, exact = both.reshape(2, len(rows), 2, -1).sum(2).argmax(-1)
    return float((int8 == exact).mean())
