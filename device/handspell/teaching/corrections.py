"""Turns a corrected word into takes, from the joints of the last few words. They are held in memory only."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from handspell.clips.keyframes import spread
from handspell.events import Word
from handspell.labels import MOVING_LETTERS, clean_label
from handspell.profiles.distance import Lookalikes
from handspell.profiles.profile import LetterTake, Profile
from handspell.spelling.classifier import DIGIT_SHAPES

WORDS_KEPT = 100
_FRAMES_KEPT = 3600
_FRAMES_A_LETTER = 4
# The signer may have spelled the wrong letter and meant the right one, so this is stricter than a lesson's check.
_SAME_AS_ANOTHER = 1.0


class RecentWords:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, np.ndarray]] = deque(maxlen=_FRAMES_KEPT)
        self._words: dict[int, list[tuple[str, np.ndarray]]] = {}

    def see(self, seconds: float, points: np.ndarray) -> None:
        if self._frames and seconds < self._frames[-1][0]:
            self._frames.clear()
        self._frames.append((seconds, points))

    def add(self, word: Word) -> None:
        times = np.array([seconds for seconds, _ in self._frames])
        self._words[word.id] = []
        for letter in word.letters:
            chosen = spread(list(range(*times.searchsorted([letter.start, letter.end]))), _FRAMES_A_LETTER)
            self._words[word.id].append((letter.text, np.array([self._frames[index][1] for index in chosen])))
        if len(self._words) > WORDS_KEPT:
            del self._words[next(iter(self._words))]

    def clear(self) -> None:
        self._frames.clear()
        self._words.clear()

    def takes(self, word_id: int, corrected: str, profile: Profile, shapes: Sequence[str]) -> list[LetterTake]:
        """Only letters that were swapped one for one. Another word altogether says nothing about these frames."""
        from rapidfuzz.distance import Levenshtein  # Most runs of the service correct nothing.

        letters = self._words.get(word_id, [])
        read, meant = [text for text, _ in letters], list(clean_label(corrected).replace(" ", ""))
        if Levenshtein.distance(read, meant) > max(1, (len(read) + 1) // 2):
            return []
        blocks = Levenshtein.opcodes(read, meant).as_list()
        # Whoever puts the accent on "jose" has still spelled an E.
        known, takes = {*shapes, *DIGIT_SHAPES, *profile.labels}, []
        for number, (kind, first, last, start, end) in enumerate(blocks):
            # Beside a missed or an extra letter, there is no telling which hold was which.
            beside = {block[0] for block in blocks[max(number - 1, 0) : number + 2]}
            if kind == "replace" and not beside & {"insert", "delete"}:
                for (was, points), label in zip(letters[first:last], meant[start:end], strict=True):
                    if len(points) and label in known and _is_new_shape(was, label):
                        takes.append(LetterTake(label, points))
        lookalikes = Lookalikes([take for take in profile.letters if not take.correction] if takes else [])
        return [take for take in takes if not lookalikes.of(take, _SAME_AS_ANOTHER)]


def _is_new_shape(was: str, label: str) -> bool:
    """An I for a J is a matter of movement, and an O for a 0 of context."""
    return not {was, label} & set(MOVING_LETTERS) and DIGIT_SHAPES.get(was, was) != DIGIT_SHAPES.get(label, label)
