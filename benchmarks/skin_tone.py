"""Photos of letters that are read rightly, by the tone of the hand in the picture.

    PYTHONPATH=. python benchmarks/skin_tone.py DATA

Tone is the individual typology angle, which falls as skin darkens. It falls in dim light too, and a palm is paler than
the rest. Needs the fold models of `python -m models.recipes DATA --folds`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import tqdm

from handspell import PhotoReader
from handspell.dataset import Recording, filed_recordings
from handspell.evaluation.scoring import Result, Scorer
from handspell.labels import MOVING_LETTERS
from handspell.vision.hand import Hand

from models.recipes import CACHE

# The least angle of each, in degrees.
BANDS = {"light": 41, "intermediate": 28, "tan": 10, "brown": -30, "dark": -90}
KNUCKLES = [5, 9, 13, 17]


def angle_of(rgb: np.ndarray, hand: Hand) -> float:
    """From pixels on the lines between the wrist and the knuckles."""
    shares = np.linspace(0.2, 0.9, 15)[:, None, None]
    places = (shares * hand.points[KNUCKLES, :2] + (1 - shares) * hand.points[0, :2]).reshape(-1, 2)
    x, y = places.astype(int).clip(0, np.array(rgb.shape[1::-1]) - 1).T
    lightness, _, yellowness = np.median(
        cv2.cvtColor(rgb[None, y, x].astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0], 0
    )
    return float(np.degrees(np.arctan2(lightness - 50, max(yellowness, 1))))


class ToneReader(PhotoReader):
    angle = np.nan

    def look(self, rgb: np.ndarray) -> list[Hand]:
        looks = super().look(rgb)
        self.angle = angle_of(rgb, looks[0]) if looks else np.nan
        return looks


def read(photos: Sequence[Recording]) -> Iterator[tuple[Result, float]]:
    scorer = Scorer(folds=sorted((CACHE / "folds").glob("*.tflite")))
    scorer.photos = reader = ToneReader()
    for photo in tqdm(photos, "Reading", disable=None, leave=False):
        yield scorer.read(photo), reader.angle


def is_still_letter(photo: Recording) -> bool:
    return len(photo.text) == 1 and photo.text.isalpha() and photo.text not in MOVING_LETTERS and not photo.doubtful


def report(results: Sequence[tuple[Result, float]]) -> None:
    """A photo whose hand was missed is wrong, and has its signer's usual tone."""
    angles, bands = defaultdict(list), defaultdict(list)
    for result, angle in results:
        angles[result.recording.signer].append(angle)
    for result, angle in results:
        if not result.trained_on:
            angle = np.nanmedian(angles[result.recording.signer]) if np.isnan(angle) else angle
            bands[next(name for name, least in BANDS.items() if angle >= least)].append(result)
    for name in filter(bands.get, BANDS):
        right = np.mean([result.text == result.recording.text for result in bands[name]])
        missed = np.mean([not result.hand_seen for result in bands[name]])
        sources = len({result.recording.signer for result in bands[name]})
        click.echo(
            f"{name:<14}{len(bands[name]):5} photos of {sources} sources: {right:.1%} right, {missed:.1%} missed"
        )


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--every", type=click.IntRange(1), default=1, help="Take every Nth photo.")
def main(data: Path, every: int) -> None:
    report(list(read(list(filter(is_still_letter, filed_recordings(data)))[::every])))


if __name__ == "__main__":
    main()
