"""Reads each labelled recording with a classifier that never saw its signer, where there is one."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from handspell.clips.replay import Track, hand_of, replay
from handspell.dataset import Recording, filed_recordings, listed_clips
from handspell.errors import HandspellError
from handspell.evaluation.landmark_files import Take, takes
from handspell.events import Event, Word, transcript
from handspell.media import MediaError
from handspell.media.photos import load_photo
from handspell.media.videos import open_video
from handspell.photo import PhotoReader, name_shape
from handspell.reader import Reader
from handspell.spelling.classifier import Classifier
from handspell.vision.model import MODELS, read_model

DICTIONARY, TALKING = "dictionary", "talking"  # folders that are scored apart
_ASSUMED_FPS = 30
_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".avif")  # to place an unreadable file


@dataclass(frozen=True)
class Result:
    recording: Recording
    medium: str  # "photo", "clip" or "sequence"
    text: str  # what was said
    trained_on: bool
    hand_seen: bool = True
    error: str | None = None
    words: tuple[Word, ...] = ()  # the unsure ones too
    seconds: float = 0.0
    part: str = ""
    digits: bool = False  # read in number mode


def clip_key(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]


def _fps(take: Take) -> float:
    return take.fps if take.fps > 0 else _ASSUMED_FPS


def frames_of(take: Take) -> Track:
    return [(hand_of(points), n / _fps(take)) for n, points in enumerate(take.points)]


def _words_in(events: list[Event]) -> tuple[Word, ...]:
    return tuple(event for event in events if isinstance(event, Word))


class Scorer:
    def __init__(
        self, model: Path | None = None, folds: Sequence[Path] = (), literal: bool = False, signs: Iterable[str] = ()
    ) -> None:
        self.reader, self.photos = Reader(literal, model=model, built_in_signs=signs), PhotoReader(model)
        fullest_first = sorted(map(Classifier, folds), key=lambda classifier: -len(classifier.trained_on))
        self._classifiers = [self.photos.classifier, *fullest_first]
        self._decoder_saw = read_model(MODELS / "decoder.tflite").manifest["signers"]
        self._fitted_on = read_model(MODELS / "weights.npz").manifest["clips"]
        self.asl = self.photos.classifier.asl

    def results(self, folder: Path, photos: bool = True, signers: Sequence[str] | None = None) -> Iterator[Result]:
        recordings = [("", each) for each in (filed_recordings(folder) if photos else []) + listed_clips(folder)]
        recordings += [(DICTIONARY, clip) for clip in listed_clips(folder / DICTIONARY)]
        recorded = [("", take) for take in takes(folder) if take.kind in ("word", "number")]
        recorded += [(part, take) for part in (DICTIONARY, TALKING) for take in takes(folder, part)]
        if not recordings and not recorded:
            raise HandspellError(f"{folder}: nothing labelled here; expected SIGNER/LABEL/FILE, or a labels.csv")
        everything: list[tuple[str, Recording | Take]] = [*recordings, *recorded]
        chosen = [(part, each) for part, each in everything if signers is None or each.signer in signers]
        for part, each in tqdm(chosen, "Reading", disable=None, leave=False):
            for self.reader.digits in (True, False) if each.kind == "number" else (False,):
                result = self.read(each, part) if isinstance(each, Recording) else self._read_take(each, folder, part)
                yield replace(result, digits=self.reader.digits)

    def _choose_classifier(self, signer: str) -> bool:
        """Whether every classifier was trained on this signer."""
        unseen = [classifier for classifier in self._classifiers if signer not in classifier.trained_on]
        self.reader.speller.classifier = (unseen or self._classifiers)[0]
        self.reader.discard()
        return not unseen

    def _read_take(self, take: Take, folder: Path, part: str) -> Result:
        trained_on = self._choose_classifier(take.signer) or take.signer in self._decoder_saw
        recording = Recording(folder / (part or "sequences") / f"{take.source}.npz", take.signer, take.text, take.kind)
        events, seconds = replay(self.reader.arbiter, frames_of(take)), len(take.points) / _fps(take)
        return Result(
            recording, "sequence", transcript(events), trained_on, True, None, _words_in(events), seconds, part
        )

    def read(self, recording: Recording, part: str = "") -> Result:
        trained_on = self._choose_classifier(recording.signer)
        medium = "photo" if recording.path.suffix.lower() in _PHOTO_SUFFIXES else "clip"
        try:
            if video := open_video(recording.path):
                words = _words_in(events := replay(self.reader, video.frames))
                trained_on |= recording.signer in self._decoder_saw or clip_key(recording.path) in self._fitted_on
                return Result(recording, "clip", transcript(events), trained_on, True, None, words, video.seconds, part)
            looks = self.photos.look(load_photo(recording.path))
        except MediaError as error:
            return Result(recording, medium, "", trained_on, False, str(error), part=part)
        reading = name_shape(self.reader.speller.classifier, looks, recording.text.isdigit())
        return Result(recording, "photo", reading.text, trained_on, bool(looks))
