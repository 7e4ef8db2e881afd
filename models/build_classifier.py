"""Rebuilds classifier.tflite: python models/build_classifier.py DATA

With --folds or --open-only it builds models to measure with, in .cache/, and leaves the shipped one alone.
"""

from collections.abc import Callable
from pathlib import Path

import click
from mediapipe_source import CACHE
from rendered_forms import render_forms
from split import FOLDS, fold_of, may_train_on, openly_licensed

from handspell.training.examples import Examples, gather
from handspell.training.handshapes import export, train
from handspell.training.sightings import Sightings


def real_and_rendered(data: Path) -> tuple[Examples, Examples]:
    sightings = Sightings(CACHE / "sightings")
    render_forms(CACHE / "rendered")
    return gather(data, sightings, may_train_on), gather(CACHE / "rendered", sightings)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", is_flag=True, help="Build models that lack a fifth of the signers, or one of the clips'.")
@click.option("--open-only", is_flag=True, help="Use only the sources that have a permissive licence.")
def main(data: Path, folds: bool, open_only: bool) -> None:
    real, rendered = real_and_rendered(data)
    if open_only:
        sources = openly_licensed(data)
        real = real.of_signers(lambda signer: signer[:3] in sources)
    name = "open" if open_only else "all"
    plan: dict[Path, Callable[[str], bool]] = {
        CACHE / "open.tflite" if open_only else Path(__file__).with_name("classifier.tflite"): lambda signer: True
    }
    if folds:
        plan = {
            CACHE / f"{name}-folds" / f"{fold}.tflite": lambda signer, fold=fold: fold_of(signer) != fold
            for fold in range(FOLDS)
        }
        for left_out in sorted({signer for signer in real.signers.tolist() if signer.startswith("v")}):
            plan[CACHE / f"{name}-folds" / f"{left_out}.tflite"] = lambda signer, left_out=left_out: signer != left_out
    for path, chosen in plan.items():
        examples = real.of_signers(chosen) + rendered
        agreement = export(*train(examples), examples, path)
        click.echo(f"{path}: {len(examples.labels):,} hands; int8 agrees with float on {agreement:.1%}")


if __name__ == "__main__":
    main()
