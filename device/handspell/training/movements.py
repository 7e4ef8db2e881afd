"""Trains the movement model on generated words and gestures, and on real takes of letters and signs."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d
from tqdm import trange

from handspell.evaluation.landmark_files import Take, takes
from handspell.spelling.features import FEATURE_VERSION, lengths
from handspell.spelling.movement import HOLD, OUTPUTS, PHASES, REST, J, Z, states_of, windows
from handspell.training.choreography import WIPE_SIGN, Choreography, Handshapes
from handspell.training.dense import Batch, as_tflite, fit
from handspell.training.filming import UNKNOWN, Film, film
from handspell.training.poses import viewed
from handspell.training.quantise import quantise, save_model

_SIGNS = [*"abcdefghijklmnopqrstuvwxyz", *"aeinorstaeinosmghpijjz", *"134578", WIPE_SIGN]
_ROUND = 40_960
_FRAMES_A_FILM = 48


def real_takes(folder: Path, may_train_on: Callable[[str], bool]) -> list[Take]:
    return [take for take in takes(folder) if may_train_on(take.signer) and np.isfinite(take.points[:, 0, 0]).sum() > 5]


def _real_film(take: Take, random: np.random.Generator) -> Film:
    """The takes' frame rates are not known, so each use draws a plausible one."""
    fps = random.uniform(9, 30)
    frames = np.flatnonzero(np.isfinite(take.points[:, 0, 0]))
    points = take.points[frames]
    states = states_of(points)
    pose = states[:, 3:].reshape(-1, 21, 3)
    phases = np.full(len(frames), UNKNOWN)

    def speed(path: np.ndarray) -> np.ndarray:
        return lengths(np.gradient(gaussian_filter1d(path, fps / 15, 0), frames / fps, axis=0))

    travel = speed(states[:, :2] / np.median(states[:, 2]))
    if take.kind != "letter":
        phases[travel > 1.5] = REST  # A still part of a sign is no different from a letter.
    elif take.text in ("j", "z"):
        tip, others = (20, [8, 12, 16]) if take.text == "j" else (8, [12, 16, 20])
        reach = lengths(pose - pose[:, :1])
        pace = speed(pose[:, tip]) if take.text == "j" else speed(points[:, tip, :1] / np.median(states[:, 2]))
        tracing = gaussian_filter1d(pace, fps / 12) > max(0.4 * np.quantile(pace, 0.9), 0.9)
        tracing &= (reach[:, tip] > 1.15 * reach[:, others].mean(1)) & (frames / fps > frames[0] / fps + 0.2)
        phases[tracing] = J if take.text == "j" else Z
    else:
        distance = lengths(pose - np.median(pose, 0)).mean(1)
        phases[(distance < 0.12) & (travel < 1.2)] = HOLD
    points = viewed(points, *np.outer(random.normal(0, (0.1, 0.1, 0.15)), np.ones(len(points))))
    every = random.integers(1, int(fps // 9) + 1)
    return Film(frames[::every] / fps, points[::every], phases[::every])


def _generated_film(shapes: Handshapes, random: np.random.Generator) -> Film:
    moves = Choreography(shapes, np.exp(random.uniform(np.log(0.5), np.log(6.5))), random)
    if random.random() < 0.6:
        moves.rise()
    if random.random() < 0.15:
        moves.gesture()
        moves.gesture()
    else:
        signs = random.choice(_SIGNS, random.integers(3, 5 + round(1.5 / moves.period)))
        moves.spell("".join(sign * (1 + (random.random() < 0.14)) for sign in signs))
    if random.random() < 0.7:
        moves.fall()
    fps = random.choice([4, 6, 8, 10, 10, 12, 15, 20, 25, 30, 30, 30])
    return film(moves, max(fps, min(3 / moves.period, 8)), random)


def _films(shapes: Handshapes, real: list[Take], count: int, random: np.random.Generator) -> Iterator[Film]:
    moving = [take for take in real if take.text in ("j", "z")]
    for _ in trange(count, desc="Making sequences", disable=None, leave=False):
        yield _generated_film(shapes, random)
        pool = moving if random.random() < 0.3 else real
        yield _real_film(pool[random.integers(len(pool))], random)


def train(shapes: Handshapes, real: list[Take], path: Path, films: int = 26_000) -> None:
    random = np.random.default_rng(0)
    inputs, phases = [], []
    for one in _films(shapes, real, films, random):
        frames = random.permutation(np.flatnonzero(one.phases != UNKNOWN))[:_FRAMES_A_FILM]
        if len(frames) and len(one.times) > 1:
            points = one.points * np.array([random.choice([-1, 1]), 1, 1], np.float32)
            inputs.append(windows(one.times, states_of(points), one.times[frames]).astype(np.float16))
            phases.append(one.phases[frames])
    pool, wanted = np.concatenate(inputs), np.concatenate(phases)

    def draw() -> Batch:
        rows = random.integers(len(pool), size=_ROUND)
        return pool[rows].astype(np.float32), wanted[rows]

    layers = fit(draw, (384, 192, 64), len(PHASES), max(films // 100, 1), (0.05, 0.1), smoothing=0.01)
    content = quantise(as_tflite(layers, *OUTPUTS), draw()[0][:1000], {"input": (-2.5, 2.5)})
    signers = sorted({*shapes.signers, *(take.signer for take in real)})
    save_model(path, content, list(PHASES), FEATURE_VERSION, signers=signers)
