"""`handspell listen`: the speech in sound and video files."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click
from tqdm import tqdm

from handspell.errors import HandspellError
from handspell.events import Event
from handspell.media import MediaError
from handspell.media.sound import BLOCK_SECONDS, read_sound
from handspell.speech import catalogue
from handspell.text import printable

if TYPE_CHECKING:
    from handspell.speech.recogniser import Recogniser

_SUFFIXES = ".aac .aif .aiff .amr .avi .caf .flac .m4a .mkv .mov .mp3 .mp4 .oga .ogg .opus .wav .webm .wma .wmv"


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(readable=False))
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a file, with each sentence's time.")
def command(paths: tuple[str, ...], as_json: bool) -> None:
    """Write down the English speech in sound files, videos and folders. A file may last 4 hours."""
    if missing := catalogue.what_is_missing(catalogue.RECOGNISER):
        raise HandspellError(missing)
    if not (files := [file for path in paths for file in _files(path)]):
        raise HandspellError("Found no sound files or videos.")
    failed = False
    for file in files:
        try:
            sentences = list(_heard_in(file))
        except MediaError as error:
            failed = True
            if as_json:
                click.echo(json.dumps({"file": file, "error": str(error)}))
            click.echo(printable(f"Error: {error}"), err=True)
            continue
        text = " ".join(sentence.text for sentence in sentences)
        if as_json:
            timed = [{"text": sentence.text, "time": round(sentence.time, 2)} for sentence in sentences]
            click.echo(json.dumps({"file": file, "text": text, "sentences": timed}))
        else:
            click.echo(printable(text if files == [paths[0]] else f"{file}: {text}".rstrip()))
            if not text:
                click.echo(printable(f"{file}: no speech heard"), err=True)
    if failed:
        raise SystemExit(1)


def _files(path: str) -> list[str]:
    if not Path(path).is_dir():
        return [path]
    found = (file for file in Path(path).rglob("[!.]*") if file.suffix.lower() in _SUFFIXES.split())
    return sorted(str(file) for file in found if file.is_file())


@functools.cache
def _recogniser() -> "Recogniser":
    """Loaded only once there is speech, so that a bad file is refused at once."""
    from handspell.speech.recogniser import Recogniser

    return Recogniser()


def _heard_in(path: str) -> Iterator[Event]:
    from handspell.speech.detector import Detector
    from handspell.speech.sentences import Sentences

    sentences = Sentences(lambda samples: _recogniser()(samples), Detector())
    shown = "{n:.0f} s heard"
    for block in tqdm(read_sound(path), unit_scale=BLOCK_SECONDS, bar_format=shown, delay=1, leave=False, disable=None):
        yield from sentences.feed(block)
    yield from sentences.finish()
