"""Reads one photo or video file, and writes its annotated copy if one is wanted."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from handspell.events import Event, Letter, Word, transcript
from handspell.media.annotate import annotate_photo, annotating_video
from handspell.media.photos import load_photo
from handspell.media.read_ahead import ReadAhead
from handspell.media.videos import Video
from handspell.photo import PhotoReader, PhotoReading
from handspell.reader import Reader


@dataclass(frozen=True)
class Reading:
    text: str
    letters: tuple[Letter, ...]
    words: tuple[Word, ...] = ()  # Of a video, with the unsure ones, which `text` and `letters` leave out.
    saw_hand: bool = True
    hint: str | None = None  # What the reader advised for most of the video.


@dataclass
class FileReader:
    """Each reader is made when it is first needed, since a photo needs no word list or language model."""

    make_reader: Callable[[], Reader] = Reader
    make_photo_reader: Callable[[], PhotoReader] = PhotoReader
    digits: bool = False
    paths: Sequence[str] = ()  # All that will be read, in order. A photo must be among them.

    @cached_property
    def _photos(self) -> ReadAhead[tuple[np.ndarray, PhotoReading]]:
        return ReadAhead(lambda: partial(self._seen_by, self.make_photo_reader()), self.paths)

    def _seen_by(self, reader: PhotoReader, path: str) -> tuple[np.ndarray, PhotoReading]:
        rgb = load_photo(path)
        return rgb, reader.read(rgb, digits=self.digits)

    @cached_property
    def _reader(self) -> Reader:
        reader = self.make_reader()
        reader.digits = self.digits
        return reader

    def read_photo(self, path: str, copy: Path | None = None) -> Reading:
        rgb, seen = self._photos.result(path)
        if copy:
            annotate_photo(copy, rgb, seen.hand, seen.text)
        letters = (Letter(seen.text, 0.0, 0.0, seen.confidence),) if seen.text else ()
        return Reading(seen.text, letters, saw_hand=seen.hand is not None)

    def read_video(
        self, video: Video, copy: Path | None = None, reached: Callable[[float], None] = lambda seconds: None
    ) -> Reading:
        reader = self._reader
        words: list[Word] = []
        hints: Counter[str | None] = Counter()
        saw_hand = False
        with annotating_video(copy, video.rate, video.sound) if copy else nullcontext() as annotated:
            try:
                for rgb, seconds in video.frames:
                    events = reader.feed(rgb, seconds)
                    words += _words_in(events)
                    hints[reader.hint] += 1
                    saw_hand = saw_hand or reader.hand is not None
                    if annotated:
                        annotated.add(rgb, seconds, reader.hand, events)
                    reached(seconds)
            finally:
                events = reader.finish()  # After a failure too, or half a word would join the next file's first.
            words += _words_in(events)
            if annotated:
                annotated.finish(events)
        letters = tuple(letter for word in words if word.kind == "word" for letter in word.letters)
        return Reading(transcript([*words]), letters, tuple(words), saw_hand, hints.most_common(1)[0][0])


def _words_in(events: list[Event]) -> list[Word]:
    """A letter that is already formed in the first frame may be dated a little before it."""
    return [
        replace(word, start=max(word.start, 0), letters=tuple(replace(x, start=max(x.start, 0)) for x in word.letters))
        for word in events
        if isinstance(word, Word)
    ]
