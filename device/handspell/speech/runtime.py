"""Opens a speech network in ONNX Runtime, on one thread and with nothing reported to its makers."""

import os
from pathlib import Path
from typing import Any

from handspell.errors import ModelError
from handspell.memory import give_back_memory


def open_network(model: Path | bytes) -> Any:
    """It gives its memory back after loading, and after each run."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and this is read as the library loads.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    try:
        network = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no other base.
        raise ModelError(f"Cannot load a speech model: {error}") from error
    network._model_bytes = None  # It keeps them only to change to another processor.
    give_back_memory()
    return network
