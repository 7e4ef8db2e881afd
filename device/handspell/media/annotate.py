"""Writes a copy of a photo or video with what was read drawn on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from handspell.events import Event, Word
from handspell.media import MediaError
from handspell.media.drawing import annotated
from handspell.media.outputs import drafting
from handspell.media.subtitles import LINE_CHARACTERS, PAUSE_SECONDS, shown
from handspell.media.videos import open_video
from handspell.vision.hand import Hand

PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp")
MAX_RATE = 60


def annotate_photo(path: Path, rgb: np.ndarray, hand: Hand | None, text: str) -> None:
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        raise MediaError(path, "the annotated copy of a photo must be named .jpg, .png or .webp")
    caption = text or ("no hand" if hand is None else "no letter")
    with drafting(path) as draft:
        Image.fromarray(annotated(rgb, hand, text, caption)).save(draft, quality=90)


class AnnotatedVideo:
    """The copy has a steady rate, so frames are repeated or dropped to keep each at its time."""

    def __init__(self, draft: Path, rate: float) -> None:
        self.written = 0
        self._draft = draft
        self._rate = round(min(max(rate, 1), MAX_RATE), 2)
        self._writer = cv2.VideoWriter()
        self._held: tuple[np.ndarray, Hand | None] | None = None
        self._said = self._partial = ""
        self._said_at = 0.0

    def add(self, rgb: np.ndarray, seconds: float, hand: Hand | None, events: list[Event]) -> None:
        """Each frame is held back until the next says how long it lasts."""
        self._write_until(round(seconds * self._rate))
        self._held = rgb, hand
        if not self._partial and seconds - self._said_at > 2 * PAUSE_SECONDS:
            self._said = ""
        self._follow(events)

    def finish(self, events: list[Event]) -> None:
        self._follow(events)
        self._write_until(self.written + 1)

    def release(self) -> None:
        self._writer.release()

    def _follow(self, events: list[Event]) -> None:
        for event in events:
            if isinstance(event, Word):
                self._said = f"{self._said} {shown(event)}"[-LINE_CHARACTERS:]
                self._partial, self._said_at = "", event.time
            elif event.kind == "partial":
                self._partial = event.text

    def _write_until(self, count: int) -> None:
        if self._held is None or count <= self.written:
            return
        rgb, hand = self._held
        caption = f"{self._said} {self._partial}_" if self._partial else self._said
        bgr = cv2.cvtColor(annotated(rgb, hand, self._partial[-1:], caption.strip()), cv2.COLOR_RGB2BGR)
        if not self.written:
            # MPEG-4 part 2, since OpenCV's wheels have no H.264 encoder.
            self._writer.open(str(self._draft), cv2.VideoWriter.fourcc(*"mp4v"), self._rate, bgr.shape[1::-1])
        for _ in range(count - self.written):
            self._writer.write(bgr)
        self.written = count


@contextmanager
def annotating_video(path: Path, rate: float) -> Iterator[AnnotatedVideo]:
    if path.suffix.lower() not in (".mp4", ".mov"):
        raise MediaError(path, "the annotated copy of a video must be named .mp4 or .mov")
    with drafting(path) as draft:
        if any("\udc80" <= character <= "\udcff" for character in str(draft)):  # OpenCV would crash.
            raise MediaError(path, "cannot be written in a folder whose name is not UTF-8")
        copy = AnnotatedVideo(draft, rate)
        try:
            yield copy
        finally:
            copy.release()
        if not _is_whole(draft, copy.written):  # OpenCV's writer never reports a failure.
            raise MediaError(path, "could not be written; check that the disk is not full")


def _is_whole(path: Path, frames: int) -> bool:
    try:
        video = open_video(path)
    except MediaError:
        return False
    return video is not None and round(video.seconds * video.rate) == frames
