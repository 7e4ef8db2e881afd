import numpy as np
import pytest

pytest.importorskip("torch", reason="training needs the `train` extra")

import torch
from rendered_hand import POSES, joint_pixels

from handspell.clips.replay import replay
from handspell.spelling.classifier import Classifier
from handspell.spelling.decoder import OUTPUTS, TRACE
from handspell.spelling.features import GEOMETRY_SIZE, pose_of
from handspell.spelling.numerals import as_digits
from handspell.spelling.speller import Speller
from handspell.spelling.ticks import SHAPES
from handspell.training.examples import Examples
from handspell.vision.hand import Hand
from handspell.vision.model import Network

from models.recipes import recurrent
from models.recipes.recurrent import Pass
from models.recipes.synthesis.choreography import Choreography, Handshapes
from models.recipes.synthesis.episodes import episode_of
from models.recipes.synthesis.filming import film
from models.recipes.synthesis.number_signs import ALONE, signs_of
from models.recipes.synthesis.scenes import Material, Scene
from models.recipes.synthesis.spelling import Spelling


@pytest.fixture(scope="module")
def shapes():
    poses = pose_of(np.array([joint_pixels(POSES.get(shape, POSES["relaxed"])) for shape in SHAPES]))
    return Handshapes(Examples(poses, np.zeros((len(SHAPES), 1)), np.array(SHAPES), np.full(len(SHAPES), "x")))


@pytest.fixture(scope="module")
def episodes(shapes):
    random = np.random.default_rng(0)
    classifier = [(random.normal(0, 0.1, (len(SHAPES), GEOMETRY_SIZE)), np.zeros(len(SHAPES)))]
    return [episode_of(Scene(shapes, Material(), random, True), classifier, True, random) for _ in range(60)]


def test_every_token_can_be_given_within_its_episode(episodes):
    assert 0 < sum(not len(episode.classes) for episode in episodes) < len(episodes) / 2
    for episode in episodes:
        assert np.isfinite(episode.inputs).all() and len(episode.phases) == len(episode.inputs)
        assert all(0 <= first <= last < len(episode.inputs) for first, last in episode.windows)


def test_a_stopped_training_goes_on_to_the_same_network(episodes, tmp_path, monkeypatch):
    monkeypatch.setattr(recurrent, "_PARTS_A_CHECKPOINT", 1)
    monkeypatch.setattr(recurrent, "_WIDTH", 16)
    parts = [recurrent.batches_of(episodes[start : start + 4]) for start in (0, 4, 8)]
    whole = recurrent.train(parts.__getitem__, 2, tmp_path / "whole.pt", polishing=1)
    for done in 1, 2:  # Within the first stage, and between the two.
        with pytest.raises(IndexError):
            recurrent.train(parts[:done].__getitem__, 2, tmp_path / "stopped.pt", polishing=1)
        assert torch.load(tmp_path / "stopped.pt")[-1] == done
    resumed = recurrent.train(parts.__getitem__, 2, tmp_path / "stopped.pt", polishing=1)
    assert all(map(torch.equal, whole.parameters(), resumed.parameters()))


@pytest.mark.parametrize(
    "number", ["0", "7", "10", "16", "20", "23", "29", "33", "100", "600", "1990", "2000", "5550100"]
)
def test_every_way_to_sign_a_number_reads_as_that_number(number):
    random = np.random.default_rng(0)
    ways = {tuple(sign.removeprefix(ALONE) for sign in signs_of(number, random)) for _ in range(50)}
    assert {"".join(as_digits(way)) for way in ways} == {number}


@pytest.mark.parametrize(("int8", "gain", "limit"), [(False, 3, 1e-4), (True, 1, 0.03)])
def test_the_graph_taken_a_step_at_a_time_follows_its_original(episodes, monkeypatch, int8, gain, limit):
    """A high gain makes the memory matter, and so shows a wiring fault, but it also amplifies any rounding."""
    if not int8:
        monkeypatch.setattr("models.recipes.recurrent.quantise_products", bytes)
    torch.manual_seed(0)
    inputs = episodes[0].inputs.astype(np.float32)
    original = Pass(inputs.shape[1], 64, 2)
    with torch.no_grad():
        for weights in original.memory.parameters():
            weights *= gain
        wanted = original(torch.from_numpy(inputs)[:, None])[1][:, 0].numpy()
    network, memory, traces = Network(original.as_tflite(), OUTPUTS), np.zeros(4 * 64), []
    for step in inputs:
        (outputs,) = network.run(np.concatenate([step, memory]))
        memory = outputs[TRACE.stop :]
        traces.append(outputs[TRACE])
    assert np.abs(traces - wanted).mean() < limit * np.abs(wanted).mean()


@pytest.mark.parametrize("number", ["2", "10", "11", "12", "14", "15", "17", "20", "25", "77", "300"])
def test_the_shipped_decoder_reads_the_numbers_that_move(shapes, number):
    speller, random, read = Speller(Classifier(), None), np.random.default_rng(0), []
    speller.digits = True
    for _ in range(30):
        moves = Choreography(shapes, random)
        Spelling(moves, 2).spell(signs_of(number, random), 0.5, numeric=True)
        times, points = film(moves, 30, random).without_gaps()
        read.append(replay(speller, zip(map(Hand, points), times, strict=True))[-1:])
    assert sum(event.text == number for last in read for event in last) >= 0.7 * len(read)
