"""What each model is built from, as its manifest records it."""

from collections.abc import Iterable
from typing import Any

from handspell.vision.model import MODELS, read_model

from models.recipes.split import Sources, source_of

_HANDS = ("palm.tflite", "landmarks.tflite", "landmarks_live.tflite")
# In the order of building.
FED_BY = {
    "palm.tflite": (),
    "landmarks.tflite": (),
    "palm_live.tflite": _HANDS[:1],
    "landmarks_live.tflite": _HANDS[:2],
    "language.npz": (),
    "classifier.tflite": _HANDS,
    "decoder.tflite": _HANDS,
    "review.tflite": ("decoder.tflite",),
    "weights.npz": (
        *_HANDS,
        "palm_live.tflite",
        "classifier.tflite",
        "decoder.tflite",
        "review.tflite",
        "language.npz",
    ),
    "signs.tflite": (*_HANDS, "classifier.tflite", "decoder.tflite", "review.tflite", "weights.npz"),
}


def fed_by(name: str) -> dict[str, str]:
    return {other: read_model(MODELS / other).manifest["sha256"] for other in FED_BY[name]}


def facts_of(name: str, sources: Sources, signers: Iterable[str]) -> dict[str, Any]:
    signers = sorted(signers)
    used = sorted({*map(source_of, signers)})
    return {"signers": signers, "sources": used, "open_only": sources.open_only, "fed_by": fed_by(name)}


def is_fresh(name: str, sources: Sources) -> bool:
    if not (MODELS / name).exists():
        return False
    manifest = read_model(MODELS / name).manifest
    return manifest.get("fed_by") == fed_by(name) and manifest.get("open_only", sources.open_only) == sources.open_only
