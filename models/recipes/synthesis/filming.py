"""Turns key frames into the landmarks that a camera and our tracker would give: blended, sampled and noisy."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from handspell.spelling.features import lengths, true_depth
from handspell.vision.hand import FINGERS

from models.recipes.synthesis.choreography import Choreography

_RATE = 60
_PALM_PIXELS = 60
_CHAINS = np.array(FINGERS)
_FINGER_OF_JOINT = np.array([0, *np.repeat(range(1, 6), 4)])
_LOOSENESS = np.array([1, *[0.7, 0.8, 1.2, 1.7] * 5])[:, None] * (1, 1, 1.8)
_MISTAKEN_FOR = [*"mnqopscax", "none", "none"]


@dataclass(frozen=True)
class Film:
    times: np.ndarray
    points: np.ndarray  # (T, 21, 3), as the tracker gives them
    seen: np.ndarray  # Where the hand is not seen, `points` has it as it last was.

    def without_gaps(self) -> tuple[np.ndarray, np.ndarray]:
        return self.times[self.seen], self.points[self.seen]


def film(moves: Choreography, fps: float, random: np.random.Generator) -> Film:
    times = np.arange(random.uniform(0, min(1 / fps, moves.now / 2)), moves.now, 1 / fps)
    times = (times + random.uniform(-0.4, 0.4, len(times)) / fps * (random.random() < 0.25)).clip(0, moves.now)
    mix = _mixing(moves, times, random)
    count = len(times)

    # A finger curls through an arc, so its angles are blended, and not its joints.
    shapes = np.array([key.shape for key in moves.keys])
    angles = _angles(np.diff(shapes[:, _CHAINS], axis=2))
    bones = _bones(np.stack([mix[1 + finger] @ angles[:, finger].reshape(-1, 12) for finger in range(5)], 1))
    shape = np.concatenate([np.zeros((count, 1, 3)), bones.cumsum(2).reshape(-1, 20, 3)], 1)
    shape += (mix[0] @ shapes[:, 0])[:, None]
    turns = Rotation.from_matrix(np.array([key.turn for key in moves.keys]), assume_valid=True).as_quat()
    turns[1:] *= np.cumprod(np.where((turns[1:] * turns[:-1]).sum(1) < 0, -1, 1))[:, None]
    sway = wander(count, 4, 0.3 * fps, random) * random.uniform(0.003, 0.04)
    view = Rotation.from_rotvec(random.normal(0, (0.12, 0.15, 0.1))).as_matrix()
    turn = view @ Rotation.from_quat(mix[0] @ turns + sway).as_matrix()
    places = mix[0] @ np.array([key.place for key in moves.keys])
    places += wander(count, 3, 0.6 * fps, random) * min(random.lognormal(-2.9, 0.8), 0.3) * (1, 1, 0.15)

    poses = shape @ turn.swapaxes(1, 2)
    # Fingertips that cross much of a palm in one frame are a blur.
    tips = poses[:, 4::4, :2] + places[:, None, :2]
    speed = lengths(np.diff(tips, axis=0, prepend=tips[:1])).mean(1) * fps
    blurred = random.random(count) < (speed * moves.one_of([0, 0.01, 0.03, 0.06])).clip(0, 0.7)
    _mistake(poses, places, turn, blurred, moves)
    for start, end in moves.garbled:
        _garble(poses, np.flatnonzero((times > start) & (times < end)), turn, moves)
    poses = _jittered(poses, fps, random) * np.exp(places[:, 2])[:, None, None]
    places += wander(count, 3, 0.03 * fps, random) * random.uniform(0.002, 0.025)
    poses[..., :2] += places[:, None, :2]
    points = (poses * _PALM_PIXELS / true_depth(np.ones(3, np.float32))).astype(np.float32)

    seen = _kept(count, blurred, random)
    for start, end in moves.unseen:
        seen &= (times <= start) | (times > end)
    seen[0] = True
    shown = _reused(times, points) if random.random() < 0.7 else np.arange(count)
    return Film(times, points[np.maximum.accumulate(shown * seen)], seen)


def _mixing(moves: Choreography, times: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The share of each key in each frame, for the palm and for each finger. They don't move quite together."""
    keys, stops = np.array(moves.times), np.array(moves.stops)
    stops[[0, -1]] = True
    clock = np.arange(0, moves.now + 2 / _RATE, 1 / _RATE)
    stroke = np.interp(clock, keys[stops], np.arange(stops.sum()))
    share = stroke % 1
    eased = np.interp(stroke - share + share * share * (3 - 2 * share), np.arange(stops.sum()), keys[stops])
    progress = np.interp(eased, keys, np.arange(len(keys)))
    mix = np.maximum(1 - np.abs(progress[:, None] - np.arange(len(keys))), 0)
    # Fingers have mass: a fast letter is undershot.
    mix = gaussian_filter1d(mix, random.uniform(0.01, 0.04) * _RATE, 0, mode="nearest", truncate=3)
    lags = random.normal(0, (0.03, 0.02, 0.012, 0.012, 0.012, 0.02)) * random.random()
    return mix[np.rint((times + lags[:, None]) * _RATE).astype(int).clip(0, len(clock) - 1)]


