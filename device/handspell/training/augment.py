"""Shows the landmark network one hand as other cameras, rooms and people would."""

import math

import cv2
import numpy as np

from handspell.vision.hand import BONES, Hand
from handspell.vision.region import Region

_MARGIN = 1.4


def varied_view(rgb: np.ndarray, hand: Hand, mirror: bool, random: np.random.Generator) -> tuple[np.ndarray, Region]:
    """Mirrors, turns, stretches, shrinks, blurs and relights the hand. Gives the new picture, and where to look."""
    region = hand.region
    side = round(_MARGIN * min(region.size, math.exp(random.uniform(math.log(55), math.log(260)))))
    side = max(side, 16)
    turn = random.normal(0, 0.2)
    stretch = math.exp(random.normal(0, 0.09))
    scale = 2 * side / (_MARGIN * region.size)
    linear = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]]) * scale
    linear = np.array([[(-1 if mirror else 1) * stretch, random.normal(0, 0.06)], [0, 1 / stretch]]) @ linear
    shift = side - linear @ (region.x, region.y)
    patch = cv2.warpAffine(rgb, np.c_[linear, shift], (2 * side, 2 * side), borderMode=cv2.BORDER_REPLICATE)
    patch = _degrade(cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA), random)

    expected = hand.points.copy()
    expected[:, :2] = (expected[:, :2] @ linear.T + shift) / 2
    aim = Hand(expected).region
    x, y = random.normal((aim.x, aim.y), 0.025 * aim.size)
    size, angle = aim.size * math.exp(random.normal(0, 0.07)), aim.angle + random.normal(0, 0.1)
    return patch, Region(x, y, size, angle)


def moved_into(room: np.ndarray, rgb: np.ndarray, hand: Hand, random: np.random.Generator) -> np.ndarray:
    """The hand, its forearm and a rim of what was behind them, in front of some part of another picture."""
    joints = hand.points[:, :2]
    elbow = joints[0] + 3 * (joints[0] - joints[9])
    lines = np.array([*joints[np.array(BONES)], (joints[0], elbow)], np.int32)
    width = max(round(hand.region.size * random.uniform(0.16, 0.3)), 1)
    mask = cv2.polylines(np.zeros(rgb.shape[:2], np.uint8), list(lines), False, (255,), width)
    kept = cv2.blur(mask, (width // 4 + 1,) * 2).astype(np.float32) / 255
    x, y = random.uniform(0, room.shape[1::-1])
    part = Region(x, y, max(room.shape) * random.uniform(0.4, 1.5), random.uniform(0, math.tau))
    behind = part.crop(room, rgb.shape[0], cv2.BORDER_REFLECT, rgb.shape[1])
    return cv2.blendLinear(rgb, behind, kept, 1 - kept)


def recoloured(rgb: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Other skin, under another lamp."""
    saturation = random.uniform(0.2, 1.5)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3 + random.normal(0, 0.06, (3, 3))
    levels = 255 * (np.arange(256) / 255) ** random.uniform(0.7, 2.2)
    return cv2.LUT(cv2.transform(rgb, mixing), levels.astype(np.uint8))


def _degrade(patch: np.ndarray, random: np.random.Generator) -> np.ndarray:
    side = len(patch)
    if random.random() < 0.25:
        streak = np.zeros((9, 9), np.float32)
        dx, dy = np.rint(random.uniform(-1, 1, 2) * min(side / 55, 4)).astype(int).tolist()
        cv2.line(streak, (4 - dx, 4 - dy), (4 + dx, 4 + dy), (1,))
        patch = cv2.filter2D(patch, -1, streak / streak.sum())
    levels = (np.arange(256)[:, None] / 255) ** math.exp(random.normal(0, 0.3))
    gains = math.exp(random.normal(-0.1, 0.25)) * random.normal(1, 0.06, 3)
    patch = cv2.LUT(patch, (255 * levels * gains).clip(0, 255).astype(np.uint8)[:, None])
    if random.random() < 0.5:
        encoded = cv2.imencode(".jpg", patch, [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(25, 80))])[1]
        patch = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    return patch
