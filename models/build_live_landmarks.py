"""Rebuilds landmarks_live.tflite: python models/build_live_landmarks.py DATA"""

from itertools import islice
from pathlib import Path

import click
import numpy as np
from mediapipe_source import CACHE, LANDMARKS, RELEASE, original
from rendered_forms import render_forms
from split import is_distilled_on

from handspell.media.photos import load_photo
from handspell.training.distilling import distil, views
from handspell.training.mediapipe_graphs import landmark_graph
from handspell.training.pruning import prune
from handspell.training.quantise import PIXELS, quantise, save_model
from handspell.vision.landmarks import LIVE, render
from handspell.vision.still import find_hand, photo_finder

SHAPE = (192, 160)
PRUNING_PRICE = 1.0
PRUNING_CROPS = 1024
CALIBRATION_CROPS = 200
CROPS = 40_000
STEPS = 8_000


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=Path(__file__).parent)
def main(data: Path, out: Path) -> None:
    finder = photo_finder()
    teacher = finder.landmarker.network
    render_forms(CACHE / "rendered")
    photos = [path for path in sorted(data.glob("photos/*/*/*.jpg")) if is_distilled_on(path.parts[-3])]
    # Neighbouring photos are nearly alike.
    shown = photos[::3] + sorted(CACHE.glob("rendered/*/*/*.png"))[::4]
    hands = [(path, hand) for path in shown for hand in find_hand(load_photo(path), finder)[:1]]
    source = views(hands, photos, teacher, np.random.default_rng(0))

    def crops(count: int, shape: tuple[int, ...]) -> np.ndarray:
        return np.array([render(*view, shape) for view in islice(source, count)])

    graph = prune(landmark_graph(original(LANDMARKS)), crops(PRUNING_CROPS, teacher.input_shape), PRUNING_PRICE)
    graph = distil(graph, teacher, source, SHAPE, CROPS, STEPS)
    content = quantise(graph, crops(CALIBRATION_CROPS, SHAPE) / 255, PIXELS)
    signers = sorted({path.parts[-3] for path in photos})
    save_model(out / LIVE, content, [], None, source=f"{RELEASE}: {LANDMARKS}", licence="Apache-2.0", signers=signers)


if __name__ == "__main__":
    main()
