"""The well-known ways to read fingerspelling, which baselines.py scores."""

from collections import Counter
from functools import partial
from itertools import groupby

import cv2
import numpy as np
import torch
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import normalize
from sklearn.svm import SVC
from torch import nn

from handspell.clips.replay import Track
from handspell.vision.hand import BONES, Hand

CROP_SIDE, EPOCHS = 32, 8
HOLD_SECONDS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1.0)
STILL_SPEEDS = (0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 1.5)  # hand crops a second
SHORTEST_STILL_SECONDS = 0.1

svm = partial(SVC, C=100)
mlp = partial(MLPClassifier, (128, 64), learning_rate_init=0.003, max_iter=60, random_state=0)


def z_scored(hand: Hand) -> np.ndarray:
    return ((hand.points - hand.points.mean(0)) / hand.points.std(0)).ravel()


def bone_directions(hand: Hand) -> np.ndarray:
    bones = np.diff(hand.points[np.array(BONES)], axis=1)[:, 0]
    return normalize(bones).ravel()  # Leaves zeros where two joints coincide.


def grey_crop(rgb: np.ndarray, hand: Hand) -> np.ndarray:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(hand.points[:, :2]))
    side = round(1.3 * max(width, height))
    crop = cv2.getRectSubPix(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (side, side), (left + width / 2, top + height / 2))
    small = cv2.resize(crop, (CROP_SIDE, CROP_SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    return ((small - small.mean()) / (small.std() + 1))[None]


class SmallCnn:
    def fit(self, crops: np.ndarray, labels: np.ndarray) -> "SmallCnn":
        torch.manual_seed(0)
        self.labels, numbers = np.unique(labels, return_inverse=True)
        blocks = [
            nn.Sequential(nn.Conv2d(before, after, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(after), nn.ReLU())
            for before, after in ((1, 16), (16, 32), (32, 64))
        ]
        self.network = nn.Sequential(*blocks, nn.Flatten(), nn.Dropout(0.3), nn.Linear(CROP_SIDE**2, len(self.labels)))
        self.network.to(memory_format=torch.channels_last)
        inputs, targets = torch.from_numpy(crops), torch.from_numpy(numbers)
        batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(inputs)).split(64)]
        optimiser = torch.optim.AdamW(self.network.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.005, len(batches))
        for batch in batches:
            optimiser.zero_grad()
            nn.functional.cross_entropy(self.network(inputs[batch]), targets[batch]).backward()
            optimiser.step()
            schedule.step()
        return self

    @torch.no_grad()
    def predict(self, crops: np.ndarray) -> np.ndarray:
        return self.labels[self.network.eval()(torch.from_numpy(crops)).argmax(1).numpy()]


def fixed_hold(times: np.ndarray, letters: np.ndarray, speeds: np.ndarray, seconds: float) -> str:
    """A letter counts once it has been the answer for this long."""
    return "".join(letters[run[0]] for run in runs(letters) if times[run[-1]] - times[run[0]] >= seconds)


def motion_segments(times: np.ndarray, letters: np.ndarray, speeds: np.ndarray, limit: float) -> str:
    """Each stretch in which the hand is slower than the limit gives its commonest letter."""
    still = speeds < limit
    holds = [run for run in runs(still) if still[run[0]] and times[run[-1]] - times[run[0]] >= SHORTEST_STILL_SECONDS]
    return "".join(Counter(letters[run]).most_common(1)[0][0] for run in holds)


def runs(values: np.ndarray) -> list[list[int]]:
    return [list(run) for _, run in groupby(range(len(values)), values.__getitem__)]


def frames_of(track: Track, model: MLPClassifier) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The time, the letter and the joints' mean speed, for each frame that has a hand."""
    seen = {seconds: hand for hand, seconds in track if hand}
    if len(seen) < 3:
        return np.empty(0), np.empty(0, str), np.empty(0)
    times, hands = np.array(list(seen)), list(seen.values())
    velocities = np.gradient([hand.points[:, :2] for hand in hands], times, axis=0)
    speeds = np.linalg.norm(velocities, axis=2).mean(1) / [hand.region.size for hand in hands]
    return times, model.predict([z_scored(hand) for hand in hands]), np.convolve(speeds, np.ones(3) / 3, "same")
