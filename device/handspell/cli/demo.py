"""`handspell demo`: the whole path from video to speech, with no camera."""

from pathlib import Path

import click

from handspell.cli._speech import Speech, check_wav_path
from handspell.errors import HandspellError
from handspell.hardware.speaker import SpeechError, has_sound_card
from handspell.media import DEMO_CLIP
from handspell.media.reading import FileReader
from handspell.media.videos import open_video
from handspell.text import printable


@click.command()
@click.option("--wav", type=click.Path(dir_okay=False, path_type=Path), help="Save the speech instead of playing it.")
def command(wav: Path | None) -> None:
    """Read a bundled clip of a rendered hand, and say the word."""
    if wav:
        check_wav_path(wav)
    click.echo(f"Reading a clip of a rendered hand: {DEMO_CLIP}", err=True)
    video = open_video(DEMO_CLIP)
    text = FileReader().read_video(video).text if video else ""
    if not text:
        raise HandspellError("No word was read from the demo clip. Run `handspell doctor`, or install Handspell again.")
    click.echo(text)
    speech = Speech()
    if wav:
        speech.save([text], wav)
        click.echo(f"Saved the speech as {printable(str(wav))}", err=True)
    else:
        speech.prepare(text)
        try:
            speech.say(text)
        except SpeechError:
            if has_sound_card():
                raise
            click.echo(
                "The word was not spoken, because this machine has no speaker. "
                "To save the speech instead, run `handspell demo --wav demo.wav`.",
                err=True,
            )
