"""`handspell train`: a classifier for a new alphabet, or a better one for ASL."""

import importlib.util
import json
from pathlib import Path

import click

from handspell.errors import HandspellError
from handspell.state import state_dir
from handspell.text import printable

_EXTRA = ("torch", "scipy", "ai_edge_quantizer")


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    help="A .tflite file or a folder. The default is models/ in the state folder.",
)
@click.option("--search", is_flag=True, help="Try four network sizes, and keep the best within the budget.")
@click.option(
    "--budget-ms",
    type=click.FloatRange(0, min_open=True),
    help="The most that the model may take for a frame on this machine. The default is a tenth of finding the joints.",
)
@click.option(
    "--asl/--no-asl",
    default=None,
    help="Whether ASL's moving J and Z, its digits, and English apply. The default is to judge by the labels.",
)
def command(folder: Path, output: Path | None, search: bool, budget_ms: float | None, asl: bool | None) -> None:
    """Train an int8 model on FOLDER/SIGNER/LABEL/FILE, and score it on signers that it has not seen.

    It writes the model, its manifest and a report. A second run processes only the new files.
    """
    if missing := [name for name in _EXTRA if not importlib.util.find_spec(name)]:
        raise HandspellError(
            f"Training needs {', '.join(missing)}. In a clone of Handspell, run `scripts/train` in place of "
            "`handspell train`, or install them with: uv pip install --torch-backend cpu '.[train]'"
        )
    from handspell.training.own_model import Plan, build

    output = (output or state_dir() / "models").absolute()
    if output.suffix.lower() == ".tflite":
        output = output.with_suffix(".tflite")
    else:
        output /= f"{folder.resolve().name or 'classifier'}.tflite"
    plan = Plan(asl, search, budget_ms)
    report = build(folder, output, state_dir() / "sightings", plan, lambda line: click.echo(printable(line), err=True))
    click.echo("\n".join(map(printable, report.split("\n"))))
    setting = json.dumps(name := str(output), ensure_ascii=printable(name) != name)
    click.echo(f"Saved the model. To use it, put this under [spelling] in settings.toml:\nmodel = {setting}", err=True)
