"""Turns a photo, or a clip of one held shape, into hands to train on. Each file is processed once."""

import hashlib
import io
from pathlib import Path

import numpy as np

from handspell.clips.keyframes import near_median
from handspell.clips.replay import tracked_hands
from handspell.media.photos import load_photo
from handspell.media.videos import open_video, read_frames
from handspell.state import write_atomically
from handspell.training.augment import varied_view
from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.landmarks import FULL, LIVE, MIN_PRESENCE, Landmarker, landmark_network
from handspell.vision.model import MODELS, read_model
from handspell.vision.palms import FULL_PALM, PalmDetector, palm_network
from handspell.vision.still import find_hand
from handspell.vision.tracker import Tracker

_CACHE_FORMAT = 2
_FRAMES_A_CLIP = 10


class LandmarkCache:
    """Through both landmark networks, since one classifier serves both."""

    def __init__(self, cache: Path) -> None:
        self._finders: dict[Path, HandFinder] = {}
        detector = PalmDetector(palm_network(FULL_PALM))
        for name in (FULL, LIVE):
            folder = cache / f"{_CACHE_FORMAT}-{read_model(MODELS / name).manifest['sha256'][:12]}"
            folder.mkdir(parents=True, exist_ok=True)
            self._finders[folder] = HandFinder(detector, Landmarker(landmark_network(name)))
        self.processed = 0

    def of(self, path: Path, variants: int) -> list[Hand]:
        """For each network, the hand as found and then varied, in the photo or each chosen frame. May be empty."""
        name = f"{hashlib.sha256(path.read_bytes()).hexdigest()[:24]}-{variants}.npz"
        self.processed += not all((folder / name).exists() for folder in self._finders)
        hands = []
        for folder, finder in self._finders.items():
            if not (folder / name).exists():
                random = np.random.default_rng(list((folder.name + name).encode()))
                _save(_extract(path, finder, variants, random), folder / name)
            with np.load(folder / name) as saved:
                hands += [Hand(at, 1.0, look) for at, look in zip(saved["points"], saved["appearance"], strict=True)]
        return hands


def _save(hands: list[Hand], path: Path) -> None:
    content = io.BytesIO()
    appearance = np.array([hand.appearance for hand in hands], np.float16)
    np.savez(content, points=np.array([hand.points for hand in hands]), appearance=appearance)
    write_atomically(path, content.getvalue())


def _extract(path: Path, finder: HandFinder, variants: int, random: np.random.Generator) -> list[Hand]:
    if video := open_video(path):
        seen = list(tracked_hands(Tracker(finder), video.frames))
        chosen = {seen[index][1]: seen[index][0] for index in near_median(seen, _FRAMES_A_CLIP)} if seen else {}
        pictures = [(rgb, chosen[seconds]) for rgb, seconds in read_frames(path) if seconds in chosen]
    else:
        rgb = load_photo(path)
        pictures = [(rgb, hand) for hand in find_hand(rgb, finder)[:1]]
    hands = []
    for rgb, hand in pictures:
        varied = (finder.landmarker.locate(*varied_view(rgb, hand, n % 2 == 0, random)) for n in range(variants))
        hands += [hand, *(other for other in varied if other.presence > MIN_PRESENCE)]
    return hands
