"""Trains decoder.tflite and review.tflite.

Each stage is kept in .cache/decoder/, so a run that was stopped goes on where it was."""

import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import plain_words
from build_classifier import real_and_rendered
from caching import code_hash, data_hash, kept
from mediapipe_source import CACHE
from provenance import facts_of
from split import Sources
from tqdm import trange

from handspell.spelling import ticks
from handspell.training import choreography, episodes, filming, gestures, handshapes, recurrent, scenes, spelling
from handspell.training.dense import Layers
from handspell.training.examples import Examples
from handspell.training.quantise import save_model
from handspell.vision.model import MODELS

PARTS, EPISODES_A_PART, PLAIN_EPISODES, WHOLE_EPOCHS = 16, 5_000, 7_000, 4
_UNNAMED_SHARE = 0.05
_CLASSIFIER_EFFORT = 0.5


def half_of(signer: str) -> int:
    return zlib.crc32(signer.encode()) % 2


def part(number: int, shapes: Examples, classifier: Layers, material: scenes.Material) -> list[episodes.Episode]:
    forms, random, made = choreography.Handshapes(shapes), np.random.default_rng(number), []
    for _ in trange(EPISODES_A_PART, desc=f"Acting part {number + 1} of {PARTS}", disable=None, leave=False):
        named = random.random() > _UNNAMED_SHARE
        made.append(episodes.episode_of(scenes.Scene(forms, material, random, named), classifier, named, random))
    return made


def acted(examples: Examples, material: scenes.Material) -> tuple[list[list[episodes.Episode]], Path]:
    """The episodes of each epoch, and the folder that they are kept in.

    Each half of the signers is read by a classifier of the other half, so that its errors are a stranger's.
    """
    folder = CACHE / "decoder" / (data_hash(examples.poses) + code_hash(handshapes))
    parts = folder / code_hash(choreography, spelling, gestures, scenes, filming, episodes, ticks)
    made, plain = [], []
    for half in range(2):
        own = np.isin(examples.signers, [each for each in set(examples.signers.tolist()) if half_of(each) == half])
        train = partial(handshapes.train_on_joints, examples.only(~own), list(ticks.SHAPES), 256, _CLASSIFIER_EFFORT)
        classifier = kept(folder / f"classifier{half}", train)
        make = partial(plain_words.episodes, PLAIN_EPISODES // 2, classifier, np.random.default_rng([1, half]))
        plain += kept(parts / f"plain{half}-{code_hash(plain_words)}", make)
        for number in range(half, PARTS, 2):
            make = partial(part, number, examples.only(own), classifier, material)
            made.append((number, kept(parts / f"part{number}", make)))
    everything = [episode for _, some in sorted(made, key=lambda each: each[0]) for episode in some]
    # While the learning rate falls, each epoch has half as many, and the plainly spelled words too.
    return [everything] * WHOLE_EPOCHS + [everything[::2] + plain, everything[1::2] + plain], parts


def build(sources: Sources) -> None:
    real, rendered = real_and_rendered(sources)
    # No one in any video is used, so that every clip can be scored with this one model.
    examples = real.of_signers(lambda signer: not signer.startswith("v")) + rendered
    material = scenes.material_in(sources.data, sources.allows)
    if sources.open_only:  # The real letters' lengths come with no licence.
        material = replace(material, durations=None)
    epochs, folder = acted(examples, material)
    network = recurrent.train(epochs, folder / f"{code_hash(recurrent, plain_words)}-{PARTS}-{len(epochs)}.pt")
    for name, one_pass in (("decoder.tflite", network.streaming), ("review.tflite", network.review)):
        facts = facts_of(name, sources, {*examples.signers.tolist(), *material.signers})
        save_model(MODELS / name, one_pass.as_tflite(), list(episodes.CLASSES), ticks.VERSION, **facts)
