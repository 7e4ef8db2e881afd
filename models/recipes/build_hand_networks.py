"""Quantises MediaPipe's networks into palm.tflite and landmarks.tflite."""

import random

from handspell.media.photos import load_photo
from handspell.training.quantise import PIXELS, quantise, save_model
from handspell.vision import landmarks, palms
from handspell.vision.model import MODELS, Network
from handspell.vision.region import Region

from models.recipes.hand_networks.equalise import equalise, score_tensors
from models.recipes.hand_networks.mediapipe_graphs import landmark_graph, palm_graph
from models.recipes.hand_networks.mediapipe_source import LANDMARKS, PALM, RELEASE, original
from models.recipes.provenance import facts_of
from models.recipes.split import Sources

CALIBRATION_PHOTOS = 200
# Empty anchors score far below zero. Covering them would leave few levels around the threshold.
LOGITS = (-6.0, 6.0)


def build(sources: Sources) -> None:
    float_palm, float_landmarks = palm_graph(original(PALM)), landmark_graph(original(LANDMARKS))
    detector = palms.PalmDetector(Network(float_palm, palms.OUTPUTS))
    landmarker = landmarks.Landmarker(Network(float_landmarks, landmarks.OUTPUTS))
    chance = random.Random(0)
    scenes, crops = [], []
    photos = chance.sample(sources.photos(), CALIBRATION_PHOTOS)
    for path in photos:
        rgb = load_photo(path)
        view = palms.View(Region.around(rgb, chance.choice([1, 1, 1.7])))
        scenes.append(view.render(rgb, detector.shape) / 255)
        for palm in detector.detect(rgb, view)[:1]:
            region = landmarker.locate(rgb, palm.region).region
            crops.append(landmarks.render(rgb, region, landmarker.network.input_shape) / 255)

    float_palm = equalise(float_palm, scenes)
    ranges = PIXELS | dict.fromkeys(score_tensors(float_palm), LOGITS)
    for name, source, content in (
        ("palm", PALM, quantise(float_palm, scenes, ranges, clip_outliers=True)),
        ("landmarks", LANDMARKS, quantise(float_landmarks, crops, PIXELS)),
    ):
        facts = facts_of(f"{name}.tflite", sources, {path.parts[-3] for path in photos})
        save_model(
            MODELS / f"{name}.tflite", content, [], None, source=f"{RELEASE}: {source}", licence="Apache-2.0", **facts
        )
