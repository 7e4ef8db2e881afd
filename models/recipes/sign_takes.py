"""Reads recorded takes with both hands, and plays them through the code that reads signs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.clips.replay import hand_of
from handspell.evaluation.landmark_files import takes
from handspell.events import Event, transcript
from handspell.signs.arbiter import SignArbiter
from handspell.signs.sign import SignTake

ASSUMED_FPS = 15  # The sources did not record their frame rates, which are likely 10 to 30.
_SAME_SIGN = {"thanks": "thank you", "iloveyou": "i love you"}


@dataclass(frozen=True, eq=False)
class LabelledTake:
    signer: str
    kind: str
    text: str
    hands: np.ndarray  # as in SignTake

    def timed(self, fps: float = ASSUMED_FPS) -> SignTake:
        return SignTake(np.arange(len(self.hands)) / fps, self.hands)

    def read_by(self, arbiter: SignArbiter, fps: float = ASSUMED_FPS) -> str:
        events: list[Event] = []
        for number, both in enumerate(self.hands):
            first, other = map(hand_of, both)
            events += arbiter.feed(first, number / fps, other if arbiter.wants_other_hand else None)
        return transcript(events + arbiter.finish())


def labelled_takes(folder: Path) -> Iterator[LabelledTake]:
    for take in takes(folder):
        # As the tracker would, follow the other hand while it is the only one in view.
        hands, alone = take.hands, np.isnan(take.points[:, 0, 0])
        hands[alone] = hands[alone, ::-1]
        yield LabelledTake(take.signer, take.kind, _SAME_SIGN.get(take.text, take.text), hands)
