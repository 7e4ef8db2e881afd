"""Text to movement."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, get_args

import numpy as np

from .poses import POSES
from .render import Size, draw, joint_pixels

Doubles = Literal["slide", "bounce", "reform"]
WIPE, WAVE = "<", "~"

_RISE_SECONDS = 0.35
_DOWN_SECONDS = 0.7
_TREMOR_HERTZ = np.array([[0.7], [1.9], [6.5]])
_TREMOR_CENTIMETRES = np.array([[0.12], [0.05], [0.02]])


def _moved(
    pose: np.ndarray, turn: float = 0, tilt: float = 0, lean: float = 0, x: float = 0, y: float = 0
) -> np.ndarray:
    return np.vstack([pose[:5], pose[5] + (turn, tilt, lean, x, y)])


def _loosened(pose: np.ndarray) -> np.ndarray:
    return np.vstack([0.45 * pose[:5] + 0.55 * POSES["relaxed"][:5], pose[5]])


_LOWERED = _moved(POSES["relaxed"], tilt=25, y=-32)


@dataclass(frozen=True)
class Letter:
    """When a letter, a digit or a wipe was made, in seconds."""

    text: str
    start: float  # the shape is reached
    formed: float  # the same, except for J, Z and a wipe, where their movement ends
    end: float  # the hand starts to leave it


class Performance:
    """A right hand that rises, spells `text` and falls. In the text, "<" is a wipe and "~" is a wave."""

    def __init__(
        self,
        text: str,
        letters_per_second: float = 2,
        doubles: Doubles = "slide",
        lower_between_words: bool = True,
        seed: int = 0,
    ) -> None:
        words = text.lower().split()
        if unknown := set("".join(words)) - {*POSES, WIPE, WAVE}:
            raise ValueError(f"The hand cannot sign {' '.join(sorted(unknown))}")
        if doubles not in get_args(Doubles):
            raise ValueError(f"doubles must be one of {', '.join(get_args(Doubles))}")
        if not letters_per_second > 0:
            raise ValueError("letters_per_second must be above 0")
        self.letters: list[Letter] = []
        self._period = 1 / letters_per_second
        self._change = min(0.45 * self._period, 0.3)
        self._doubles = doubles
        self._phases = np.random.default_rng(seed).uniform(0, 2 * np.pi, (len(_TREMOR_HERTZ), 2))
        # The pose at each time, and how far the way to it bows from a straight line.
        self._times, self._poses, self._bows = [0.0], [_LOWERED], [np.zeros_like(_LOWERED)]

        self._hold(0.2)
        for number, word in enumerate(words, 1):
            stays_up = not lower_between_words and number < len(words)
            self._spell(word, pause=max(1.2, 3 * self._period) if stays_up else 0)
            if not stays_up:
                self._go(_LOWERED, _RISE_SECONDS)
                self._hold(_DOWN_SECONDS)

    @property
    def seconds(self) -> float:
        return self._times[-1]

    def frames(
        self, fps: float = 30, size: Size = (640, 480), left: bool = False
    ) -> Iterator[tuple[np.ndarray, float]]:
        """(RGB picture, seconds) for each frame."""
        return ((draw(self.pose(time), size, left), time) for time in self._frame_times(fps))

    def joints(
        self, fps: float = 30, size: Size = (640, 480), left: bool = False
    ) -> Iterator[tuple[np.ndarray | None, float]]:
        """((21, 3) pixels, seconds) for the same frames, without drawing. None while the hand is out of view."""
        for time in self._frame_times(fps):
            points = joint_pixels(self.pose(time), size, left)
            yield points if points[:, 1].mean() < size[1] else None, time

    def pose(self, seconds: float) -> np.ndarray:
        seconds = min(max(seconds, 0), self.seconds)
        after = min(bisect_right(self._times, seconds), len(self._times) - 1)
        share = (seconds - self._times[after - 1]) / (self._times[after] - self._times[after - 1])
        eased = share * share * (3 - 2 * share)
        before = self._poses[after - 1]
        pose = before + eased * (self._poses[after] - before) + 4 * eased * (1 - eased) * self._bows[after]
        pose[5, 3:] += (_TREMOR_CENTIMETRES * np.sin(2 * np.pi * _TREMOR_HERTZ * seconds + self._phases)).sum(axis=0)
        return pose

    def _frame_times(self, fps: float) -> Iterator[float]:
        return (frame / fps for frame in range(int(self.seconds * fps) + 1))

    def _spell(self, word: str, pause: float) -> None:
        for number, (previous, sign) in enumerate(pairwise(" " + word), 1):
            pose, strokes = movement(sign)
            if sign == previous and not strokes:
                self._repeat(pose)
            elif previous + sign == "ij":  # J starts from an I, which has to be told from this one.
                self._go(pose, self._change, via=_loosened(pose))
            else:
                self._reach(pose)
            start = self.seconds
            for stroke in strokes:
                self._go(stroke.pose, stroke.seconds * np.clip(2 * self._period, 0.65, 1.4), stroke.via)
            formed = self.seconds
            self._hold((self._period - self._change) * (0.4 if strokes else 1) + (pause if number == len(word) else 0))
            if sign != WAVE:
                self.letters.append(Letter(sign, start, formed, self.seconds))

    def _reach(self, pose: np.ndarray) -> None:
        last = self._poses[-1]
        if last is _LOWERED:
            self._go(pose, _RISE_SECONDS)
            return
        via = (last + pose) / 2
        if not np.array_equal(last[0], pose[0]):
            via[0] += 0.25 * (POSES["relaxed"][0] - via[0])  # The thumb swings wide of the fingers.
        self._go(pose, self._change, via)

    def _repeat(self, pose: np.ndarray) -> None:
        if self._doubles == "slide":
            has_slid = self._poses[-1][5, 3] != pose[5, 3]
            self._go(pose if has_slid else _moved(pose, x=-6), self._change)
        elif self._doubles == "bounce":
            self._go(pose, self._change, via=_moved(pose, tilt=-10, y=2.5))
        else:
            self._go(pose, self._change, via=_loosened(pose))

    def _hold(self, seconds: float) -> None:
        self._go(self._poses[-1], seconds)

    def _go(self, pose: np.ndarray, seconds: float, via: np.ndarray | None = None) -> None:
        self._bows.append(np.zeros_like(pose) if via is None else via - (self._poses[-1] + pose) / 2)
        self._poses.append(pose)
        self._times.append(self.seconds + float(seconds))


@dataclass(frozen=True)
class Stroke:
    pose: np.ndarray
    seconds: float  # at two letters a second
    via: np.ndarray | None = None


def movement(sign: str) -> tuple[np.ndarray, list[Stroke]]:
    """The pose that a sign starts in, and the strokes that follow, if it moves."""
    pose = POSES.get(sign, POSES["open"])
    if sign == "j":
        hooked = _moved(pose, turn=150, tilt=5, lean=28, x=-4)
        return pose, [Stroke(hooked, 0.55, via=_moved(pose, turn=55, tilt=35, lean=34, x=-8, y=-2))]
    if sign == "z":  # It reads as a Z from the signer's side.
        first, *corners = (_moved(pose, tilt=16, lean=x * 2, x=x, y=y) for y in (5, -1) for x in (3, -3))
        return first, [Stroke(corner, 0.23) for corner in corners]
    if sign == WIPE:
        return _moved(pose, lean=8, x=7), [Stroke(_moved(pose, lean=-12, x=-12), 0.35)]
    if sign == WAVE:
        swings = [_moved(pose, lean=18 * side, x=2 * side, y=3) for side in (1, -1) * 3]
        return swings[-1], [Stroke(swing, 0.22) for swing in swings]
    return pose, []


def spell(
    text: str,
    letters_per_second: float = 2,
    fps: float = 30,
    doubles: Doubles = "slide",
    lower_between_words: bool = True,
    left: bool = False,
    size: Size = (640, 480),
) -> Iterator[tuple[np.ndarray, float]]:
    """(RGB picture, seconds) for each frame of `text` being spelled."""
    return Performance(text, letters_per_second, doubles, lower_between_words).frames(fps, size, left)
