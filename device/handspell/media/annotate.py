"""Writes a copy of a photo or video with what was read drawn on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from PIL import Image

from handspell.events import Event, Word
from handspell.media import MediaError
from handspell.media.drawing import annotated
from handspell.media.encoding import Encoder, encoding
from handspell.media.outputs import drafting
from handspell.media.subtitles import LINE_CHARACTERS, PAUSE_SECONDS, shown
from handspell.media.videos import Sound
from handspell.vision.hand import Hand

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")


def annotate_photo(path: Path, rgb: np.ndarray, hand: Hand | None, text: str) -> None:
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        raise MediaError(path, "the annotated copy of a photo must be named .jpg, .png or .webp")
    caption = text or ("no hand" if hand is None else "no letter")
    with drafting(path) as draft:
        Image.fromarray(annotated(rgb, hand, text, caption)).save(draft, quality=90)


class AnnotatedVideo:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._held: tuple[np.ndarray, float, Hand | None] | None = None
        self._said = self._partial = ""
        self._said_at = 0.0

    def add(self, rgb: np.ndarray, seconds: float, hand: Hand | None, events: list[Event]) -> None:
        """Each frame is held back until the next, so that the last can show the word that the video ends on."""
        self._write_held()
        self._held = rgb, seconds, hand
        if not self._partial and seconds - self._said_at > 2 * PAUSE_SECONDS:
            self._said = ""
        self._follow(events)

    def finish(self, events: list[Event]) -> None:
        self._follow(events)
        self._write_held()

    def _follow(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Word):
                self._said = f"{self._said} {shown(event)}"[-LINE_CHARACTERS:]
                self._partial, self._said_at = "", event.time
            elif event.kind == "partial":
                self._partial = event.text

    def _write_held(self) -> None:
        if self._held:
            rgb, seconds, hand = self._held
            caption = f"{self._said} {self._partial}_" if self._partial else self._said
            self._encoder.write(annotated(rgb, hand, self._partial[-1:], caption.strip()), seconds)


@contextmanager
def annotating_video(path: Path, rate: float, sound: Sound = ()) -> Iterator[AnnotatedVideo]:
    if path.suffix.lower() not in (".mp4", ".mov"):
        raise MediaError(path, "the annotated copy of a video must be named .mp4 or .mov")
    try:
        with drafting(path) as draft, encoding(draft, rate, sound) as encoder:
            yield AnnotatedVideo(encoder)
    except av.FFmpegError as error:
        raise MediaError(path, f"cannot be encoded: {error.strerror}") from error
