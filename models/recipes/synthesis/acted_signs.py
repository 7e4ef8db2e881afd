"""Acts out signs with the handshapes of people who never recorded them.

The recorded takes are few people's, and slow: NO closes once, and HELLO always faces the camera.
"""

from dataclasses import replace

import numpy as np

from models.recipes.synthesis.choreography import Choreography, Handshapes, Key, rotation
from models.recipes.synthesis.filming import Film, film

_THUMB, _INDEX, _MIDDLE = slice(1, 5), slice(5, 9), slice(9, 13)


class Actor:
    def __init__(self, shapes: Handshapes, random: np.random.Generator) -> None:
        self._random, self._moves = random, Choreography(shapes, random)

    def act(self, text: str) -> Film:
        """One of ACTS, without the hand's rise and fall."""
        ACTS[text](self)
        return film(self._moves, self._random.choice([10, 15, 30]), self._random)

    def hello(self) -> None:
        self._salute(self._flat_hand())

    def no(self) -> None:
        random = self._random
        two = self._shape(random.choice(list("uuh3")))
        apart = _with(two, self._shape(random.choice(list("3lc"))), _THUMB)
        shut = _with(two, self._shape(random.choice(list("oon"))), _THUMB, _INDEX, _MIDDLE)
        facing = {"yaw": random.uniform(-70, 20), "pitch": random.uniform(-5, 30)}
        opened = self._hand(apart).moved(**facing)
        closed = replace(opened, shape=shut).moved(0, random.uniform(0, 0.2), pitch=random.uniform(0, 20))
        again = replace(opened, shape=shut + random.uniform(0.6, 1) * (apart - shut))
        beat = random.uniform(0.11, 0.28)
        taps = [(again, beat), (closed, beat)] * random.integers(1, 4)
        self._go((opened, 0), (closed, beat), *taps, (closed, random.uniform(0, 0.2)))

    def i_love_you(self) -> None:
        random = self._random
        shape = _with(self._shape(random.choice(list("yyi"))), self._shape("l"), _INDEX)
        held = self._hand(_with(shape, self._shape(random.choice(list("yl5"))), _THUMB))
        shaken = held.moved(*random.normal(0, (0.2, 0.1, 0.05, 10, 8, 10)) * random.integers(2))
        self._go((held, 0), *[(shaken, 0.25), (held, 0.25)] * random.integers(1, 4))

    def another_shape(self) -> None:
        """The movement of HELLO or THANK YOU, as other signs and a rising letter have it."""
        uniform = self._random.uniform
        hand = self._hand(self._shape(self._random.choice(list("cccoo11lsuyf"))))
        if uniform() < 0.5:
            self._salute(hand)
        else:
            self._offer(hand, uniform(0, 50))

    def from_the_chest(self) -> None:
        """THANK YOU starts with the fingers up at the chin. With them level, it is a gesture of talk."""
        self._offer(self._flat_hand(), self._random.uniform(70, 110))

    def talk(self) -> None:
        """A loose hand, its palm inwards or up, beats and wanders."""
        random = self._random
        hand = self._hand(self._shape(random.choice(["5", "5", "c", "none", "none"])))
        hand = hand.moved(0, 0, 0, *random.uniform((-180, 20, -10), (-50, 100, 70)))
        for _ in range(random.integers(3, 7)):
            self._go((hand.moved(*random.normal(0, (0.6, 0.5, 0.06, 15, 15, 15))), random.uniform(0.2, 0.5)))

    def tap(self) -> None:
        """Many signs tap the body or the other hand."""
        random = self._random
        label = random.choice(list("bb5ooocs1u"))
        turn = random.uniform((-180, -10, -10), (0, 70, 90))
        near = self._hand(self._shape(label)).moved(0, 0, 0, *turn)
        far = near.moved(*random.normal(0, (0.35, 0.35, 0.05, 8, 8, 8)))
        if label in "b5s":  # These, moved once or nodded, may well be THANK YOU or YES.
            far = near.moved(*random.normal(0, 0.4) * random.permutation([1, 0]) * (1, label != "s"))
        beat = random.uniform(0.12, 0.3)
        self._go((near, 0), *[(far, beat), (near, beat)] * random.integers(2, 4))

    def _shape(self, label: str) -> np.ndarray:
        return self._moves.form(label).shape

    def _salute(self, hand: Key) -> None:
        uniform = self._random.uniform
        start = hand.moved(yaw=uniform(-90, 50), pitch=uniform(-10, 30), roll=uniform(15, 60))
        end = hand.moved(-uniform(0.8, 3), uniform(-0.7, 0.5), uniform(0, 0.3), uniform(-30, 20), roll=uniform(-25, 15))
        self._stroke(start, end)

    def _offer(self, hand: Key, roll: float) -> None:
        uniform = self._random.uniform
        start = hand.moved(yaw=uniform(-180, -120), roll=roll)
        end = start.moved(uniform(-1.2, 0.3), uniform(0.5, 2.5), uniform(-0.1, 0.3), pitch=uniform(0, 70))
        self._stroke(start, end.moved(roll=-uniform(0, 0.4) * roll))

    def _flat_hand(self) -> Key:
        share = self._random.uniform(0, 0.8)
        return self._hand((1 - share) * self._shape("b") + share * self._shape("5"))

    def _stroke(self, start: Key, end: Key) -> None:
        uniform = self._random.uniform
        self._go((start, 0), (start, uniform(0.05, 0.3)), (end, uniform(0.2, 0.5)), (end, uniform(0.1, 0.4)))

    def _hand(self, shape: np.ndarray) -> Key:
        return Key(shape, rotation(self._random.normal(0, 0.12, 3)), np.zeros(3))

    def _go(self, *keys: tuple[Key, float]) -> None:
        for key, seconds in keys:
            self._moves.go(key, seconds)


# Those that are no built-in sign are near misses, to learn against.
ACTS = {
    "hello": Actor.hello,
    "no": Actor.no,
    "i love you": Actor.i_love_you,
    "another shape": Actor.another_shape,
    "from the chest": Actor.from_the_chest,
    "talk": Actor.talk,
    "tap": Actor.tap,
}


def _with(shape: np.ndarray, other: np.ndarray, *fingers: slice) -> np.ndarray:
    shape = shape.copy()
    for finger in fingers:
        shape[finger] = other[finger] - other[finger][0] + shape[finger][0]
    return shape
