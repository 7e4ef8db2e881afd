"""Gathers the labelled handshapes of a data set."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from tqdm import tqdm

from handspell.dataset import Recording, filed_recordings, listed_clips
from handspell.evaluation.landmark_files import fluent_letters, tables, takes
from handspell.labels import MOVING_LETTERS, NO_LETTER_LABELS, NOT_STILL_LABELS
from handspell.media import MediaError
from handspell.spelling.classifier import DIGIT_SHAPES, NO_LETTER
from handspell.spelling.features import APPEARANCE_SIZE, pose_of
from handspell.training.landmark_cache import LandmarkCache

FLUENT_SIGNERS = "google-"
_VARIANTS = 3
_CROWD = 100  # a label with more files than this needs fewer variants of each
_FRAMES_A_TAKE = 4


@dataclass(frozen=True)
class Examples:
    poses: np.ndarray  # (N, 21, 3), normalised
    appearance: np.ndarray  # (N, APPEARANCE_SIZE); NaN for recorded landmarks
    labels: np.ndarray
    signers: np.ndarray
    left_out: dict[Path, str] = field(default_factory=dict)

    def only(self, keep: np.ndarray) -> "Examples":
        return Examples(self.poses[keep], self.appearance[keep], self.labels[keep], self.signers[keep], self.left_out)

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(
            np.concatenate([self.poses, other.poses]),
            np.concatenate([self.appearance, other.appearance]),
            np.concatenate([self.labels, other.labels]),
            np.concatenate([self.signers, other.signers]),
            self.left_out,
        )

    def of_signers(self, keep: Callable[[str], bool]) -> "Examples":
        return self.only(np.isin(self.signers, [signer for signer in np.unique(self.signers) if keep(str(signer))]))

    @cached_property
    def fluent(self) -> np.ndarray:
        """Frames from real words, which already have a fluent form and some of their neighbours'."""
        return np.char.startswith(self.signers, FLUENT_SIGNERS)

    @property
    def pictured(self) -> np.ndarray:
        result: np.ndarray = ~np.isnan(self.appearance[:, 0])
        return result


def shape_of(label: str, asl: bool = True) -> str:
    return NO_LETTER if label in NO_LETTER_LABELS else DIGIT_SHAPES.get(label, label) if asl else label


def gather(
    folder: Path, landmarks: LandmarkCache, may_train_on: Callable[[str], bool] = lambda signer: True, asl: bool = True
) -> Examples:
    clips = [clip for clip in listed_clips(folder) if clip.kind == "letter"]
    recordings = [recording for recording in filed_recordings(folder) + clips if may_train_on(recording.signer)]
    left_out: dict[Path, str] = {}
    rows = [
        *_pictured(recordings, landmarks, left_out, asl),
        *(row for row in _recorded(folder) if may_train_on(row[3])),
    ]
    if not rows:
        return Examples(np.empty((0, 21, 3)), np.empty((0, APPEARANCE_SIZE)), np.array([]), np.array([]), left_out)
    points, appearance, labels, signers = zip(*rows, strict=True)
    shapes = np.array([shape_of(label, asl) for label in labels])
    return Examples(pose_of(np.array(points)), np.array(appearance, np.float16), shapes, np.array(signers), left_out)


_Row = tuple[np.ndarray, np.ndarray | None, str, str]


def _pictured(
    recordings: list[Recording], landmarks: LandmarkCache, left_out: dict[Path, str], asl: bool
) -> Iterator[_Row]:
    _, group, sizes = np.unique([f"{r.signer}/{r.text}" for r in recordings], return_inverse=True, return_counts=True)
    for number, recording in enumerate(tqdm(recordings, "Finding hands", disable=None, leave=False)):
        if recording.doubtful:
            left_out[recording.path] = "listed in doubtful.csv"
        elif asl and recording.text in NOT_STILL_LABELS:
            left_out[recording.path] = "not a still letter"
        else:
            try:
                hands = landmarks.of(recording.path, 1 if sizes[group[number]] > _CROWD else _VARIANTS)
            except (MediaError, OSError) as error:
                left_out[recording.path] = str(error).removeprefix(f"{recording.path}: ")
                continue
            if not hands:
                left_out[recording.path] = "no hand found"
            yield from ((hand.points, hand.appearance, recording.text, recording.signer) for hand in hands)


def _recorded(folder: Path) -> Iterator[_Row]:
    unseen = np.full(APPEARANCE_SIZE, np.nan, np.float16)
    for take in takes(folder):
        if take.kind in ("letter", "negative") and take.text not in MOVING_LETTERS:
            # A take may open on the letter before.
            later = take.points[len(take.points) // 2 :]
            seen = later[~np.isnan(later[:, 0, 0])]
            for points in seen[:: max(len(seen) // _FRAMES_A_TAKE, 1)]:
                yield points, unseen, take.text or NO_LETTER, take.signer
    for points, label, signer in (*tables(folder), *fluent_letters(folder)):
        if label not in MOVING_LETTERS:
            yield points, unseen, label, signer
