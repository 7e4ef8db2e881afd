"""Rebuilds the shipped models in order: python -m models.recipes DATA

A model is skipped while its manifest names the present hashes of the models that fed it, so a run that was stopped
goes on where it was.
"""

from pathlib import Path

import click

from models.recipes import (
    build_classifier,
    build_decoder,
    build_hand_networks,
    build_language,
    build_live_landmarks,
    build_live_palm,
    build_signs,
    build_weights,
)
from models.recipes.provenance import FED_BY, is_fresh
from models.recipes.split import Sources

RECIPES = {
    "palm.tflite": build_hand_networks,
    "landmarks.tflite": build_hand_networks,
    "palm_live.tflite": build_live_palm,
    "landmarks_live.tflite": build_live_landmarks,
    "language.npz": build_language,
    "classifier.tflite": build_classifier,
    "decoder.tflite": build_decoder,
    "review.tflite": build_decoder,
    "weights.npz": build_weights,
    "signs.tflite": build_signs,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--again", multiple=True, type=click.Choice([*FED_BY, "all"]), help="Rebuild this even if it is fresh.")
@click.option("--open-only", is_flag=True, help="Train only on the sources that have a permissive licence.")
@click.option("--folds", is_flag=True, help="Build only .cache/folds/, the classifiers to score with.")
def main(data: Path, again: tuple[str, ...], open_only: bool, folds: bool) -> None:
    sources = Sources(data, open_only)
    if folds:
        build_classifier.build_folds(sources)
        return
    done = set()
    for name in FED_BY:
        if RECIPES[name] not in done and ({name, "all"} & set(again) or not is_fresh(name, sources)):
            click.echo(f"Building {name}")
            RECIPES[name].build(sources)
            done.add(RECIPES[name])


if __name__ == "__main__":
    main()
