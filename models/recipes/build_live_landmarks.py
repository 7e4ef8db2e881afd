"""Distils landmarks_live.tflite from MediaPipe's landmark network."""

from itertools import groupby, islice

import numpy as np

from handspell.media.photos import load_photo
from handspell.training.quantise import PIXELS, quantise, save_model
from handspell.vision.landmarks import LIVE, OUTPUTS, render
from handspell.vision.model import MODELS, Network
from handspell.vision.still import find_hand, photo_finder

from models.recipes import CACHE
from models.recipes.hand_networks.bottlenecks import read_blocks, with_blocks
from models.recipes.hand_networks.distilling import FISTS, ask, distil, views
from models.recipes.hand_networks.half_resolution import distil_half_resolution
from models.recipes.hand_networks.mediapipe_graphs import landmark_graph
from models.recipes.hand_networks.mediapipe_source import LANDMARKS, RELEASE, original
from models.recipes.hand_networks.pruning import prune
from models.recipes.provenance import facts_of
from models.recipes.split import Sources, is_distilled_on
from models.recipes.synthesis.rendered_forms import render_forms

SHAPE = (96, 80)
PHOTOS_A_SIGNER = 500
PRUNING_PRICE = 1.0
PRUNING_CROPS = 1000
HALF_RESOLUTION_CROPS, HALF_RESOLUTION_STEPS = 6_000, 6_000
CROPS, STEPS, FIST_STEPS = 50_000, 3_500, 800
CALIBRATION_CROPS = 200


def build(sources: Sources) -> None:
    graph = landmark_graph(original(LANDMARKS))
    teacher, finder = Network(graph, OUTPUTS), photo_finder()
    render_forms(CACHE / "rendered")
    by_signer = groupby(sources.photos(), lambda path: path.parts[-3])
    everyone = [list(own) for signer, own in by_signer if is_distilled_on(signer)]
    photos = [path for own in everyone for path in own[:: len(own) // PHOTOS_A_SIGNER + 1]]
    shown = photos + sorted(CACHE.glob("rendered/*/*/*.png"))[::3]
    hands = [(path, hand) for path in shown for hand in find_hand(load_photo(path), finder)[:1]]
    source = views(hands, photos, teacher, np.random.default_rng(0))

    def crops(count: int, shape: tuple[int, ...]) -> np.ndarray:
        return np.array([render(*view, shape) for view in islice(source, count)])

    blocks = prune(read_blocks(graph), crops(PRUNING_CROPS, teacher.input_shape), PRUNING_PRICE)
    blocks = distil_half_resolution(blocks, crops(HALF_RESOLUTION_CROPS, teacher.input_shape), HALF_RESOLUTION_STEPS)
    lessons = ask(teacher, source, SHAPE, CROPS)
    distil(blocks, lessons, STEPS)
    distil(blocks, lessons.with_more_fists(), FIST_STEPS, FISTS)
    content = quantise(with_blocks(graph, blocks, SHAPE), crops(CALIBRATION_CROPS, SHAPE) / 255, PIXELS)
    facts = facts_of(LIVE, sources, {path.parts[-3] for path in shown})
    save_model(MODELS / LIVE, content, [], None, source=f"{RELEASE}: {LANDMARKS}", licence="Apache-2.0", **facts)
