"""Reads recorded takes with both hands, and plays them through the code that reads signs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.dataset import clean_label
from handspell.events import Event, transcript
from handspell.spelling.signs.sign import SignTake
from handspell.spelling.signs.signing import SigningSpeller
from handspell.vision.hand import Hand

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

    def read_by(self, speller: SigningSpeller, fps: float = ASSUMED_FPS) -> str:
        events: list[Event] = []
        for number, both in enumerate(self.hands):
            first, other = (None if np.isnan(points).any() else Hand(points) for points in both)
            events += speller.feed(first, number / fps, other)
        return transcript(events + speller.finish())


def labelled_takes(folder: Path) -> Iterator[LabelledTake]:
    for path in sorted(folder.glob("sequences/*.npz")):
        with np.load(path) as file:
            saved = dict(file)
        for number, both in enumerate(np.split(saved["landmarks"].astype(np.float32), saved["offsets"][1:-1])):
            aspect = saved["aspect"][number] if saved["aspect"].ndim else saved["aspect"]
            # As the tracker would: the hand that is higher for longer, or else the only one in view.
            raised = np.nan_to_num(1.2 - both[:, :, 9, 1]).sum(0).argmax()
            hands = both[:, [raised, 1 - raised]] * np.array([aspect, 1, aspect], np.float32)
            alone = np.isnan(hands[:, 0, 0, 0])
            hands[alone] = hands[alone, ::-1]
            text = clean_label(str(saved["text"][number]))
            yield LabelledTake(
                str(saved["signer"][number]), str(saved["kind"][number]), _SAME_SIGN.get(text, text), hands
            )
