"""Names the shape of one hand."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspell.errors import ModelError
from handspell.spelling.features import APPEARANCE_SIZE, FEATURE_VERSION, GEOMETRY_SIZE, geometry, pose_of, texture
from handspell.vision.hand import Hand
from handspell.vision.model import MODELS, ModelPath, load_network, read_model

NO_LETTER = "none"
# These digits have no shape of their own.
DIGIT_SHAPES = {"0": "o", "2": "v", "6": "w", "9": "f"}
# These digits are also a letter, loosely made.
LETTER_LIKE = {"1": "d", "4": "b"}
OUTPUTS = ("logits",)


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(-1, keepdims=True)
    result: np.ndarray = shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))
    return result


@dataclass(frozen=True, eq=False, kw_only=True)
class JudgedHand(Hand):
    """Has a classifier's answer in place of the appearance, which is large and is nearly a picture."""

    opinion: np.ndarray
    judge: str  # that classifier's identity


class Classifier:
    """Two opinions in one model: from the joints alone, and from the joints with the hand's appearance."""

    taught: Sequence[str] = ()  # the labels whose forms are one person's own

    def __init__(self, path: ModelPath | None = None) -> None:
        model = read_model(Path(path).expanduser() if path else MODELS / "classifier.tflite", FEATURE_VERSION)
        self.path, self.identity = model.path, str(model.manifest["sha256"])[:16]
        self._last: tuple[Hand, np.ndarray] | None = None
        self.labels: list[str] = model.manifest["labels"]
        self.trained_on: list[str] = model.manifest.get("signers", [])
        # Another alphabet's labels are only names: no J or Z is traced, no O is a zero, and English is no guide.
        self.asl = bool(model.manifest.get("asl", True))
        self.network = load_network(model, OUTPUTS)
        self._input = np.zeros(GEOMETRY_SIZE + APPEARANCE_SIZE, np.float32)
        fits = self.network.input_shape == self._input.shape and NO_LETTER in self.labels
        if not fits or self.network.run(self._input)[0].shape != (2 * len(self.labels),):
            raise ModelError(f"{model.path}: not a handshape classifier for the labels in its manifest")

    @property
    def base(self) -> "Classifier":
        """Without anything that one person has taught it."""
        return self

    def judged(self, hand: Hand) -> JudgedHand:
        """Costs nothing for the hand that was classified last."""
        opinion = self._last[1] if self._last and hand.is_from_look_of(self._last[0]) else self.log_probabilities(hand)
        return JudgedHand(hand.points, hand.presence, opinion=opinion, judge=self.identity)

    def log_probabilities(self, hand: Hand) -> np.ndarray:
        if isinstance(hand, JudgedHand) and (hand.judge, len(hand.opinion)) == (self.identity, len(self.labels)):
            return hand.opinion
        self._input[:GEOMETRY_SIZE] = geometry(pose_of(hand.points))
        if hand.appearance is not None:
            self._input[GEOMETRY_SIZE:] = texture(hand.appearance)
        from_joints, from_both = self.network.run(self._input)[0].reshape(2, -1)
        self._last = hand, log_softmax(from_joints if hand.appearance is None else (from_joints + from_both) / 2)
        return self._last[1]
