"""Lists a labelled folder: SIGNER/LABEL/FILE, with or without a photos/ level, and videos/labels.csv."""

import csv
import re
import string
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from handspell.errors import HandspellError
from handspell.media.finding import find_inputs

NO_LETTER_LABELS = ("none", "other", "nothing")
MOVING_LETTERS = ("j", "z")
# One public set invents gestures for a space and a delete.
NOT_STILL_LABELS = (*MOVING_LETTERS, "space", "del")
CLIP_KINDS = ("word", "letter", "negative", "sign")
_NOT_SIGNERS = {"videos", "sequences", "tables"}


@dataclass(frozen=True)
class Recording:
    path: Path
    signer: str
    text: str
    kind: str = "letter"
    doubtful: bool = False


def clean_label(label: str) -> str:
    """macOS saves an accent as a character of its own."""
    return " ".join(unicodedata.normalize("NFC", label).lower().split())


def folder_name(label: str) -> str:
    """Escapes, as in a web address, what some file system would refuse or hide."""
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|%]', lambda match: f"%{ord(match[0]):02X}", label)


def is_asl(labels: Iterable[str]) -> bool:
    """Most of A to Z, and nothing that ASL lacks."""
    others = set(labels) - {*string.digits, *NO_LETTER_LABELS, *NOT_STILL_LABELS}
    return others <= set(string.ascii_lowercase) and len(others) >= 20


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
        kind = row["kind"].lower()
        if kind not in CLIP_KINDS:
            raise HandspellError(f"{table}: {row['file']} has kind {kind!r}; the kinds are {', '.join(CLIP_KINDS)}")
        path = table.parent / row["file"].replace("\\", "/")
        clips.append(Recording(path, row["signer"], clean_label(row["text"]), kind))
    return clips


def _rows(table: Path, *columns: str) -> list[dict[str, str]]:
    """As a spreadsheet saves it: any separator, a title above the header, empty rows."""
    if not table.exists():
        return []
    try:
        lines = table.read_text(encoding="utf-8-sig").splitlines()
        for separator in ",;\t|":
            rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
            for number, row in enumerate(rows):
                header = [cell.lower() for cell in row]
                if set(columns) <= set(header):
                    body = [row for row in rows[number + 1 :] if any(row)]
                    return [dict.fromkeys(columns, "") | dict(zip(header, row, strict=False)) for row in body]
    except UnicodeDecodeError as error:
        raise HandspellError(f"{table}: not UTF-8 text; save it as CSV UTF-8") from error
    except (OSError, csv.Error) as error:
        raise HandspellError(f"{table}: {error}") from error
    raise HandspellError(f"{table}: no header row with the columns {', '.join(columns)}")
