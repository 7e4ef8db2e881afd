"""The long stage of the decoder's recipe: acts scenes, part by part, and learns from them."""

import lzma
import pickle
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from handspell.spelling import ticks
from handspell.training.dense import Layers
from handspell.training.examples import Examples

from models.recipes import recurrent
from models.recipes.caching import code_hash
from models.recipes.synthesis import (
    choreography,
    episodes,
    filming,
    gestures,
    number_signs,
    plain_words,
    scenes,
    spelling,
)

STOCK = "stock.xz"
PARTS, ROUGH_PARTS, EPISODES_A_PART = 60, 12, 2_000
_UNNAMED_SHARE, _PLAIN_SHARE = 0.04, 0.07


@dataclass(frozen=True)
class Stock:
    """What episodes are made from. Each half of the signers is read by a classifier of the other half."""

    people: list[Examples]
    classifiers: list[Layers]
    mistaken: dict[str, dict[str, float]]
    material: scenes.Material

    @cached_property
    def _halves(self) -> list[tuple[choreography.Handshapes, Layers]]:
        people = (replace(own, poses=own.poses.astype(np.float32)) for own in self.people)
        shapes = (choreography.Handshapes(own, self.mistaken) for own in people)
        return list(zip(shapes, self.classifiers, strict=True))

    def part(self, number: int, rough: bool = False) -> list[recurrent.Batch]:
        random, made = np.random.default_rng(number + PARTS * rough), []
        for shapes, classifier in self._halves * (EPISODES_A_PART // 2):
            if (kind := random.random()) < _PLAIN_SHARE:
                made.append(plain_words.episode(classifier, random))
            else:
                named = kind < 1 - _UNNAMED_SHARE
                made.append(
                    episodes.episode_of(
                        scenes.Scene(shapes, self.material, random, named, rough), classifier, named, random
                    )
                )
        return recurrent.batches_of(made)


def trained(folder: Path) -> recurrent.Passes:
    modules = choreography, spelling, number_signs, gestures, scenes, filming, episodes, ticks, plain_words, recurrent
    stock, version = Stock(**pickle.loads(lzma.decompress((folder / STOCK).read_bytes()))), code_hash(*modules)
    network = recurrent.train(stock.part, PARTS, folder / f"{version}-{PARTS}.pt")
    # By now it leans on details that only acted scenes have, and rougher ones wean it off them.
    rough = partial(stock.part, rough=True)
    return recurrent.train(rough, ROUGH_PARTS, folder / f"{version}-{PARTS}-{ROUGH_PARTS}.pt", network)
