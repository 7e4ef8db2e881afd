"""Builds a classifier from a user's folder with the shipped model's code, and scores it on signers left out in turn."""

import contextlib
import io
import json
import statistics
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from handspell.clips.replay import hand_of
from handspell.dataset import Recording, filed_recordings, listed_clips
from handspell.errors import HandspellError, ModelError
from handspell.evaluation.landmark_files import takes
from handspell.evaluation.report import Figures, as_text, summarise
from handspell.evaluation.scoring import Result
from handspell.labels import MOVING_LETTERS, NO_LETTER_LABELS, is_asl
from handspell.media.finding import find_inputs
from handspell.photo import name_shape
from handspell.spelling.classifier import NO_LETTER, Classifier
from handspell.spelling.features import APPEARANCE_SIZE
from handspell.state import write_atomically
from handspell.training.dense import Layers
from handspell.training.examples import Examples, gather
from handspell.training.handshapes import export, train, train_on_joints
from handspell.training.landmark_cache import LandmarkCache
from handspell.vision.hand import Hand
from handspell.vision.landmarks import Landmarker
from handspell.vision.model import read_model
from handspell.vision.region import Region

WIDTH = 256
SEARCHED_WIDTHS = (64, 128, 256, 512)
FOLDS = 3
MAX_LABELS = 200
BUDGET_SHARE = 0.1  # of the landmark network's time, which keeps its meaning on a slower machine
_HANDS_FOR_FULL_EFFORT, _LEAST_EFFORT = 40_000, 0.15
_TIMED_RUNS = 50


@dataclass(frozen=True)
class Plan:
    asl: bool | None = None  # None: judge by the labels
    search: bool = False
    budget_ms: float | None = None


@dataclass(frozen=True)
class Trial:
    width: int
    accuracy: float | None  # on signers left out
    milliseconds: float


class _CacheWithOriginals(LandmarkCache):
    """Keeps each file's hand as found, so that scoring need not read the files again."""

    def __init__(self, cache: Path) -> None:
        super().__init__(cache)
        self.first: dict[Path, list[Hand]] = {}

    def of(self, path: Path, variants: int) -> list[Hand]:
        hands = super().of(path, variants)
        self.first[path] = hands[:1]
        return hands


def build(folder: Path, output: Path, cache: Path, plan: Plan, tell: Callable[[str], None]) -> str:
    """Writes the model, its manifest and its report, and returns the report as text."""
    _check_replaceable(output)
    recordings = filed_recordings(folder) + [clip for clip in listed_clips(folder) if clip.kind == "letter"]
    recorded = _letter_takes(folder)
    labels = {recording.text for recording in (*recordings, *recorded)}
    if not 2 <= len(labels) <= MAX_LABELS:
        raise HandspellError(f"{folder}: found {len(labels)} labels; expected 2 to {MAX_LABELS}, as SIGNER/LABEL/FILE")
    asl = is_asl(labels) if plan.asl is None else plan.asl
    landmarks = _CacheWithOriginals(cache)
    examples = gather(folder, landmarks, asl=asl)
    left_out = {str(path): reason for path, reason in (_unfiled(folder) | examples.left_out).items()}
    tell(f"Processed {landmarks.processed} new files; {len(landmarks.first) - landmarks.processed} were known.")
    for path, reason in left_out.items():
        tell(f"Left out {path}: {reason}")
    if len(set(examples.labels.tolist()) - {NO_LETTER}) < 2:
        raise HandspellError(f"{folder}: a hand was found for fewer than two letters")
    if NO_LETTER not in examples.labels:
        tell(
            f"Warning: the set has no `{NO_LETTER}`, so the model may take a relaxed hand for a letter. "
            f"Add some with `handspell record FOLDER --signer NAME --labels {NO_LETTER}`."
        )

    with tempfile.TemporaryDirectory() as scratch:
        scored = {each: landmarks.first[each.path] for each in recordings if each.path in landmarks.first} | recorded
        signers = sorted({recording.signer for recording, hands in scored.items() if hands})
        trainer = _Trainer(examples, signers, asl, Path(scratch), tell)
        budget = plan.budget_ms or BUDGET_SHARE * _landmark_milliseconds()
        trials = dict(trainer.trial(width, scored) for width in trainer.widths(plan.search))
        in_budget = [trial for trial in trials if trial.milliseconds <= budget]
        if not in_budget and (plan.search or plan.budget_ms):
            fastest = min(trial.milliseconds for trial in trials)
            raise HandspellError(f"No size is within the budget of {budget:.3f} ms; the fastest took {fastest:.3f} ms.")
        best = max(in_budget or trials, key=lambda trial: (trial.accuracy or 0, -trial.width))
        tell(f"Training the final model, {best.width} wide.")
        model, agreement = trainer.model(examples, best.width)
        for suffix in (".tflite", ".json"):
            write_atomically(output.with_suffix(suffix), model.with_suffix(suffix).read_bytes())

    report = summarise(trials[best], asl=asl) | {
        "asl": asl,
        "width": best.width,
        "budget_ms": budget,
        "sizes": [asdict(trial) for trial in trials],
        "int8_agreement": agreement,
        "left_out": left_out,
    }
    text = _described(report)
    write_atomically(output.with_suffix(".report.json"), json.dumps(report, indent=1))
    write_atomically(output.with_suffix(".report.txt"), text + "\n")
    return text


