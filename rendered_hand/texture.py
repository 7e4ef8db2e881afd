"""The skin's colours: nails, creases and a paler palm, painted from the shape of the hand at rest."""

from functools import cache

import cv2
import numpy as np

from .mesh import DIGITS, load_mesh, unit
from .raster import rasterise

TEXTURE_SIZE = 512

_BACK, _PALM, _CREASE, _NAIL = np.array([(214, 158, 126), (234, 180, 156), (160, 98, 82), (244, 204, 194)])
_NAIL_HALF_WIDTHS = (6.5, 5.3, 5.5, 5.2, 4.5)
_PALM_LINES = (  # Each is a curve through three points, in millimetres.
    ((-44, 62), (-10, 72), (14, 92)),
    ((33, 74), (2, 63), (-28, 44)),
    ((33, 72), (8, 52), (1, 14)),
    ((-26, 6), (0, 9), (26, 6)),
)


@cache
def skin_texture() -> np.ndarray:
    """An RGB picture, to be looked up by the mesh's uv."""
    mesh = load_mesh()
    pull = mesh.weights[:, DIGITS].sum(axis=2)
    values = np.column_stack([np.ones(len(mesh.uv)), mesh.vertices * 1000, mesh.normals(mesh.vertices), pull])
    baked = rasterise(mesh.uv * TEXTURE_SIZE, values, mesh.triangles, (TEXTURE_SIZE, TEXTURE_SIZE))
    used = baked[0] > 0
    places, normals, digits = baked[1:4, used].T, unit(baked[4:7, used].T), baked[7:, used] > 0.4

    palm = _facing(normals[:, 2])
    creases = _palm_lines(places) * palm
    nails = np.zeros(len(places))
    for digit, near in enumerate(digits):
        crease, nails[near] = _digit_marks(digit, places[near], normals[near])
        creases[near] += crease

    plain = (_BACK + _PALM) / 2
    colours = _BACK + palm[:, None] * (_PALM - _BACK)
    colours += np.clip((12 - places[:, 1:2]) / 20, 0, 1) * (plain - colours)  # to match the forearm
    colours += creases.clip(0, 1)[:, None] * (_CREASE - colours)
    colours += nails[:, None] * (_NAIL - colours)
    texture = np.full((TEXTURE_SIZE, TEXTURE_SIZE, 3), plain, np.uint8)
    texture[used] = colours
    return texture


def _digit_marks(digit: int, places: np.ndarray, normals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How much of a crease, and how much of a nail, each place on one digit is."""
    mesh = load_mesh()
    creases = np.zeros(len(places))
    for number, bone in enumerate(DIGITS[digit, :3]):
        across, along, _ = ((places - mesh.joints[bone] * 1000) @ mesh.frames[bone]).T
        pad = _facing(normals @ mesh.frames[bone, :, 2])
        if number:
            wrinkles = 0.3 * _bump(along, 4) * (0.6 + 0.4 * np.cos(2.5 * along)) * _bump(across, 7)
            creases += pad * 0.5 * _bump(along, 1) + (1 - pad) * wrinkles
        elif digit:
            creases += pad * 0.4 * _bump(along - 21, 1)
    from_nail = np.hypot(across / _NAIL_HALF_WIDTHS[digit], ((along - along.max() + 8.5) / 7) ** 2)
    creases += 0.4 * _bump(from_nail - 1.05, 0.2) * (1 - pad)
    return creases, np.clip(6 * (1 - from_nail), 0, 1) * (1 - pad)


def _palm_lines(places: np.ndarray) -> np.ndarray:
    lines = np.zeros((250, 250), np.float32)  # one pixel a millimetre, with the wrist at (100, 50)
    for points in _PALM_LINES:
        curve = np.vander(np.linspace(0, 2, 20), 3) @ np.polyfit([0, 1, 2], points, 2) + (100, 50)
        cv2.polylines(lines, [curve.round().astype(np.int32)], False, (0.7,))
    x, y = (places[:, :2] + (100, 50)).round().astype(int).clip(0, 249).T
    return cv2.GaussianBlur(lines, (0, 0), 0.9)[y, x]


def _facing(cosine: np.ndarray) -> np.ndarray:
    return np.clip(0.5 + 1.5 * cosine, 0, 1)


def _bump(distance: np.ndarray, width: float) -> np.ndarray:
    return np.exp(-((distance / width) ** 2))
