"""Trains the network of built-in signs, on real takes of signs against everything else that a hand does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import trange

from handspell.evaluation.sign_takes import LabelledTake
from handspell.spelling.features import FEATURE_VERSION, palm_centre
from handspell.spelling.movement import states_of
from handspell.spelling.signs.built_in import OUTPUTS, SHORTEST, WINDOW, describe
from handspell.spelling.signs.trace import MIRROR, STEP, extents
from handspell.training.choreography import Choreography, Handshapes
from handspell.training.dense import Batch, as_tflite, fit
from handspell.training.filming import film
from handspell.training.poses import viewed
from handspell.training.quantise import quantise, save_model

CANDIDATES = ("hello", "thank you", "yes", "no", "please", "i love you")
LABELS = ("none", *CANDIDATES)
_STILL = "i love you"
_WINDOWS_A_FILM = 6
_ROUND = 20_480


@dataclass(frozen=True)
class Windows:
    inputs: np.ndarray
    labels: np.ndarray
    signers: np.ndarray  # "" for generated ones


def _windows(times: np.ndarray, points: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    states = states_of(points) * (MIRROR if random.random() < 0.5 else 1)
    places = np.interp(np.arange(times[0], times[-1], STEP), times, np.arange(len(times)))
    before, share = places.astype(int), places[:, None] % 1
    steps = states[before] * (1 - share) + states[np.minimum(before + 1, len(times) - 1)] * share
    return [steps[max(end - WINDOW, 0) : end] for end in range(SHORTEST, len(steps) + 1)]


def _refilmed(take: LabelledTake, random: np.random.Generator) -> list[np.ndarray]:
    """At another speed, as the takes' frame rates are not known; from another angle; larger or smaller."""
    frames = np.flatnonzero(~np.isnan(take.hands[:, 0, 0, 0]))
    points = take.hands[frames, 0]
    centre = palm_centre(points)[:, None]
    turn = np.outer(random.normal(0, (0.3, 0.2, 0.2)), np.ones(len(points)))
    build = random.normal(0, 0.025, (21, 3)) * np.ptp(points[0, :, :2], axis=0).max()
    path = viewed((centre - centre.mean(0)) * random.lognormal(0, 0.35, 3), *turn * 0.7)
    points = viewed((points - centre) * random.lognormal(0, (0.08, 0.08, 0.2)) + build, *turn) + path
    times = frames / np.exp(random.uniform(np.log(10), np.log(30)))
    if random.random() < 0.4:  # The hand waits, before and after.
        times = np.concatenate([[times[0] - random.uniform(0, 0.6)], times, [times[-1] + random.uniform(0, 0.4)]])
        points = np.concatenate([points[:1], points, points[-1:]])
    return _windows(times, points, random)


def _real(take: LabelledTake, random: np.random.Generator) -> Iterator[tuple[np.ndarray, str]]:
    windows = _refilmed(take, random)
    reach = np.array([extents(window)[-1] for window in windows] if take.text in CANDIDATES else [])
    for number in random.permutation(len(windows))[:_WINDOWS_A_FILM]:
        if take.text not in CANDIDATES:
            yield windows[number], "none"
        elif take.text == _STILL or reach[number] > 0.7 * reach.max():
            yield windows[number], take.text
        elif reach[number] < 0.2 * reach.max():
            yield windows[number], "none"


def _generated(shapes: Handshapes, random: np.random.Generator) -> list[np.ndarray]:
    moves = Choreography(shapes, np.exp(random.uniform(np.log(0.5), np.log(6.5))), random)
    moves.rise()
    if random.random() < 0.25:
        moves.gesture()
    else:
        signs = random.choice(list("abcdefghijklmnopqrstuvwxyzaeosby134578<"), random.integers(1, 5))
        moves.spell("".join(sign * (1 + (random.random() < 0.15)) for sign in signs))
    moves.fall()
    filmed = film(moves, random.choice([10, 15, 30]), random)
    windows = _windows(filmed.times, filmed.points, random) if len(filmed.times) > 1 else []
    return [windows[number] for number in random.permutation(len(windows))[: 2 * _WINDOWS_A_FILM]]


def make_windows(shapes: Handshapes, takes: Sequence[LabelledTake], films: int = 5000) -> Windows:
    random = np.random.default_rng(0)
    takes = [take for take in takes if np.isfinite(take.hands[:, 0, 0, 0]).sum() > 5]
    signs = [take for take in takes if take.kind == "sign"]
    pools = [takes, signs, *([take for take in signs if take.text == text] for text in CANDIDATES)]
    rows = []
    for _ in trange(films, desc="Making sequences", disable=None, leave=False):
        rows += [(describe(window).astype(np.float16), 0, "") for window in _generated(shapes, random)]
        for pool in (takes, signs, *(pools[number] for number in random.integers(2, len(pools), size=3))):
            take = pool[random.integers(len(pool))]
            found = _real(take, random)
            rows += [(describe(window).astype(np.float16), LABELS.index(text), take.signer) for window, text in found]
    return Windows(*map(np.array, zip(*rows, strict=True)))


def train(windows: Windows, path: Path, offered: Sequence[str], without: str | None = None, **facts: object) -> None:
    random = np.random.default_rng(0)
    usable = np.flatnonzero(windows.signers != without)

    def draw() -> Batch:
        rows = random.choice(usable, _ROUND)
        return windows.inputs[rows].astype(np.float32), windows.labels[rows]

    layers = fit(draw, (128, 64), len(LABELS), 20, (0.15, 0.2), smoothing=0.01)
    content = quantise(as_tflite(layers, *OUTPUTS), draw()[0][:500], {"input": (-2.5, 2.5)})
    signers = sorted(set(windows.signers[usable].tolist()) - {""})
    save_model(path, content, list(LABELS), FEATURE_VERSION, offered=list(offered), signers=signers, **facts)
