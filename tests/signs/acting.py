"""Signs made up for the rendered hand, as joints or as pictures."""

import numpy as np
from rendered_hand import POSES, Performance, joint_pixels

from handspell.clips.replay import hand_of
from handspell.signs.sign import Sign, SignTake

FPS = 30
HORNS = np.vstack([POSES["l"][:4], POSES["i"][4:]])  # I love you


def moved(pose, turn=0, tilt=0, lean=0, x=0, y=0):
    return np.vstack([pose[:5], pose[5] + (turn, tilt, lean, x, y)])


MOVES = {
    "circle": lambda t: moved(POSES["b"], lean=60, x=5 * np.cos(9 * t), y=5 * np.sin(9 * t)),
    "knock": lambda t: moved(POSES["s"], tilt=30 + 30 * np.sin(13 * t), y=-2 * np.sin(13 * t)),
    "shake": lambda t: moved(POSES["y"], lean=25 * np.sin(12 * t), x=5 * np.sin(12 * t)),
    "horns": lambda t: HORNS,
}
DOWN = moved(POSES["relaxed"], tilt=25, y=-32)


def signed(name, pace=1.0, seconds=1.5):
    return [MOVES[name](t * pace) for t in np.arange(0, seconds / pace, 1 / FPS)]


def spelled(word):
    performance = Performance(word, 2)
    return [performance.pose(t) for t in np.arange(performance.letters[0].start, performance.letters[-1].end, 1 / FPS)]


def lowered(seconds=0.8):
    return [DOWN] * round(seconds * FPS)


def chained(*parts):
    """The poses of each part in turn, from a lowered hand to a lowered hand."""
    poses = lowered(0.1)
    for part in (*parts, lowered()):
        poses += [*np.linspace(poses[-1], part[0], 9)[1:-1], *part]
    return poses


def joints(poses, left=False, seed=0):
    random = np.random.default_rng(seed)
    points = [joint_pixels(pose, (640, 480), left) + random.normal(0, 1, (21, 3)).astype(np.float32) for pose in poses]
    return [hand if hand[:, 1].mean() < 480 else None for hand in points]


def take_of(first, other=None):
    absent = np.full((21, 3), np.nan)
    hands = [
        [absent if hand is None else hand for hand in both]
        for both in zip(first, other or [None] * len(first), strict=True)
    ]
    return SignTake(np.arange(len(first)) / FPS, np.array(hands, np.float32))


def taught(name, text, is_command=False):
    takes = [take_of(joints(chained(signed(name, pace)), seed=n)) for n, pace in enumerate((0.9, 1, 1.1), 1)]
    return Sign(text, tuple(takes), is_command)


def play(arbiter, first, other=None, every=1):
    events = []
    for number in range(0, len(first), every):
        hand, second = (hand_of(p) for p in (first[number], other and other[number]))
        events += arbiter.feed(hand, number / FPS, second)
    return events + arbiter.finish()
