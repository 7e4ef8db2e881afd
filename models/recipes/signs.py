"""Trains the network of built-in signs, on real takes of signs against everything else that a hand does."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import trange

from handspell.signs.built_in import OUTPUTS, SHORTEST, STILL, WINDOW, describe
from handspell.signs.trace import STEP, extents
from handspell.spelling.features import FEATURE_VERSION, MIRROR, palm_centre, palm_size, states_of
from handspell.training.dense import Batch, as_tflite, fit
from handspell.training.poses import viewed
from handspell.training.quantise import quantise, save_model

from models.recipes.near_misses import NEAR_MISSES
from models.recipes.pinches import pinch
from models.recipes.sign_takes import LabelledTake
from models.recipes.synthesis.acted_signs import ACTS, Actor
from models.recipes.synthesis.choreography import Choreography, Handshapes
from models.recipes.synthesis.filming import film
from models.recipes.synthesis.gestures import gesture, sign
from models.recipes.synthesis.spelling import Spelling

CANDIDATES = ("hello", "thank you", "yes", "no", "please", "i love you")
LABELS = ("none", *CANDIDATES)
_WINDOWS_A_FILM = 6
_LIKE_NO = "uuvvrkhnnmtooe"  # Words of these open and close two fingers.
_ROUND = 20_480
_Window = tuple[np.ndarray, str]  # steps, and their label


@dataclass(frozen=True)
class Windows:
    inputs: np.ndarray
    labels: np.ndarray
    signers: np.ndarray  # "" for generated ones


def _steps(times: np.ndarray, points: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The time and the state of each step, as either hand."""
    states = states_of(points) * (MIRROR if random.random() < 0.5 else 1)
    clock = np.arange(times[0], times[-1], STEP)
    places = np.interp(clock, times, np.arange(len(times)))
    before, share = places.astype(int), places[:, None] % 1
    return clock, states[before] * (1 - share) + states[np.minimum(before + 1, len(times) - 1)] * share


def _spans(count: int) -> list[slice]:
    return [slice(max(end - WINDOW, 0), end) for end in range(SHORTEST, count + 1)]


