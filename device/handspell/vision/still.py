"""Finds the signing hand in one picture, trying harder only while no look is convincing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from handspell.vision.finder import HandFinder, presence_needed, prominence, views_of
from handspell.vision.hand import Hand
from handspell.vision.landmarks import FULL, Landmarker, landmark_network
from handspell.vision.palms import FULL_PALM, PalmDetector, View, palm_network
from handspell.vision.region import GOOD_FIT, Region

_CONVINCING, _CONVINCING_TWICE = 0.92, 0.8  # the quality of a hand that one view finds, or two
_HOPELESS_PRESENCE = 0.1
_PRESENCE_WITHOUT_PALM = 0.9
_SCOUT_DOUBT = 0.3  # how much less presence than is needed earns a proper look
_DISAGREEMENT_COST = 5.0
_PROMINENCE_WORTH = 0.3

type _Guess = tuple[Region, float]  # where a hand may be, and the presence that it then needs


@dataclass(frozen=True)
class _Candidate:
    """The landmark network sees a hand in a knuckle or a chin too, but seldom the same hand in their mirror image."""

    hand: Hand
    mirrored: Hand
    disagreement: float  # mean distance between their joints, in crop sizes

    @property
    def presence(self) -> float:
        return (self.hand.presence + self.mirrored.presence) / 2

    @property
    def quality(self) -> float:
        return self.presence - _DISAGREEMENT_COST * self.disagreement


def photo_finder() -> HandFinder:
    """A photo has no frames around it to outvote a mistake, and is in no hurry."""
    return HandFinder(PalmDetector(palm_network(FULL_PALM)), Landmarker(landmark_network(FULL)))


def find_hand(rgb: np.ndarray, finder: HandFinder, scout: HandFinder | None = None) -> list[Hand]:
    """The hand, and the hand in a mirror, whose mistakes differ and partly cancel. Empty if there is none.

    `scout` has cheaper networks, to take the first look and to fit the crops with.
    """

    def rank(candidate: _Candidate) -> float:
        return candidate.quality + _PROMINENCE_WORTH * prominence(candidate.hand.region) / max(rgb.shape[:2])

    flipped = cv2.flip(rgb, 1)
    candidates: list[_Candidate] = []
    best = None
    for guesses in _rounds_of_guesses(rgb, finder, scout):
        convincing = _CONVINCING
        for region, needed in guesses:
            glimpse = _glimpse(rgb, region, (scout or finder).landmarker)
            if glimpse.presence < needed - _SCOUT_DOUBT:
                continue
            if best and best.quality > _CONVINCING_TWICE and glimpse.region.misfit(best.hand.region) < GOOD_FIT:
                convincing = _CONVINCING_TWICE
            elif (candidate := _examine(rgb, flipped, glimpse.region, finder.landmarker)).presence > needed:
                candidates.append(candidate)
        best = max(candidates, key=rank, default=None)
        if best and best.quality > convincing and not _may_be_resting(best.hand, rgb):
            break
    return [best.hand, best.mirrored] if best else []


def _rounds_of_guesses(rgb: np.ndarray, finder: HandFinder, scout: HandFinder | None) -> Iterator[list[_Guess]]:
    def palms(view: View, finder: HandFinder = finder) -> list[_Guess]:
        return [(palm.region, presence_needed(palm)) for palm in finder.detector.detect(rgb, view)]

    views = views_of(rgb)
    if scout:
        yield palms(views[0], scout)
    yield from map(palms, views[:4])
    filled = replace(views[0].region, size=1.3 * min(rgb.shape[:2]))
    yield [(replace(filled, angle=angle), _PRESENCE_WITHOUT_PALM) for angle in (0, np.pi / 2, -np.pi / 2)]
    yield from map(palms, views[4:])


def _may_be_resting(hand: Hand, rgb: np.ndarray) -> bool:
    """A hanging hand that fills the picture is a P or a Q."""
    return hand.hangs and hand.region.size < 0.7 * min(rgb.shape[:2])


def _glimpse(rgb: np.ndarray, guess: Region, landmarker: Landmarker) -> Hand:
    hand = landmarker.locate(rgb, guess)
    settled = hand.presence < _HOPELESS_PRESENCE or guess.misfit(hand.region) < GOOD_FIT
    return hand if settled else landmarker.locate(rgb, hand.region)


def _examine(rgb: np.ndarray, flipped: np.ndarray, crop: Region, landmarker: Landmarker) -> _Candidate:
    hand, right = landmarker.locate(rgb, crop), rgb.shape[1] - 1
    mirrored = landmarker.locate(flipped, replace(crop, x=right - crop.x, angle=-crop.angle))
    back = mirrored.points[:, :2] * (-1, 1) + (right, 0)
    disagreement = np.linalg.norm(back - hand.points[:, :2], axis=1).mean() / hand.region.size
    return _Candidate(hand, mirrored, float(disagreement))
