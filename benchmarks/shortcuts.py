"""What the savings cost in accuracy: the live landmark network, passing over frames, and reusing joints.

    python benchmarks/shortcuts.py DATA

Needs the classifiers of `python -m models.recipes DATA --folds`. The exit status is 1 if a target is missed.
"""

import sys
from pathlib import Path
from unittest import mock

import click

from handspell import reader
from handspell.dataset import filed_recordings, listed_clips
from handspell.evaluation.report import summarise
from handspell.evaluation.scoring import Scorer
from handspell.vision import tracker
from handspell.vision.landmarks import FULL, LIVE, landmark_network
from handspell.vision.model import MODELS, read_model

FLUENT = "v02"
FOLDS = Path(__file__).parents[1] / ".cache" / "folds"


def scores(recordings: list, folds: list[Path], network: str) -> dict:
    scorer = Scorer(folds=folds)
    scorer.reader.finder.landmarker.network = scorer.photos.finder.landmarker.network = landmark_network(network)
    return summarise([scorer.read(recording) for recording in recordings])["scores"]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", type=click.Path(exists=True, file_okay=False, path_type=Path), default=FOLDS)
def main(data: Path, folds: Path) -> None:
    models = sorted(folds.glob("*.tflite"))
    seen = read_model(MODELS / LIVE).manifest["signers"]
    photos = [photo for photo in filed_recordings(data) if photo.signer not in seen and not photo.text.isdigit()]
    full, live = (scores(photos, models, network)["photos"] for network in (FULL, LIVE))
    print(f"{full['total']:,} photos of people whom the live network never saw:", end=" ")
    print(f"full {full['accuracy']:.2%}, live {live['accuracy']:.2%}", flush=True)

    clips = [clip for clip in listed_clips(data) if clip.kind in ("word", "letter")]
    rows, never = [], [(change, 0) for change, _ in tracker.REUSE]
    for network, reuse in ((FULL, never), (LIVE, never), (LIVE, tracker.REUSE)):
        passing = 0 if reuse is never else reader.READ_SECONDS
        with mock.patch.object(tracker, "REUSE", reuse), mock.patch.object(reader, "READ_SECONDS", passing):
            figures = scores(clips, models, network)
        words, letters = figures["words"], figures["letter_clips"]["accuracy"]
        rows.append((letters, words["character_error_rate"], words["by_signer"][FLUENT]["errors"]))
        print(f"{network}, {'on every frame' if reuse is never else 'reusing joints'}:", end=" ")
        print(
            "letter clips {:.1%}, character error {:.1%}, the fluent signer's errors {}".format(*rows[-1]), flush=True
        )
    plain, shipped = rows[0], rows[-1]
    holds = plain[0] - shipped[0] <= 0.01 and shipped[1] - plain[1] <= 0.01 and shipped[2] <= plain[2]
    sys.exit(0 if holds and full["accuracy"] - live["accuracy"] <= 0.005 else 1)


if __name__ == "__main__":
    main()
