"""Saves a practice as a labelled folder, which `handspell evaluate` and `handspell train` read."""

import contextlib
import csv
import io
import itertools
import math
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from handspell.errors import HandspellError
from handspell.labels import clean_label, folder_name
from handspell.media.outputs import drafting, reporting
from handspell.profiles.profile import Profile
from handspell.profiles.store import clean_name
from handspell.profiles.words import WordTake
from handspell.teaching.words import WordTeacher, forms_in
from handspell.text import decode

_COLUMNS = ["file", "kind", "text", "signer"]
_NOMINAL_FPS = 30


def clean_signer(name: str) -> str:
    if (name := clean_label(clean_name(name, "signer")))[0] in "=+-@":  # A spreadsheet would run it as a formula.
        raise HandspellError(f"{name!r} cannot name a signer. Begin with a letter or a digit.")
    return name


def joints_file(
    takes: Sequence[WordTake], size: tuple[int, int], signer: str, model: Path | None, with_words: bool = True
) -> bytes:
    """Every word, also one that was misread, to score on. And the letters of those that align, to train on."""
    rehearsal, rows = WordTeacher(model).rehearsal(Profile()), []
    for take in takes:
        gap = max(float(np.median(np.diff(take.times))), 1 / 60) if len(take.times) > 1 else 1.0
        if with_words:
            clock = np.arange(take.times[0], take.times[-1] + gap / 2, gap)
            nearest = np.abs(take.times - clock[:, None]).argmin(1)
            rows.append((take.points[nearest], "number" if take.text.isdigit() else "word", take.text, 1 / gap))
        if (alignment := rehearsal.aligned(take)).fits:
            for form in forms_in(take, alignment):
                # As in any take of a letter, the first half is the way to it.
                first, last = form.frames[0], form.frames[-1] + 1
                rows.append((take.points[max(2 * first - last, 0) : last], "letter", form.label, 1 / gap))
    if not rows:
        return b""
    points, kinds, texts, rates = zip(*rows, strict=True)
    first_hand = np.concatenate(points) / np.array([size[0], size[1], size[0]], np.float32)
    content = io.BytesIO()
    np.savez_compressed(
        content,
        landmarks=np.stack([first_hand * np.nan, first_hand], 1),
        offsets=np.cumsum([0, *map(len, points)]),
        aspect=size[0] / size[1],
        kind=kinds,
        text=texts,
        signer=[signer] * len(rows),
        fps=rates,
    )
    return content.getvalue()


def joints_name(signer: str, number: int | str) -> Path:
    return Path("sequences", f"{folder_name(signer)}-{number}.npz")


class PracticeSet:
    """Adds to what the folder holds. As a practice's film, it saves each word's video, in place of its joints."""

    def __init__(self, folder: Path, signer: str) -> None:
        self._folder, self._signer = folder, clean_signer(signer)
        self._table = folder / "labels.csv" if (folder / "labels.csv").exists() else folder / "videos" / "labels.csv"
        self._filming, self._filmed = contextlib.ExitStack(), False
        with reporting(folder):  # A folder that cannot be saved to is refused before the first word.
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()

    def check_table(self) -> None:
        if self._table.exists() and self._rows().split("\n")[0] != ",".join(_COLUMNS):
            raise HandspellError(f"{self._table}: rows can only be added under the header {','.join(_COLUMNS)}")

    def save_joints(self, takes: Sequence[WordTake], size: tuple[int, int], model: Path | None) -> None:
        if content := joints_file(takes, size, self._signer, model, with_words=not self._filmed):
            path = _first_free(self._folder / joints_name(self._signer, number) for number in itertools.count(1))
            with drafting(path) as draft:
                draft.write_bytes(content)

    def begin(self) -> None:
        from handspell.media.encoding import encoding

        self.close()
        with reporting(self._folder):
            scratch = self._filming.enter_context(tempfile.TemporaryDirectory(prefix=".handspell-", dir=self._folder))
            self._draft, self._began = Path(scratch, "take.mp4"), math.inf
            self._encoding = self._filming.enter_context(contextlib.ExitStack())
            self._encoder = self._encoding.enter_context(encoding(self._draft, _NOMINAL_FPS, ()))

    def add(self, rgb: np.ndarray, seconds: float) -> None:
        self._began = min(self._began, seconds)
        with reporting(self._folder):
            self._encoder.write(rgb, seconds - self._began)

    def keep(self, take: WordTake) -> None:
        own = self._table.parent / folder_name(self._signer)
        names = (folder_name(take.text) + f" {number}" * (number > 1) for number in itertools.count(1))
        path = _first_free(own / f"{name}.mp4" for name in names)
        with reporting(path):
            self._encoding.close()
            shutil.move(self._draft, path)
        row = io.StringIO()
        kind = "number" if take.text.isdigit() else "word"
        csv.writer(row, lineterminator="\n").writerow([f"{own.name}/{path.name}", kind, take.text, self._signer])
        before = self._rows().rstrip("\n") if self._table.exists() else ",".join(_COLUMNS)
        with drafting(self._table) as draft:
            draft.write_text(f"{before}\n{row.getvalue()}", "utf-8")
        self._filmed = True

    def close(self) -> None:
        """Drops the video of a take that was not kept."""
        with reporting(self._folder):
            self._filming.close()

    def _rows(self) -> str:
        with reporting(self._table):
            return decode(self._table.read_bytes())


def _first_free(paths: Iterator[Path]) -> Path:
    path = next(path for path in paths if not path.exists())
    with reporting(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    return path
