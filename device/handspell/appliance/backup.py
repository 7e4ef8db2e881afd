"""One file with the owner's settings, words, phrases, profiles and models, and the way back from it. It has no key.

A restore is saved whole before any file is replaced, so one that is cut short is finished at the next start.
"""

import io
import json
import logging
import re
import shutil
import zipfile
import zlib
from pathlib import Path

from handspell.appliance.settings import load_settings, parse_settings, settings_path
from handspell.appliance.settings.file import MAX_BYTES as MAX_SETTINGS_BYTES
from handspell.appliance.settings.file import with_changes
from handspell.errors import HandspellError
from handspell.profiles import encoding, store
from handspell.revisions import editing, stamp
from handspell.state import state_dir, write_atomically
from handspell.text import decode, printable

FORMAT = 1
MAX_BYTES = 64_000_000
MAX_FILES = 500
_MANIFEST = "handspell-backup.json"
_PERSONAL = re.compile(r"settings\.toml|(words|phrases)\.txt|(profiles|models)/[^./\\:][^/\\:]{0,200}\.(json|tflite)")
# They say how this box is reached and what is plugged into it. Another box's could lock its owner out.
_KEPT = {"web": ("enabled", "port", "address"), "camera": ("source",), "speech": ("card",), "hearing": ("microphone",)}
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError, OSError)
log = logging.getLogger(__name__)
type Files = dict[str, bytes]


def make_backup() -> bytes:
    """It writes nothing, not even a lock, as a card that has turned read-only is the time for one."""
    folder = state_dir()
    paths = {path.relative_to(folder).as_posix(): path for path in (*folder.glob("*"), *folder.glob("*/*"))}
    wanted = {name: path for name, path in sorted(paths.items()) if _is_personal(name)}
    try:
        _check_size([path.stat().st_size for path in wanted.values()])
        return _packed({name: path.read_bytes() for name, path in wanted.items()})
    except OSError as error:
        raise HandspellError(f"Cannot back up {error.filename}: {error.strerror}.") from error


def restore(backup: bytes, seen: str | None = None) -> tuple[list[str], list[str]]:
    """Replaces the files of the same names, and keeps any others. Gives those restored, and those found damaged."""
    files, damaged = _unpacked(backup), []
    with editing(settings_path(), seen):
        for name in list(files):
            try:
                files[name] = _fit_for_use(name, files[name])
            except HandspellError:
                damaged.append(name)
                del files[name]
        if shutil.disk_usage(state_dir()).free < 3 * sum(map(len, files.values())):
            raise HandspellError("Nothing was restored, as the card is too full.")
        write_atomically(_pending_path(), _packed(files))
        _apply(files)
    return list(files), damaged


def finish_restore() -> None:
    """At the start, before anything is read."""
    if not stamp(_pending_path()):
        return
    try:
        with editing(settings_path()):
            _apply(_unpacked(_pending_path().read_bytes()))
    except (HandspellError, OSError) as error:
        log.warning("A restore could not be finished: %s", error)


def _pending_path() -> Path:
    return state_dir() / "restoring.zip"


def _apply(files: Files) -> None:
    # The settings name a profile and a model, so they come last.
    for name in sorted(files, key=lambda name: name == settings_path().name):
        is_profile = name.startswith("profiles/")
        write_atomically(store.path_of(Path(name).stem) if is_profile else state_dir() / name, files[name])
    _pending_path().unlink()


def _fit_for_use(name: str, content: bytes) -> bytes:
    if name.startswith("profiles/"):
        store.path_of(Path(name).stem)
        encoding.decode(content, name)
    elif name.endswith(".txt"):
        decode(content)
    elif name == settings_path().name:
        return _for_this_box(content)
    return content


def _for_this_box(content: bytes) -> bytes:
    if len(content) > MAX_SETTINGS_BYTES:
        raise HandspellError("too large")
    here, there = load_settings(), parse_settings(decode(content))
    for section, keys in _KEPT.items():
        ours, theirs = getattr(here, section), getattr(there, section)
        if changes := {key: getattr(ours, key) for key in keys if getattr(ours, key) != getattr(theirs, key)}:
            content = with_changes(content, section, changes).encode()
    if parse_settings(decode(content)).problems:
        raise HandspellError("has a mistake")
    return content


def _is_personal(name: str) -> bool:
    return bool(_PERSONAL.fullmatch(name)) and printable(name) == name and len(name.encode()) <= 230


def _check_size(sizes: list[int]) -> None:
    if sum(sizes) > MAX_BYTES or len(sizes) > MAX_FILES:
        raise HandspellError(f"A back-up can hold at most {MAX_BYTES // 1_000_000} MB, in {MAX_FILES} files.")


def _packed(files: Files) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in {_MANIFEST: json.dumps({"format": FORMAT}).encode(), **files}.items():
            archive.writestr(name, content)
    return packed.getvalue()


def _unpacked(backup: bytes) -> Files:
    """Also one that was unpacked and packed again by hand, which puts it in a folder, among other files."""
    try:
        with zipfile.ZipFile(io.BytesIO(backup)) as archive:

            def read(entry: zipfile.ZipInfo) -> bytes:
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError  # The others can unpack to far more than was asked for.
                with archive.open(entry) as file:
                    return file.read(entry.file_size + 1)

            entries = {entry.filename.replace("\\", "/"): entry for entry in archive.infolist()}
            manifest = min((name for name in entries if name.rpartition("/")[2] == _MANIFEST), key=len)
            folder = manifest.removesuffix(_MANIFEST)
            inside = {name.removeprefix(folder): entry for name, entry in entries.items() if name.startswith(folder)}
            wanted = {name: entry for name, entry in inside.items() if _is_personal(name)}
            _check_size([entry.file_size for entry in wanted.values()])
            _check_size([entries[manifest].file_size])
            if json.loads(read(entries[manifest]))["format"] != FORMAT:
                raise HandspellError("That back-up is from a newer Handspell. Update the box first.")
            return {name: read(entry) for name, entry in wanted.items()}
    except _UNREADABLE as error:
        raise HandspellError("Nothing was restored: that is no Handspell back-up, or it is damaged.") from error
