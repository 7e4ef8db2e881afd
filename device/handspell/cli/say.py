"""`handspell say`: written text, in the voice of the settings."""

from pathlib import Path

import click

from handspell.appliance.speech import check_length
from handspell.cli._speech import Speech, Written, check_wav_path
from handspell.errors import HandspellError
from handspell.hardware.speaker import SpeechError


@click.command()
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--wav", type=click.Path(dir_okay=False, path_type=Path), help="Save the speech instead of playing it.")
def command(words: tuple[str, ...], wav: Path | None) -> None:
    """Say written text, of up to 1,000 characters."""
    text = Written(" ".join(words))
    check_length(text)
    if not text.strip():
        raise HandspellError("There is nothing to say.")
    speech = Speech()
    if wav:
        check_wav_path(wav)
        speech.save([text], wav)
        return
    speech.prepare(text)
    try:
        speech.say(text)
    except SpeechError as error:
        raise SpeechError(f"{error} To save the speech instead, use --wav FILE.") from error
