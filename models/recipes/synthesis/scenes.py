"""Makes up what a hand might do while it is in view: words, and everything else, in any order."""

import json
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from handspell.evaluation.landmark_files import Take, takes
from handspell.labels import MOVING_LETTERS
from handspell.spelling.numerals import as_digits

from models.recipes.synthesis import gestures
from models.recipes.synthesis.acted_signs import ACTS, Actor
from models.recipes.synthesis.choreography import Choreography, Handshapes
from models.recipes.synthesis.number_signs import LIKE_OTHER_SIGNS, signs_of
from models.recipes.synthesis.spelling import PAUSE, WIPE_SIGN, Mark, Spelling

# The share of signers at each range of letters a second.
_PACES = {(0.3, 0.9): 0.13, (0.9, 2.2): 0.29, (2.2, 5.0): 0.4, (5.0, 10.0): 0.18}
_SILENT_SHARE, _NUMBER_SHARE = 0.24, 0.2
_IN_NUMBER_MODE = 0.55, 0.07  # of the scenes with numbers, and of the others
# The share of numbers in each range.
_NUMBERS = {(0, 10): 0.15, (10, 20): 0.2, (20, 30): 0.14, (30, 100): 0.17, (100, 10_000): 0.12, (10_000, 10**10): 0.11}


@dataclass(frozen=True)
class Material:
    """What scenes take from real life, besides handshapes."""

    words: Sequence[str] = ()
    durations: np.ndarray | None = None
    traced: dict[str, list[np.ndarray]] = field(default_factory=dict)
    letters: Sequence[Take] = ()
    signs: Sequence[Take] = ()
    talk: Sequence[Take] = ()

    @property
    def signers(self) -> set[str]:
        return {take.signer for take in (*self.letters, *self.signs, *self.talk)}


def material_in(data: Path, may_train_on: Callable[[str], bool]) -> Material:
    phrases = (data / "fluent/phrases.txt").read_text("utf-8") + 20 * (data / "fluent/sentences.txt").read_text("utf-8")
    durations = []
    for frames in json.loads((data / "fluent/frame-labels.json").read_bytes()).values():
        runs = [len(list(run)) for sign, run in groupby(frames) if sign != "?"][1:-1]
        durations += [run / statistics.median(runs) for run in runs]
    kinds: dict[str, list[Take]] = defaultdict(list)
    for take in (*takes(data), *takes(data, "talking")):
        if may_train_on(take.signer) and np.isfinite(take.points[:, 0, 0]).sum() > 8:
            kinds["talk" if take.fps > 0 else take.kind].append(take)
    steady = [take for take in kinds["letter"] if len(take.points) >= 20 and np.isfinite(take.points).mean() > 0.9]
    return Material(
        re.findall("[a-z]+", phrases.lower()),
        np.clip(durations, 0.4, 2.5),
        # A take may open on the end of the one before.
        {letter: [take.points[1:] for take in steady if take.text == letter] for letter in MOVING_LETTERS},
        [take for take in steady if take.text not in MOVING_LETTERS],
        kinds["sign"] + kinds["negative"],
        kinds["talk"],
    )


def _drawn[T](shares: dict[T, float], random: np.random.Generator) -> T:
    weights = np.array(list(shares.values()))
    return list(shares)[random.choice(len(weights), p=weights / weights.sum())]


