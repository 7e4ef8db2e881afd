import json
from pathlib import Path

import click

from handspell.errors import HandspellError
from handspell.text import printable

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folder", type=_FOLDER)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option("--pictures", type=click.Path(file_okay=False, path_type=Path), help="Draw charts into this folder.")
@click.option("--literal", is_flag=True, help="Turn the language model off.")
@click.option("--model", type=click.Path(path_type=Path), help="Score this classifier in place of the shipped one.")
@click.option("--folds", type=_FOLDER, help="More classifiers, for the signers that the main one was trained on.")
@click.option("--apart", multiple=True, metavar="SIGNER", help="Give this signer's photos a line of their own.")
@click.option("--only-listed", is_flag=True, help="Score only labels.csv's clips and the landmark sequences.")
def command(
    folder: Path,
    as_json: bool,
    pictures: Path | None,
    literal: bool,
    model: Path | None,
    folds: Path | None,
    apart: tuple[str, ...],
    only_listed: bool,
) -> None:
    """Score a labelled folder, signer by signer.

    FOLDER holds SIGNER/LABEL/FILE photos or clips, or a labels.csv with the columns file, kind, text and signer.
    """
    from handspell.appliance.readers import built_in_signs
    from handspell.appliance.settings import Settings
    from handspell.evaluation.report import as_text, summarise
    from handspell.evaluation.scoring import Scorer

    scorer = Scorer(model, sorted(folds.glob("*.tflite")) if folds else (), literal, built_in_signs(Settings()))
    report = summarise(list(scorer.results(folder, photos=not only_listed)), apart, scorer.asl)
    click.echo(json.dumps(report) if as_json else as_text(report))
    if pictures:
        from handspell.evaluation.pictures import draw

        try:
            click.echo(f"Drew {len(draw(report, pictures))} charts in {pictures}", err=True)
        except OSError as error:
            raise HandspellError(f"{pictures}: {error.strerror}") from error
    for problem in report["errors"]:
        click.echo(f"Error: {printable(problem)} (counted as not read)", err=True)
    if report["errors"]:
        raise SystemExit(1)
