"""What `handspell read` prints: results on stdout, and messages and progress on stderr."""

import json
from dataclasses import asdict
from typing import Any

import click
from tqdm import tqdm

from handspell.appliance.settings import Settings, load_settings
from handspell.errors import HandspellError
from handspell.events import Letter
from handspell.media import MediaError
from handspell.media.reading import Reading
from handspell.text import printable

PROGRESS_DELAY_SECONDS = 1.0


class Report:
    """Progress is counted in files, and a video moves it on by fractions of one."""

    def __init__(self, files: int, as_json: bool, named: bool) -> None:
        self.failed = False
        self.results = 0
        self._as_json = as_json
        self._named = named
        self._done = 0
        self._bar = tqdm(
            total=files,
            bar_format="{percentage:3.0f}%|{bar}| {elapsed}<{remaining} {desc}",
            delay=PROGRESS_DELAY_SECONDS,
            miniters=0,
            leave=False,
            disable=None,
        )

    def start(self, number: int, path: str) -> None:
        self._done = number
        self._bar.set_description_str(printable(path)[-40:], refresh=False)
        self.advance(0)

    def advance(self, fraction: float) -> None:
        self._bar.update(self._done + min(fraction, 1) - self._bar.n)

    def close(self) -> None:
        self._bar.close()

    def result(self, path: str, reading: Reading) -> None:
        self.results += 1
        unsure = [word for word in reading.words if word.kind == "unsure"]
        if self._as_json:
            record = {"file": path, "text": reading.text, "letters": [_rounded(letter) for letter in reading.letters]}
            doubts = [_rounded(Letter(word.text, word.start, word.time, word.confidence)) for word in unsure]
            self._print(json.dumps({**record, "unsure": doubts} if doubts else record))
            return
        self._print(f"{path}: {reading.text}".rstrip() if self._named else reading.text)
        for word in unsure:
            self.note(f'{path}: unsure of "{word.text}" at {word.start:.1f} s, so it is left out')
        if not reading.text and not unsure:
            finding = "a hand, but no fingerspelling" if reading.saw_hand else "no hand seen"
            self.note(f"{path}: {finding}" + (f" ({reading.hint})" if reading.hint else ""))

    def unreadable(self, path: str, error: MediaError) -> None:
        if self._as_json:
            self._print(json.dumps({"file": path, "error": str(error)}))
        self.failure(error)

    def failure(self, error: HandspellError) -> None:
        self.failed = True
        self.note(f"Error: {error}")

    def note(self, message: str) -> None:
        self._print(message, err=True)

    def _print(self, line: str, err: bool = False) -> None:
        self._bar.clear()  # The next step draws it again.
        click.echo(printable(line), err=err)


def reported_settings() -> Settings:
    """Names each mistake in the file, since it can change what is read or said."""
    settings = load_settings()
    for problem in settings.problems:
        click.echo(printable(problem), err=True)
    return settings


def _rounded(letter: Letter) -> dict[str, Any]:
    return {key: value if key == "text" else round(float(value), 3) for key, value in asdict(letter).items()}
