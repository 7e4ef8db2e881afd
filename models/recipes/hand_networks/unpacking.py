"""Opens a quantised graph for editing. It needs no training library, as the benchmarks use it too."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema


def unpacked(content: bytes) -> schema.ModelT:
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    for buffer in model.buffers:
        if buffer.offset > 1:  # The quantiser stores large buffers after the graph.
            buffer.data = np.frombuffer(content, np.uint8, buffer.size, buffer.offset)
            buffer.offset = buffer.size = 0
    return model
