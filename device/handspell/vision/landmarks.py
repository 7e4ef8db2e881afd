"""Places the 21 joints in a region with the landmark network."""

import cv2
import numpy as np

from handspell.vision.hand import Hand
from handspell.vision.model import MODELS, Network, load_network, read_model
from handspell.vision.region import Region, brighten

FULL = "landmarks.tflite"
LIVE = "landmarks_live.tflite"  # distilled from the full one, for under two fifths of the work
SIDE = 224  # of the square in whose pixels the network answers, whatever it is shown
OUTPUTS = ("points", "presence", "appearance")
MIN_PRESENCE = 0.5
DEPTH_SCALE = 1 / 0.4  # MediaPipe's, so that our z matches recorded landmarks


def render(rgb: np.ndarray, region: Region, shape: tuple[int, ...]) -> np.ndarray:
    """An upright hand is taller than it is wide, so a narrow crop loses only background."""
    fineness = SIDE // shape[0]
    crop = brighten(region.crop(rgb, fineness * shape[0], width=fineness * shape[1]))
    # A small crop that was cut directly would skip pixels, and keep all of the sensor's noise.
    return cv2.resize(crop, shape[1::-1], interpolation=cv2.INTER_AREA) if fineness > 1 else crop


def landmark_network(name: str) -> Network:
    return load_network(read_model(MODELS / name), OUTPUTS)


class Landmarker:
    def __init__(self, network: Network | None = None) -> None:
        self.network = network or landmark_network(LIVE)

    def locate(self, rgb: np.ndarray, region: Region) -> Hand:
        """Always answers; `presence` says whether a hand is really there."""
        values, presence, appearance = self.network.run_picture(render(rgb, region, self.network.input_shape))
        points = values.reshape(21, 3)
        to_picture = region.to_picture(SIDE)
        points[:, :2] = points[:, :2] @ to_picture[:, :2].T + to_picture[:, 2]
        points[:, 2] *= DEPTH_SCALE * region.size / SIDE
        return Hand(points, float(presence[0]), appearance)
