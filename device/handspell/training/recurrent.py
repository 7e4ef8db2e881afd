"""Trains the decoder's two networks with CTC, and writes each as a TFLite graph that takes one step at a time."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.decoder import BLANK, FAVOUR, HOLDING, KINDS, OUTPUTS, PHASE, TAP_WEIGHTS, TRACE, TRACE_SIZE
from handspell.spelling.ticks import SHAPES, TAPS, TICKS_A_STEP
from handspell.training.episodes import CLASSES, UNKNOWN, Episode
from handspell.training.graph import Graph
from handspell.training.quantise import quantise_products

_STEPS_A_BATCH = 2400
_LEARNING_RATE = 3e-3
_FORBIDDEN = -30.0
# A letter's chance is wanted given that the hand is spelling, which is another output's business.
_SILENCE_WEIGHT = 0.15
_PHASE_WEIGHT, _HOLDING_WEIGHT = 0.2, 0.15


class Pass(torch.nn.Module):
    """An LSTM between dense layers. Its last hidden layer is the trace that the second pass reads."""

    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.first = torch.nn.Linear(inputs, width)
        self.memory = torch.nn.LSTM(width, width, layers)
        self.mixing = torch.nn.Linear(2 * width, TRACE_SIZE)
        self.last = torch.nn.Linear(TRACE_SIZE, TRACE.start)
        with torch.no_grad():
            self.last.bias[TAP_WEIGHTS] = -2.5
            self.last.bias[BLANK] = 2
            for layer in range(layers):  # Some cells start with a long memory.
                getattr(self.memory, f"bias_hh_l{layer}")[width : 2 * width] = torch.rand(width) * 3

    def forward(self, inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        now = self.first(inputs).relu()
        trace = self.mixing(torch.cat([now, self.memory(now)[0]], -1)).relu()
        return self.last(trace), trace

    def as_tflite(self) -> bytes:
        """Its input is a step and then the memory, and its output the answers, the trace and the new memory."""
        weights = {name: values.numpy() for name, values in self.state_dict().items()}

        def dense(name: str, values: int, relu: bool) -> int:
            return graph.dense(values, weights[f"{name}.weight"], weights[f"{name}.bias"], relu)

        inputs, width, layers = self.first.in_features, self.memory.hidden_size, self.memory.num_layers
        graph = Graph(inputs + 2 * layers * width)
        below = now = dense("first", graph.part(graph.input, 0, inputs), relu=True)
        memory = []
        for layer in range(layers):
            hidden, cell = (graph.part(graph.input, inputs + (2 * layer + n) * width, width) for n in range(2))
            on_input, on_hidden = (
                graph.dense(values, weights[f"memory.weight_{kind}_l{layer}"], weights[f"memory.bias_{kind}_l{layer}"])
                for values, kind in ((below, "ih"), (hidden, "hh"))
            )
            gates = graph.sum(on_input, on_hidden)
            admit, keep, new, show = (graph.part(gates, n * width, width) for n in range(4))
            cell = graph.sum(
                graph.product(graph.sigmoid(keep), cell), graph.product(graph.sigmoid(admit), graph.tanh(new))
            )
            below = graph.product(graph.sigmoid(show), graph.tanh(cell))
            memory += [below, cell]
        trace = dense("mixing", graph.joined(now, below), relu=True)
        outputs = graph.joined(dense("last", trace, relu=False), trace, *memory)
        return quantise_products(graph.packed({OUTPUTS[0]: outputs}))


class Passes(torch.nn.Module):
    """The first follows the hand. The second goes back over a word that has ended, and so knows what came next."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.streaming, self.review = Pass(inputs, 160, 2), Pass(inputs + TRACE_SIZE, 160, 1)

    def forward(self, inputs: torch.Tensor, sizes: list[int]) -> tuple[torch.Tensor, torch.Tensor]:
        outputs, trace = self.streaming(inputs)
        backwards = (
            (torch.tensor(sizes) - 1 - torch.arange(len(inputs))[:, None]) % len(inputs),
            torch.arange(len(sizes)),
        )
        return outputs, self.review(torch.cat([inputs.to(trace.dtype), trace], -1)[backwards])[0][backwards]


