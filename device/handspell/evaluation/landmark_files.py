"""Reads recorded landmarks: takes, and single frames in tables/*.npz and fluent/letters.npz."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.labels import clean_label

# Estimated from how constant the bones' lengths are. t02's estimate, 2.2, is taken for the nearest real shape.
_TABLE_ASPECTS = {"t01": 1.55, "t02": 16 / 9, "t04": 1.15}
_PHONE_ASPECT = 9 / 16


@dataclass(frozen=True)
class Take:
    source: str
    signer: str
    kind: str
    text: str
    fps: float  # NaN if unknown
    hands: np.ndarray  # (T, 2, 21, 3), the signing hand first, in picture heights; NaN where one is absent

    @property
    def points(self) -> np.ndarray:
        return self.hands[:, 0]


def takes(folder: Path, part: str = "sequences") -> Iterator[Take]:
    for path in sorted(folder.glob(f"{part}/*.npz")):
        with np.load(path) as file:
            saved = dict(file)
        for number, both in enumerate(np.split(saved["landmarks"].astype(np.float32), saved["offsets"][1:-1])):
            aspect = saved["aspect"][number] if saved["aspect"].ndim else saved["aspect"]
            # The hand that is higher for longer.
            raised = np.nan_to_num(1.2 - both[:, :, 9, 1]).sum(0).argmax()
            hands = both[:, [raised, 1 - raised]] * np.array([aspect, 1, aspect], np.float32)
            signer, kind, text = (str(saved[key][number]) for key in ("signer", "kind", "text"))
            yield Take(path.stem, signer, kind, clean_label(text), float(saved["fps"][number]), hands)


def tables(folder: Path) -> Iterator[tuple[np.ndarray, str, str]]:
    """Points, label and signer of each row of the tables that have depth."""
    for source, aspect in _TABLE_ASPECTS.items():
        yield from _rows(folder / "tables" / f"{source}.npz", aspect)


def fluent_letters(folder: Path) -> Iterator[tuple[np.ndarray, str, str]]:
    """The same, for frames from the middle of fluent signers' words."""
    return _rows(folder / "fluent" / "letters.npz", _PHONE_ASPECT)


def _rows(path: Path, aspect: float) -> Iterator[tuple[np.ndarray, str, str]]:
    if path.exists():
        with np.load(path) as file:
            points = file["landmarks"].astype(np.float32) * np.array([aspect, 1, aspect], np.float32)
            signers = file["signer"].tolist() if "signer" in file else [path.stem] * len(points)
            yield from zip(points, np.char.lower(file["label"]).tolist(), signers, strict=True)
