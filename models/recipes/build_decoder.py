"""Trains decoder.tflite and review.tflite. Each stage is kept in .cache/decoder/, so a stopped run goes on."""

import lzma
import pickle
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.special import softmax

from handspell.spelling import ticks
from handspell.spelling.features import geometry
from handspell.state import write_atomically
from handspell.training import examples as gathering
from handspell.training import handshapes
from handspell.training.dense import Layers, forward
from handspell.training.examples import Examples
from handspell.training.quantise import save_model
from handspell.vision import still
from handspell.vision.model import MODELS

from models.recipes import CACHE, train_passes
from models.recipes.build_classifier import real_hands
from models.recipes.caching import code_hash, data_hash
from models.recipes.provenance import facts_of, fed_by
from models.recipes.split import Sources
from models.recipes.synthesis import episodes, scenes
from models.recipes.synthesis.rendered_forms import exact_forms

_CLASSIFIER_EFFORT = 0.5
# A stranger's form comes near another shape's with this chance, times the root of how often the two are confused:
# the root, as new people make mistakes that are rare in ours.
_LOOKALIKE = 0.1


def half_of(signer: str) -> int:
    return zlib.crc32(signer.encode()) % 2


def _mistakes(classifier: Layers, strangers: Examples) -> np.ndarray:
    """For each shape, the chances that it is given."""
    chances = softmax(forward(classifier, geometry(strangers.poses)), 1)
    groups = [(strangers.labels == shape) & (strangers.fluent == fluent) for shape in ticks.SHAPES for fluent in (0, 1)]
    means = np.ma.masked_invalid([chances[rows].sum(0) / (rows.sum() or np.nan) for rows in groups])
    return means.reshape(len(ticks.SHAPES), 2, -1).mean(1).filled(0)


def stock_of(examples: Examples, material: scenes.Material) -> train_passes.Stock:
    people = [examples.of_signers(lambda x: half_of(x) == 0), examples.of_signers(lambda x: half_of(x) == 1)]
    labels = list(ticks.SHAPES)
    classifiers = [
        handshapes.train_on_joints(other + exact_forms(), labels, 256, _CLASSIFIER_EFFORT) for other in people[::-1]
    ]
    confused = np.mean(list(map(_mistakes, classifiers, people)), 0)
    chances = _LOOKALIKE * np.sqrt((confused + confused.T) / 2)
    np.fill_diagonal(chances, 0)
    mistaken = {
        shape: {other: chance for other, chance in zip(labels, row, strict=True) if chance > 0.006}
        for shape, row in zip(labels, chances.tolist(), strict=True)
    }
    joints = [Examples(own.poses.astype(np.float16), own.appearance[:, :0], own.labels, own.signers) for own in people]
    return train_passes.Stock(joints, classifiers, mistaken, material)


def stocked(sources: Sources) -> Path:
    """The folder with the stock. It is named for what goes in, so that its hands need not be found again."""
    files = sorted(path for path in sources.data.rglob("*") if path.is_file())
    listing = [(str(path.relative_to(sources.data)), path.stat().st_size) for path in files]
    version = data_hash(np.array(str([fed_by("decoder.tflite"), sources.open_only, listing])))
    folder = CACHE / "decoder" / (version + code_hash(handshapes, gathering, still))
    if not (path := folder / train_passes.STOCK).exists():
        # No one in any video is used, so that every clip can be scored with this one model.
        examples = real_hands(sources).of_signers(lambda signer: not signer.startswith("v"))
        material = scenes.material_in(sources.data, sources.allows)
        if sources.open_only:  # The real letters' lengths come with no licence.
            material = replace(material, durations=None)
        write_atomically(path, lzma.compress(pickle.dumps(vars(stock_of(examples, material))), preset=2))
    return folder


def build(sources: Sources) -> None:
    stock = train_passes.stock_in(folder := stocked(sources))
    signers = {*stock.everyone.signers.tolist(), *stock.material.signers}
    network = train_passes.trained(stock, folder)
    for name, one_pass in (("decoder.tflite", network.streaming), ("review.tflite", network.review)):
        facts = facts_of(name, sources, signers)
        save_model(MODELS / name, one_pass.as_tflite(), list(episodes.CLASSES), ticks.VERSION, **facts)
