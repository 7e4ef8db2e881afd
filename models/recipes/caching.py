"""Keeps the stages of a long recipe, so that a run that was stopped goes on where it was."""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import numpy as np

from handspell.state import write_atomically


def kept[T](path: Path, make: Callable[[], T]) -> T:
    if not path.exists():
        write_atomically(path, pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def code_hash(*modules: ModuleType) -> str:
    """Names a cache, so that a change to the code that filled it starts a new one."""
    return hashlib.sha256(b"".join(Path(inspect.getfile(module)).read_bytes() for module in modules)).hexdigest()[:12]


def data_hash(values: np.ndarray) -> str:
    return hashlib.sha256(values.tobytes()).hexdigest()[:12]
