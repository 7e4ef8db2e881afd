"""Spelling with none of life's untidiness, from the rendered hand: evenly paced, or cut from one shape to the next.

A very careful signer, a still picture and a camera that drops frames all look like this, and acted scenes never do.
"""

from string import ascii_lowercase, digits

import numpy as np
from rendered_hand import POSES, Performance, joint_pixels

from handspell.training.dense import Layers

from models.recipes.synthesis.episodes import Episode, Script, episode_from
from models.recipes.synthesis.filming import Film
from models.recipes.synthesis.spelling import WIPE_SIGN, Mark

_HEIGHT = 480
_STILL = list("abcdefghiklmnopqrstuvwxy")
_SIGNS = [*ascii_lowercase * 3, *"jz134578"]


def _performed(
    fps: float, times: np.ndarray, letters: str, random: np.random.Generator
) -> tuple[list[np.ndarray | None], Script]:
    pace = float(np.exp(random.uniform(np.log(0.8), np.log(min(5.5, fps / 2.2)))))
    numeric = random.random() < 0.2
    signs = random.choice(list(digits if numeric else letters or _SIGNS), random.choice([1, 2, 2, 2, 3, 4, 5]))
    text = "".join(sign * (1 + (random.random() < 0.12)) + WIPE_SIGN * (random.random() < 0.02) for sign in signs)
    text = "~" if random.random() < 0.04 else text
    performance = Performance(text, pace, random.choice(["slide", "bounce", "reform"]), seed=random.integers(2**31))
    marks, holds = [], []
    for before, letter in zip([None, *performance.letters], performance.letters, strict=False):
        if letter.formed > letter.start:
            marks.append(Mark(letter.text, letter.start + 0.7 * (letter.formed - letter.start), letter.end))
            continue
        again = before and before.text == letter.text
        marks.append(Mark("again" if again else letter.text, letter.start, letter.end))
        holds.append((letter.start - 0.04, letter.end + 0.04))
    hands = [joint_pixels(performance.pose(time)) for time in times[times < performance.seconds]]
    script = Script(pace, [marks] if marks else [], holds, numeric and random.random() < 0.5)
    return [points if points[:, 1].mean() < _HEIGHT else None for points in hands], script


def _cut_together(fps: float, random: np.random.Generator) -> tuple[list[np.ndarray | None], Script]:
    hands: list[np.ndarray | None] = []
    pace, marks = random.uniform(0.7, 2.5), []
    for letter in random.permutation(_STILL)[: random.integers(1, 5)].tolist():
        pose = POSES[letter].copy()
        pose[5, :3] += random.normal(0, 12, 3) * random.integers(2)
        count = max(round(fps / pace * random.uniform(0.6, 2)), 2)
        marks.append(Mark(letter, len(hands) / fps, (len(hands) + count - 1) / fps))
        shown: list[np.ndarray | None] = [joint_pixels(pose)] * count
        if fps > 12 and count > 10 and random.random() < 0.3:  # a flicker, or a dropout
            shown[random.integers(3, count - 3)] = joint_pixels(POSES[random.choice(_STILL)])
        if fps > 12 and count > 10 and random.random() < 0.2:
            start, lost = random.integers(3, count - 5), random.integers(1, 4)
            shown[start : start + lost] = [None] * lost
        hands += shown
    return hands, Script(pace, [marks], [(mark.start, mark.end) for mark in marks])


def episode(classifier: Layers, random: np.random.Generator, letters: str = "") -> Episode:
    """Of any letters, or of these."""
    fps = float(random.choice([4, 8, 10, 15, 15, 15, 30, 30]))
    times = np.arange(60 * fps) / fps
    if random.random() < 0.25:
        hands, script = _cut_together(fps, random)
    else:
        times += random.uniform(0, random.choice([0, 0.9]) / fps, len(times))
        hands, script = _performed(fps, times, letters, random)
    seen = np.array([hand is not None for hand in hands])
    frames = np.arange(seen.argmax(), len(seen) - seen[::-1].argmax())
    jitter = random.choice([0, 0.5, 1, 2.5]) * random.standard_normal((len(hands), 21, 3), np.float32)
    points = np.array([hands[n] + jitter[n] for n in np.maximum.accumulate(frames * seen[frames])], np.float32)
    return episode_from(Film(times[frames], points, seen[frames]), fps, script, classifier, True, random)
