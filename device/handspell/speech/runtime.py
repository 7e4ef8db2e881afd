"""Opens a speech network in ONNX Runtime, on one thread and with nothing reported to its makers."""

import os
from pathlib import Path
from typing import Any

from handspell.errors import ModelError


def open_network(path: Path, keep_memory: bool = False) -> Any:
    """`keep_memory` is for one that runs many times in a row. Any other gives its memory back after each run."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is on by default, and this is read as the library loads.
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena, options.enable_mem_pattern = keep_memory, False
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # Its errors share no other base.
        raise ModelError(f"Cannot load {path}: {error}") from error
