"""Fits weights.npz on every other row of the dictionary.

That is one clear signer, spelling dictionary words. So each clip is also read as a harder signer would give it, and
as if it were a code that the language model does not know.
"""

import io
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from unittest.mock import patch

import click
import numpy as np
from rapidfuzz.distance import Levenshtein
from scipy.optimize import minimize
from scipy.special import logsumexp
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from handspell import Reader
from handspell.clips.replay import Track, replay, replay_with_track
from handspell.dataset import Recording, listed_clips
from handspell.evaluation.scoring import DICTIONARY, clip_key
from handspell.events import Event
from handspell.media.videos import read_frames
from handspell.spelling import word
from handspell.spelling.classifier import Classifier, log_softmax
from handspell.spelling.decoder import TOKENS, Step
from handspell.spelling.features import palm_centre, palm_size
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller
from handspell.spelling.weights import VERSION, Evidence, Weights
from handspell.spelling.word import Reading
from handspell.training.poses import viewed
from handspell.training.quantise import save_model
from handspell.vision.hand import Hand
from handspell.vision.model import MODELS

from models.recipes.provenance import facts_of
from models.recipes.split import Sources

NAME = "weights.npz"
MOST_COST_TO_CODES = 0.008  # of their characters
LEAST_PRECISION = 0.95  # of the words that are said
CODE_SHARE = 0.2  # of what is spelled
LITERAL_SHARE = 0.2  # the weight in the calibration of reading with no language model
HOPELESS = 0.01  # A right reading that is unlikelier has no more pull, or two or three clips would decide the weights.
_UNFITTED = Weights(1.0, 1.0, 0.5, 0.0, 0.0, 0.0, (0.0,) * (len(Evidence._fields) + 1), 0.0)


class Ciphered(Language):
    """Takes each letter for another, so that an English word is a random code to it."""

    def _odds(self, word: str, whole: bool, lists: bool = True) -> float:
        return super()._odds(word.translate(_CIPHER), whole, lists)

    def knows(self, word: str) -> bool:
        return super().knows(word.translate(_CIPHER))


_CIPHER = str.maketrans(ascii_lowercase, "".join(np.random.default_rng(0).permutation(list(ascii_lowercase))))


class _Recorder(Speller):
    def read(self, track: Track) -> list[Reading]:
        self._readings: list[Reading] = []
        replay(self, track)
        return self._readings

    def _word_event(self, reading: Reading) -> Event:
        self._readings.append(reading)
        return super()._word_event(reading)


def fitting_clips(data: Path) -> list[Recording]:
    return [clip for clip in listed_clips(data / DICTIONARY) if clip.signer == "d01"][::2]


def tracked(clips: list[Recording]) -> Iterator[tuple[str, Track]]:
    reader = Reader()
    for clip in tqdm(clips, "Tracking", disable=None, leave=False):
        yield clip.text, replay_with_track(reader, read_frames(clip.path))[1]


def harder(track: Track, random: np.random.Generator) -> Iterator[Track]:
    """As recorded; faster and at half the frame rate; and as the joints alone of another hand, from another angle."""
    yield track
    yield [(hand, seconds / 1.4) for hand, seconds in {round(seen[1] * 10): seen for seen in track}.values()]
    angles, build = random.normal(0, (0.2, 0.15, 0.1))[:, None], random.normal(0, 0.025, (21, 3))

    def other(hand: Hand) -> Hand:
        centre = palm_centre(hand.points)
        pose = viewed((hand.points - centre)[None], *angles)[0] + build * palm_size(hand.points)
        return Hand((pose + centre).astype(np.float32))

    pace = random.uniform(0.7, 1.6)
    yield [(hand and other(hand), seconds / pace) for hand, seconds in track]


def _readings(
    tracks: list[tuple[str, Track]], language: Language | None, weights: Weights
) -> list[tuple[str, Reading]]:
    """Each word that was read, with the label or the word of it that it is nearest to."""
    speller = _Recorder(Classifier(), language, weights)
    found = []
    for label, track in tqdm(tracks, "Reading", disable=None, leave=False):
        for speller.digits in (True, False) if label.isdigit() else (False,):
            for reading in speller.read(track):
                labels = label.replace(" ", ""), *label.split()
                found.append((min(labels, key=partial(Levenshtein.distance, reading.text)), reading))
    return found


class _Splitter(Speller):
    """Keeps apart what the classifier and the decoder each say of the letters of a word."""

    def read(self, label: str, track: Track) -> list[tuple[np.ndarray, int]]:
        """Both opinions and the right label, of each letter in a reading that has as many as were spelled."""
        review, opinions = self.decoder.reviewed, {}

        def reviewed(steps: list[Step]) -> list[Step]:
            views = []
            for classifier, favour in ((1.0, 0.0), (0.0, 1.0), (1.0, 1.0)):
                self.decoder.weights = replace(_UNFITTED, classifier=classifier, favour=favour)
                views.append(review(steps))
            for first, second, both in zip(*views, strict=True):
                opinions[both.letter_time] = np.array([first.emission, second.emission])[:, len(TOKENS) :]
            return views[-1]

        self._times: list[float] = []
        with patch.object(self.decoder, "reviewed", reviewed), patch.object(word, "PLAYINGS", ()):
            replay(self, track)
        labels, letters = self.classifier.labels, label.replace(" ", "")
        pairs = zip(self._times, letters, strict=True) if len(self._times) == len(letters) else ()
        return [
            (opinions[time], labels.index(letter)) for time, letter in pairs if time in opinions and letter in labels
        ]

    def _word_event(self, reading: Reading) -> Event:
        self._times += reading.source.times
        return super()._word_event(reading)


