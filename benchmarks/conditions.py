"""Word videos as gloves, infrared, glare and the like would give them: python benchmarks/conditions.py DATA

Skin is found by its colour, so a face or a wooden wall may change with it.
"""

import math
from collections.abc import Callable
from pathlib import Path

import click
import cv2
import numpy as np
from room import Tally, outcome, said, word_clips

from handspell import Reader
from handspell.clips.replay import replay_with_track
from handspell.events import transcript
from handspell.media.videos import read_frames

# From a picture, its time, and the (N, 21, 2) joints of the whole clip when it is clean.
Spoil = Callable[[np.ndarray, float, np.ndarray], np.ndarray]
CUT_SHARE = 0.15  # of the hand's height


def tinted(rgb: np.ndarray, colour: tuple[float, float, float]) -> np.ndarray:
    return cv2.transform(rgb, np.outer(colour, (0.3, 0.59, 0.11)))


def on_skin(rgb: np.ndarray, changed: np.ndarray) -> np.ndarray:
    skin = cv2.inRange(cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb), (30, 133, 77), (255, 180, 135))
    share = cv2.GaussianBlur(skin, (5, 5), 0).astype(np.float32) / 255
    return cv2.blendLinear(changed, rgb, share, 1 - share)


def infrared(rgb: np.ndarray, seconds: float, joints: np.ndarray) -> np.ndarray:
    noise = np.random.default_rng(round(1000 * seconds)).standard_normal((*rgb.shape[:2], 1), np.float32)
    return (tinted(rgb, (1, 1, 1)) + 12 * noise).clip(0, 255).astype(np.uint8)


def extent(joints: np.ndarray) -> tuple[float, float]:
    """The height of the top of the hand while its fingers are up, and of the wrist."""
    return float(np.quantile(joints[..., 1].min(1), 0.2)), float(np.median(joints[:, 0, 1]))


def without_fingertips(rgb: np.ndarray, seconds: float, joints: np.ndarray) -> np.ndarray:
    top, wrist = extent(joints)
    return rgb[max(round(top + CUT_SHARE * (wrist - top)), 0) :]


def without_wrist(rgb: np.ndarray, seconds: float, joints: np.ndarray) -> np.ndarray:
    top, wrist = extent(joints)
    return rgb[: round(wrist - CUT_SHARE * (wrist - top))]


def moved(rgb: np.ndarray, degrees: float, shift: tuple[float, float] = (0, 0)) -> np.ndarray:
    size = rgb.shape[1::-1]
    matrix = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1)
    matrix[:, 2] += shift
    return cv2.warpAffine(rgb, matrix, size, borderMode=cv2.BORDER_REPLICATE)


def tremor(rgb: np.ndarray, seconds: float, joints: np.ndarray) -> np.ndarray:
    top, wrist = extent(joints)
    reach = 0.03 * (wrist - top)
    return moved(rgb, 0, (reach * math.sin(math.tau * 6 * seconds), reach * math.cos(math.tau * 5 * seconds)))


CONDITIONS: dict[str, Spoil] = {
    "gloves": lambda rgb, *_: on_skin(rgb, tinted(rgb, (0.4, 0.75, 1.3))),
    "infrared": infrared,
    "glare": lambda rgb, *_: on_skin(rgb, cv2.convertScaleAbs(rgb, alpha=1.9)),
    "pink": lambda rgb, *_: cv2.addWeighted(rgb, 0.4, tinted(rgb, (1.3, 0.75, 1.15)), 0.6, 0),
    "darker skin": lambda rgb, *_: on_skin(rgb, cv2.multiply(rgb, (0.42, 0.33, 0.3, 0))),
    "no fingertips": without_fingertips,
    "no wrist": without_wrist,
    "tilted": lambda rgb, *_: moved(rgb, 25),
    "tremor": tremor,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--every", type=click.IntRange(1), default=1, help="Take every Nth clip.")
@click.option("--only", type=click.Choice(list(CONDITIONS)), multiple=True)
def main(data: Path, every: int, only: tuple[str, ...]) -> None:
    reader, tally = Reader(), Tally()
    for clip in word_clips(data)[::every]:
        frames = list(read_frames(clip.path))
        events, track = replay_with_track(reader, frames)
        if outcome(transcript(events).split(), clip.text) == "right":
            joints = np.array([hand.points[:, :2] for hand, _ in track if hand])
            for name in only or CONDITIONS:
                tally.add(name, clip, said(reader, ((CONDITIONS[name](*each, joints), each[1]) for each in frames)))
    tally.report()


if __name__ == "__main__":
    main()
