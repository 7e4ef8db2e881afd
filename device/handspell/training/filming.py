"""Turns key frames into the landmarks that a camera and our tracker would give: blended, sampled and noisy."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation, Slerp

from handspell.spelling.features import lengths, true_depth
from handspell.spelling.movement import AGAIN, BETWEEN, HOLD, REST, J
from handspell.training.choreography import Choreography
from handspell.vision.hand import FINGERS

UNKNOWN = -1
_RATE = 60
_PALM_PIXELS = 60
_SMOOTH = (BETWEEN, AGAIN, J)  # The hand does not stop at the keys within these.
_CHAINS = np.array(FINGERS)
_FINGER_OF_JOINT = np.array([0, *np.repeat(range(1, 6), 4)])
_LOOSENESS = np.array([1, *[0.7, 0.8, 1.2, 1.7] * 5])[:, None] * (1, 1, 1.8)


@dataclass(frozen=True)
class Film:
    times: np.ndarray
    points: np.ndarray  # (T, 21, 3), as the tracker gives them
    phases: np.ndarray  # or UNKNOWN


def film(moves: Choreography, fps: float, random: np.random.Generator) -> Film:
    clock = np.arange(0, moves.times[-1] + 1 / _RATE, 1 / _RATE)
    progress, phases = _progress(moves, clock)
    blend = random.uniform(0.012, 0.04) * _RATE  # Fingers have mass: a fast letter is undershot.

    def between_keys(values: np.ndarray) -> np.ndarray:
        before = np.minimum(progress.astype(int), len(values) - 2)
        share = (progress - before).reshape(-1, *[1] * (values.ndim - 1))
        return np.asarray(gaussian_filter1d(values[before] * (1 - share) + values[before + 1] * share, blend, 0))

    bones = np.diff(np.array([key.shape for key in moves.keys])[:, _CHAINS], axis=2)
    mixed = between_keys(bones)
    mixed *= ((between_keys(lengths(bones)) + 1e-4) / (lengths(mixed) + 1e-4))[..., None] ** 0.7
    shapes = np.concatenate([np.zeros((len(clock), 1, 3)), mixed.cumsum(2).reshape(-1, 20, 3)], 1)
    shapes += between_keys(np.array([key.shape[0] for key in moves.keys]))[:, None]
    places = between_keys(np.array([key.place for key in moves.keys]))
    turns = Slerp(range(len(moves.keys)), Rotation.concatenate([key.turn for key in moves.keys]))(progress)
    # A gesture that pauses is no different from a letter: that is for the classifier to tell.
    pace = lengths(np.gradient(places, axis=0)) + lengths(np.gradient(turns.as_matrix()[:, :, 1], axis=0))
    phases[(phases == REST) & (gaussian_filter1d(pace, 0.05 * _RATE) * _RATE < 1.0)] = UNKNOWN
    places += _wander(len(clock), 3, 0.6 * _RATE, random) * random.uniform(0.02, 0.3) * (1, 1, 0.15)
    places += _wander(len(clock), 3, 0.1 * _RATE, random) * random.uniform(0.003, 0.03) * (1, 1, 0.5)

    times = np.arange(random.uniform(0, 1 / fps), clock[-1], 1 / fps)
    times = (times + random.uniform(-0.4, 0.4, len(times)) / fps * (random.random() < 0.25)).clip(0, clock[-1])
    times = times[_kept(len(times), random)]
    frames = np.rint(times * _RATE).astype(int)
    lags = random.normal(0, 0.9, 6).round().astype(int)[_FINGER_OF_JOINT]  # Fingers don't move quite together.
    shapes = shapes[(frames[:, None] + lags).clip(0, len(clock) - 1), np.arange(21)]
    sway = _wander(len(clock), 3, 0.3 * _RATE, random)[frames] * random.uniform(0.01, 0.09)
    poses = shapes @ (Rotation.from_rotvec(sway) * turns[frames]).as_matrix().swapaxes(1, 2)
    poses = _tracked(poses, random) * np.exp(places[frames, 2])[:, None, None]
    poses[..., :2] += places[frames, None, :2]
    points = (poses * _PALM_PIXELS / true_depth(np.ones(3, np.float32))).astype(np.float32)
    return Film(times, _reused(times, points) if random.random() < 0.7 else points, phases[frames])


def _progress(moves: Choreography, clock: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fractional key number at each tick, eased over each whole movement, and the phase there."""
    times, phases = np.array(moves.times), np.array(moves.phases)
    labels = phases[np.searchsorted(times, clock).clip(0, len(times) - 1)]
    stops = [0, *(i for i in range(1, len(times) - 1) if phases[i] != phases[i + 1] or phases[i] not in _SMOOTH), -1]
    step = np.interp(clock, times[stops], range(len(stops)))
    number = np.minimum(step.astype(int), len(stops) - 2)
    share = step - number
    eased = np.interp(number + share * share * (3 - 2 * share), range(len(stops)), times[stops])
    # A letter counts from when the hand has nearly arrived until it has plainly left.
    held = phases[stops][1:] == HOLD
    arriving, leaving = np.append(held[1:], False)[number], np.append(False, held[:-1])[number]
    near = (arriving & (share > 0.8)) | (leaving & (share < 0.2))
    labels[near & np.isin(labels, (BETWEEN, AGAIN, REST))] = HOLD
    return np.interp(eased, times, range(len(times))), labels


def _wander(count: int, width: int, slowness: float, random: np.random.Generator) -> np.ndarray:
    noise = gaussian_filter1d(random.standard_normal((count, width)), slowness, 0, mode="wrap")
    return np.asarray(noise * np.sqrt(2 * np.sqrt(np.pi) * slowness))


def _kept(count: int, random: np.random.Generator) -> np.ndarray:
    lost = np.convolve(random.random(count) < random.choice([0, 0, 0.03]), np.ones(random.integers(1, 4)))[:count]
    lost[:2] = 0
    return lost == 0


def _tracked(poses: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Jitter, and now and then a run of frames in which the network sees the fingers differently."""
    count = len(poses)
    level = np.exp(random.uniform(np.log(0.004), np.log(0.035)))
    fingers = _wander(count, 18, random.uniform(0.4, 2), random).reshape(count, 6, 3)[:, _FINGER_OF_JOINT]
    noisy = poses + level * _LOOSENESS * (fingers + 0.5 * random.standard_normal(poses.shape))
    for first in np.flatnonzero(random.random(count) < random.choice([0, 0.01, 0.04])):
        error = random.normal(0, random.uniform(0.03, 0.17), (6, 3))[_FINGER_OF_JOINT] * _LOOSENESS
        noisy[first : first + random.integers(1, 7)] += error
    for first in np.flatnonzero(random.random(count) < random.choice([0, 0, 0.015])):
        noisy[first : first + random.integers(1, 3), :, 0] *= -1  # taken for the other hand
    return np.asarray(noisy)


def _reused(times: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The tracker repeats its last answer while the picture changes little."""
    placed = 0
    for frame in range(1, len(times)):
        change = np.abs(points[frame] - points[placed]).mean() / _PALM_PIXELS
        if times[frame] - times[placed] < (
            0.25 if change < 0.015 else 0.11 if change < 0.03 else 0.045 * (change < 0.06)
        ):
            points[frame] = points[placed]
        else:
            placed = frame
    return points
