"""The live landmark network's recipe, in a few steps on the rendered hand."""

from copy import deepcopy
from itertools import islice

import cv2
import numpy as np
import pytest

pytest.importorskip("torch", reason="training needs the `train` extra")

from rendered_hand import POSES, draw

from handspell.training.quantise import PIXELS, quantise
from handspell.vision.landmarks import OUTPUTS, render
from handspell.vision.model import Network
from handspell.vision.still import find_hand, photo_finder

from models.recipes.hand_networks.bottlenecks import as_input, read_blocks, through, with_blocks
from models.recipes.hand_networks.distilling import FISTS, Lessons, ask, distil, views
from models.recipes.hand_networks.half_resolution import distil_half_resolution
from models.recipes.hand_networks.mediapipe_graphs import landmark_graph
from models.recipes.hand_networks.mediapipe_source import LANDMARKS, original
from models.recipes.hand_networks.pruning import prune

SHAPE = (96, 80)


def test_a_mirrored_lesson_has_mirrored_joints():
    answers = np.zeros((1, 2, 70), np.float32)
    answers[0, :, :3] = (23, 50, 5), (200, 50, 5)
    lessons = Lessons.of(np.arange(6).reshape(1, 1, 2, 3), answers)
    assert lessons.joints[:, :3].tolist() == [[23, 50, 5], [200, 50, 5]]
    assert lessons.crops[:, 0, 0, 0].tolist() == [0, 3]


def test_the_small_network_learns_and_keeps_its_answers_in_int8(tmp_path):
    graph = landmark_graph(original(LANDMARKS))
    teacher, finder, hands = Network(graph, OUTPUTS), photo_finder(), []
    for letter in "ablvy":
        cv2.imwrite(str(path := tmp_path / f"{letter}.png"), (rgb := draw(POSES[letter]))[..., ::-1])
        hands.append((path, find_hand(rgb, finder)[0]))
    shown = views(hands, [hands[0][0]], teacher, np.random.default_rng(0))
    crops = np.array([render(*view, teacher.input_shape) for view in islice(shown, 32)])
    lessons = ask(teacher, shown, SHAPE, 64)
    sure = lessons.presence[:, 0].numpy() > 0.9

    def joints(blocks):
        return through(blocks, as_input(lessons.crops[sure])).mean((2, 3))[:, 1:].detach().numpy()

    before = distil_half_resolution(prune(read_blocks(graph), crops, 1.0), crops, 100)
    distil(after := deepcopy(before), lessons, 12)
    distil(after, fists := lessons.with_more_fists(), 4, FISTS)
    assert len(lessons.crops) / 3 + 1 < len(fists.crops) < len(lessons.crops)
    errors = [np.abs(joints(blocks) - lessons.joints.numpy()[sure]).mean() for blocks in (before, after)]
    assert errors[1] < 0.7 * errors[0]
    int8 = Network(quantise(with_blocks(graph, after, SHAPE), lessons.crops[::4] / 255, PIXELS), OUTPUTS)
    assert np.abs([int8.run_picture(crop)[0] for crop in lessons.crops[sure]] - joints(after)).mean() < 2
