"""Turns a photo, or a clip of one held shape, into hands to train on. Each file is processed once."""

import hashlib
import io
from pathlib import Path

import numpy as np

from handspell.media.photos import load_photo
from handspell.media.videos import open_video
from handspell.state import write_atomically
from handspell.training.augment import varied_view
from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE
from handspell.vision.model import MODELS, read_model
from handspell.vision.still import find_hand
from handspell.vision.tracker import Tracker

_CACHE_FORMAT = 2
_FRAMES_A_CLIP = 10


class Sightings:
    def __init__(self, cache: Path) -> None:
        self._finder = HandFinder()
        self._cache = cache / f"{_CACHE_FORMAT}-{read_model(MODELS / 'landmarks.tflite').manifest['sha256'][:12]}"
        self._cache.mkdir(parents=True, exist_ok=True)
        self.processed = 0

    def of(self, path: Path, variants: int) -> list[Hand]:
        """The hand as found, then varied, for the photo or each chosen frame. Empty if there is none."""
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:24]
        entry = self._cache / f"{digest}-{variants}.npz"
        if not entry.exists():
            hands = self._extract(path, variants, np.random.default_rng(int(digest, 16)))
            self.processed += 1
            content = io.BytesIO()
            appearance = np.array([hand.appearance for hand in hands], np.float16)
            np.savez(content, points=np.array([hand.points for hand in hands]), appearance=appearance)
            write_atomically(entry, content.getvalue())
        with np.load(entry) as saved:
            return [Hand(points, 1.0, look) for points, look in zip(saved["points"], saved["appearance"], strict=True)]

    def _extract(self, path: Path, variants: int, random: np.random.Generator) -> list[Hand]:
        if video := open_video(path):
            tracker = Tracker(self._finder)
            seen: list[tuple[float, Hand]] = []
            for rgb, seconds in video.frames:
                if hand := tracker.update(rgb, seconds):
                    seen.append((seconds, hand))
            chosen = _held_frames(seen)
            again = open_video(path)
            assert again is not None
            pictures = [(rgb, chosen[seconds]) for rgb, seconds in again.frames if seconds in chosen]
        else:
            rgb = load_photo(path)
            pictures = [(rgb, hand) for hand in find_hand(rgb, self._finder)[:1]]
        hands = []
        for rgb, hand in pictures:
            views = (varied_view(rgb, hand, n % 2 == 0, random) for n in range(variants))
            varied = (self._finder.landmarker.locate(*view) for view in views)
            hands += [hand, *(other for other in varied if other.presence > MIN_PRESENCE)]
        return hands


def _held_frames(seen: list[tuple[float, Hand]]) -> dict[float, Hand]:
    """Frames near the clip's median pose, which leaves out the hand rising and falling."""
    if not seen:
        return {}
    poses = np.array([hand.points[:, :2] for _, hand in seen])
    distances = np.abs(poses - np.median(poses, 0)).mean((1, 2))
    held = np.flatnonzero(distances <= np.quantile(distances, 0.6))
    return dict(seen[index] for index in held[np.linspace(0, len(held) - 1, _FRAMES_A_CLIP).astype(int)])
