"""Learns a person's forms and habits from whole words, and keeps only what makes none of their earlier takes worse."""

import contextlib
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from handspell.clips.keyframes import frames_like
from handspell.labels import clean_label
from handspell.profiles import store
from handspell.profiles.distance import Lookalikes
from handspell.profiles.profile import MAX_WORDS, LetterTake, Profile
from handspell.profiles.words import MAX_FRAMES_A_FORM, Form, WordTake
from handspell.revisions import StaleError
from handspell.spelling.alignment import Alignment, Made
from handspell.spelling.classifier import Classifier
from handspell.spelling.language import Language
from handspell.spelling.weights import shipped_weights
from handspell.spelling.wording import Wording
from handspell.teaching.labels import shown
from handspell.teaching.rehearsal import Rehearsal, Take

# The signer may have spelled the wrong letter and meant the right one, so this is stricter than a lesson's check.
_SAME_AS_ANOTHER = 1.0
_TRIES_TO_SAVE = 3


def as_spelled(text: str, labels: Sequence[str] = ()) -> str:
    """Nobody spells the space or the hyphen in a name, unless their alphabet has a letter for it."""
    return "".join(x for x in clean_label(text) if x in labels or unicodedata.category(x)[0] in "LNM")


@dataclass
class Learned:
    profile: Profile
    words: list[WordTake] = field(default_factory=list)  # as they were added to it
    left_out: dict[WordTake, str] = field(default_factory=dict)  # and why


class WordTeacher:
    """It has a classifier of its own, so any one thread may use it."""

    def __init__(self, model: Path | None = None, language: Language | None = None) -> None:
        self.base, self._language = Classifier(model), language
        self._wording = Wording(language, self.base.asl, shipped_weights())

    def teach(self, name: str, takes: Sequence[WordTake]) -> Learned:
        """Learns and saves. That takes seconds, in which the profile is not locked, so a change means another go."""
        for _ in range(_TRIES_TO_SAVE - 1):
            with contextlib.suppress(StaleError):
                return self._teach_once(name, takes)
        return self._teach_once(name, takes)

    def learn(self, profile: Profile, takes: Sequence[WordTake]) -> Learned:
        before, left_out = self.rehearsal(profile), dict[WordTake, str]()
        aligned = {take: before.aligned(take) for take in takes}
        for take in takes:
            if not aligned[take].fits:
                left_out[take] = f"it does not look like {take.text!r}"
                del aligned[take]
        words = {take: replace(take, forms=forms_in(take, alignment)) for take, alignment in aligned.items()}
        left_out |= _slips(profile, aligned)
        words = {take: word for take, word in words.items() if take not in left_out}
        earlier: list[Take] = [*profile.words, *profile.letters]
        spoiled: list[Take] = []
        needed: set[Take] = set()  # Without their own forms, these would be misread again.
        blamed = 1  # Twice as many in each round, so that there are few rounds.
        while words:
            habits = profile.habits.updated([aligned[take] for take in words], self._wording)
            for tried in dict.fromkeys([habits, replace(profile.habits, pace=habits.pace)]):
                kept = [replace(word, habits=tried) for word in words.values()]
                taught = profile.with_words(kept, needed)
                after = self.rehearsal(taught) if earlier else before
                if not (spoiled := after.spoiled(spoiled, before) or after.spoiled(earlier, before)):
                    return Learned(taught, kept, left_out)
            if dropped := {*spoiled} - {*taught.words, *taught.letters} - needed:
                needed |= dropped
                continue
            for take in _likeliest_culprits(words, spoiled)[:blamed]:
                left_out[take] = f"it would make your earlier {_name(spoiled[0])} worse"
                del words[take]
            blamed *= 2
        return Learned(profile, [], left_out)

    def rehearsal(self, profile: Profile) -> Rehearsal:
        return Rehearsal(profile, self.base, self._language)

    def word_spoiled_by(self, takes: Sequence[LetterTake], profile: Profile, most: int = MAX_WORDS) -> str | None:
        """One that these posed letters would make worse, of the `most` newest words in which they change a shape."""
        if not profile.words:
            return None
        before, after = self.rehearsal(profile), self.rehearsal(profile.with_letters(takes))
        changed = [word for word in profile.words if before.shapes_in(word) != after.shapes_in(word)]
        return next((word.text for word in changed[-most:] if after.spoiled([word], before)), None)

    def _teach_once(self, name: str, takes: Sequence[WordTake]) -> Learned:
        seen = store.revision_of(name)
        learned = self.learn(store.load_or_new(name), takes)
        if learned.words:
            store.update(name, lambda _: learned.profile, seen)
        return learned


def _likeliest_culprits(words: dict[WordTake, WordTake], spoiled: Sequence[Take]) -> list[WordTake]:
    """First those with a letter that looks like another letter in the spoiled takes."""
    harmed = Lookalikes([letter for take in spoiled for letter in _letters_of(take)])

    def distance(take: WordTake) -> float:
        return min((harmed.nearest(letter)[0] for letter in _letters_of(words[take])), default=math.inf)

    return sorted(words, key=distance)


def _letter(take: WordTake, form: Form) -> LetterTake:
    return LetterTake(form.label, take.points[list(form.frames)])


def _letters_of(take: Take) -> list[LetterTake]:
    return [_letter(take, form) for form in take.forms] if isinstance(take, WordTake) else [take]


def _form(take: WordTake, made: Made) -> Form:
    assert made.shape
    seen = np.flatnonzero(take.seen)
    chosen = frames_like(take.times[seen], take.points[seen], made.time, MAX_FRAMES_A_FORM)
    return Form(made.shape, tuple(seen[chosen].tolist()))


def forms_in(take: WordTake, alignment: Alignment) -> tuple[Form, ...]:
    return tuple(_form(take, made) for made in alignment.shapes)


def _slips(profile: Profile, aligned: dict[WordTake, Alignment]) -> dict[WordTake, str]:
    """The takes in which an odd form is simply how this person makes another letter."""
    made = [(take, each) for take, alignment in aligned.items() for each in alignment.shapes]
    if not (odd := [(take, _letter(take, _form(take, each))) for take, each in made if each.is_unlike]):
        return {}
    known = [take for take in profile.letters if not take.correction]
    known += [letter for word in profile.words for letter in _letters_of(word)]
    known += [_letter(take, _form(take, each)) for take, each in made if not each.is_unlike]
    lookalikes = Lookalikes(known)
    found = ((take, shape, lookalikes.of(shape, _SAME_AS_ANOTHER)) for take, shape in odd)
    return {take: f"its {shown(x.label)} cannot be told from your {shown(other)}" for take, x, other in found if other}


def _name(take: Take) -> str:
    return repr(take.text) if isinstance(take, WordTake) else shown(take.label)
