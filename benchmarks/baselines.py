"""Sets the well-known methods beside ours, on the same signers.

    PYTHONPATH=. python benchmarks/baselines.py DATA

Ours is scored on photos with the models that `python -m models.recipes DATA --folds` leaves in .cache/folds/.
The hands are found once and kept in .cache/baselines/. Delete that folder after a change to handspell.vision.
"""

import pickle
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from baseline_methods import (
    CROP_SIDE,
    HOLD_SECONDS,
    STILL_SPEEDS,
    SmallCnn,
    bone_directions,
    fixed_hold,
    frames_of,
    grey_crop,
    mlp,
    motion_segments,
    svm,
    z_scored,
)
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm

from handspell import PhotoReader, Reader
from handspell.clips.replay import Track, replay, replay_with_track
from handspell.dataset import Recording, filed_recordings, listed_clips
from handspell.evaluation.words import character_error
from handspell.events import transcript
from handspell.labels import NOT_STILL_LABELS
from handspell.media.photos import load_photo
from handspell.media.videos import read_frames
from handspell.photo import name_shape
from handspell.spelling.classifier import Classifier
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller
from handspell.vision.hand import Hand

from models.recipes import CACHE
from models.recipes.split import FOLDS, fold_of, may_train_on

CURVE_PHOTOS = (100, 300, 1000, 3000)


def cached(name: str, recordings: list[Recording], find: Callable[[Path], Any]) -> dict[Recording, Any]:
    path = CACHE / "baselines" / f"{name}.pickle"
    known = pickle.loads(path.read_bytes()) if path.exists() else {}
    if missing := [recording for recording in recordings if recording not in known]:
        known |= {recording: find(recording.path) for recording in tqdm(missing, name, disable=None, leave=False)}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(known))
    return {recording: known[recording] for recording in recordings}


def unseen_classifier(path: Path | None, recordings: list[Recording]) -> Classifier:
    classifier = Classifier(path)
    if seen := {recording.signer for recording in recordings} & set(classifier.trained_on):
        raise click.ClickException(f"{path or 'The shipped classifier'} was trained on {', '.join(sorted(seen))}")
    return classifier


def our_photo_score(looks: dict[Recording, list[Hand]]) -> float:
    right = 0
    for fold in range(FOLDS):
        photos = [photo for photo in looks if fold_of(photo.signer) == fold]
        classifier = unseen_classifier(CACHE / "folds" / f"{fold}.tflite", photos)
        right += sum(name_shape(classifier, looks[photo]).text == photo.text for photo in photos)
    return right / len(looks)


def photo_rows(looks: dict[Recording, list[Hand]]) -> Iterator[tuple[str, ...]]:
    hands = {photo: seen[0] for photo, seen in looks.items() if seen}
    labels = np.array([photo.text for photo in hands])
    found = np.array([photo in hands for photo in looks])
    folds = np.array([fold_of(photo.signer) for photo in looks])
    by_signer = [folds == fold for fold in range(FOLDS)]
    at_random = [np.random.default_rng(0).permutation(len(looks)) % FOLDS == 0]

    def score(make: Callable[[], Any], inputs: np.ndarray, tests: list[np.ndarray], most: int | None = None) -> str:
        right = 0
        for test in (test[found] for test in tests):
            train = np.random.default_rng(0).permutation(np.flatnonzero(~test))[:most]
            right += np.sum(make().fit(inputs[train], labels[train]).predict(inputs[test]) == labels[test])
        return f"{right / np.sum(tests):.1%}"  # A missed hand is in the total.

    raw, crops = [], []
    for photo, hand in hands.items():
        rgb = load_photo(photo.path)
        height, width = rgb.shape[:2]
        raw.append((hand.points / (width, height, width)).ravel())
        crops.append(grey_crop(rgb, hand))
    methods: list[tuple[str, Callable[[], Any], list[np.ndarray], int | None]] = [
        *((f"SVM, raw landmarks, {most:,} photos", svm, raw, most) for most in CURVE_PHOTOS),
        ("SVM, raw landmarks", svm, raw, None),
        ("MLP, z-scored landmarks", mlp, list(map(z_scored, hands.values())), None),
        ("SVM, bone directions", svm, list(map(bone_directions, hands.values())), None),
        (f"CNN, {CROP_SIDE} px grey crops", SmallCnn, crops, None),
    ]
    for name, make, features, most in methods:
        yield name, *(score(make, np.array(features), tests, most) for tests in (by_signer, at_random)), "", ""


def word_cells(words: dict[Recording, str]) -> tuple[str, str]:
    figures = character_error((clip.text, text) for clip, text in words.items())
    return f"{figures['character_error_rate']:.1%}", f"{figures['right']} of {figures['total']}"


def video_rows(looks: dict[Recording, list[Hand]], tracks: dict[Recording, Track]) -> Iterator[tuple[str, ...]]:
    """Each method gets the setting that suits these very words best."""
    photos = [photo for photo, seen in looks.items() if seen]
    model = mlp().fit([z_scored(looks[photo][0]) for photo in photos], [photo.text for photo in photos])
    frames = {clip: frames_of(track, model) for clip, track in tracks.items()}
    for name, spell, settings in (
        ("Motion segments and a vote, under {} crops/s", motion_segments, STILL_SPEEDS),
        ("Fixed hold of {} s", fixed_hold, HOLD_SECONDS),
    ):
        read = {setting: {clip: spell(*frames[clip], setting) for clip in frames} for setting in settings}
        errors = {s: character_error((clip.text, text) for clip, text in read[s].items())["errors"] for s in settings}
        best = min(errors, key=errors.__getitem__)
        yield name.format(best), "", "", *word_cells(read[best])


def our_words(tracks: dict[Recording, Track]) -> dict[Recording, str]:
    speller = Speller(unseen_classifier(None, list(tracks)), Language())
    return {clip: transcript(replay(speller, track)) for clip, track in tracks.items()}


def is_scored(photo: Recording) -> bool:
    still_letter = len(photo.text) == 1 and photo.text.isalpha() and photo.text not in NOT_STILL_LABELS
    return still_letter and not photo.doubtful and photo.signer != "p08" and may_train_on(photo.signer)


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.option("--every", default=1, type=click.IntRange(1), help="For a quick try, use one recording in this many.")
def main(data: Path, every: int) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    photos = list(filter(is_scored, filed_recordings(data)))[::every]
    clips = [clip for clip in listed_clips(data) if clip.kind == "word"][::every]
    if not photos or not clips:
        raise click.ClickException(f"{data}: expected letter photos and word videos")
    reader = PhotoReader()
    looks = cached("photos", photos, lambda path: reader.look(load_photo(path)))
    tracks = cached("tracks", clips, lambda path: replay_with_track(Reader(), read_frames(path))[1])
    ours = "Handspell", f"{our_photo_score(looks):.1%}", "", *word_cells(our_words(tracks))

    signers, missed = {photo.signer for photo in photos}, sum(not seen for seen in looks.values())
    print(f"{len(photos):,} photos of {len(signers)} signers, {missed} with no hand found")
    print(f"{len(clips)} words, {sum(len(clip.text) for clip in clips)} characters\n")
    show("Method", "Photos, unseen signers", "Photos, random split", "Words, character error", "Words right")
    show("---", *["---:"] * 4)
    for rows in (photo_rows(looks), video_rows(looks, tracks), [ours]):
        for row in rows:
            show(*row)


if __name__ == "__main__":
    main()
