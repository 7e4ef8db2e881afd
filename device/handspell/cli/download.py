"""`handspell download`: the models for listening and for the natural voices."""

from pathlib import Path

import click

from handspell.speech import catalogue, download
from handspell.text import printable


@click.command()
@click.option(
    "--from",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Take them from this folder, with no network.",
)
def command(folder: Path | None) -> None:
    """Get the speech models, about 200 MB. Those that are already here and whole are kept."""
    wanted = [file for file in catalogue.FILES if not file.matches(file.path)]
    for number, file in enumerate(wanted, 1):
        click.echo(f"{number} of {len(wanted)}: {file.name}, {file.size / 1e6:.1f} MB", err=True)
        if folder:
            download.copy(file, folder)
        else:
            download.fetch(file)
    click.echo(printable(f"The speech models are in {catalogue.FILES[0].path.parent}."))
    if missing := catalogue.what_is_missing():
        click.echo(missing, err=True)
