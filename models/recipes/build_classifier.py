"""Trains classifier.tflite, and for scoring, classifiers that each lack a fifth of the signers."""

from functools import cache, partial
from pathlib import Path

import click

from handspell.training.examples import Examples, gather
from handspell.training.handshapes import export, train
from handspell.training.landmark_cache import LandmarkCache
from handspell.vision.model import MODELS

from models.recipes import CACHE
from models.recipes.provenance import facts_of
from models.recipes.split import FOLDS, Sources, fold_of
from models.recipes.synthesis.posed_forms import render_fluent_letters
from models.recipes.synthesis.rendered_forms import exact_forms, render_forms

NAME = "classifier.tflite"


@cache
def real_hands(sources: Sources) -> Examples:
    return gather(sources.data, LandmarkCache(CACHE / "landmarks"), sources.allows)


def _is_outside(fold: int | None, signer: str) -> bool:
    return fold_of(signer) != fold


def _train(sources: Sources, paths: dict[int | None, Path]) -> None:
    """`paths` are for the fold that each model lacks."""
    landmarks = LandmarkCache(CACHE / "landmarks")
    render_forms(CACHE / "rendered")
    rendered = gather(CACHE / "rendered", landmarks) + exact_forms()
    render_fluent_letters(sources.data, CACHE / "posed")
    people = real_hands(sources) + gather(CACHE / "posed", landmarks, sources.allows)
    for fold, path in paths.items():
        examples = people.of_signers(partial(_is_outside, fold)) + rendered
        facts = facts_of(NAME, sources, set(examples.signers.tolist()))
        agreement = export(*train(examples), examples, path, **facts)
        click.echo(f"{path}: {len(examples.labels):,} hands; int8 agrees with float on {agreement:.1%}")


def build(sources: Sources) -> None:
    _train(sources, {None: MODELS / NAME})


def build_folds(sources: Sources) -> None:
    _train(sources, {fold: CACHE / "folds" / f"{fold}.tflite" for fold in range(FOLDS)})
