"""What the classifier sees of a hand. Any change here needs a new FEATURE_VERSION and retrained models."""

import numpy as np

from handspell.vision.hand import FINGERS

FEATURE_VERSION = 1
APPEARANCE_SIZE = 1152
MIRROR = np.array([-1, 1, 1] * 22, np.float32)  # times a state, gives the other hand's

# The landmark network flattens hands: with this gain, bones keep their lengths better as a hand turns.
_DEPTH_GAIN = np.array([1, 1, 1.4], np.float32)
_KNUCKLES = [5, 9, 13, 17]
_BONES = [(finger[joint + 1], finger[joint]) for finger in FINGERS for joint in range(4)]
_PALM_EDGES = [(5, 0), (9, 0), (13, 0), (17, 0), (5, 17), (5, 17), (1, 17), (2, 0), (6, 5), (10, 9), (14, 13)]
_TELLING_JOINTS = [0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13, 14, 16, 17, 18, 20]
_PAIRS = [(a, b) for a in _TELLING_JOINTS for b in _TELLING_JOINTS if a < b]
GEOMETRY_SIZE = 63 + 3 * len(_BONES) + len(_PAIRS)


def _differences(pairs: list[tuple[int, int]]) -> np.ndarray:
    identity = np.eye(21, dtype=np.float32)
    return np.array([identity[a] - identity[b] for a, b in pairs])


_TO_PALM_EDGES = _differences(_PALM_EDGES)
_TO_SPANS = _differences(_BONES + _PAIRS)
_TO_CENTRE = np.eye(21, dtype=np.float32)[[0, *_KNUCKLES]].mean(0)


def lengths(vectors: np.ndarray) -> np.ndarray:
    result: np.ndarray = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))
    return result


def within_range(values: np.ndarray) -> np.ndarray:
    """The span of a small network's int8 input. For so few values, `clip` takes several times as long."""
    result: np.ndarray = np.minimum(np.maximum(values, -2.5), 2.5)
    return result


def palm_centre(points: np.ndarray) -> np.ndarray:
    centre: np.ndarray = _TO_CENTRE @ points
    return centre


def palm_size(points: np.ndarray) -> np.ndarray:
    """About the length from wrist to knuckles, whichever way the hand is turned."""
    size: np.ndarray = lengths(_TO_PALM_EDGES @ points).sum(-1) * (1.35 / len(_PALM_EDGES)) + 1e-6
    return size


def normalised(points: np.ndarray) -> np.ndarray:
    """(..., 21, 3) joints, in palm sizes from the palm's centre."""
    pose: np.ndarray = (points - palm_centre(points)[..., None, :]) / palm_size(points)[..., None, None]
    return pose


def true_depth(points: np.ndarray) -> np.ndarray:
    result: np.ndarray = points * _DEPTH_GAIN
    return result


def pose_of(points: np.ndarray) -> np.ndarray:
    return normalised(true_depth(points))


def geometry(pose: np.ndarray) -> np.ndarray:
    """Joints, bone directions and distances of a normalised pose. All span about -2 to 2, to share one int8 scale."""
    spans = _TO_SPANS @ pose
    reach = lengths(spans)
    directions = spans[..., : len(_BONES), :] / (reach[..., : len(_BONES), None] + 0.03)
    flat = (*pose.shape[:-2], -1)
    parts = [1.3 * pose.reshape(flat), 1.5 * directions.reshape(flat), 2 * reach[..., len(_BONES) :] - 2]
    return within_range(np.concatenate(parts, -1))


def texture(appearance: np.ndarray) -> np.ndarray:
    result: np.ndarray = 2 * np.sqrt(np.minimum(appearance, 5), dtype=np.float32) - 2
    return result


def states_of(points: np.ndarray) -> np.ndarray:
    """For (..., 21, 3) joints: the palm's x, y and size, then the normalised pose."""
    points = true_depth(points)
    centre, size = palm_centre(points), palm_size(points)[..., None]
    pose = (points - centre[..., None, :]).reshape(*size.shape[:-1], 63) / size
    return np.concatenate([centre[..., :2], size, pose], -1)
