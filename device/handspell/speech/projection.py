"""Rewrites the last layer of the recogniser's decoder, as it is loaded, so that it stays in 8 bits.

As published, that layer turns the whole vocabulary into 54 MB of floats for every token.
"""

import subprocess
import sys
from pathlib import Path

from handspell.errors import ModelError

# The names in quotes are those of the one file that the catalogue pins by hash.
_VOCABULARY = "model.decoder.embed_tokens.weight_merged_0"
_SCORES_IN_8_BITS = f"""
    scores () => () {{
        columns = Transpose <perm = [0, 2, 1]> ("/model/decoder/norm/Mul_output_0")
        state, step, zero = DynamicQuantizeLinear (columns)
        products = MatMulInteger ("{_VOCABULARY}_quantized", state, "{_VOCABULARY}_zero_point", zero)
        unscaled = Cast <to = 1> (products)
        scale = Mul (step, "{_VOCABULARY}_scale")
        scaled = Mul (unscaled, scale)
        logits = Transpose <perm = [0, 2, 1]> (scaled)
    }}
"""


def lean_decoder(published: Path) -> bytes:
    """From a process of its own, as the library that does it would hold 20 MB for good."""
    done = subprocess.run([sys.executable, "-P", "-m", __name__, published], capture_output=True)
    if done.returncode:
        raise ModelError(f"Cannot prepare {published}: {done.stderr.decode(errors='replace').strip()[-200:]}")
    return done.stdout


def _rewritten(published: str) -> bytes:
    import onnx.parser

    model = onnx.load(published)
    (first_or_later_step,) = model.graph.node
    for branch in first_or_later_step.attribute:
        nodes = branch.g.node
        for node in [x for x in nodes if x.output[0] == "logits" or "weight_transposed" in x.output[0]]:
            nodes.remove(node)
        nodes.extend(onnx.parser.parse_graph(_SCORES_IN_8_BITS).node)
    return bytes(model.SerializeToString())


if __name__ == "__main__":
    sys.stdout.buffer.write(_rewritten(sys.argv[1]))
