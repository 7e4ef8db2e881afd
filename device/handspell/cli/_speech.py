"""Says what was read from files, or saves it as one WAV file."""

import io
import shutil
import tempfile
import wave
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from handspell.appliance.settings import Settings
from handspell.appliance.speech import voice_for
from handspell.cli._report import reported_settings
from handspell.hardware.speaker import Speaker
from handspell.media import MediaError
from handspell.media.outputs import reporting
from handspell.media.reading import Reading


class Written(str):
    """A sign's phrase, which is said as it is written. Any other text was spelled."""


def spoken_parts(reading: Reading) -> list[str]:
    if not reading.words:
        return [reading.text]
    return [word.text if word.letters else Written(word.text) for word in reading.words if word.kind == "word"]


class Speech:
    """Word by word, as the appliance speaks, so that a lone A is never the article and no text is too long."""

    def __init__(self, settings: Settings | None = None) -> None:
        speech = (settings or reported_settings()).speech
        self._wav = lru_cache(256)(voice_for(speech).wav)
        self._speaker = Speaker(speech.card)

    def prepare(self, text: str) -> None:
        """Makes the sound ahead of `say`, so that a fault in the voice can be told from one in the speaker."""
        for utterance in _utterances(text):
            self._wav(*utterance)

    def say(self, text: str) -> None:
        for utterance in _utterances(text):
            self._speaker.play(self._wav(*utterance))

    def save(self, texts: Iterable[str], path: Path) -> None:
        """With no words, saves a moment's silence. `path` is untouched if a word cannot be made, and may be a pipe."""
        utterances = [utterance for text in texts for utterance in _utterances(text)] or [("", False)]
        with reporting(path), tempfile.TemporaryFile() as whole:
            with wave.open(io.BytesIO(self._wav(*utterances[0]))) as first, wave.open(whole, "wb") as sink:
                sink.setparams(first.getparams())
                for utterance in utterances:
                    with wave.open(io.BytesIO(self._wav(*utterance))) as sound:
                        sink.writeframes(sound.readframes(sound.getnframes()))
            whole.seek(0)
            with path.open("wb") as file:
                shutil.copyfileobj(whole, file)


def _utterances(text: str) -> list[tuple[str, bool]]:
    """Each with whether it was spelled."""
    return [(text, False)] if isinstance(text, Written) else [(word, True) for word in text.split()]


def check_wav_path(path: Path) -> None:
    """Fails before the long work, and catches `--wav clip1.mp4 clip2.mp4`, which would destroy a recording."""
    with reporting(path):
        if path.is_file() and path.stat().st_size and path.suffix.lower() != ".wav":
            raise MediaError(path, "already exists and is not a .wav file; give --wav a name of its own")
        path.parent.mkdir(parents=True, exist_ok=True)
