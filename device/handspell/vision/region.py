"""A turned square of the picture, which is what both hand networks look at."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

GOOD_FIT, POOR_FIT = 0.45, 1.0  # see Region.misfit
_REACH = 2.5  # in sizes of a hand's crop


@dataclass(frozen=True)
class Region:
    x: float
    y: float
    size: float
    angle: float = 0.0  # radians clockwise; 0 for a hand that points up

    @classmethod
    def around(cls, rgb: np.ndarray, scale: float = 1.0) -> "Region":
        height, width = rgb.shape[:2]
        return cls(width / 2, height / 2, max(height, width) * scale)

    def to_picture(self, side: int, width: int | None = None) -> np.ndarray:
        """The 2x3 map to the picture from a crop of `side` pixels, or from the middle `width` columns of one."""
        step = self.size / side
        cos, sin = math.cos(self.angle) * step, math.sin(self.angle) * step
        across, down = (width or side) / 2, side / 2
        return np.array(
            [
                [cos, -sin, self.x - cos * across + sin * down],
                [sin, cos, self.y - sin * across - cos * down],
            ],
            np.float32,
        )

    def crop(
        self, rgb: np.ndarray, side: int, border: int = cv2.BORDER_REPLICATE, width: int | None = None
    ) -> np.ndarray:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(rgb, self.to_picture(side, width), (width or side, side), flags=flags, borderMode=border)

    def holds(self, x: float, y: float, share: float) -> bool:
        """Whether a point is nearer the centre than this share of the size."""
        return math.hypot(x - self.x, y - self.y) < share * self.size

    def overlaps(self, other: "Region") -> bool:
        """Whether the larger of the two has the other's centre in it."""
        return self.holds(other.x, other.y, 0.5) or other.holds(self.x, self.y, 0.5)

    def is_out_of_reach(self, hand: "Region") -> bool:
        """Whether two hands are so far apart, side to side, that they are two people's."""
        return abs(hand.x - self.x) > _REACH * min(self.size, hand.size) and not self.overlaps(hand)

    def misfit(self, wanted: "Region") -> float:
        """Above 1, this crop was so far from the wanted one that the joints found in it are poor."""
        return max(
            math.hypot(wanted.x - self.x, wanted.y - self.y) / self.size / 0.16,
            abs(math.log(wanted.size / self.size)) / 0.33,
            abs(math.remainder(wanted.angle - self.angle, math.tau)) / math.radians(40),
        )


def upright_angle(dx: float, dy: float) -> float:
    return math.atan2(dx, -dy)


def brighten(crop: np.ndarray) -> np.ndarray:
    """The networks lose dim hands, and int8 leaves a dark crop few levels."""
    sample = crop[4::12, 4::12].ravel()
    rank = len(sample) * 97 // 100
    brightest = max(int(np.partition(sample, rank)[rank]), 1)
    return crop if brightest >= 170 else cv2.convertScaleAbs(crop, alpha=min(170 / brightest, 6.0))


def checked_picture(rgb: np.ndarray) -> np.ndarray:
    if not isinstance(rgb, np.ndarray) or rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        found = f"{rgb.dtype} of shape {rgb.shape}" if isinstance(rgb, np.ndarray) else type(rgb).__name__
        raise ValueError(f"a picture must be an HxWx3 uint8 RGB array, not {found}")
    return np.ascontiguousarray(rgb)
