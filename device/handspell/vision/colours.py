"""Makes a blue glove, or a picture with no colour, look like the skin that the networks know."""

import cv2
import numpy as np

from handspell.vision.hand import Hand
from handspell.vision.region import Region

_SKIN = np.outer((1.2, 0.95, 0.8), (0.3, 0.59, 0.11))  # from a pixel, through its brightness
_MOST_COLOUR = 4  # levels between red and blue, in a picture that has none but for its compression
_BLUE_RATIO, _LEAST_BLUE = 1.6, 40
_GLOVE_SHARE = 0.03  # of a place's pixels
_SAMPLE_SIDE = 24
_KNUCKLES = [2, 5, 9, 13, 17]


def swapped(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)


def _are_blue(pixels: np.ndarray) -> np.ndarray:
    return pixels[..., 2] > np.maximum(_BLUE_RATIO * pixels[..., 0], _LEAST_BLUE)


def is_blue(rgb: np.ndarray, hand: Hand) -> bool:
    """By the palm, between the wrist and each knuckle."""
    places = (0.7 * hand.points[_KNUCKLES, :2] + 0.3 * hand.points[0, :2]).astype(int)
    x, y = np.minimum(np.maximum(places, 0), (rgb.shape[1] - 1, rgb.shape[0] - 1)).T
    return int(_are_blue(rgb[y, x]).sum()) >= len(_KNUCKLES) - 1


def may_hold_glove(rgb: np.ndarray, place: Region) -> bool:
    return bool(_are_blue(place.crop(rgb, _SAMPLE_SIDE)).mean() > _GLOVE_SHARE)


def is_colourless(rgb: np.ndarray) -> bool:
    sample = rgb[:: len(rgb) // _SAMPLE_SIDE + 1, :: rgb.shape[1] // _SAMPLE_SIDE + 1]
    return bool(cv2.absdiff(sample[..., 0], sample[..., 2]).max() <= _MOST_COLOUR)


def tinted(rgb: np.ndarray) -> np.ndarray:
    """And smoothed: a camera that sees by infrared is noisy, and the networks take its grain for texture."""
    return cv2.transform(cv2.GaussianBlur(rgb, (3, 3), 0.8), _SKIN)
