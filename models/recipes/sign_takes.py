"""Reads recorded takes with both hands, and plays them through the code that reads signs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from handspell.clips.replay import hand_of
from handspell.evaluation.landmark_files import takes
from handspell.events import Event, Word, transcript
from handspell.signs.arbiter import SignArbiter
from handspell.signs.sign import SignTake
from handspell.signs.trace import JUMP_PALMS
from handspell.spelling.features import palm_size

ASSUMED_FPS = 15  # The sources did not record their frame rates, which are likely 10 to 30.
_SAME_SIGN = {"thanks": "thank you", "iloveyou": "i love you"}


@dataclass(frozen=True, eq=False)
class LabelledTake:
    signer: str
    kind: str
    text: str
    hands: np.ndarray  # as in SignTake
    fps: float = ASSUMED_FPS

    def timed(self, fps: float = ASSUMED_FPS) -> SignTake:
        return SignTake(np.arange(len(self.hands)) / fps, self.hands)

    def resampled(self, fps: float) -> "LabelledTake":
        """As a camera of this rate would have seen it, where `read_by` alone would change the sign's speed."""
        places = np.arange(0, len(self.hands) - 1 + 1e-6, self.fps / fps)
        before, after = self.hands[np.floor(places).astype(int)], self.hands[np.ceil(places - 1e-6).astype(int)]
        between = before + (after - before) * (places % 1).astype(np.float32)[:, None, None, None]
        # Where the tracker lost a hand or went over to the other, there is nothing between two frames.
        smooth = np.abs(after - before)[:, :, 0, :2].max(-1) < JUMP_PALMS * palm_size(before)
        return replace(self, hands=np.where(smooth[..., None, None], between, before), fps=fps)

    def read_by(self, arbiter: SignArbiter, fps: float = ASSUMED_FPS) -> str:
        return transcript(self._played(arbiter, fps))

    def signs_read_by(self, arbiter: SignArbiter, fps: float = ASSUMED_FPS) -> list[str]:
        return [event.text for event in self._played(arbiter, fps) if isinstance(event, Word) and not event.letters]

    def _played(self, arbiter: SignArbiter, fps: float) -> list[Event]:
        events: list[Event] = []
        for number, both in enumerate(self.hands):
            first, other = map(hand_of, both)
            events += arbiter.feed(first, number / fps, other if arbiter.wants_other_hand else None)
        return events + arbiter.finish()


def labelled_takes(folder: Path, part: str = "sequences") -> Iterator[LabelledTake]:
    for take in takes(folder, part):
        # As the tracker would, follow the other hand while it is the only one in view.
        hands, alone = take.hands, np.isnan(take.points[:, 0, 0])
        hands[alone] = hands[alone, ::-1]
        text, fps = _SAME_SIGN.get(take.text, take.text), take.fps if take.fps > 0 else ASSUMED_FPS
        yield LabelledTake(take.signer, take.kind, text, hands, fps)
