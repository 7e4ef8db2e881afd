"""Rebuilds signs.tflite: python models/build_signs.py DATA

It first trains a model without each signer, in .cache/signs/, and offers only the signs that those read well enough.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from build_classifier import real_and_rendered
from mediapipe_source import CACHE
from split import may_train_on

from handspell.evaluation.sign_takes import labelled_takes
from handspell.spelling.classifier import Classifier
from handspell.spelling.signs.built_in import BuiltInSigns
from handspell.spelling.signs.signing import SigningSpeller
from handspell.training.choreography import Handshapes
from handspell.training.signs import CANDIDATES, make_windows, train

BAR = 0.85


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    real, rendered = real_and_rendered(data)
    # Words are generated from photos alone, so that no one in a sequence or a video is in them.
    shapes = Handshapes(real.of_signers(lambda signer: signer.startswith("p")) + rendered)
    takes = [take for take in labelled_takes(data) if may_train_on(take.signer)]
    windows = make_windows(shapes, takes)

    speller = SigningSpeller(Classifier(), None)
    right: dict[str, dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for signer in sorted({take.signer for take in takes if take.text in CANDIDATES}):
        path = CACHE / "signs" / f"{signer}.tflite"
        train(windows, path, CANDIDATES, without=signer)
        speller.use([BuiltInSigns(CANDIDATES, path)])
        for take in takes:
            if take.signer == signer and take.text in CANDIDATES:
                right[take.text][signer].append(take.read_by(speller) == take.text)

    scores = {text: round(float(np.concatenate(list(right[text].values())).mean()), 3) for text in CANDIDATES}
    for text, score in scores.items():
        each = ", ".join(f"{signer} {np.mean(results):.0%}" for signer, results in right[text].items())
        click.echo(f"{text:<12}{score:6.1%}  {each}")
    offered = [text for text, score in scores.items() if score >= BAR]
    train(windows, Path(__file__).with_name("signs.tflite"), offered, shapes_of=shapes.signers)


if __name__ == "__main__":
    main()
