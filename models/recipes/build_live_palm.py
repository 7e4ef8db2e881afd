"""Makes palm_live.tflite: the palm network's own weights, over a smaller picture."""

import numpy as np

from handspell.training.quantise import save_model
from handspell.vision.model import MODELS, read_model
from handspell.vision.palms import FULL_PALM, LIVE_PALM

from models.recipes.hand_networks.mediapipe_graphs import Op, kind_of, repack
from models.recipes.hand_networks.unpacking import unpacked
from models.recipes.provenance import facts_of
from models.recipes.split import Sources

SHAPE = (96, 128)


def resized(content: bytes, shape: tuple[int, int]) -> bytes:
    """Every layer is a convolution, so only the sizes of the grids change."""
    model = unpacked(content)
    graph = model.subgraphs[0]
    down, across = shape / graph.tensors[graph.inputs[0]].shape[1:3]
    for index in (graph.inputs[0], *(operator.outputs[0] for operator in graph.operators)):
        tensor = graph.tensors[index]
        factors = (1, down, across, 1) if len(tensor.shape) == 4 else (1, down * across, 1)
        tensor.shape, tensor.shapeSignature = np.rint(tensor.shape * factors).astype(np.int32), None
    for operator in graph.operators:
        if kind_of(model, operator) == Op.RESIZE_BILINEAR:
            sides = graph.tensors[operator.outputs[0]].shape[1:3]
            model.buffers[graph.tensors[operator.inputs[1]].buffer].data = sides.view(np.uint8)
    return repack(model)


def build(sources: Sources) -> None:
    full = read_model(MODELS / FULL_PALM)
    facts = facts_of(LIVE_PALM, sources, full.manifest["signers"]) | {
        key: full.manifest[key] for key in ("source", "licence")
    }
    save_model(MODELS / LIVE_PALM, resized(full.content, SHAPE), [], None, **facts)
