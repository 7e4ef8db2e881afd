"""Chains one person's real handshapes into spelled words and idle gestures, as key frames."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from handspell.spelling.classifier import DIGIT_SHAPES, NO_LETTER
from handspell.spelling.features import normalised
from handspell.spelling.movement import AGAIN, BETWEEN, HOLD, REST, WIPE, J, Z
from handspell.training import poses
from handspell.training.examples import Examples

WIPE_SIGN = "<"
_TURNED_LETTERS = "ghpq"


@dataclass(frozen=True)
class Key:
    shape: np.ndarray  # (21, 3) in the palm's own frame
    turn: Rotation
    place: np.ndarray  # x and y in palm sizes, and the logarithm of the size

    def moved(
        self, x: float = 0, y: float = 0, near: float = 0, yaw: float = 0, pitch: float = 0, roll: float = 0
    ) -> "Key":
        turn = Rotation.from_euler("yxz", [yaw, pitch, roll], degrees=True) * self.turn
        return Key(self.shape, turn, self.place + np.array([x, y, near]))


def key_of(pose: np.ndarray) -> Key:
    axes = poses.palm_axes(pose[None].astype(float))[0]
    return Key(pose @ axes.T, Rotation.from_matrix(axes.T), np.zeros(3))


class Handshapes:
    """Everyone's shapes, as right hands."""

    def __init__(self, examples: Examples) -> None:
        right = poses.as_right_hands(examples.poses)
        self._anyone = {str(label): right[examples.labels == label] for label in np.unique(examples.labels)}
        self._own: dict[tuple[str, str], list[np.ndarray]] = {}
        for pose, signer, label in zip(right, examples.signers.tolist(), examples.labels.tolist(), strict=True):
            self._own.setdefault((signer, label), []).append(pose)
        self.signers = sorted(signer for signer, label in self._own if label == "a")

    def pick(self, signer: str, label: str, random: np.random.Generator) -> np.ndarray:
        pool = self._own.get((signer, label)) or self._anyone[label]
        pose: np.ndarray = pool[random.integers(len(pool))]
        return pose