def _angles(bones: np.ndarray) -> np.ndarray:
    """Each bone of a finger as its spread, curl and length. The thumb, which curls no one way, stays as it is."""
    x, y, z = np.moveaxis(bones, -1, 0)
    curl = np.arctan2(-z, -y)
    bends = (np.diff(curl, prepend=0) + np.pi / 2) % (2 * np.pi) - np.pi / 2
    angles = np.stack([x, bends.cumsum(-1), np.hypot(y, z)], -1)
    angles[:, 0] = bones[:, 0]
    return angles


def _bones(angles: np.ndarray) -> np.ndarray:
    angles = angles.reshape(-1, 5, 4, 3)
    x, curl, length = np.moveaxis(angles, -1, 0)
    bones = np.stack([x, -length * np.cos(curl), -length * np.sin(curl)], -1)
    bones[:, 0] = angles[:, 0]
    return bones


def wander(count: int, width: int, slowness: float, random: np.random.Generator) -> np.ndarray:
    """Noise of unit spread that changes over about `slowness` frames."""
    knots = random.standard_normal((int(count / (2.5 * slowness)) + 3, width))
    places = np.arange(count) / (2.5 * slowness) + random.random()
    before, share = places.astype(int), places[:, None] % 1
    return knots[before] + share * share * (3 - 2 * share) * (knots[before + 1] - knots[before])


def _mistake(poses: np.ndarray, places: np.ndarray, turn: np.ndarray, blurred: np.ndarray, moves: Choreography) -> None:
    """In a blur, and now and then without one, the network sees some other shape, smaller, for a few frames."""
    random = moves.random
    for first in np.flatnonzero(blurred | (random.random(len(poses)) < moves.one_of([0, 0, 0.004, 0.015]))):
        run = slice(first, first + random.integers(1, 4))
        other = moves.form(moves.one_of(_MISTAKEN_FOR))
        share = random.uniform(0.1, 0.9)
        poses[run] += share * (other.shape @ moves.one_of([turn[first], other.turn]).T - poses[run])
        places[run] += share * random.normal((0, 0, -0.1), 0.12)


def _garble(poses: np.ndarray, frames: np.ndarray, turn: np.ndarray, moves: Choreography) -> None:
    """A hand that is end-on or upside down is taken for others that hang or close."""
    random, most = moves.random, moves.random.uniform(0.4, 1)
    for run in np.split(frames, np.flatnonzero(random.random(len(frames)) < 0.4)):
        if len(run) and random.random() < 0.8:
            other = moves.form(moves.one_of([*_MISTAKEN_FOR, *"qghmn"]))
            seen = other.shape @ moves.one_of([turn[run[0]], other.turn]).T
            poses[run] += most * random.uniform(0.6, 1) * (seen - poses[run])


def _kept(count: int, blurred: np.ndarray, random: np.random.Generator) -> np.ndarray:
    lost = random.random(count) < random.choice([0, 0, 0, 0.03]) + blurred * random.choice([0, 0, 0.25])
    return np.convolve(lost, np.ones(random.integers(1, 4)))[:count] == 0


def _jittered(poses: np.ndarray, fps: float, random: np.random.Generator) -> np.ndarray:
    """Jitter, and now and then a run of frames in which the network sees the fingers differently."""
    count = len(poses)
    level = np.exp(random.uniform(np.log(0.002), np.log(0.035)))
    fingers = wander(count, 18, random.uniform(0.01, 0.12) * fps, random).reshape(count, 6, 3)[:, _FINGER_OF_JOINT]
    noisy = poses + level * _LOOSENESS * (fingers + 0.5 * random.standard_normal(poses.shape))
    for first in np.flatnonzero(random.random(count) < random.choice([0, 0.01, 0.03])):
        error = random.normal(0, random.uniform(0.03, 0.15), (6, 3))[_FINGER_OF_JOINT] * _LOOSENESS
        noisy[first : first + random.integers(1, 7)] += error
    for first in np.flatnonzero(random.random(count) < random.choice([0, 0, 0, 0.015])):
        noisy[first : first + random.integers(1, 3), :, 0] *= -1  # taken for the other hand
    return np.asarray(noisy)


def _reused(times: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The frame that each one's joints come from: the tracker repeats its answer while the picture changes little."""
    changes = (np.abs(np.diff(points, axis=0)).mean((1, 2)) / _PALM_PIXELS).tolist()
    shown, placed, change = [0], times[0], 0.0
    for frame, (time, more) in enumerate(zip(times[1:].tolist(), changes, strict=True), 1):
        change = max(change, more) + 0.3 * min(change, more)
        if time - placed < (0.25 if change < 0.015 else 0.11 if change < 0.03 else 0.045 * (change < 0.07)):
            shown.append(shown[-1])
        else:
            shown.append(frame)
            placed, change = time, 0.0
    return np.array(shown)
