"""Lists a labelled folder: SIGNER/LABEL/FILE, with or without a photos/ level, and videos/labels.csv."""

import csv
import io
import string
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import unquote

from handspell.errors import HandspellError, NotTextError
from handspell.labels import clean_label
from handspell.media.finding import find_inputs
from handspell.text import decode

CLIP_KINDS = ("word", "letter", "negative", "sign", "number")
_NOT_SIGNERS = {"videos", "sequences", "tables", "dictionary"}


@dataclass(frozen=True)
class Recording:
    path: Path
    signer: str
    text: str
    kind: str = "letter"
    doubtful: bool = False


def filed_recordings(folder: Path) -> list[Recording]:
    """The photos, or clips, that their folders label."""
    doubtful = {
        (row["signer"].lower(), clean_label(row["label"])) for row in _rows(folder / "doubtful.csv", "signer", "label")
    }
    root = folder / "photos" if (folder / "photos").is_dir() else folder
    recordings = []
    for found in find_inputs([str(root)]):
        parts = found.in_folder.parts if found.in_folder else ()
        if len(parts) >= 3 and not found.incidental and not found.problem and parts[0] not in _NOT_SIGNERS:
            signer, label = parts[0], clean_label(unquote(parts[1]))
            recordings.append(Recording(Path(found.path), signer, label, doubtful=(signer.lower(), label) in doubtful))
    return recordings


def listed_clips(folder: Path) -> list[Recording]:
    """The videos that labels.csv describes."""
    table = folder / "labels.csv" if (folder / "labels.csv").exists() else folder / "videos" / "labels.csv"
    clips = []
    for row in _rows(table, "file", "kind", "text", "signer"):
        kind, text = _keyword(row["kind"]), clean_label(row["text"])
        if kind not in CLIP_KINDS:
            raise HandspellError(f"{table}: {row['file']} has kind {kind!r}; the kinds are {', '.join(CLIP_KINDS)}")
        if not text and kind != "negative":
            raise HandspellError(f"{table}: {row['file']} has no text; a clip that spells nothing is of kind negative")
        path = table.parent / row["file"].replace("\\", "/")
        clips.append(Recording(path, row["signer"], text, kind))
    if not any(clip.kind == "word" and _as_spelled(clip.text, ()) != clip.text for clip in clips):
        return clips
    letters = {recording.text for recording in clips + filed_recordings(folder) if recording.kind == "letter"}
    return [replace(clip, text=_as_spelled(clip.text, letters)) if clip.kind == "word" else clip for clip in clips]


def _as_spelled(text: str, letters: Collection[str]) -> str:
    """Nobody spells the punctuation in "X-ray!", unless their alphabet has a letter for it."""
    kept = "".join(x for x in text if x in letters or not unicodedata.category(x).startswith("P"))
    return clean_label(kept) or text


def _keyword(cell: str) -> str:
    """A column's name or a kind, however it was typed."""
    return unicodedata.normalize("NFKC", cell).lower().strip(string.punctuation + " ")


def _rows(table: Path, *columns: str) -> list[dict[str, str]]:
    """As a spreadsheet saves it, or a chat shows it: any separator, a title above the header, empty rows, a fence."""
    if not table.exists():
        return []
    missing = list(columns)
    try:
        text = decode(table.read_bytes())
        for separator in ",;\t|":
            rows = [[cell.strip() for cell in row] for row in csv.reader(io.StringIO(text), delimiter=separator)]
            for number, row in enumerate(rows):
                header = [_keyword(cell) for cell in row]
                missing = min(missing, [column for column in columns if column not in header], key=len)
                if not missing:
                    body = [row for row in rows[number + 1 :] if any(row) and row != ["```"]]
                    return [dict.fromkeys(columns, "") | dict(zip(header, row, strict=False)) for row in body]
    except (OSError, NotTextError, csv.Error) as error:
        raise HandspellError(f"{table}: {error}") from error
    raise HandspellError(f"{table}: no header row with the columns {', '.join(columns)}; it lacks {', '.join(missing)}")
