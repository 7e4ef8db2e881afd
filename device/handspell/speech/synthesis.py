"""The natural voice's process: phonemes to sound, with one of Piper's voices.

Piper's program is under the GPL, and is not used. A voice is one network, and espeak-ng gives the phonemes.
"""

import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from handspell.speech.catalogue import VOICES
from handspell.speech.runtime import open_network
from handspell.speech.worker import serve

PHONEMES_AT_ONCE = 80  # at the usual rate. Memory grows with the length of the sound.
_PEAK = 0.8 * 32767


def breaths(sentence: str, most: int) -> list[str]:
    """Parts a long sentence near its middle: after a clause if it can, and otherwise between words."""
    if len(sentence) <= most:
        return [sentence] if sentence.strip() else []
    middle = len(sentence) // 2
    cuts = ([gap.end() for gap in re.finditer(pattern, sentence[:-1])] for pattern in ("[,;:] ", " "))
    cut = min(next(filter(None, cuts), [middle]), key=lambda at: abs(at - middle))
    return breaths(sentence[:cut].rstrip(), most) + breaths(sentence[cut:], most)


class Synthesiser:
    def __init__(self, network: Path, description: Path) -> None:
        facts = json.loads(description.read_bytes())
        self.rate: int = facts["audio"]["sample_rate"]
        self._numbers, self._noise = facts["phoneme_id_map"], facts["inference"]
        self._network = open_network(network)

    def __call__(self, phonemes: str, slowness: float = 1.0, gain: float = 1.0) -> bytes:
        """16-bit samples."""
        sentences = unicodedata.normalize("NFD", phonemes).splitlines()
        pieces = [piece for sentence in sentences for piece in breaths(sentence, round(PHONEMES_AT_ONCE / slowness))]
        sound = np.concatenate([self._render(piece, slowness) for piece in pieces])
        return (sound * gain * _PEAK / max(np.abs(sound).max(), 0.01)).clip(-32767, 32767).astype("<i2").tobytes()

    def _render(self, phonemes: str, slowness: float) -> np.ndarray:
        symbols = "^_" + "".join(f"{symbol}_" for symbol in phonemes if symbol in self._numbers) + "$"
        numbers = np.array([[self._numbers[symbol][0] for symbol in symbols]], np.int64)
        scales = np.array([self._noise["noise_scale"], slowness, self._noise["noise_w"]], np.float32)
        given = {"input": numbers, "input_lengths": np.array([len(symbols)], np.int64), "scales": scales}
        return self._network.run(None, given)[0].ravel()


def _speak(requests: Iterator[Any]) -> Iterator[object]:
    synthesise = Synthesiser(*(file.checked() for file in VOICES[sys.argv[1]]))
    for request in requests:
        yield synthesise.rate, synthesise(*request)


if __name__ == "__main__":
    serve(_speak)
