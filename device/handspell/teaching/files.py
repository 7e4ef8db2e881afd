"""Learns from DIR/<label>/<photos or clips>. It trusts each folder's name, and never asks."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import numpy as np
from tqdm import tqdm

from handspell.clips.keyframes import longest_hold, spread
from handspell.clips.replay import tracked_hands
from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.media import MediaError
from handspell.media.finding import Input, find_inputs
from handspell.media.photos import load_photo
from handspell.media.videos import Video, open_video
from handspell.photo import PhotoReader
from handspell.profiles.classifier import is_moving, opinion, personalised
from handspell.profiles.distance import Lookalikes, shape_of
from handspell.profiles.profile import MAX_TAKES_A_LABEL, LetterTake, Profile
from handspell.signs.personal import check_take
from handspell.signs.recording import SignRecorder
from handspell.signs.sign import COMMANDS, MAX_TAKES, Sign, SignError, SignTake
from handspell.symbols import SYMBOLS
from handspell.teaching.labels import MOVING, advice, letter_called, shown
from handspell.teaching.words import WordTeacher
from handspell.vision.hand import Hand
from handspell.vision.tracker import Tracker

MAX_CLIP_SECONDS = 120
# A folder called "at" or "Dot" holds a phrase.
_COMMAND_NAMES = {"del": "delete"} | {f"symbol-{name}" if name in SYMBOLS else name: name for name in COMMANDS}


@dataclass
class FolderResult:
    letters: list[LetterTake] = field(default_factory=list)
    signs: list[Sign] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what was left out, and why
    errors: list[str] = field(default_factory=list)  # files that could not be read
    advice: dict[str, str] = field(default_factory=dict)  # by letter

    def added_to(self, profile: Profile) -> Profile:
        for sign in self.signs:
            profile = profile.with_sign(sign)
        return profile.with_letters(self.letters)


def check_length(path: str, video: Video) -> None:
    if video.seconds > MAX_CLIP_SECONDS:
        raise MediaError(path, f"a clip to learn from can last at most {MAX_CLIP_SECONDS} seconds")


def learn_folder(folder: Path, known: Profile, model: Path | None = None) -> FolderResult:
    reader = _FolderReader(model)
    letters, phrases = reader.sort(folder)
    taken = {}
    with tqdm(desc="Learning", total=len(letters) + len(phrases), disable=None, leave=False) as bar:
        for label, sources in letters.items():
            for source in reader.some(shown(label), sources, MAX_TAKES_A_LABEL):
                if (points := reader.attempt(source, reader.still_shape)) is not None:
                    taken[LetterTake(label, points)] = source.path
            bar.update()
        reader.keep_distinct(taken, known)
        reader.keep_harmless(known)
        for phrase, sources in phrases.items():
            reader.learn_sign(phrase, sources, reader.result.added_to(known))
            bar.update()
    return reader.result


class _FolderReader:
    def __init__(self, model: Path | None) -> None:
        self.result = FolderResult()
        self._photos = PhotoReader(model)
        self._finder = self._photos.scout  # for videos: the networks that will later read this person
        self._shapes = self._photos.classifier.labels

    def sort(self, folder: Path) -> tuple[dict[str, list[Input]], dict[str, list[Input]]]:
        """The files of each letter, and of each phrase. Folders that differ only in letter case are one."""
        letters, phrases, spellings = defaultdict(list), defaultdict(list), dict[str, str]()
        for source in find_inputs([str(folder)]):
            parts = source.in_folder.parts if source.in_folder else ()
            if source.problem:
                self.result.errors.append(str(source.problem))
            elif len(parts) < 2 or (len(parts) > 2 and not letter_called(unquote(parts[0]), self._shapes)):
                self.result.notes += [] if source.incidental else [f"{source.path}: not in a label's folder"]
            elif label := letter_called(name := unquote(parts[0]), self._shapes):
                letters[label].append(source)
            else:
                phrases[spellings.setdefault(clean_label(name), name.strip())].append(source)
        for label in [label for label in letters if is_moving(label, self._photos.classifier)]:
            self.result.notes.append(f"{shown(label)} {MOVING}")
            del letters[label]
        return letters, phrases

    def some(self, name: str, sources: list[Input], most: int) -> list[Input]:
        named = [source for source in sources if not source.incidental]
        if len(named) > most:
            self.result.notes.append(f"{name}: all but {most} of its {len(named)} files, which are enough")
        sources = named if len(sources) > most else sources
        return [sources[index] for index in spread(list(range(len(sources))), most)]

    def attempt[T](self, source: Input, read: Callable[[str, Video | None], T | None]) -> T | None:
        try:
            video = open_video(source.path)
            if video:
                check_length(source.path, video)
            if (result := read(source.path, video)) is None:
                self.result.notes.append(f"{source.path}: no hand was seen")
            return result
        except MediaError as error:
            (self.result.notes if source.incidental else self.result.errors).append(str(error))
        except SignError as error:
            self.result.notes.append(f"{source.path}: {error}")
        return None

    def still_shape(self, path: str, video: Video | None) -> np.ndarray | None:
        if video:
            # Without the appearance, which is most of a hand's memory.
            seen = [(Hand(hand.points), t) for hand, t in tracked_hands(Tracker(self._finder), video.frames)]
            hands = [seen[index][0] for index in longest_hold(seen)[0]]
        else:
            hands = self._photos.look(load_photo(path))
        return np.array([hand.points for hand in hands]) if hands else None

    def learn_sign(self, phrase: str, sources: list[Input], known: Profile) -> None:
        """A sign that is a held letter, or another sign, would take that one's place."""
        command = _COMMAND_NAMES.get(clean_label(phrase))
        classifier = personalised(self._photos.classifier, known.letters, known.words)

        def checked_take(path: str, video: Video | None) -> SignTake:
            take = self._sign_take(path, video)
            check_take(take, classifier, others=others)
            return take

        try:
            others = known.other_signs(command or phrase, bool(command))
            takes = [self.attempt(source, checked_take) for source in self.some(phrase, sources, MAX_TAKES)]
            if any(takes):
                self.result.signs.append(Sign(command or phrase, tuple(filter(None, takes)), bool(command)))
        except HandspellError as error:
            self.result.errors.append(f"{phrase}: {error}")

    def _sign_take(self, path: str, video: Video | None) -> SignTake:
        """A photo is a sign held still for a second."""
        if video:
            return SignRecorder(self._finder).record(video.frames)
        rgb = load_photo(path)
        return SignRecorder(self._photos.finder).record((rgb, step / 15) for step in range(15))

    def keep_distinct(self, taken: dict[LetterTake, str], known: Profile) -> None:
        """Of two letters' takes that are the same shape, the base model says which is the stray."""
        profile = known.with_letters(taken)
        lookalikes, taught = Lookalikes(profile.letters), profile.labels
        for take, path in taken.items():
            if other := lookalikes.of(take):
                chances = dict(zip(self._shapes, opinion(self._photos.classifier, take.points), strict=True))
                if chances.get(other, 0) > chances.get(shape_of(take), 0):
                    self.result.notes.append(f"{path}: it cannot be told from your {shown(other)}")
                    continue
            self.result.letters.append(take)
            if hint := advice(take, self._photos.classifier, taught):
                self.result.advice[take.label] = hint

    def keep_harmless(self, known: Profile) -> None:
        """A posed letter is not how it is made in a word, and may spoil one."""
        if not known.words:
            return
        teacher, takes, kept = WordTeacher(self._photos.classifier.path), self.result.letters, list[LetterTake]()
        if not teacher.word_spoiled_by(takes, known):
            return
        for label in dict.fromkeys(take.label for take in takes):
            own = [take for take in takes if take.label == label]
            if word := teacher.word_spoiled_by([*kept, *own], known):
                self.result.notes.append(f"{shown(label)}: it would make your earlier {word!r} worse")
                self.result.advice.pop(label, None)
            else:
                kept += own
        self.result.letters = kept
