"""Chooses where results are written, so that no input, earlier file or other result is lost."""

import itertools
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from handspell.media import MediaError
from handspell.media.files import describe
from handspell.media.finding import Input


class Outputs:
    """A destination names a file if one file is read, and otherwise a folder to fill."""

    def __init__(self, inputs: Sequence[Input], overwrite: bool) -> None:
        self.several = len(inputs) > 1 or any(source.in_folder for source in inputs)
        self._inputs = inputs
        self._overwrite = overwrite
        self._taken: set[str] = set()

    def is_folder(self, destination: str) -> bool:
        path = Path(destination)
        with reporting(path):
            return self.several or (path.is_dir() if path.exists() else destination.endswith(os.sep) or not path.suffix)

    def claim(self, destination: str, source: Input, ending: str) -> Path:
        """The path for one result of `source`. In a folder it has the source's name, with `ending` for its suffix."""
        path = Path(destination)
        if self.is_folder(destination):
            stem = path / (source.in_folder or Path(Path(source.path).name)).with_suffix("")
            names = (f"{stem}{ending}" if count == 1 else f"{stem}-{count}{ending}" for count in itertools.count(1))
            path = Path(next(name for name in names if name.casefold() not in self._taken))
        if str(path).casefold() in self._taken:
            raise MediaError(path, "is named for two results; give each a name of its own")
        self._taken.add(str(path).casefold())
        with reporting(path):
            if path.exists():
                if _identity(path) in self._input_identities:
                    raise MediaError(path, "is one of the files to read; choose another name to write to")
                if not path.is_file():
                    raise MediaError(path, "is not a regular file, so it cannot be written")
                if path.stat().st_size and not self._overwrite:
                    raise MediaError(path, "already exists; add --overwrite to replace it")
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @cached_property
    def _input_identities(self) -> set[tuple[int, int] | None]:
        return {_identity(source.path) for source in self._inputs}


@contextmanager
def reporting(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise MediaError(path, f"cannot be written: {describe(error)}") from error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Gives a hidden file to write, which becomes `path` only if all goes well."""
    real = path.resolve()
    draft = real.with_name(f".handspell-{secrets.token_hex(4)}{path.suffix}")
    try:
        with reporting(path):
            draft.touch(exist_ok=False)
            yield draft
            draft.replace(real)
    finally:
        with suppress(OSError):
            draft.unlink()


def _identity(path: str | Path) -> tuple[int, int] | None:
    """The same for a file under any name or link."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