def trust_weights(tracks: list[tuple[str, Track]]) -> Weights:
    """The mix of the two opinions under which the right letters are likeliest."""
    splitter = _Splitter(Classifier(), Language(), _UNFITTED)
    rows = [row for label, track in tracks if not label.isdigit() for row in splitter.read(label, track)]
    opinions, right = np.array([row[0] for row in rows]).clip(-99), [row[1] for row in rows]
    fitted = minimize(lambda mix: -log_softmax(mix @ opinions)[range(len(right)), right].mean(), [1, 1], tol=1e-4).x
    return replace(_UNFITTED, classifier=float(fitted[0]), favour=float(fitted[1]))


def search_weights(weights: Weights, readings: list[tuple[str, Reading]]) -> Weights:
    """The weights under which the right readings are likeliest, of those that cost codes little."""
    english, code = Language(), Ciphered()
    tables, characters = [], 0
    for meant, reading in readings:
        # Where no hypothesis is right, the nearest may be far down for good reason, and would outweigh the rest.
        if meant.isalpha() and any("".join(each.shapes) == meant for each in reading.hypotheses):
            rows = [
                (
                    each.score,
                    len(each.shapes),
                    sum(a == b for a, b in zip(each.shapes, each.shapes[1:], strict=False)),
                    each.haste,
                    english.odds("".join(each.shapes), True),
                    code.odds("".join(each.shapes), True),
                    Levenshtein.distance(meant, "".join(each.shapes)),
                )
                for each in reading.hypotheses
            ]
            tables.append(np.array(rows))
            characters += len(meant)

    def surprise(bonuses: np.ndarray, language: float) -> float:
        total = float(bonuses @ bonuses) / 2  # Few readings are wrong, so each bonus is held to about a nat.
        for table, (column, share) in product(tables, ((4, 1 - CODE_SHARE), (5, CODE_SHARE))):
            scores = table[:, 0] + table[:, 1:4] @ bonuses + language * table[:, column]
            right = logsumexp(scores[table[:, -1] == table[:, -1].min()]) - logsumexp(scores)
            total -= share * np.logaddexp(right, np.log(HOPELESS))
        return total

    def code_error(bonuses: np.ndarray, language: float) -> float:
        best = (table[(table[:, 0] + table[:, 1:4] @ bonuses + language * table[:, 5]).argmax()] for table in tables)
        return sum(row[-1] for row in best) / characters

    fitted = minimize(lambda x: surprise(x[:-1], x[-1]), [0, 0, 0, 0.5], tol=1e-3).x
    bonuses = fitted[:-1]
    language = next(
        weight
        for weight in np.linspace(fitted[-1], 0, 21)
        if code_error(bonuses, weight) - code_error(bonuses, 0) <= MOST_COST_TO_CODES
    )
    letter, double, haste = minimize(surprise, bonuses, (language,), tol=1e-3).x.tolist()
    return replace(weights, language=float(language), letter=letter, double=double, haste=haste)


def calibrated(weights: Weights, read: Callable[[Language | None], list[tuple[str, Reading]]]) -> Weights:
    languages = (Language(), 1 - CODE_SHARE), (Ciphered(), CODE_SHARE), (None, LITERAL_SHARE)
    mix = [(*each, share) for language, share in languages for each in read(language)]
    evidence = np.array([reading.evidence for _, reading, _ in mix])
    right, shares = np.array([meant == reading.text for meant, reading, _ in mix]), np.array([row[2] for row in mix])
    fit = LogisticRegression().fit(evidence, right, shares)
    by_default = [not reading.evidence.literal for _, reading, _ in mix]
    confidence = (fit.predict_proba(evidence)[:, 1] * [reading.spelled for _, reading, _ in mix])[by_default]
    right, shares = right[by_default], shares[by_default]
    order = np.argsort(-confidence)
    precision = (right * shares)[order].cumsum() / shares[order].cumsum()
    threshold = confidence[order][np.flatnonzero(precision >= LEAST_PRECISION)[-1]]
    return replace(weights, evidence=(*fit.coef_[0].tolist(), float(fit.intercept_[0])), threshold=float(threshold))


def save(weights: Weights, clips: list[Recording], sources: Sources) -> None:
    content = io.BytesIO()
    np.savez(content, **asdict(weights))
    facts = {"values": asdict(weights), "clips": sorted(clip_key(clip.path) for clip in clips)}
    facts |= facts_of(NAME, sources, {clip.signer for clip in clips}) if clips else {}
    save_model(MODELS / NAME, content.getvalue(), [], VERSION, **facts)


def fit(recorded: list[tuple[str, Track]]) -> Weights:
    random = np.random.default_rng(0)
    tracks = [(label, variant) for label, track in recorded for variant in harder(track, random)]
    weights = trust_weights(tracks)
    weights = search_weights(weights, _readings(tracks, Language(), weights))
    return calibrated(weights, lambda language: _readings(tracks, language, weights))


def build(sources: Sources) -> None:
    clips = fitting_clips(sources.data)
    save(_UNFITTED, [], sources)  # A reader needs some to track the clips with, and those must not be the last ones.
    weights = fit(list(tracked(clips)))
    save(weights, clips, sources)
    click.echo(weights)
