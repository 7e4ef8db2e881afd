"""`handspell record`: pictures for a data set."""

from pathlib import Path

import click

from handspell.text import printable


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--signer", required=True, metavar="NAME", help="Who is signing. Give each person one name.")
@click.option("--labels", help="The handshapes, such as \"ä ö sch\". The default is FOLDER's, or else ASL's.")
@click.option("--bursts", default=1, type=click.IntRange(1, 20), help="How many times to go through the labels.")
@click.option("--camera", metavar="auto|INDEX|FILE", help="The camera, if not the one in the settings.")
def command(folder: Path, signer: str, labels: str | None, bursts: int, camera: str | None) -> None:
    """Collect one signer's labelled pictures for `handspell train`.

    It saves whole camera pictures, as FOLDER/SIGNER/LABEL/FILE, and adds to those that are there.
    """
    from handspell.appliance.settings import load_settings
    from handspell.cli._lesson import conduct
    from handspell.dataset import filed_recordings
    from handspell.labels import clean_label, folder_name, is_asl
    from handspell.profiles.store import clean_name
    from handspell.spelling.classifier import NO_LETTER, Classifier
    from handspell.teaching.courses import BurstCourse
    from handspell.teaching.labels import alphabet, as_typed, listed
    from handspell.teaching.lesson import Lesson
    from handspell.vision.finder import HandFinder

    known = sorted({recording.text for recording in filed_recordings(folder)})
    wanted = listed(labels) if labels is not None else known or alphabet(Classifier().labels)
    if NO_LETTER not in wanted and (labels is None or not known):  # A model must also learn what is no letter.
        wanted.append(NO_LETTER)
    signer = clean_label(clean_name(signer, "signer"))
    place = (folder / "photos" if (folder / "photos").is_dir() else folder) / folder_name(signer)
    settings = load_settings()
    settings = settings.changed("camera", source=camera or settings.camera.source)
    click.echo(f'Saving pictures in {printable(str(place))}. For "no letter", show a relaxed hand.', err=True)
    course = BurstCourse(place, wanted * bursts, HandFinder(), as_typed(labels or ",".join(known)))
    if not conduct(Lesson(course), settings.camera, pictures=is_asl([*known, *wanted])):
        raise SystemExit(1)
