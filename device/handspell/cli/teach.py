"""`handspell teach`: one person's words, letters and signs, from the camera or from files."""

import dataclasses
import shlex
from pathlib import Path

import click

from handspell.appliance.settings import Settings, load_settings
from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.symbols import SYMBOLS
from handspell.text import printable


@click.command()
@click.option("--profile", "name", metavar="NAME", help="Whose hand it is. The default is the profile in use.")
@click.option("--from", "folder", type=click.Path(path_type=Path), help="Learn from DIR/<label>/<photos or clips>.")
@click.option("--words", type=click.Path(path_type=Path), help="Learn from clips in DIR named for their words.")
@click.option("--letters", help="Teach or redo these letters one at a time, such as mnt.")
@click.option("--alphabet", is_flag=True, help="Teach every letter one at a time.")
@click.option("--sign", "phrase", metavar="PHRASE", help="Teach a sign that says this.")
@click.option(
    "--command",
    "action",
    type=click.Choice(["space", "delete", "repeat", *SYMBOLS], case_sensitive=False),
    help="Teach a sign that does this, or enters this symbol: @ . - /",
)
@click.option("--camera", metavar="auto|INDEX|FILE", help="The camera, if not the one in the settings.")
@click.option("--model", type=click.Path(path_type=Path), help="The classifier, if not the one in the settings.")
def command(
    name: str | None,
    folder: Path | None,
    words: Path | None,
    letters: str | None,
    alphabet: bool,
    phrase: str | None,
    action: str | None,
    camera: str | None,
    model: Path | None,
) -> None:
    """Learn your own way of forming the letters, or a sign of your own.

    With no other option, it gives you words to spell, as `practice` does. A profile holds no pictures.
    """
    from handspell.cli.practice import practise
    from handspell.profiles import store

    chosen = alphabet + sum(choice is not None for choice in (folder, words, letters, phrase, action))
    if chosen > 1:
        raise click.UsageError("Give only one of --from, --words, --letters, --alphabet, --sign and --command.")
    if camera and (folder or words):
        raise click.UsageError("Give no --camera with --from or --words.")
    settings = load_settings()
    if name is None and not settings.spelling.profile:
        raise click.UsageError("Say whose hand it is, with --profile NAME.")
    name = store.clean_name(settings.spelling.profile if name is None else name)
    model = model or settings.spelling.model_path
    if (files := folder or words) and not files.is_dir():
        raise HandspellError(f"{files}: not a folder")
    if folder:
        complete = _from_files(name, folder, model)
    elif words:
        complete = _from_words(name, words, settings, model)
    elif not chosen:
        complete = practise(name, camera, model)
    else:
        complete = _from_camera(name, letters or "", action or phrase, bool(action), settings, camera, model)
    if store.exists(name) and clean_label(name) != clean_label(settings.spelling.profile):
        click.echo(f"To spell with it: handspell profile use {shlex.quote(name)}", err=True)
    if not complete:
        raise SystemExit(1)


def _from_files(name: str, folder: Path, model: Path | None) -> bool:
    from handspell.profiles import store
    from handspell.teaching.files import learn_folder
    from handspell.teaching.labels import shown

    result = learn_folder(folder, store.load_or_new(name), model)
    _name_the_rest(result.notes, result.errors)
    if not result.letters and not result.signs:
        raise HandspellError(f"{folder}: nothing to learn from; expected a folder for each letter, such as a/1.jpg")
    store.update(name, result.added_to)
    if result.letters:
        labels = sorted({take.label for take in result.letters})
        click.echo(printable(f"Learned {', '.join(map(shown, labels))}, from {len(result.letters)} takes."))
    for sign in result.signs:
        click.echo(f'Learned the sign for "{sign.text}", from {len(sign.takes)} takes.')
    for hint in result.advice.values():
        click.echo(printable(hint), err=True)
    return not result.errors


def _from_words(name: str, folder: Path, settings: Settings, model: Path | None) -> bool:
    from handspell.profiles import store
    from handspell.reader import Reader
    from handspell.teaching.word_files import read_word_clips
    from handspell.teaching.words import WordTeacher
    from handspell.user_words import load_words

    store.load_or_new(name)  # A profile that cannot be saved to is refused before the clips are read.
    reader = Reader(settings.spelling.literal, load_words(), model)
    clips = read_word_clips(folder, reader)
    learned = WordTeacher(model, reader.speller.language).teach(name, list(clips.paths))
    _name_the_rest(
        clips.notes + [f"{clips.paths[take]}: {why}" for take, why in learned.left_out.items()], clips.errors
    )
    if not learned.words:
        raise HandspellError(
            f"{folder}: nothing to learn from; expected clips named for their words, such as maria.mp4"
        )
    click.echo(f"Learned from {len(learned.words)} of {len(clips.paths)} words.")
    return not clips.errors


def _name_the_rest(notes: list[str], errors: list[str]) -> None:
    for line in [*(f"Left out: {note}" for note in notes), *(f"Error: {error}" for error in errors)]:
        click.echo(printable(line), err=True)


def _from_camera(
    name: str,
    letters: str,
    phrase: str | None,
    is_command: bool,
    settings: Settings,
    camera: str | None,
    model: Path | None,
) -> bool:
    from handspell.cli._lesson import conduct
    from handspell.spelling.classifier import Classifier
    from handspell.teaching.courses import LetterCourse, SignCourse
    from handspell.teaching.labels import as_typed, chosen_letters
    from handspell.teaching.lesson import Course, Lesson
    from handspell.vision.finder import HandFinder

    base = Classifier(model)
    course: Course
    if phrase is None:
        course = LetterCourse(name, chosen_letters(letters, base), base, HandFinder(), as_typed(letters))
    else:
        course = SignCourse(name, phrase.strip(), is_command, HandFinder(), base)
    source = dataclasses.replace(settings.camera, source=camera or settings.camera.source)
    return conduct(Lesson(course), source, pictures=phrase is None and base.asl)
