"""Cheap tests of whether anything moved, which decide when a network is worth running."""

import cv2
import numpy as np

from handspell.vision.region import Region

_CELLS = 48  # along the picture's longer side
_COMPARE_SECONDS = 0.09
_MIN_MOVING_CELLS = 4
_APART = 1 / 6  # of the longer side, with no motion in it, between two things that move
_UNCHANGED = 0.35  # of a crop's contrast: above a sensor's noise, and below the sway of a hand that is held up


def _shrink(sample: np.ndarray, factor: int) -> np.ndarray:
    """Averaging takes out the sensor's noise."""
    grey = sample if sample.ndim == 2 else cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY)
    return cv2.resize(grey, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA).astype(np.float32)


def _bounds(x: np.ndarray, y: np.ndarray, cell: float) -> Region:
    extent = max(float(np.ptp(x)), float(np.ptp(y)))
    return Region(float(x.min() + x.max()) / 2, float(y.min() + y.max()) / 2, extent + cell)


class SceneMotion:
    """Where the picture has just changed, apart from exposure and the bands of mains flicker."""

    def __init__(self) -> None:
        self.brightness = 255.0  # of the brightest parts
        self._earlier: np.ndarray | None = None
        self._earlier_time = 0.0
        self._moved = np.empty(0), np.empty(0), 1.0, 1.0

    def update(
        self, rgb: np.ndarray, seconds: float, ignore: Region | None = None, fine: bool = False
    ) -> Region | None:
        """`fine` costs more, and sees the fingers of a far hand."""
        height, width = rgb.shape[:2]
        cell = max(height, width) / (2 * _CELLS if fine else _CELLS)
        size = (3 * max(round(width / cell), 1), 3 * max(round(height / cell), 1))
        now = _shrink(cv2.resize(rgb, size, interpolation=cv2.INTER_NEAREST), 3)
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
        rows, columns = np.nonzero(np.abs(now + 8 - (earlier + 8) * row_gain) > threshold)
        x, y = (columns + 0.5) * cell, (rows + 0.5) * cell
        if ignore is not None:
            # Nor the arm below it.
            outside = (np.abs(x - ignore.x) > 0.7 * ignore.size) | (y < ignore.y - 0.7 * ignore.size)
            x, y = x[outside], y[outside]
        if len(x) < _MIN_MOVING_CELLS:
            return None
        self._moved = x, y, cell, _APART * max(height, width)
        return _bounds(x, y, cell)

    def parts(self) -> list[Region]:
        """The last motion, split into things that are well apart."""
        x, y, cell, gap = self._moved
        order = np.argsort(x)
        groups = np.split(order, np.flatnonzero(np.diff(x[order]) > gap) + 1)
        return [_bounds(x[group], y[group], cell) for group in groups if len(group) >= _MIN_MOVING_CELLS]


def _contrast(look: np.ndarray) -> float:
    return float(cv2.meanStdDev(look)[1][0, 0]) + 4


class HandMotion:
    """How much a hand's part of the picture differs from when its joints were last placed."""

    def __init__(self, rgb: np.ndarray, region: Region) -> None:
        self._region = Region(region.x, region.y, 0.8 * region.size, region.angle)
        self._then = self._look(rgb)
        self._contrast = _contrast(self._then)

    def _look(self, rgb: np.ndarray) -> np.ndarray:
        return _shrink(self._region.crop(rgb, 48), 3)

    def change(self, rgb: np.ndarray) -> float:
        """In units of the crop's contrast. The largest few cells count, because a letter can be one thumb."""
        return self._difference(self._look(rgb))

    def is_unchanged(self, rgb: np.ndarray) -> bool:
        """Apart from noise and exposure."""
        now = self._look(rgb)
        return self._difference(now * (self._contrast / _contrast(now))) < _UNCHANGED

    def _difference(self, now: np.ndarray) -> float:
        difference = now - self._then
        difference -= cv2.mean(difference)[0]
        return float(np.sort(np.abs(difference), None)[-4]) / self._contrast