def _batches(episodes: Sequence[Episode], random: np.random.Generator) -> Iterator[list[Episode]]:
    """Each of episodes that are about as long as each other."""
    sizes = np.array([len(episode.inputs) for episode in episodes])
    order = np.argsort(sizes * random.uniform(0.93, 1.07, len(sizes)))
    starts = np.flatnonzero(np.diff(sizes[order].cumsum() // _STEPS_A_BATCH, prepend=-1))
    for start, end in random.permutation(list(pairwise([*starts, len(order)]))):
        yield [episodes[number] for number in order[start:end]]


def _padded(arrays: list[np.ndarray], length: int, value: int = 0) -> torch.Tensor:
    result = np.full((length, len(arrays), *arrays[0].shape[1:]), value, arrays[0].dtype)
    for number, array in enumerate(arrays):
        result[: len(array), number] = array
    return torch.from_numpy(result)


def _losses(network: Passes, batch: list[Episode]) -> torch.Tensor:
    """Of each pass."""
    sizes = [len(episode.inputs) for episode in batch]
    steps = max(sizes)
    # bfloat16 is much the faster on a processor that has it, and much the slower on one that does not.
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        passes = network(_padded([episode.inputs for episode in batch], steps).float(), sizes)
    shapes = _padded([episode.shapes for episode in batch], TAPS + (steps - 1) * TICKS_A_STEP).float()
    taps = shapes.unfold(0, TAPS, TICKS_A_STEP).flip(-1)
    named = torch.tensor([episode.named for episode in batch])[:, None]
    allowed = np.zeros((steps, len(batch), len(CLASSES)), bool)
    allowed[..., BLANK] = True
    for number, episode in enumerate(batch):
        for token, (first, last) in zip(episode.classes.tolist(), episode.windows.tolist(), strict=True):
            allowed[first : last + 1, number, token] = True
    in_time = torch.from_numpy(allowed)
    tokens, counts = np.concatenate([episode.classes for episode in batch]), [len(e.classes) for e in batch]
    phases = _padded([episode.phases for episode in batch], steps, UNKNOWN).long()
    holding = _padded([episode.holding for episode in batch], steps).float()

    def loss(outputs: torch.Tensor) -> torch.Tensor:
        letters = (taps @ functional.softplus(outputs[..., TAP_WEIGHTS, None]))[..., 0] + outputs[..., FAVOUR] * named
        letters[..., SHAPES.index(NO_LETTER)] = _FORBIDDEN * 2
        kinds = outputs[..., KINDS].log_softmax(-1)
        emissions = torch.cat([kinds[..., :-1], kinds[..., -1:] + letters.log_softmax(-1)], -1)
        # Only the alignments that give each token in time count. The rest goes to a class that nobody spells, as
        # PyTorch's CTC takes each step's chances to add up to one.
        rest = emissions.masked_fill(in_time, _FORBIDDEN).logsumexp(-1, keepdim=True)
        emissions = torch.cat([emissions.masked_fill(~in_time, _FORBIDDEN), rest], -1)
        ctc = functional.ctc_loss(emissions, torch.from_numpy(tokens), sizes, counts, BLANK, "none", zero_infinity=True)
        phase = functional.cross_entropy(
            outputs[..., PHASE].flatten(0, 1), phases.flatten(), ignore_index=UNKNOWN, reduction="sum"
        )
        held = functional.binary_cross_entropy_with_logits(
            outputs[..., HOLDING], holding, (phases != UNKNOWN).float(), reduction="sum"
        )
        spelled = (ctc * torch.tensor([1 if count else _SILENCE_WEIGHT for count in counts])).sum()
        return (spelled + _PHASE_WEIGHT * phase + _HOLDING_WEIGHT * held) / _STEPS_A_BATCH

    return torch.stack([loss(outputs.float()) for outputs in passes])


def train(epochs: Sequence[Sequence[Episode]], checkpoint: Path) -> Passes:
    """Goes on from `checkpoint`, which it saves after each epoch."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = Passes(epochs[0][0].inputs.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    done = 0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for epoch in range(done, len(epochs)):
        batches, losses = list(_batches(epochs[epoch], np.random.default_rng(epoch))), []
        for number, batch in enumerate(tqdm(batches, f"Epoch {epoch + 1} of {len(epochs)}", disable=None, leave=False)):
            progress = (epoch + number / len(batches)) / len(epochs)
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(progress / 0.02 + 0.02, 1, (1 - progress) / 0.6)
            optimiser.zero_grad()
            (loss := _losses(network, batch)).sum().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.tolist())
        tqdm.write(f"Epoch {epoch + 1}: losses {np.mean(losses, 0).round(4)}")
        torch.save((network.state_dict(), optimiser.state_dict(), epoch + 1), draft := checkpoint.with_suffix(".draft"))
        draft.replace(checkpoint)
    return network
