"""Draws a pose, as a camera that faces the signer sees it."""

from functools import cache, lru_cache

import cv2
import numpy as np

from . import rig
from .mesh import load_mesh, unit
from .raster import rasterise
from .texture import TEXTURE_SIZE, skin_texture

Size = tuple[int, int]  # width, height

_CAMERA_DISTANCE = 0.7
_VIEW_HEIGHT = 0.38
_WRIST_HEIGHT = 0.11  # above the bottom of the picture
_PLUMPNESS = 0.0009  # The model's fingers are thinner than most people's.
_LIGHT = unit(np.array([-0.35, 0.55, 0.8]))
_WALL = (150, 172, 190), (96, 118, 140)  # top and bottom


def draw(pose: np.ndarray, size: Size = (640, 480), left: bool = False) -> np.ndarray:
    """An RGB picture of the hand before a plain wall."""
    picture = _wall(size).copy()
    cut, corner = cut_out(pose, pixels_per_metre(size))
    x, y = wrist_pixel(pose, size) + corner
    x0, y0 = max(int(x), 0), max(int(y), 0)
    region = picture[y0 : max(int(y) + cut.shape[0], 0), x0 : max(int(x) + cut.shape[1], 0)]
    if region.size:
        moved = cv2.warpAffine(cut, np.array([[1, 0, x - x0], [0, 1, y - y0]]), region.shape[1::-1])
        showing = cv2.cvtColor(255 - moved[..., 3], cv2.COLOR_GRAY2RGB)
        region[:] = cv2.add(cv2.cvtColor(moved, cv2.COLOR_RGBA2RGB), cv2.multiply(region, showing, scale=1 / 255))
    return cv2.flip(picture, 1) if left else picture


def joint_pixels(pose: np.ndarray, size: Size = (640, 480), left: bool = False) -> np.ndarray:
    """Where `draw` puts the 21 joints, in MediaPipe's order. z is in pixels too: 0 at the wrist, less when nearer."""
    points = _project(rig.landmarks(pose), pixels_per_metre(size))
    points[:, :2] += wrist_pixel(pose, size)
    if left:
        points[:, 0] = size[0] - 1 - points[:, 0]
    return points.astype(np.float32)


def cut_out(pose: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
    """The hand alone, as premultiplied RGBA at `scale` pixels a metre, and its top left corner from the wrist."""
    return _cut_out((*pose.ravel()[:-2], 0, 0), scale)


@lru_cache(maxsize=128)  # A held shape is drawn once, wherever the wrist goes, and so is a word for both hands.
def _cut_out(angles: tuple[float, ...], scale: float) -> tuple[np.ndarray, np.ndarray]:
    mesh = load_mesh()
    vertices = rig.skin(np.reshape(angles, (6, 5)))
    normals = mesh.normals(vertices)
    vertices += _PLUMPNESS * normals
    light = 0.34 + 0.2 * normals[:, 2].clip(0) + 0.52 * ((normals @ _LIGHT + 0.2) / 1.2).clip(0)

    xy = _project(vertices, scale)[:, :2]
    corner = np.floor(xy.min(axis=0)) - 2
    width, height = (xy.max(axis=0) - corner + 3).astype(int)
    a, b, c = xy[mesh.triangles.T]
    facing = (b - a)[:, 0] * (c - a)[:, 1] < (b - a)[:, 1] * (c - a)[:, 0]
    values = np.column_stack([vertices[:, 2] + 1, light, mesh.uv * TEXTURE_SIZE])
    nearness, light, u, v = rasterise(xy - corner, values, mesh.triangles[facing], (width, height))

    covered = (nearness > 0).astype(np.float32)
    light *= _unshaded(nearness, covered, scale)
    # Skin stays red in shadow.
    tint = cv2.merge([cv2.convertScaleAbs(light, alpha=gain, beta=230 - gain) for gain in (195, 230, 240)])
    colour = cv2.multiply(cv2.remap(skin_texture(), u, v, cv2.INTER_LINEAR), tint, scale=1 / 230)
    cut = cv2.copyTo(cv2.cvtColor(colour, cv2.COLOR_RGB2RGBA), covered.astype(np.uint8))
    return cv2.GaussianBlur(cut, (3, 3), 0.6), corner


def _unshaded(nearness: np.ndarray, covered: np.ndarray, scale: float) -> np.ndarray:
    """The share of light that reaches each pixel: less where the skin around it is nearer the camera."""
    share = np.ones_like(nearness)
    for reach, depth, darkest in (0.005, 0.003, 0.3), (0.022, 0.016, 0.35):
        box = (int(reach * scale) | 1,) * 2
        anchor = (int(box[0] * 0.55), int(box[0] * 0.65))  # Shadows fall away from the light.
        around = cv2.blur(nearness, box, anchor=anchor) / (cv2.blur(covered, box, anchor=anchor) + 1e-6)
        share -= darkest / depth * np.clip(around - nearness, 0, depth)
    return share


def _project(places: np.ndarray, scale: float) -> np.ndarray:
    """From metres to pixels, both from the wrist. The camera is level with the knuckles."""
    x, y, z = places.T
    zoom = _CAMERA_DISTANCE / (_CAMERA_DISTANCE - z)
    return scale * np.column_stack([x * zoom, (0.08 - y) * zoom - 0.08, -z])


def pixels_per_metre(size: Size) -> float:
    return min(size) / _VIEW_HEIGHT


def wrist_pixel(pose: np.ndarray, size: Size) -> np.ndarray:
    x, y = pose[5, 3:] / 100
    return np.array([size[0] / 2 + x * pixels_per_metre(size), size[1] - (y + _WRIST_HEIGHT) * pixels_per_metre(size)])


@cache
def _wall(size: Size) -> np.ndarray:
    return np.linspace(*_WALL, size[1]).astype(np.uint8)[:, None].repeat(size[0], axis=1)
