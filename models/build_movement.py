"""Rebuilds movement.tflite: python models/build_movement.py DATA"""

from pathlib import Path

import click
from build_classifier import real_and_rendered
from split import may_train_on

from handspell.training.choreography import Handshapes
from handspell.training.movements import real_takes, train


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    real, rendered = real_and_rendered(data)
    # No one in any video is used, so that every clip can be scored with this one model.
    shapes = Handshapes(real.of_signers(lambda signer: not signer.startswith("v")) + rendered)
    train(shapes, real_takes(data, may_train_on), Path(__file__).with_name("movement.tflite"))


if __name__ == "__main__":
    main()
