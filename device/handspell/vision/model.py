"""Runs a TFLite model on LiteRT, after checking it against its manifest."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from handspell.errors import ModelError

MODELS = Path(__file__).parents[1] / "models"
SHIPPED = (
    "palm.tflite",
    "palm_live.tflite",
    "landmarks.tflite",
    "landmarks_live.tflite",
    "classifier.tflite",
    "decoder.tflite",
    "review.tflite",
    "signs.tflite",
    "language.npz",
    "weights.npz",
)
MANIFEST_FORMAT = 1
MAX_MODEL_BYTES = 64 * 2**20
type ModelPath = str | os.PathLike[str]


@dataclass(frozen=True)
class ModelFile:
    path: Path
    content: bytes
    manifest: dict[str, Any]


def fingerprint(content: bytes, labels: list[str]) -> dict[str, str]:
    """The labels have a hash too: a reordered list would load, and then misread everything."""
    return {
        "sha256": hashlib.sha256(content).hexdigest(),
        "labels_sha256": hashlib.sha256(json.dumps(labels).encode()).hexdigest(),
    }


def read_model(path: Path, feature_version: int | None = None) -> ModelFile:
    """Refuses a model that is not the one described beside it, or was trained on other features."""
    manifest_path = path.parent / f"{path.stem}.json"
    try:
        for file in (path, manifest_path):
            if file.stat().st_size > MAX_MODEL_BYTES:
                raise ModelError(f"{file}: larger than the limit of {MAX_MODEL_BYTES // 2**20} MB")
        content = path.read_bytes()
        manifest = json.loads(manifest_path.read_bytes())
        if manifest["format"] != MANIFEST_FORMAT:
            raise ModelError(
                f"{manifest_path}: format {manifest['format']!r}, but this Handspell reads format {MANIFEST_FORMAT}"
            )
        for key, value in fingerprint(content, manifest["labels"]).items():
            if manifest[key] != value:
                raise ModelError(f"{path}: its {key} is not the one in {manifest_path.name}; reinstall or rebuild it")
        if feature_version is not None and manifest["feature_version"] != feature_version:
            raise ModelError(
                f"{path}: feature version {manifest['feature_version']!r}, but this Handspell uses {feature_version}"
            )
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{manifest_path}: not a model manifest ({error!r})") from error
    return ModelFile(path, content, manifest)


def check_models() -> None:
    for name in SHIPPED:
        read_model(MODELS / name)


@contextmanager
def _quietly() -> Iterator[None]:
    """LiteRT announces its delegate on stderr, from C++, and has no switch for it."""
    with Path(os.devnull).open("wb") as nowhere:
        stderr = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(stderr, 2)
            os.close(stderr)


class Network:
    """One input in, float outputs out, whether the model is int8 or the float original."""

    def __init__(self, content: bytes, outputs: tuple[str, ...]) -> None:
        with _quietly():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        source = self._interpreter.get_input_details()[0]
        self.input_shape: tuple[int, ...] = tuple(int(n) for n in source["shape"][1:])
        self._input = self._interpreter.tensor(source["index"])
        self._scale, self._zero = source["quantization"]
        details = self._interpreter.get_signature_runner().get_output_details()
        self._outputs = [
            (self._interpreter.tensor(details[name]["index"]), *details[name]["quantization"]) for name in outputs
        ]

    def run(self, values: np.ndarray) -> list[np.ndarray]:
        if self._scale:
            values = np.minimum(np.maximum(np.rint(values * (1 / self._scale) + self._zero), -128), 127)
        self._input()[0] = values
        return self._invoke()

    def run_picture(self, rgb: np.ndarray) -> list[np.ndarray]:
        if not self._scale:
            return self.run(rgb / 255)
        # The recipe fixes the input's scale at 1/255, so quantising a pixel is flipping its top bit.
        np.bitwise_xor(rgb, 128, out=self._input()[0].view(np.uint8))
        return self._invoke()

    def _invoke(self) -> list[np.ndarray]:
        self._interpreter.invoke()
        return [(tensor()[0].astype(np.float32) - zero) * (scale or 1.0) for tensor, scale, zero in self._outputs]


def load_network(model: ModelFile, outputs: tuple[str, ...]) -> Network:
    try:
        return Network(model.content, outputs)
    except (ValueError, KeyError, RuntimeError) as error:
        raise ModelError(f"{model.path}: LiteRT cannot run it as this kind of model ({error})") from error
