"""One hand, as seen in one frame."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from handspell.vision.region import Region, upright_angle

FINGERS = ((0, 1, 2, 3, 4), (0, 5, 6, 7, 8), (0, 9, 10, 11, 12), (0, 13, 14, 15, 16), (0, 17, 18, 19, 20))
BONES = (
    *((finger[i], finger[i + 1]) for finger in FINGERS for i in range(4) if i or finger[1] in (1, 5, 17)),
    (5, 9),
    (9, 13),
    (13, 17),
)
# The joints that stay put when the fingers open: the landmark network was trained on crops around these.
_STEADY_JOINTS = np.array([0, 1, 2, 3, 5, 6, 9, 10, 13, 14, 17, 18])


@dataclass(frozen=True, eq=False)
class Hand:
    points: np.ndarray  # (21, 3) in pixels, in MediaPipe's order; z grows away from the camera
    presence: float = 1.0
    appearance: np.ndarray | None = None  # the landmark network's last layer; None for recorded landmarks

    @cached_property
    def region(self) -> Region:
        """Where to look for this hand next."""
        flat = self.points[:, :2]
        angle = upright_angle(*((flat[5] + flat[13]) / 4 + flat[9] / 2 - flat[0]).tolist())
        cos, sin = math.cos(angle), math.sin(angle)
        turned = flat[_STEADY_JOINTS] @ np.array([[cos, -sin], [sin, cos]], np.float32)
        (left, top), (right, bottom) = turned.min(0).tolist(), turned.max(0).tolist()
        across, down = (left + right) / 2, (top + bottom) / 2 - 0.1 * (bottom - top)
        size = 2 * max(right - left, bottom - top, 1.0)
        return Region(across * cos - down * sin, across * sin + down * cos, size, angle)

    def is_from_look_of(self, other: "Hand | None") -> bool:
        """Whether both come from one run of the landmark network, and so differ at most in their place."""
        return self is other or (
            other is not None and self.appearance is not None and self.appearance is other.appearance
        )

    @property
    def hangs(self) -> bool:
        """Points at the floor, as a resting hand does (and, for a moment, P and Q)."""
        return abs(self.region.angle) > math.radians(110)
