"""`handspell practice`: words to spell, marked letter by letter, from which a profile learns."""

import contextlib
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handspell.appliance.settings import load_settings
from handspell.errors import HandspellError
from handspell.text import printable

if TYPE_CHECKING:
    from handspell.profiles.record import Practised
    from handspell.teaching.practice import Practice

_PRACTICES_SHOWN = 10
_BAR_CHARACTERS = 20


@click.command()
@click.option(
    "--profile",
    "name",
    metavar="NAME",
    help='Whose hand it is, or "" for nobody\'s. The default is the profile in use.',
)
@click.option("--learn/--no-learn", default=True, help="Whether the profile learns your forms from these words.")
@click.option("--words", help='Practise these, such as "maria 206", in place of words that are picked for you.')
@click.option("--save", "folder", type=click.Path(file_okay=False, path_type=Path), help="Add it to a labelled set.")
@click.option("--signer", metavar="NAME", help="Who is signing, in that set. The default is the profile's name.")
@click.option("--video", is_flag=True, help="Save the camera's video in that set, and not only the hand's joints.")
@click.option("--history", is_flag=True, help="Only show how the profile's practices went.")
@click.option("--camera", metavar="auto|INDEX|FILE", help="The camera, if not the one in the settings.")
@click.option("--model", type=click.Path(path_type=Path), help="The classifier, if not the one in the settings.")
def command(
    name: str | None,
    learn: bool,
    words: str | None,
    folder: Path | None,
    signer: str | None,
    video: bool,
    history: bool,
    camera: str | None,
    model: Path | None,
) -> None:
    """Spell 20 words, in about three minutes, and see which letters were read.

    The words are picked for what you get wrong. With a profile, the box also learns your way of spelling from them.
    """
    from handspell.profiles import store

    if (signer is not None or video) and not folder:
        raise click.UsageError("--signer and --video go with --save FOLDER.")
    settings = load_settings()
    name = settings.spelling.profile if name is None else name and store.clean_name(name)
    if folder and not (signer or name):
        raise click.UsageError("Say who is signing, with --signer NAME. A code such as s1 will do.")
    if history:
        if not name:
            raise click.UsageError("Say whose practices, with --profile NAME.")
        _show(store.load(name).practices, None)
    elif not practise(name, camera, model, learn, words, folder, signer, video):
        raise SystemExit(1)


def practise(
    name: str,
    camera: str | None,
    model: Path | None,
    learn: bool = True,
    words: str | None = None,
    folder: Path | None = None,
    signer: str | None = None,
    video: bool = False,
) -> bool:
    """Whether any word was read. Those that were are saved and learned from, however it ends."""
    from handspell.appliance.readers import build_reader
    from handspell.cli._lesson import conduct
    from handspell.profiles import store
    from handspell.teaching.lesson import Lesson
    from handspell.teaching.practice import Practice, chosen_words
    from handspell.teaching.practice_sets import PracticeSet

    settings = load_settings()
    model, is_new = model or settings.spelling.model_path, bool(name) and not store.exists(name)
    reader = build_reader(
        settings.changed("spelling", profile="" if is_new else name, model=str(model.absolute()) if model else "")
    )
    base = reader.speller.classifier.base
    chosen = () if words is None else chosen_words(words, base.labels)
    saved = PracticeSet(folder, signer or name) if folder else None
    if saved and video:
        saved.check_table()
    practice = Practice(name, reader, learn, chosen, saved if video else None)
    source = dataclasses.replace(settings.camera, source=camera or settings.camera.source)
    with contextlib.ExitStack() as at_the_end:
        at_the_end.callback(_conclude, practice)
        if saved:
            at_the_end.callback(lambda: saved.save_joints(practice.takes, practice.picture_size, model))
            at_the_end.callback(saved.close)
        conduct(Lesson(practice), source, pictures=base.asl)
    if not practice.attempts:
        return False
    _show(practice.practices, _PRACTICES_SHOWN)
    if folder:
        click.echo(
            printable(f"Saved {len(practice.takes)} words in {folder}, as {'video' if video else 'joints only'}.")
        )
    if not name:
        click.echo("To have the box learn from you, and keep your progress, add --profile NAME.", err=True)
    return True


def _conclude(practice: "Practice") -> None:
    if outcome := practice.conclude():
        click.echo(printable(outcome))


def _show(practices: Sequence["Practised"], most: int | None) -> None:
    from handspell.teaching.marking import described
    from handspell.teaching.syllabus import weak_skills

    if not practices:
        raise HandspellError("That profile has had no practice yet.")
    for each in practices[-most if most else 0 :]:
        click.echo(f"{each.day}  {'#' * round(_BAR_CHARACTERS * each.accuracy):.<{_BAR_CHARACTERS}}  {described(each)}")
    if weak := weak_skills(practices):
        click.echo(printable(f"To work on: {', '.join(weak)}"))