class Scene:
    """`words` has each word's marks, and `holds` the spans in which a letter is held. `digits` is number mode."""

    def __init__(
        self, shapes: Handshapes, material: Material, random: np.random.Generator, traces: bool, rough: bool = False
    ) -> None:
        """Without `traces` there is no J, Z or number, as in another alphabet."""
        kind = random.random()
        self._numeric = traces and kind > 1 - _NUMBER_SHARE
        self.digits = traces and random.random() < _IN_NUMBER_MODE[not self._numeric]
        paces = (0.7, 4.5) if self._numeric else _drawn(_PACES, random)
        self.pace = float(np.exp(random.uniform(*np.log(paces))))
        fluent = shapes.fluent_signers and random.random() < (0.6 if self.pace > 2.2 else 0.15)
        self.moves = Choreography(shapes, random, str(random.choice(shapes.fluent_signers)) if fluent else None, rough)
        self.words: list[list[Mark]] = []
        self.holds: list[tuple[float, float]] = []
        self._material, self._random, self._traces = material, random, traces
        if kind < _SILENT_SHARE:
            self._without_spelling()
        else:
            self._with_spelling()

    def _without_spelling(self) -> None:
        moves, random = self.moves, self._random
        if random.random() < 0.75:
            moves.start_low()
        for _ in range(moves.one_of([1, 1, 1, 2, 3])):
            self._anything_else()
        if random.random() < 0.8:
            moves.fall()

    def _with_spelling(self) -> None:
        moves, random = self.moves, self._random
        spelling = Spelling(moves, self.pace, self._material.durations, self._material.traced)
        if random.random() < 0.65:
            moves.start_low()
            if random.random() < 0.15:
                moves.one_of([self._anything_else, lambda: gestures.rest(moves)])()
        for following in range(moves.one_of([0] * 7 + [1]), -1, -1):
            (self._number if self._numeric else self._word)(spelling)
            ending = random.random()
            if ending < 0.62 or (following and ending < 0.8):
                moves.fall(max(1 / self.pace, 1) ** random.random())
                if following or random.random() < 0.3:
                    self._stay_down()
            elif ending < 0.67 or following:  # relaxed, but still up
                slack = moves.upright("5").shaped_towards(moves.form("c"), random.uniform(0.2, 0.6))
                gestures.rest(moves, slack.moved(0, random.uniform(0.6, 1.8), 0, *random.normal((-50, 50, 20), 25)))
                moves.wait(0.5 + 0.5 / self.pace)
            elif ending < 0.7 and self.pace > 1:
                self._anything_else()
        self.holds += spelling.holds

    def _word(self, spelling: Spelling) -> None:
        moves, random, before = self.moves, self._random, len(spelling.marks)
        text = self._text()
        if len(text) == 1 and self._material.letters and self._traces and not self.digits and random.random() < 0.3:
            take = moves.one_of(list(self._material.letters))
            later, start = take.points[len(take.points) // 3 :], moves.now + 0.5 * bool(moves.keys)
            moves.replay(later, len(later) / random.uniform(0.8, 2.5), 0.5)
            self.words.append([Mark(take.text, start, moves.now)])
            self.holds.append((start, moves.now))
            return
        long_hold = random.uniform(0.5, 7) * (random.random() < (0.06 if self.pace > 0.9 else 0.2))
        spelling.spell(text, long_hold + random.uniform(0.3, 2) * (len(text) == 1 and text not in MOVING_LETTERS))
        if not self.digits or all(as_digits(tuple(text))):
            self.words.append(spelling.marks[before:])

    def _number(self, spelling: Spelling) -> None:
        random, before = self._random, len(spelling.marks)
        if random.random() < 0.11:
            number = str(random.integers(1, 10)) + self.moves.one_of(["00", "00", "00", "000"])
        else:
            number = str(int(np.exp(random.uniform(*np.log(np.add(_drawn(_NUMBERS, random), 1e3))))) - 1000)
            if len(number) > 2:  # Zeros lead in dates and codes, and repeats are the hard part.
                length = random.integers(5, 11) if len(number) > 4 else len(number)
                runs = (str(digit) * (1 + random.binomial(2, 0.07)) for digit in random.integers(10, size=length))
                number = "".join(runs)[:length]
            elif random.random() < 0.08:
                number = self.moves.one_of(["0", number[-1]]) + number[-1]
        signs = signs_of(number, random)
        if len(number) > 4 and len(signs) == len(number) and random.random() < 0.3:
            signs.insert(3, PAUSE)
        elif (code := random.random()) < 0.08 and not self.digits:
            signs += self.moves.one_of(["mg", "ml", "th", self.moves.one_of("abcdefgh")])
        elif code > 0.95:  # In number mode too, so that a code's digits do not pass for the whole of it.
            signs.insert(self.moves.one_of([0, 0, len(signs)]), self.moves.one_of("abcdeghkr"))
        spelling.spell(signs, random.uniform(0.1, 1) * (len(signs) == 1), numeric=True)
        if self.digits or signs[0] not in LIKE_OTHER_SIGNS or len(signs) > 1 or random.random() < 0.6:
            self.words.append(spelling.marks[before:])

    def _text(self) -> str:
        random, kind = self._random, self._random.random()
        longest = int(3 + 2.3 * min(self.pace, 4))
        length = 1 if random.random() < 0.1 else int(random.integers(2, longest + 1))
        if kind < 0.4 and self._material.words and length > 1:
            text = self.moves.one_of(self._material.words)[:longest]
        else:
            signs = ascii_lowercase + "aeeinoorstmpjjzz" + "134578" * (kind > 0.94)
            text = "".join(sign * (1 + (random.random() < 0.07)) for sign in random.choice(list(signs), length))
        if len(text) > 1 and random.random() < 0.05:
            place = random.integers(1, len(text) + 1)
            text = text[:place] + WIPE_SIGN + text[place:]
        if len(text) > 4 and self.pace > 1.2 and random.random() < 0.1:
            place = random.integers(2, len(text) - 1)
            text = text[:place] + PAUSE * (text[place] != text[place - 1]) + text[place:]
        return self._text() if not self._traces and set(text) & set(MOVING_LETTERS) else text

    def _stay_down(self) -> None:
        """Out of view for a moment, at rest, or left for the other hand."""
        moves, random = self.moves, self._random
        way = random.random()
        if way < 0.25:
            moves.vanish(random.uniform(0.1, 0.4))
        if way < 0.5:
            other = moves.form(moves.one_of(["none", "none", *"sacb5"]))
            place = moves.keys[-1].place + random.normal(0, (3, 0.7, 0.15)) * (way < 0.35)
            moves.go(other.moved(*place, *random.normal((-60, 50, 70), 40)), 0.03 if way < 0.35 else 0.4)
        gestures.rest(moves, moves.keys[-1])

    def _anything_else(self) -> None:
        moves, random, material = self.moves, self._random, self._material
        kind = random.random()
        if kind < 0.24 and material.talk:
            take = moves.one_of(material.talk)
            points = take.hands[random.integers(len(take.hands)) :, random.integers(2)][: random.integers(45, 240)]
            if np.isfinite(points[:, 0, 0]).sum() > 8:
                moves.replay(points, take.fps * random.uniform(0.7, 1.3), 0.5)
                return
        lead = random.uniform(0.3, 0.6)
        if 0.24 < kind < 0.4 and material.signs:
            moves.replay(moves.one_of(material.signs).points[1:], random.uniform(9, 30), lead)
        elif 0.4 < kind < 0.5:
            times, points = Actor(moves.shapes, random).act(moves.one_of([*ACTS, *["no"] * 3])).without_gaps()
            moves.replay(points, len(times) / max(np.ptp(times), 0.3) * random.uniform(0.5, 1.1), lead)
        else:
            moves.one_of([gestures.sign] * 8 + [gestures.gesture] * 2 + [gestures.rest])(moves)
