"""The long stage of the decoder's recipe: acts scenes, part by part, and learns from them."""

import lzma
import pickle
import sys
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from handspell.spelling import ticks
from handspell.spelling.features import APPEARANCE_SIZE
from handspell.training.dense import Layers
from handspell.training.examples import Examples

from models.recipes import recurrent
from models.recipes.caching import code_hash
from models.recipes.synthesis import (
    acted_signs,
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
PARTS, EPISODES_A_PART = 64, 2_000
# A short last stage dwells on what is hardest: quick letters in few frames, and runs of letters that are made alike.
POLISHING_PARTS = 8
_THINNED_SHARE, _ALIKE_SHARE = 0.65, 0.3
_ALIKE = ("ij", "ijy", "dxz", "gkpq", "aemnst", "ceos", "ruvw")
_UNNAMED_SHARE, _PLAIN_SHARE = 0.04, 0.09
_ROUGH_SHARE = 0.65  # Without these, the networks lean on details that only acted scenes have.


@dataclass(frozen=True)
class Stock:
    """What episodes are made from. Each half of the signers is read by a classifier of the other half."""

    people: list[Examples]
    classifiers: list[Layers]
    mistaken: dict[str, dict[str, float]]
    material: scenes.Material

    @property
    def everyone(self) -> Examples:
        both = self.people[0] + self.people[1]
        unseen = np.full((len(both.poses), APPEARANCE_SIZE), np.nan, np.float16)
        return replace(both, poses=both.poses.astype(np.float32), appearance=unseen)

    @cached_property
    def _halves(self) -> list[tuple[choreography.Handshapes, Layers]]:
        people = (replace(own, poses=own.poses.astype(np.float32)) for own in self.people)
        shapes = (choreography.Handshapes(own, self.mistaken) for own in people)
        return list(zip(shapes, self.classifiers, strict=True))

    def part(self, number: int) -> list[recurrent.Batch]:
        random, made = np.random.default_rng(number), []
        for shapes, classifier in self._halves * (EPISODES_A_PART // 2):
            thinned = number >= PARTS and random.random() < _THINNED_SHARE
            alike = str(random.choice(_ALIKE)) if number >= PARTS and random.random() < _ALIKE_SHARE else ""
            if (kind := random.random()) < _PLAIN_SHARE:
                made.append(plain_words.episode(classifier, random, alike))
            else:
                named, material = kind < 1 - _UNNAMED_SHARE, self.material
                if alike and named:
                    material = replace(material, words=["".join(random.choice(list(alike), random.integers(2, 5)))])
                scene = scenes.Scene(shapes, material, random, named, random.random() < _ROUGH_SHARE)
                made.append(episodes.episode_of(scene, classifier, named, random, thinned))
        return recurrent.batches_of(made)


def stock_in(folder: Path) -> Stock:
    return Stock(**pickle.loads(lzma.decompress((folder / STOCK).read_bytes())))


def trained(stock: Stock, folder: Path) -> recurrent.Passes:
    acting = choreography, spelling, number_signs, acted_signs, gestures, scenes, plain_words
    modules = *acting, filming, episodes, ticks, recurrent
    checkpoint = folder / f"{code_hash(*modules, sys.modules[__name__])}.pt"
    return recurrent.train(stock.part, PARTS, checkpoint, POLISHING_PARTS)
