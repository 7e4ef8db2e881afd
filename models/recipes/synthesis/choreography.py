"""Chains one person's real handshapes into the movements of a hand, as key frames."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from handspell.spelling.classifier import DIGIT_SHAPES, NO_LETTER
from handspell.spelling.features import normalised, states_of
from handspell.training import poses
from handspell.training.examples import Examples

_VARIETY = 24  # forms kept of one person's letter
_UPRIGHT = list("abesu")
_FINGER_OF_JOINT = np.array([0, *[0] * 4, *np.repeat(range(1, 5), 4)])
_QUIRK = 0.45  # of the way to another signer's form, or away from it


def rotation(vector: np.ndarray) -> np.ndarray:
    return cv2.Rodrigues(np.asarray(vector, float))[0]


def rotation_vector(matrix: np.ndarray) -> np.ndarray:
    return cv2.Rodrigues(matrix)[0][:, 0]


@dataclass(frozen=True)
class Key:
    """A right hand. Angles are in degrees: yaw turns the palm outwards, and roll leans the fingers to the head."""

    shape: np.ndarray  # (21, 3) in the palm's own frame
    turn: np.ndarray  # a rotation matrix
    place: np.ndarray  # x and y in palm sizes, and the logarithm of the size

    def moved(
        self, x: float = 0, y: float = 0, near: float = 0, yaw: float = 0, pitch: float = 0, roll: float = 0
    ) -> "Key":
        (a, b), (c, d), (e, f) = ((math.cos(angle), math.sin(angle)) for angle in map(math.radians, (yaw, pitch, roll)))
        turn = np.array(
            [
                [e * a - f * d * b, -f * c, e * b + f * d * a],
                [f * a + e * d * b, e * c, f * b - e * d * a],
                [-c * b, d, c * a],
            ]
        )
        return Key(self.shape, turn @ self.turn, self.place + np.array([x, y, near]))

    def shaped_towards(self, other: "Key", share: float | np.ndarray) -> "Key":
        return replace(self, shape=self.shape + share * (other.shape - self.shape))

    def with_fingers(self, other: "Key", shares: Sequence[float] | np.ndarray) -> "Key":
        """Each finger goes its own share of the way, from the thumb on."""
        return self.shaped_towards(other, np.asarray(shares)[_FINGER_OF_JOINT, None])

    def towards(self, other: "Key", share: float) -> "Key":
        turn = rotation(rotation_vector(other.turn @ self.turn.T) * share) @ self.turn
        return Key(self.shaped_towards(other, share).shape, turn, self.place + share * (other.place - self.place))


def keys_of(right_hands: np.ndarray, places: np.ndarray | None = None) -> list[Key]:
    axes = poses.palm_axes(right_hands.astype(float)).swapaxes(1, 2)
    return list(map(Key, right_hands @ axes, axes, np.zeros((len(axes), 3)) if places is None else places))


class Handshapes:
    """Everyone's shapes, as right hands: some as they were made, and some bent towards a fluent form."""

    def __init__(self, examples: Examples, mistaken: dict[str, dict[str, float]] | None = None) -> None:
        """`mistaken` is the chance that a signer's own form of each shape comes near each other one."""
        self.mistaken = mistaken or {}
        random = np.random.default_rng(0)
        right = poses.as_right_hands(examples.poses)
        self._own: dict[tuple[str, str], tuple[list[Key], list[Key]]] = {}
        self._makers: dict[str, list[str]] = {}
        for signer in np.unique(examples.signers).tolist():
            own = np.flatnonzero(examples.signers == signer)
            for label in np.unique(examples.labels[own]).tolist():
                made = right[random.permutation(own[examples.labels[own] == label])[:_VARIETY]]
                bent = made if examples.fluent[own[0]] else normalised(poses.fluent(made, label, random))
                self._own[signer, label] = keys_of(made), keys_of(bent)
                self._makers.setdefault(label, []).append(signer)
        self.signers = self._makers["a"]
        self.fluent_signers = np.unique(examples.signers[examples.fluent]).tolist()
        self.sources = np.unique(examples.signers).tolist()

    def pick(self, signer: str, label: str, random: np.random.Generator, bent: bool = False) -> Key:
        """A letter that this signer never made comes from another, as fluent as they are if there is one."""
        if (signer, label) not in self._own:
            makers = self._makers[label]
            if signer in self.fluent_signers:
                makers = [maker for maker in makers if maker in self.fluent_signers] or makers
            signer = makers[random.integers(len(makers))]
        pool = self._own[signer, label][bent]
        return pool[random.integers(len(pool))]


