"""Cheap tests of whether anything moved, which decide when a network is worth running."""

import cv2
import numpy as np

from handspell.vision.region import Region

FINENESS, LOOK_SIDE = 3, 48  # pixels along a cell, and along a hand
_CELLS = 48  # along the picture's longer side
_COMPARE_SECONDS = 0.09
_MIN_MOVING_CELLS = 4
_APART = 1 / 6  # of the longer side, with no motion in it, between two things that move
_UNCHANGED = 0.35  # of a crop's contrast: above a sensor's noise, and below the sway of a hand that is held up


def shrink(sample: np.ndarray) -> np.ndarray:
    """Averaging takes out the sensor's noise."""
    grey = sample if sample.ndim == 2 else cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, None, fx=1 / FINENESS, fy=1 / FINENESS, interpolation=cv2.INTER_AREA).astype(np.float32)


def _bounds(moved: np.ndarray, cell: float) -> Region:
    """Of columns of x, y and the change there."""
    (left, top, _), (right, bottom, _) = moved.min(1).tolist(), moved.max(1).tolist()
    return Region((left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top) + cell)


def _busiest(moved: np.ndarray, cell: float) -> Region:
    """As large, but centred where the change is greatest: a hand moves more than the body that it is on."""
    x, y = np.average(moved[:2], 1, moved[2] ** 2).tolist()
    return Region(x, y, _bounds(moved, cell).size)


class SceneMotion:
    """Where the picture has just changed, apart from exposure and the bands of mains flicker."""

    def __init__(self) -> None:
        self.brightness = 255.0  # of the brightest parts
        self._earlier: np.ndarray | None = None
        self._earlier_time = 0.0
        self._moved = np.empty((3, 0)), 1.0, 1.0

    def update(
        self, rgb: np.ndarray, seconds: float, ignore: Region | None = None, fine: bool = False
    ) -> Region | None:
        """`fine` costs more, and sees the fingers of a far hand."""
        height, width = rgb.shape[:2]
        cell = max(height, width) / (2 * _CELLS if fine else _CELLS)
        size = (FINENESS * max(round(width / cell), 1), FINENESS * max(round(height / cell), 1))
        now = shrink(cv2.resize(rgb, size, interpolation=cv2.INTER_NEAREST))
        earlier = self._earlier
        if earlier is None or earlier.shape != now.shape or seconds - self._earlier_time > _COMPARE_SECONDS:
            self._earlier, self._earlier_time = now, seconds
            self.brightness = float(np.sort(now, None)[now.size * 98 // 100])
        if earlier is None or earlier.shape != now.shape:
            return None
        threshold = 4 + 0.08 * self.brightness
        if cv2.norm(now, earlier, cv2.NORM_INF) < threshold:
            return None
        row_gain = np.sort((now + 8) / (earlier + 8), 1)[:, now.shape[1] // 2, None]
        change = np.abs(now + 8 - (earlier + 8) * row_gain)
        rows, columns = np.nonzero(change > threshold)
        x, y, _ = moved = np.array([(columns + 0.5) * cell, (rows + 0.5) * cell, change[rows, columns]])
        if ignore is not None:
            # Nor the arm below it.
            outside = (np.abs(x - ignore.x) > 0.7 * ignore.size) | (y < ignore.y - 0.7 * ignore.size)
            moved = moved[:, outside]
        if moved.shape[1] < _MIN_MOVING_CELLS:
            return None
        self._moved = moved, cell, _APART * max(height, width)
        return _bounds(moved, cell)

    def parts(self) -> list[Region]:
        """The last motion, split into things that are well apart."""
        moved, cell, gap = self._moved
        moved = moved[:, np.argsort(moved[0])]
        groups = np.split(moved, np.flatnonzero(np.diff(moved[0]) > gap) + 1, 1)
        return [_busiest(group, cell) for group in groups if group.shape[1] >= _MIN_MOVING_CELLS]


def contrast_of(look: np.ndarray) -> float:
    return float(cv2.meanStdDev(look)[1][0, 0]) + 4


def look_region(hand: Region) -> Region:
    return Region(hand.x, hand.y, 0.8 * hand.size, hand.angle)


def largest_change(now: np.ndarray, then: np.ndarray, within: np.ndarray | int = 1) -> float:
    """The largest few cells count, because a letter can be one thumb."""
    difference = now - then
    difference -= cv2.mean(difference)[0]
    return float(np.sort(np.abs(difference) * within, None)[-4])


class HandMotion:
    """Whether a hand's part of the picture differs from how it first looked."""

    def __init__(self, rgb: np.ndarray, region: Region) -> None:
        self._region = look_region(region)
        self._then = self._look(rgb)
        self._contrast = contrast_of(self._then)

    def _look(self, rgb: np.ndarray) -> np.ndarray:
        return shrink(self._region.crop(rgb, LOOK_SIDE))

    def is_unchanged(self, rgb: np.ndarray) -> bool:
        """Apart from noise and exposure."""
        now = self._look(rgb)
        return largest_change(now * (self._contrast / contrast_of(now)), self._then) < _UNCHANGED * self._contrast
