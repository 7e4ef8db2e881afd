"""Reads recorded landmarks: takes in sequences/*.npz and single frames in tables/*.npz."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.dataset import clean_label

# Estimated from how constant the bones' lengths are. t02's estimate, 2.2, is taken for the nearest real shape.
_TABLE_ASPECTS = {"t01": 1.55, "t02": 16 / 9, "t04": 1.15}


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


def takes(folder: Path) -> Iterator[Take]:
    for path in sorted(folder.glob("sequences/*.npz")):
        with np.load(path) as file:
            saved = dict(file)
        for number, both in enumerate(np.split(saved["landmarks"].astype(np.float32), saved["offsets"][1:-1])):
            aspect = saved["aspect"][number] if saved["aspect"].ndim else saved["aspect"]
            # The hand that is higher for longer.
            raised = np.nan_to_num(1.2 - both[:, :, 9, 1]).sum(0).argmax()
            hands = both[:, [raised, 1 - raised]] * np.array([aspect, 1, aspect], np.float32)
            signer, kind, text = (str(saved[key][number]) for key in ("signer", "kind", "text"))
            yield Take(path.stem, signer, kind, clean_label(text), float(saved["fps"][number]), hands)


def tables(folder: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Source, points and labels of each table that has depth."""
    for source, aspect in _TABLE_ASPECTS.items():
        if (path := folder / "tables" / f"{source}.npz").exists():
            with np.load(path) as file:
                points = file["landmarks"].astype(np.float32) * np.array([aspect, 1, aspect], np.float32)
                yield source, points, np.char.lower(file["label"])
