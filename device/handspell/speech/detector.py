"""Whether a block of sound has a voice in it. One detector is hard to fool but slow, and the other quick."""

from typing import NamedTuple

from handspell.media.sound import RATE


class Voicing(NamedTuple):
    speech: float
    """microVAD's chance that someone is talking. It rises and falls some tenths of a second late."""
    voiced: bool
    """WebRTC's verdict on this very block, which much noise passes too."""


class Detector:
    def __init__(self) -> None:
        from pymicro_vad import MicroVad
        from webrtcvad import Vad

        self._slow, self._quick, self._chance = MicroVad(), Vad(2), 0.0

    def __call__(self, block: bytes) -> Voicing:
        for half in block[: len(block) // 2], block[len(block) // 2 :]:
            if (chance := self._slow.process_10ms(half)) >= 0:  # It answers every third time.
                self._chance = chance
        return Voicing(self._chance, self._quick.is_speech(block, RATE))
