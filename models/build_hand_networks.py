"""Rebuilds palm.tflite and landmarks.tflite: python models/build_hand_networks.py DATA"""

import random
from pathlib import Path

import click
from mediapipe_source import LANDMARKS, PALM, RELEASE, original

from handspell.media.photos import load_photo
from handspell.training.equalise import equalise, score_tensors
from handspell.training.mediapipe_graphs import landmark_graph, palm_graph
from handspell.training.quantise import PIXELS, quantise, save_model
from handspell.vision import landmarks, palms
from handspell.vision.model import Network
from handspell.vision.region import Region

CALIBRATION_PHOTOS = 200
# Empty anchors score far below zero. Covering them would leave few levels around the threshold.
LOGITS = (-6.0, 6.0)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), default=Path(__file__).parent)
def main(data: Path, out: Path) -> None:
    float_palm, float_landmarks = palm_graph(original(PALM)), landmark_graph(original(LANDMARKS))
    detector = palms.PalmDetector(Network(float_palm, palms.OUTPUTS))
    landmarker = landmarks.Landmarker(Network(float_landmarks, landmarks.OUTPUTS))
    chance = random.Random(0)
    scenes, crops = [], []
    for path in chance.sample(sorted(data.glob("photos/*/*/*.jpg")), CALIBRATION_PHOTOS):
        rgb = load_photo(path)
        view = palms.View(Region.around(rgb, chance.choice([1, 1, 1.7])))
        scenes.append(view.render(rgb) / 255)
        for palm in detector.detect(rgb, view)[:1]:
            region = landmarker.locate(rgb, palm.region).region
            crops.append(landmarks.render(rgb, region, landmarker.network.input_shape) / 255)

    float_palm = equalise(float_palm, scenes)
    ranges = PIXELS | dict.fromkeys(score_tensors(float_palm), LOGITS)
    for name, source, content in (
        ("palm", PALM, quantise(float_palm, scenes, ranges, clip_outliers=True)),
        ("landmarks", LANDMARKS, quantise(float_landmarks, crops, PIXELS)),
    ):
        save_model(out / f"{name}.tflite", content, [], None, source=f"{RELEASE}: {source}", licence="Apache-2.0")


if __name__ == "__main__":
    main()
