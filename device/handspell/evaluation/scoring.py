"""Reads each labelled recording with a classifier that never saw its signer, where there is one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from handspell.dataset import Recording, filed_recordings, listed_clips
from handspell.errors import HandspellError
from handspell.evaluation.landmark_files import Take, takes
from handspell.events import Event, transcript
from handspell.media import MediaError
from handspell.media.photos import load_photo
from handspell.media.videos import open_video
from handspell.photo import PhotoReader, name_shape
from handspell.reader import Reader
from handspell.spelling.classifier import Classifier
from handspell.spelling.speller import Speller
from handspell.vision.hand import Hand

_ASSUMED_FPS = 30


@dataclass(frozen=True)
class Result:
    recording: Recording
    medium: str  # "photo", "clip" or "sequence"
    text: str
    trained_on: bool
    hand_seen: bool = True
    error: str | None = None


def replay(speller: Speller, take: Take) -> list[Event]:
    fps = take.fps if take.fps > 0 else _ASSUMED_FPS
    hands = (None if np.isnan(points).any() else Hand(points) for points in take.points)
    return [event for n, hand in enumerate(hands) for event in speller.feed(hand, n / fps)] + speller.finish()


class Scorer:
    def __init__(self, model: Path | None = None, folds: Sequence[Path] = (), literal: bool = False) -> None:
        self.reader, self.photos = Reader(literal, model=model), PhotoReader(model)
        fullest_first = sorted(map(Classifier, folds), key=lambda classifier: -len(classifier.trained_on))
        self._classifiers = [self.photos.classifier, *fullest_first]
        self.asl = self.photos.classifier.asl

    def results(self, folder: Path, photos: bool = True, signers: Sequence[str] | None = None) -> Iterator[Result]:
        recordings = (filed_recordings(folder) if photos else []) + listed_clips(folder)
        words = [take for take in takes(folder) if take.kind == "word"]
        if not recordings and not words:
            raise HandspellError(f"{folder}: nothing labelled here; expected SIGNER/LABEL/FILE, or a labels.csv")
        for recording in tqdm(recordings, "Reading", disable=None, leave=False):
            if signers is None or recording.signer in signers:
                yield self.read(recording)
        for take in words:
            if signers is None or take.signer in signers:
                trained_on = self._choose_classifier(take.signer)
                recording = Recording(folder / "sequences" / f"{take.source}.npz", take.signer, take.text, take.kind)
                yield Result(recording, "sequence", transcript(replay(self.reader.speller, take)), trained_on)

    def _choose_classifier(self, signer: str) -> bool:
        """Whether every classifier was trained on this signer."""
        unseen = [classifier for classifier in self._classifiers if signer not in classifier.trained_on]
        self.reader.speller.classifier = (unseen or self._classifiers)[0]
        self.reader.discard()
        return not unseen

    def read(self, recording: Recording) -> Result:
        trained_on = self._choose_classifier(recording.signer)
        medium = "photo" if recording.path.suffix.lower() in (".jpg", ".jpeg", ".png", ".webp") else "clip"
        try:
            if video := open_video(recording.path):
                events = [event for rgb, seconds in video.frames for event in self.reader.feed(rgb, seconds)]
                return Result(recording, "clip", transcript(events + self.reader.finish()), trained_on)
            looks = self.photos.look(load_photo(recording.path))
        except MediaError as error:
            return Result(recording, medium, "", trained_on, False, str(error))
        reading = name_shape(self.reader.speller.classifier, looks, recording.text.isdigit())
        return Result(recording, "photo", reading.text, trained_on, bool(looks))