class Choreography:
    """`phases[i]` is what the hand is doing on its way to `keys[i]`, which it reaches at `times[i]`."""

    def __init__(self, shapes: Handshapes, letters_per_second: float, random: np.random.Generator) -> None:
        self.period = 1 / letters_per_second
        self.times: list[float] = []
        self.keys: list[Key] = []
        self.phases: list[int] = []
        self.formed: list[float] = []  # when each letter is reached
        self._shapes, self._random = shapes, random
        self._signer = str(random.choice(shapes.signers))
        self._change = min(self.period * random.uniform(0.5, 0.95), random.uniform(0.14, 0.3) + 0.1 * self.period)
        self._steadiness = random.uniform(0.3, 1)
        self._liveliness = min(random.lognormal(-2.2, 0.8), 0.45)  # how far the hand strays for each letter, in palms
        self._bounce = random.choice([0, 1, 1.5]) * self._liveliness
        self._drift = np.array([random.normal(0, 0.12), random.normal(0, 0.04), 0])
        self._place = np.zeros(3)
        self._home = key_of(shapes.pick(self._signer, random.choice(list("abesu")), random)).turn

    def go(self, key: Key, seconds: float, phase: int) -> None:
        self.times.append(self.times[-1] + max(seconds, 0.004) if self.times else 0.0)
        self.keys.append(key)
        self.phases.append(phase)

    def spell(self, word: str) -> None:
        random = self._random
        for number, sign in enumerate(word):
            hold = max(self.period * random.lognormal(0, 0.25) - self._change, 0.01)
            if number in (0, len(word) - 1):
                hold += random.uniform(0, 0.5)
            key = self._key({"j": "i", "z": str(random.choice(list("11111ddv"))), WIPE_SIGN: "5"}.get(sign, sign))
            if number and sign == word[number - 1] and sign not in "jz" + WIPE_SIGN:
                self._repeat()
            else:
                self._reach(key.moved(pitch=random.uniform(0, 60)) if sign == "z" else key)
            if stroke := {"j": self._trace_j, "z": self._trace_z, WIPE_SIGN: self._wipe}.get(sign):
                self.go(self.keys[-1], hold * random.uniform(0, 0.7), HOLD)
                stroke(np.clip(self.period, 0.3, 1.0) ** 0.6 * random.uniform(0.6, 1.5))
                hold = min(hold, 0.6) * random.uniform(0, 0.8)
            self.formed.append(self.times[-1])
            settling = random.normal(0, self._liveliness * np.array([0.5, 0.5, 0.1, 25, 25, 15])) * min(4 * hold, 1)
            self.go(self.keys[-1].moved(*settling), hold, BETWEEN if stroke else HOLD)

    def rise(self) -> None:
        self.go(self._lowered(self._key(NO_LETTER)), 0, REST)

    def fall(self) -> None:
        loose = self.keys[-1] if self._random.random() < 0.5 else self._key(NO_LETTER)
        self.go(self._lowered(loose), self._random.uniform(0.25, 0.7), REST)
        self.go(self.keys[-1], self._random.uniform(0, 0.4), REST)

    def gesture(self) -> None:
        """Any shape, wagging, nodding, circling or wandering, as in talk and in most signs."""
        random = self._random
        labels = [*"abcdefgklorsuvwxy1", *"5b1" * 3, *[NO_LETTER] * 8]
        key = self._key(random.choice(labels)).moved(*random.normal(0, (0.8, 0.8, 0.1, 45, 25, 35)))
        self.go(key, random.uniform(0.25, 0.6), REST)
        if random.random() < 0.5:
            swing = random.normal(0, (0.45, 0.45, 0.06, 18, 25, 18)) * random.choice([0.3, 1.3], 6)
            swing *= max(1, 1 / np.abs(swing / (0.25, 0.2, 0.08, 30, 16, 14)).max())
            beat = random.uniform(0.12, 0.4)
            for turn in range(random.integers(4, 8)):
                self.go(key.moved(*swing * (-1) ** turn), beat * random.uniform(0.85, 1.15), REST)
        else:
            for _ in range(random.integers(2, 6)):
                if random.random() < 0.2:
                    key = replace(key, shape=self._key(random.choice(labels)).shape)
                self.go(key.moved(*random.normal(0, (1.3, 1.1, 0.12, 30, 25, 25))), random.uniform(0.18, 0.55), REST)

    def _key(self, sign: str) -> Key:
        label, random = DIGIT_SHAPES.get(sign, sign), self._random
        pose = self._shapes.pick(self._signer, label, random)
        if self.period < 0.6 and random.random() < 0.4:
            pose = normalised(poses.fluent(pose[None], label, random))[0]
        key = key_of(pose)
        self._place = self._place + self._drift + random.normal(0, (0.04, 0.04, 0.015))
        place = self._place + random.normal(0, self._liveliness * np.array([1, 1, 0.2]))
        if label in _TURNED_LETTERS:  # The wrist stays, so the palm swings; and some drop the arm too.
            swing = ((0, 0.7) - pose[0, :2]) * random.uniform(0, 1.3)
            dip = random.choice([0, random.uniform(0, 1.3 if label in "pq" else 0.6)])
            return Key(key.shape, key.turn, place + np.array([swing[0], swing[1] + dip, 0]))
        steadiness = 0 if label == NO_LETTER else self._steadiness
        towards_home = Rotation.from_rotvec(steadiness * (self._home * key.turn.inv()).as_rotvec())
        turn = Rotation.from_rotvec(random.normal(0, 0.6 * self._liveliness, 3)) * towards_home * key.turn
        return Key(key.shape, turn, place)

    def _lowered(self, key: Key) -> Key:
        random = self._random
        return key.moved(
            random.normal(0, 1), random.uniform(1.8, 4), 0, *random.normal((0, 35, 25), 30) * random.uniform()
        )

    def _reach(self, key: Key) -> None:
        random = self._random
        if not self.keys:
            self.go(key, 0, HOLD)
        elif self.phases[-1] == REST:
            self.go(key, random.uniform(0.25, 0.7), REST)
        else:
            last = self.keys[-1]
            seconds = self._change * random.lognormal(0, 0.2) * (1 + 0.3 * (key.turn * last.turn.inv()).magnitude())
            # Fingers open to let the thumb by, and learners often relax between letters.
            opening = random.choice([0, random.uniform(0, 0.25), random.uniform(0, min(self.period, 0.7))])
            middle = (key.shape + last.shape) / 2
            via = Key(
                middle + opening * (self._key("5").shape - middle),
                Rotation.concatenate([key.turn, last.turn]).mean(),
                (key.place + last.place) / 2 - (0, self._bounce, 0.1 * self._bounce),
            )
            self.go(via, seconds / 2, BETWEEN)
            self.go(key, seconds / 2, BETWEEN)

    def _repeat(self) -> None:
        random, key = self._random, self.keys[-1]
        seconds = min(max(self._change, 0.17), 0.4) * random.uniform(0.9, 1.9)
        way = random.choice(["slide", "bounce", "reform"])
        if way == "slide":
            x = random.choice([-1, -1, 1]) * random.uniform(0.35, 1.5)
            self._place = self._place + np.array([x, 0, 0])
            self.go(
                key.moved(x, random.normal(0, 0.1), yaw=random.normal(0, 8), roll=x * random.uniform(0, 18)),
                seconds,
                AGAIN,
            )
            return
        if way == "bounce":
            size = random.choice([-1, 1]) * random.uniform(0.4, 1)
            nod = size * random.uniform(0, 35)
            via = key.moved(0, size * random.uniform(0.25, 0.6), size * random.uniform(0, 0.15), pitch=nod)
        else:
            slack = self._key("5").shape * 0.7 + self._key("c").shape * 0.3
            distance = np.linalg.norm(slack - key.shape, axis=1).mean()
            via = replace(key, shape=key.shape + min(random.uniform(0.12, 0.3) / distance, 1) * (slack - key.shape))
        self.go(via, seconds * 0.6, AGAIN)
        self.go(key.moved(random.normal(0, 0.12)), seconds * 0.6, AGAIN)

    def _trace_j(self, seconds: float) -> None:
        random, key = self._random, self.keys[-1]
        reach, dip, twist = random.uniform(0, 2), random.uniform(20, 140), random.uniform(80, 175)
        lean = random.uniform(0, 85)
        if random.random() < 0.15:  # drawn with the arm
            reach, dip, twist, lean = random.uniform(1, 2.2), 0.4 * dip, 0.3 * twist, 0.3 * lean
        if random.random() < 0.4:
            key = key.moved(0, -random.uniform(0.1, 0.6), pitch=-10)
            self.go(key, 0.25 * seconds, BETWEEN)
        low = key.moved(random.normal(0, 0.25) * reach, 0.2 + reach, yaw=-0.4 * twist, pitch=dip, roll=0.4 * lean)
        if random.random() < 0.4:  # Blurred and end-on, the little finger is often lost.
            key = replace(key, shape=self._key(random.choice(list("iysaq"))).shape)
            low = replace(low, shape=self._key(random.choice(list("samqo"))).shape)
        self.go(low, 0.5 * seconds, J)
        across, height = random.uniform(0.2, 0.9) * reach, random.uniform(0, 0.7) * reach
        self.go(key.moved(across, height, yaw=-twist, pitch=random.uniform(0, 0.7) * dip, roll=lean), 0.5 * seconds, J)

    def _trace_z(self, seconds: float) -> None:
        random, key = self._random, self.keys[-1]
        size, wrist = random.uniform(0.5, 1.8), random.uniform(0, 1)
        across = np.array([-size * (1 - 0.8 * wrist), 0, 0, 20 * wrist, 0, -35 * wrist])
        down = np.array([0, size * (1 - 0.8 * wrist), 0, 0, 35 * wrist, 0]) * random.uniform(0.5, 1.1)
        for corner in (across, down, across + down):
            self.go(key.moved(*corner * random.normal(1, 0.12, 6)), 0.4 * seconds * random.uniform(0.8, 1.2), Z)

    def _wipe(self, _: float) -> None:
        random = self._random
        x = random.choice([-1, 1]) * random.uniform(1.5, 3.2)
        wiped = self.keys[-1].moved(x, random.normal(0, 0.2), yaw=random.normal(0, 20), roll=x * random.uniform(0, 15))
        self.go(wiped, random.uniform(0.22, 0.6), WIPE)
