"""Stock MediaPipe Hands and tflite-runtime, which our tracker and models are compared with.

Neither has a build for our Python, so they run in a process of their own, in the environment that scripts/test makes.
"""

import pickle
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ENVIRONMENT = Path(__file__).parents[1] / ".venv-reference"
MEDIAPIPE_MODULES = ENVIRONMENT / "lib/python3.11/site-packages/mediapipe/modules"


@dataclass(frozen=True)
class Found:
    hands: np.ndarray
    """For each hand, its 21 joints as x and y in pixels."""
    cpu_ms: float
    """Of all MediaPipe's threads, without the trip between the processes."""
    elapsed_ms: float


class Reference:
    def __init__(self, worker: subprocess.Popen[bytes]) -> None:
        self._worker = worker

    def start_hands(self, **options: object) -> None:
        """Makes a new `mediapipe.solutions.hands.Hands(**options)` for `find_hands`."""
        self._call("start_hands", options)

    def find_hands(self, rgb: np.ndarray) -> Found:
        joints, cpu_ms, elapsed_ms = self._call("find_hands", rgb.tobytes(), rgb.shape)
        return Found(np.reshape(joints, (-1, 21, 2)) * rgb.shape[1::-1], cpu_ms, elapsed_ms)

    def run_in_tflite_runtime(self, model: Path) -> tuple[str, list[str]]:
        """Runs the model once, and gives the type of its input and those of its weights."""
        return self._call("run_in_tflite_runtime", str(model))

    def _call(self, *request: object) -> Any:
        assert self._worker.stdin and self._worker.stdout
        pickle.dump(request, self._worker.stdin)
        self._worker.stdin.flush()
        return pickle.load(self._worker.stdout)


@contextmanager
def reference_process() -> Iterator[Reference]:
    if not ENVIRONMENT.is_dir():
        raise FileNotFoundError(f"There is no {ENVIRONMENT}. Run scripts/test, which makes it.")
    command: list[str | Path] = [ENVIRONMENT / "bin/python", "-I", Path(__file__).with_name("worker.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        yield Reference(worker)
