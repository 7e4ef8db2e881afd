"""One stretch of speech to text, with Moonshine."""

import re

import msgspec
import numpy as np

from handspell.media.sound import RATE
from handspell.speech.catalogue import RECOGNISER
from handspell.speech.runtime import open_network

TOKENS_A_SECOND = 8
"""Nobody talks faster. Beyond this the model is repeating itself."""
_START, _END = 1, 2


class _Model(msgspec.Struct):
    vocab: dict[str, int]


class _Tokenizer(msgspec.Struct):
    model: _Model


class Recogniser:
    def __init__(self) -> None:
        encoder, decoder, tokenizer = (file.checked() for file in RECOGNISER)
        vocabulary = msgspec.json.decode(tokenizer.read_bytes(), type=_Tokenizer).model.vocab
        self._pieces = {number: _bytes_of(piece) for piece, number in vocabulary.items() if number > _END}
        self._decoder, self._encoder = open_network(decoder, keep_memory=True), open_network(encoder)
        self._no_past = {
            each.name: np.zeros((1, each.shape[1], 0, each.shape[3]), np.float32)
            for each in self._decoder.get_inputs()
            if each.name.startswith("past")
        }

    def __call__(self, samples: np.ndarray) -> tuple[str, float]:
        """Of 16-bit samples: the text, and its tokens' mean probability, which is 0 if it never came to an end."""
        (encoded,) = self._encoder.run(None, {"input_values": samples[None].astype(np.float32) / 32768})
        token, past, text, costs = _START, self._no_past, b"", []
        for step in range(round(TOKENS_A_SECOND * len(samples) / RATE) + 8):
            given = {"input_ids": np.array([[token]], np.int64), "use_cache_branch": np.array([step > 0])}
            scores, *present = self._decoder.run(None, given | past | {"encoder_hidden_states": encoded})
            token = int(scores.argmax())
            costs.append(np.log(np.exp(scores - scores.max()).sum()))
            if token == _END:
                return text.decode(errors="ignore").strip(), float(np.exp(-np.mean(costs)))
            text += self._pieces.get(token, b"")
            # What attends to the sound is given once, by the first step.
            past = {k: new if not step or "decoder" in k else past[k] for k, new in zip(past, present, strict=True)}
        return "", 0.0


def _bytes_of(piece: str) -> bytes:
    return bytes.fromhex(piece[3:5]) if re.fullmatch("<0x..>", piece) else piece.replace("\u2581", " ").encode()