class Choreography:
    """One person's hand, which reaches `keys[i]` at `times[i]`."""

    def __init__(
        self, shapes: Handshapes, random: np.random.Generator, signer: str | None = None, rough: bool = False
    ) -> None:
        """`rough` adds the tracker's worst failures and the learners' oddest habits."""
        self.times: list[float] = []
        self.keys: list[Key] = []
        self.stops: list[bool] = []  # whether the hand comes to rest at each key, or sweeps through it
        self.unseen: list[tuple[float, float]] = []
        self.garbled: list[tuple[float, float]] = []  # in which the tracker sees one wrong shape after another
        self.rough = rough
        self.random, self.shapes = random, shapes
        self.signer = signer or self.one_of(shapes.signers)
        self._quirks: dict[str, tuple[Key, float]] = {}
        self.home = self.form(self.one_of(_UPRIGHT)).turn

    @property
    def now(self) -> float:
        return self.times[-1] if self.times else 0.0

    def one_of[T](self, choices: Sequence[T]) -> T:
        return choices[self.random.integers(len(choices))]

    def form(self, sign: str, bent: bool = False) -> Key:
        return self.shapes.pick(self.signer, DIGIT_SHAPES.get(sign, sign), self.random, bent)

    def own_form(self, sign: str, bent: bool) -> Key:
        """With this scene's quirk: a stranger's letters are nobody's that we know, and some are much like another."""
        random, label = self.random, DIGIT_SHAPES.get(sign, sign)
        if label not in self._quirks:
            other = self.shapes.pick(self.one_of(self.shapes.signers), label, random)
            self._quirks[label] = other, random.uniform(-_QUIRK, _QUIRK) * random.random()
            for lookalike, chance in self.shapes.mistaken.get(label, {}).items():
                if random.random() < chance:
                    self._quirks[label] = self.form(lookalike), random.uniform(0.5, 1)
        other, share = self._quirks[label]
        form = self.form(label, bent)
        return form.towards(other, share) if share > _QUIRK else form.shaped_towards(other, share)

    def upright(self, sign: str) -> Key:
        """Facing the camera, however it was shown."""
        return replace(self.form(sign), turn=rotation(self.random.normal(0, 0.12, 3)))

    def go(self, key: Key, seconds: float, stop: bool = True) -> None:
        self.times.append(self.now + max(seconds, 0.004) if self.times else 0.0)
        self.keys.append(key)
        self.stops.append(stop)

    def wait(self, seconds: float) -> None:
        self.go(self.keys[-1], seconds)

    def vanish(self, seconds: float) -> None:
        self.unseen.append((self.now, self.now + seconds))
        self.wait(seconds)

    def start_low(self) -> None:
        self.go(self._lowered(self.form(NO_LETTER)), 0)

    def fall(self, slowness: float = 1.0) -> None:
        """The shape may be kept, or go slack, on the way down."""
        random, last = self.random, self.keys[-1]
        loose = last.shaped_towards(self.form(self.one_of([NO_LETTER, *"5cb"])), self.one_of([0, random.random(), 1]))
        self.go(self._lowered(loose), random.uniform(0.25, 0.75) * slowness)

    def replay(self, points: np.ndarray, fps: float, lead: float) -> None:
        """Goes on with a recorded take, from about where the hand is, after `lead` seconds of getting to it."""
        frames = np.flatnonzero(np.isfinite(points[:, 0, 0]))
        states = states_of(points[frames])
        hands = states[:, 3:].reshape(-1, 21, 3)
        side = np.sign(np.median(poses.handedness(hands))) or 1
        size = np.median(states[:, 2])
        places = np.c_[(states[:, :2] - states[0, :2]) / size * (side, 1), np.log(states[:, 2] / size)]
        places[:, :2] += self.keys[-1].place[:2] if self.keys else 0
        every = max(round(fps / self.random.uniform(8, 20)), 1)
        keys, gaps = keys_of(hands[::every] * (side, 1, 1), places[::every]), np.diff(frames[::every]) / fps
        self.go(keys[0], lead)
        for key, gap in zip(keys[1:], gaps.tolist(), strict=True):
            if gap > 2 * every / fps:
                self.unseen.append((self.now, self.now + gap))
            self.go(key, gap, stop=False)
        self.stops[-1] = True

    def _lowered(self, key: Key) -> Key:
        random = self.random
        turn = random.normal((0, 45, 25), 35) * random.uniform()
        return key.moved(random.normal(0.3, 1), random.uniform(1.8, 5), random.normal(0, 0.1), *turn)
