"""Float TFLite to int8 TFLite, and the manifest that ships beside it."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_quantizer import calibrator, quantizer, recipe, recipe_manager
from ai_edge_quantizer.utils import qsv_utils

from handspell.vision.model import MANIFEST_FORMAT, fingerprint

SIGNATURE = "serving_default"
INPUT = "input"
PIXELS = {INPUT: (0.0, 1.0)}  # the range that Network.run_picture counts on


def pack(model: schema.ModelT, outputs: dict[str, int]) -> bytes:
    """Serialises a graph with a signature, which names its outputs and which the quantiser requires."""

    def mapping(name: str, index: int) -> schema.TensorMapT:
        entry = schema.TensorMapT()
        entry.name, entry.tensorIndex = name, index
        return entry

    graph = model.subgraphs[0]
    graph.outputs = list(outputs.values())
    signature = schema.SignatureDefT()
    signature.signatureKey = SIGNATURE
    signature.inputs = [mapping(INPUT, int(graph.inputs[0]))]
    signature.outputs = [mapping(name, index) for name, index in outputs.items()]
    model.signatureDefs = [signature]
    builder = flatbuffers.Builder(0)
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def quantise(
    content: bytes,
    samples: Iterable[np.ndarray],
    ranges: dict[str, tuple[float, float]] | None = None,
    clip_outliers: bool = False,
) -> bytes:
    """Static int8, calibrated on `samples` but for the tensors named in `ranges`.

    A picture holds thousands of values, so its average range is enough. A small network needs the true extremes.
    """
    plan = recipe_manager.RecipeManager()
    plan.load_quantization_recipe(recipe.static_wi8_ai8())
    update = qsv_utils.moving_average_update if clip_outliers else qsv_utils.min_max_update
    measure = calibrator.Calibrator(content, num_threads=1, qsv_update_func=update)
    measure.calibrate({SIGNATURE: [{INPUT: sample[None].astype(np.float32)} for sample in samples]}, plan)
    measured = measure.get_model_qsvs()
    for name, (low, high) in (ranges or {}).items():
        measured[name] |= {
            "min": np.full_like(measured[name]["min"], low),
            "max": np.full_like(measured[name]["max"], high),
        }
    result = quantizer.Quantizer(bytearray(content), recipe.static_wi8_ai8()).quantize(
        measured, enable_progress_bar=False, enable_progress_report=False
    )
    return bytes(result.quantized_model)


def quantise_products(content: bytes) -> bytes:
    """Weights and their products in int8, and sums in float. A memory rounded to int8 at each step would not fade."""
    result = quantizer.Quantizer(bytearray(content), recipe.dynamic_wi8_afp32()).quantize(
        enable_progress_bar=False, enable_progress_report=False
    )
    return bytes(result.quantized_model)


def save_model(path: Path, content: bytes, labels: list[str], feature_version: int | None, **facts: Any) -> None:
    manifest = {"format": MANIFEST_FORMAT, **fingerprint(content, labels), "feature_version": feature_version}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    text = json.dumps({**manifest, "labels": labels, **facts}, indent=1, ensure_ascii=False)
    path.with_suffix(".json").write_text(text + "\n", encoding="utf-8")
