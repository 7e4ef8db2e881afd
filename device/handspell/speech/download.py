"""Puts the speech models in the state folder, from their hub or from a folder. Only a whole, right file is kept."""

import tempfile
from importlib.util import find_spec
from pathlib import Path

from handspell.errors import HandspellError
from handspell.speech.catalogue import GET_LIBRARIES, ModelFile
from handspell.state import make_folder, write_atomically

MAX_PATIENCE_SECONDS = 86_400


def from_hub(file: ModelFile, folder: Path) -> Path:
    """Unchecked. The hub's client draws the progress bar."""
    from huggingface_hub import constants, hf_hub_download

    # The environment can set a wait so long that the client's call to the system overflows.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_PATIENCE_SECONDS)
    return Path(hf_hub_download(file.repository, file.source, revision=file.revision, local_dir=folder))


def fetch(file: ModelFile) -> None:
    if not find_spec("huggingface_hub"):
        raise HandspellError(GET_LIBRARIES)
    make_folder(file.path.parent)
    try:
        # Not in the client's cache, which would keep a second copy, nor in /tmp, which on a Pi is in RAM.
        with tempfile.TemporaryDirectory(dir=file.path.parent, prefix=".download-") as folder:
            fetched = from_hub(file, Path(folder))
            content = fetched.read_bytes() if file.matches(fetched) else None
    except Exception as error:  # The client raises its HTTP library's errors too.
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise HandspellError(
            f"Cannot download {file.name} from {file.repository}: {cause}\n"
            "Run this again to go on, or download on another machine and use --from."
        ) from error
    if content is None:
        raise HandspellError(f"{file.name} arrived damaged, and was not kept. Run this again.")
    write_atomically(file.path, content)


def copy(file: ModelFile, folder: Path) -> None:
    """It may be anywhere below `folder`: in another box's state folder, a clone, or the hub's own cache."""
    named = list(folder.rglob(file.name))
    if not named:
        raise HandspellError(f"{folder} has no {file.name}. It is {file.source} in {file.repository}.")
    if not (found := next(filter(file.matches, named), None)):
        raise HandspellError(f"{named[0]} is unreadable, damaged, or not {file.source} of {file.repository}.")
    write_atomically(file.path, found.read_bytes())