class _Trainer:
    def __init__(
        self, examples: Examples, signers: list[str], asl: bool, scratch: Path, tell: Callable[[str], None]
    ) -> None:
        self._examples, self._asl, self._path, self._tell = examples, asl, scratch / "model.tflite", tell
        self._effort = float(np.clip(len(examples.labels) / _HANDS_FOR_FULL_EFFORT, _LEAST_EFFORT, 1))
        self._folds = [signers[fold::FOLDS] for fold in range(min(FOLDS, len(signers)))] if len(signers) > 1 else []

    def widths(self, search: bool) -> tuple[int, ...]:
        if search and not self._folds:
            raise HandspellError("A search compares sizes on signers who were left out, so it needs two or more.")
        return SEARCHED_WIDTHS if search else (WIDTH,)

    def model(self, examples: Examples, width: int, effort: float | None = None) -> tuple[Path, float]:
        effort = self._effort if effort is None else effort
        if set(examples.labels.tolist()) <= {*examples.labels[examples.pictured].tolist(), NO_LETTER}:
            layers, labels = train(examples, width, effort, self._asl)
        else:  # A network that also saw pictures would never answer with a letter that has none.
            layers, labels = _from_joints_alone(examples, width, effort, self._asl)
            examples = replace(examples, appearance=np.nan_to_num(examples.appearance))
        with contextlib.redirect_stderr(io.StringIO()):  # The quantiser's own warnings and progress bar.
            return self._path, export(layers, labels, examples, self._path, self._asl)

    def trial(self, width: int, hands: dict[Recording, list[Hand]]) -> tuple[Trial, list[Result]]:
        results = []
        for number, unseen in enumerate(self._folds, 1):
            self._tell(f"Training {width} wide, to score on {', '.join(unseen)} ({number} of {len(self._folds)}).")
            classifier = Classifier(self.model(self._examples.only(~np.isin(self._examples.signers, unseen)), width)[0])
            for recording, found in hands.items():
                if recording.signer in unseen:
                    text = name_shape(classifier, found, recording.text.isdigit()).text
                    results.append(Result(recording, "photo", text, False, bool(found)))
        if not self._folds:  # Only its speed is wanted.
            classifier = Classifier(self.model(self._examples, width, effort=0)[0])
        hand = next(found[0] for found in hands.values() if found)
        right = [r.text == ("" if r.recording.text in NO_LETTER_LABELS else r.recording.text) for r in results]
        speed = _milliseconds(lambda: classifier.log_probabilities(hand))
        return Trial(width, statistics.fmean(right) if right else None, speed), results


def _from_joints_alone(examples: Examples, width: int, effort: float, asl: bool) -> tuple[Layers, list[str]]:
    """One network that gives both of a classifier's opinions."""
    labels = sorted({*examples.labels.tolist(), NO_LETTER})
    first, *hidden, (weights, bias) = train_on_joints(examples, labels, width, effort, asl)
    first = np.pad(first[0], ((0, 0), (0, APPEARANCE_SIZE))), first[1]
    return [first, *hidden, (np.tile(weights, (2, 1)), np.tile(bias, 2))], labels


def _letter_takes(folder: Path) -> dict[Recording, list[Hand]]:
    """The last hand of each still letter that is recorded as joints, as in a saved practice."""
    letters = {}
    for number, take in enumerate(takes(folder)):
        if take.kind == "letter" and take.text not in MOVING_LETTERS and (hand := hand_of(take.points[-1])):
            letters[Recording(folder / "sequences" / f"{take.source}.npz#{number}", take.signer, take.text)] = [hand]
    return letters


def _check_replaceable(output: Path) -> None:
    """An earlier model is replaced, but no other file that happens to have its name or its manifest's."""
    if output.exists() or output.with_suffix(".json").exists():
        try:
            read_model(output)
        except ModelError as error:
            raise HandspellError(f"{output}, or its .json, is in the way and is no model of ours ({error})") from error


def _unfiled(folder: Path) -> dict[Path, str]:
    known = {recording.path for recording in filed_recordings(folder) + listed_clips(folder)}
    strays = (found for found in find_inputs([str(folder)]) if not found.incidental and Path(found.path) not in known)
    return {
        Path(found.path): found.problem.cause if found.problem else "not in a SIGNER/LABEL folder" for found in strays
    }


def _milliseconds(work: Callable[[], object]) -> float:
    return 1000 * min(timeit.repeat(work, number=1, repeat=_TIMED_RUNS))


def _landmark_milliseconds() -> float:
    landmarker, picture = Landmarker(), np.zeros((224, 224, 3), np.uint8)
    return _milliseconds(lambda: landmarker.locate(picture, Region.around(picture)))


def _described(report: Figures) -> str:
    scores = as_text(report) if report["scores"] else "No score: record a second signer, to be left out and scored on."
    lines = [scores, "", f"Width  Accuracy  ms a frame here (budget {report['budget_ms']:.3f})"]
    for size in report["sizes"]:
        accuracy = "-" if size["accuracy"] is None else f"{size['accuracy']:.1%}"
        chosen = "  chosen" if size["width"] == report["width"] else ""
        lines.append(f"{size['width']:>5}  {accuracy:>8}  {size['milliseconds']:.3f}{chosen}")
    rules = "ASL's rules apply: J, Z, digits and English." if report["asl"] else "Each label is read as a still shape."
    agreement = f"The int8 model agrees with the float one on {report['int8_agreement']:.1%} of the hands."
    return "\n".join([*lines, "", rules, agreement, f"{len(report['left_out'])} files were left out."])
