"""Says what was read from files, or saves it as one WAV file."""

import io
import shutil
import tempfile
import wave
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import click

from handspell.appliance.settings import load_settings
from handspell.appliance.speech import voice_for
from handspell.hardware.speaker import Speaker
from handspell.media import MediaError
from handspell.media.outputs import reporting


class Speech:
    """Word by word, as the appliance speaks, so that a lone A is never the article and no text is too long."""

    def __init__(self) -> None:
        settings = load_settings()
        for problem in settings.problems:
            click.echo(problem, err=True)
        self._wav = lru_cache(256)(voice_for(settings.speech).wav)
        self._speaker = Speaker(settings.speech.card)

    def prepare(self, text: str) -> None:
        """Makes the sound ahead of `say`, so that a fault in the voice can be told from one in the speaker."""
        for word in text.split():
            self._wav(word)

    def say(self, text: str) -> None:
        for word in text.split():
            self._speaker.play(self._wav(word))

    def save(self, texts: Iterable[str], path: Path) -> None:
        """With no words, saves a moment's silence. `path` is untouched if a word cannot be made, and may be a pipe."""
        words = [word for text in texts for word in text.split()] or [""]
        with reporting(path), tempfile.TemporaryFile() as whole:
            with wave.open(io.BytesIO(self._wav(words[0]))) as first, wave.open(whole, "wb") as sink:
                sink.setparams(first.getparams())
                for word in words:
                    with wave.open(io.BytesIO(self._wav(word))) as sound:
                        sink.writeframes(sound.readframes(sound.getnframes()))
            whole.seek(0)
            with path.open("wb") as file:
                shutil.copyfileobj(whole, file)


def check_wav_path(path: Path) -> None:
    """Fails before the long work, and catches `--wav clip1.mp4 clip2.mp4`, which would destroy a recording."""
    with reporting(path):
        if path.is_file() and path.stat().st_size and path.suffix.lower() != ".wav":
            raise MediaError(path, "already exists and is not a .wav file; give --wav a name of its own")
        path.parent.mkdir(parents=True, exist_ok=True)
