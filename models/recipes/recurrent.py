"""Trains the decoder's two networks with CTC, and writes each as a TFLite graph that takes one step at a time."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from pytorch_optimizer import SOAP
from torch.nn import functional
from torch.utils.data import DataLoader
from tqdm import tqdm

from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.decoder import BLANK, FAVOUR, HOLDING, KINDS, OUTPUTS, PHASE, TAP_WEIGHTS, TRACE, TRACE_SIZE
from handspell.spelling.ticks import INPUT_SIZE, SHAPES, TAPS, TICKS_A_STEP
from handspell.training.graph import Graph
from handspell.training.quantise import quantise_products

from models.recipes.synthesis.episodes import CLASSES, UNKNOWN, Episode

_STEPS_A_BATCH = 2500
_WIDTH = 160
# Acting an episode costs more than learning from it, so each is used about so many times while its part is in hand.
_USES, _PARTS_IN_HAND = 3, 8
_PARTS_A_CHECKPOINT = 4
_LEARNING_RATE, _POLISHING_RATE = 3e-3, 6e-4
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
        self.streaming, self.review = Pass(inputs, _WIDTH, 2), Pass(inputs + TRACE_SIZE, _WIDTH, 1)

    def forward(self, inputs: torch.Tensor, backwards: torch.Tensor) -> torch.Tensor:
        """The outputs of each. `backwards` is the order of steps that reverses each episode."""

        def reverse(values: torch.Tensor) -> torch.Tensor:
            return values.gather(0, backwards[..., None].expand_as(values))

        outputs, trace = self.streaming(inputs)
        reviewed = self.review(reverse(torch.cat([inputs.to(trace.dtype), trace], -1)))[0]
        return torch.stack([outputs, reverse(reviewed)], 1)


class Batch(NamedTuple):
    """Episodes side by side, as (steps, episodes, ...)."""

    inputs: Any
    backwards: Any
    shapes: Any
    named: Any
    in_time: Any  # whether each class may be given at each step
    tokens: Any
    weights: Any
    phases: Any
    holding: Any
    sizes: list[int]
    counts: list[int]

    def on(self, device: torch.device) -> "Batch":
        return Batch._make(torch.from_numpy(x).to(device) if isinstance(x, np.ndarray) else x for x in self)


def batches_of(episodes: Sequence[Episode]) -> list[Batch]:
    """Each of episodes that are about as long as each other."""
    episodes = sorted(episodes, key=lambda episode: len(episode.inputs))
    steps = np.cumsum([len(episode.inputs) for episode in episodes])
    starts = np.flatnonzero(np.diff(steps * -(-steps[-1] // _STEPS_A_BATCH) // (steps[-1] + 1), prepend=-1))
    return [_batch(episodes[start:end]) for start, end in pairwise([*starts, len(episodes)])]


def _batch(episodes: Sequence[Episode]) -> Batch:
    sizes, counts = [len(episode.inputs) for episode in episodes], [len(episode.classes) for episode in episodes]
    steps = max(sizes)
    in_time = np.zeros((steps, len(episodes), len(CLASSES)), bool)
    in_time[..., BLANK] = True
    for number, episode in enumerate(episodes):
        for token, (first, last) in zip(episode.classes.tolist(), episode.windows.tolist(), strict=True):
            in_time[first : last + 1, number, token] = True
    return Batch(
        _padded([episode.inputs for episode in episodes], steps),
        (np.array(sizes) - 1 - np.arange(steps)[:, None]) % steps,
        _padded([episode.shapes for episode in episodes], TAPS + (steps - 1) * TICKS_A_STEP),
        np.array([[episode.named] for episode in episodes]),
        in_time,
        np.concatenate([episode.classes for episode in episodes] * 2),
        np.array([1 if count else _SILENCE_WEIGHT for count in counts], np.float32),
        _padded([episode.phases for episode in episodes], steps, UNKNOWN),
        _padded([episode.holding for episode in episodes], steps),
        sizes,
        counts,
    )


def _padded(arrays: list[np.ndarray], length: int, value: int = 0) -> np.ndarray:
    result = np.full((length, len(arrays), *arrays[0].shape[1:]), value, arrays[0].dtype)
    for number, array in enumerate(arrays):
        result[: len(array), number] = array
    return result


def _losses(network: Passes, batch: Batch) -> torch.Tensor:
    """Of each pass."""
    # bfloat16 is much the faster on a processor that has it, and much the slower on one that does not.
    with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
        outputs = network(batch.inputs.float(), batch.backwards).float()  # (steps, passes, episodes, n)
    taps = batch.shapes.float().unfold(0, TAPS, TICKS_A_STEP).flip(-1)
    letters = torch.einsum("tesk,tpek->tpes", taps, functional.softplus(outputs[..., TAP_WEIGHTS]))
    letters = letters + outputs[..., FAVOUR] * batch.named
    letters[..., SHAPES.index(NO_LETTER)] = _FORBIDDEN * 2
    kinds = outputs[..., KINDS].log_softmax(-1)
    emissions = torch.cat([kinds[..., :-1], kinds[..., -1:] + letters.log_softmax(-1)], -1)
    # Only the alignments that give each token in time count. The rest goes to a class that nobody spells, as
    # PyTorch's CTC takes each step's chances to add up to one.
    in_time = batch.in_time[:, None]
    rest = emissions.masked_fill(in_time, _FORBIDDEN).logsumexp(-1, keepdim=True)
    emissions = torch.cat([emissions.masked_fill(~in_time, _FORBIDDEN), rest], -1).flatten(1, 2)
    ctc = functional.ctc_loss(emissions, batch.tokens, batch.sizes * 2, batch.counts * 2, BLANK, "none", True)
    phases, holding = (
        each[:, None].expand(outputs.shape[:-1]) for each in (batch.phases.long(), batch.holding.float())
    )
    phase = functional.cross_entropy(outputs[..., PHASE].movedim(-1, 1), phases, ignore_index=UNKNOWN, reduction="none")
    held = functional.binary_cross_entropy_with_logits(outputs[..., HOLDING], holding, reduction="none")
    states = _PHASE_WEIGHT * phase + _HOLDING_WEIGHT * held * (phases != UNKNOWN)
    return (ctc.view(2, -1) @ batch.weights + states.sum((0, 2))) / _STEPS_A_BATCH


def _rate(done: float, parts: int, polishing: int) -> float:
    """After so many parts. Each of the two stages warms up, and falls to nothing."""
    if done < parts:
        return _LEARNING_RATE * min(done / parts / 0.02 + 0.02, 1, (1 - done / parts) / 0.6)
    share = (done - parts) / polishing
    return _POLISHING_RATE * min(share / 0.1, 1 - share)


def train(part: Callable[[int], list[Batch]], parts: int, checkpoint: Path, polishing: int = 0) -> Passes:
    """Learns from each part as the other cores make it, and then more gently from `polishing` further parts alone.

    Goes on from `checkpoint`, and uses a GPU if there is one.
    """
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = Passes(INPUT_SIZE).to(device)
    optimiser = SOAP(
        network.parameters(),
        betas=(0.95, 0.99),
        weight_decay=0.03,
        precondition_frequency=20,
        max_precondition_dim=2 * _WIDTH + 64,
    )
    done = 0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint, device)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    total = parts + polishing
    numbers = range(max(done - _PARTS_IN_HAND + 1, parts * (done >= parts)), total if done < total else 0)
    workers = max((os.cpu_count() or 1) - 1, 1)
    made: DataLoader[int] = DataLoader(numbers, None, collate_fn=part, num_workers=workers)
    in_hand: deque[list[Batch]] = deque(maxlen=_PARTS_IN_HAND)
    for number, batches in zip(numbers, progress := tqdm(made, "Training", disable=None, leave=False), strict=True):
        if number == parts:
            in_hand.clear()
        in_hand.append([batch.on(device) for batch in batches])
        if number < done:
            continue
        pool, losses = list(chain(*in_hand)), []
        for count, chosen in enumerate(
            picks := np.random.default_rng(number).integers(len(pool), size=_USES * len(batches))
        ):
            optimiser.param_groups[0]["lr"] = _rate(number + count / len(picks), parts, polishing)
            optimiser.zero_grad()
            (loss := _losses(network, pool[chosen])).sum().backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            losses.append(loss.detach())
        if (number + 1) % _PARTS_A_CHECKPOINT == 0 or number + 1 == total:
            progress.write(f"Part {number + 1} of {total}: losses {torch.stack(losses).mean(0).cpu().numpy().round(4)}")
            torch.save(
                (network.state_dict(), optimiser.state_dict(), number + 1), draft := checkpoint.with_suffix(".draft")
            )
            draft.replace(checkpoint)
    return network.cpu()