def _refilmed(take: LabelledTake, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """At another speed, as the takes' frame rates are not known; from another angle; larger or smaller."""
    # Most recorders paused after a take's first frame, which so shows the end of the take before.
    frames = np.flatnonzero(~np.isnan(take.hands[:, 0, 0, 0]))[random.integers(2) :]
    points = take.hands[frames, 0]
    centre = palm_centre(points)[:, None]
    turn = np.outer(random.normal(0, (0.3, 0.2, 0.2)), np.ones(len(points)))
    build = random.normal(0, 0.025, (21, 3)) * np.ptp(points[0, :, :2], axis=0).max()
    path = viewed((centre - centre.mean(0)) * random.lognormal(0, 0.35, 3), *turn * 0.7)
    points = viewed((points - centre) * random.lognormal(0, (0.08, 0.08, 0.2)) + build, *turn) + path
    fps = np.exp(random.uniform(np.log(8), np.log(36)))
    kept = slice(None, None, max(round(fps / random.choice([10, 30, 30])), 1))  # A slow camera misses some.
    return frames[kept] / fps, points[kept]


def _lowering(hand: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Seconds from now, and joints, of a hand that waits or drops. The tracker may lose it on the way."""
    wait = random.choice([0.01, random.uniform(0.01, 0.5)])
    if random.random() < 0.4:
        return np.array([wait]), hand[None]
    share = np.linspace(0, random.uniform(0.4, 1), 6)
    eased, centre = share * share * (3 - 2 * share), palm_centre(hand)
    turn = np.outer(random.normal((0, 0.5, 0), 0.6), eased)
    drop = np.outer(eased, (random.normal(0, 1), random.uniform(2, 6), 0)) * palm_size(hand)
    points = viewed(np.repeat([hand - centre], len(share), 0), *turn) + centre + drop[:, None]
    return wait / 2 + share * random.uniform(0.25, 0.6), points


def _labelled(times: np.ndarray, points: np.ndarray, text: str, random: np.random.Generator) -> Iterator[_Window]:
    """Recorded takes begin and end with the hand up. In use it rises and falls, within the network's window."""
    (before, rise), (after, fall) = _lowering(points[0], random), _lowering(points[-1], random)
    whole = np.concatenate([times[0] - before[::-1], times, times[-1] + after])
    clock, steps = _steps(whole, np.concatenate([rise[::-1], points, fall]), random)
    spans, signing = _spans(len(steps)), (clock >= times[0]) & (clock <= times[-1])
    shown = np.zeros(len(spans))  # how much of the sign is in each window
    if text in CANDIDATES:
        parts = [steps[span][signing[span]] for span in spans]
        shown[:] = [len(part) and (min(len(part), 10) if text in STILL else extents(part)[-1]) for part in parts]
    for number in random.permutation(len(spans))[:_WINDOWS_A_FILM]:
        if shown[number] > 0.7 * shown.max():
            yield steps[spans[number]], text
        elif shown[number] <= 0.2 * shown.max() and text not in STILL:
            yield steps[spans[number]], "none"


def _other_sign(moves: Choreography) -> None:
    sign(moves, may_be_no=False)


def _generated(shapes: Handshapes, random: np.random.Generator) -> list[_Window]:
    moves = Choreography(shapes, random)
    moves.start_low()
    if random.random() < 0.6:
        moves.one_of([gesture, gesture, *[_other_sign] * 3, *NEAR_MISSES])(moves)
    else:
        alphabet = _LIKE_NO if random.random() < 0.08 else "abcdefghijklmnopqrstuvwxyzaeosbyln134578<"
        letters = random.choice(list(alphabet), random.integers(1, 6))
        spelling = Spelling(moves, math.exp(random.uniform(math.log(0.5), math.log(6.5))))
        spelling.spell("".join(letter * (1 + (random.random() < 0.15)) for letter in letters))
    moves.fall()
    steps = _steps(*film(moves, random.choice([10, 15, 30]), random).without_gaps(), random)[1]
    spans = _spans(len(steps))
    return [(steps[spans[number]], "none") for number in random.permutation(len(spans))[: 3 * _WINDOWS_A_FILM // 2]]


def make_windows(shapes: Handshapes, takes: Sequence[LabelledTake], films: int = 4000) -> Windows:
    random = np.random.default_rng(0)
    takes = [take for take in takes if np.isfinite(take.hands[:, 0, 0, 0]).sum() > 5]
    signs = [take for take in takes if take.kind == "sign"]
    pools = [pool for text in CANDIDATES if (pool := [take for take in signs if take.text == text])]
    rows = []
    for _ in trange(films, desc="Making sequences", disable=None, leave=False):
        found = [("", _generated(shapes, random) + _generated(shapes, random))]
        for text in random.choice(["hello", "no", *ACTS], 3).tolist():
            acted = Actor(shapes, random).act(text)
            found.append(("", list(_labelled(*acted.without_gaps(), text, random))))
        for text in "no", random.choice(["no", "bird", "bird"]).item():
            pinch(moves := Choreography(shapes, random), both_fingers=text == "no")
            acted = film(moves, random.choice([10, 15, 30]), random)
            found.append(("", list(_labelled(*acted.without_gaps(), text, random))))
        for pool in (takes, signs, *(pools[number] for number in random.integers(len(pools), size=3))):
            take = pool[random.integers(len(pool))]
            found.append((take.signer, list(_labelled(*_refilmed(take, random), take.text, random))))
        for signer, windows in found:
            rows += [(describe(window).astype(np.float16), LABELS.index(text), signer) for window, text in windows]
    return Windows(*map(np.array, zip(*rows, strict=True)))


def train(windows: Windows, path: Path, offered: Sequence[str], without: str | None = None, **facts: object) -> None:
    random = np.random.default_rng(0)
    usable = np.flatnonzero(windows.signers != without)

    def draw() -> Batch:
        rows = random.choice(usable, _ROUND)
        return windows.inputs[rows].astype(np.float32), windows.labels[rows]

    layers = fit(draw, (128, 64), len(LABELS), 90, (0.15, 0.2), smoothing=0.01)
    content = quantise(as_tflite(layers, *OUTPUTS), draw()[0][:500], {"input": (-2.5, 2.5)})
    signers = sorted(set(windows.signers[usable].tolist()) - {""})
    save_model(path, content, list(LABELS), FEATURE_VERSION, **{"offered": list(offered), "signers": signers, **facts})
