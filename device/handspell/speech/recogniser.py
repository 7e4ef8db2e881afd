"""One stretch of speech to text, with Moonshine."""

import re

import msgspec
import numpy as np

from handspell.media.sound import RATE
from handspell.speech.catalogue import RECOGNISER
from handspell.speech.projection import lean_decoder
from handspell.speech.runtime import open_network

TOKENS_A_SECOND = 8
"""Nobody talks faster. Beyond this the model is repeating itself."""
_START, _END = 1, 2
_Past = dict[str, np.ndarray]


class _Model(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Model


class Recogniser:
    def __init__(self) -> None:
        encoder, decoder, tokenizer = (file.checked() for file in RECOGNISER)
        vocabulary = msgspec.json.decode(tokenizer.read_bytes(), type=_Tokenizer).model.vocab
        self._pieces = {number: _bytes_of(piece) for piece, number in vocabulary.items() if number > _END}
        self._decoder, self._encoder = open_network(lean_decoder(decoder)), open_network(encoder)
        self._no_past = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in self._decoder.get_inputs()
            if each.name.startswith("past")
        }
        self._last_reading: dict[int, list[int]] = {}

    def __call__(self, samples: np.ndarray) -> tuple[str, float]:
        """Of 16-bit samples: the text, and its tokens' mean probability, which is 0 if it never came to an end."""
        (encoded,) = self._encoder.run(None, {"input_values": samples[None].astype(np.float32) / 32768})
        # A sentence is read again and again as it grows. One pass checks all of the last reading, and keeps its start.
        opening = hash(samples[: RATE // 2].tobytes())
        draft = self._last_reading.get(opening, [])
        scores, past = self._decode([_START, *draft], self._no_past, encoded)
        agreed = int(np.argmin([*(scores[:-1].argmax(1) == draft), False]))
        tokens, costs = [*draft[:agreed], int(scores[agreed].argmax())], list(map(_cost, scores[: agreed + 1]))
        past = {name: values[:, :, : agreed + 1] if "decoder" in name else values for name, values in past.items()}
        while tokens[-1] != _END:
            if len(tokens) >= TOKENS_A_SECOND * len(samples) / RATE + 8:
                return "", 0.0
            (scores,), present = self._decode(tokens[-1:], past, encoded)
            # What attends to the sound is given once, by the first pass.
            past |= {name: values for name, values in present.items() if "decoder" in name}
            tokens.append(int(scores.argmax()))
            costs.append(_cost(scores))
        self._last_reading = {opening: tokens[:-1]}
        text = b"".join(self._pieces.get(token, b"") for token in tokens)
        return text.decode(errors="ignore").strip(), float(np.exp(-np.mean(costs)))

    def forget(self) -> None:
        self._last_reading = {}

    def _decode(self, tokens: list[int], past: _Past, encoded: np.ndarray) -> tuple[np.ndarray, _Past]:
        given = {"input_ids": np.array([tokens], np.int64), "use_cache_branch": np.array([past is not self._no_past])}
        scores, *present = self._decoder.run(None, given | past | {"encoder_hidden_states": encoded})
        return scores[0], dict(zip(past, present, strict=True))


def _cost(scores: np.ndarray) -> float:
    return float(np.log(np.exp(scores - scores.max()).sum()))


def _bytes_of(piece: str) -> bytes:
    return bytes.fromhex(piece[3:5]) if re.fullmatch("<0x..>", piece) else piece.replace("\u2581", " ").encode()
