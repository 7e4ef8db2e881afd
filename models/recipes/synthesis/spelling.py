"""Acts out fingerspelling: one signer's pace and habits, with what was spelled when."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from handspell.spelling.features import lengths

from models.recipes.synthesis.choreography import Choreography, Key, rotation, rotation_vector
from models.recipes.synthesis.number_signs import ALONE, is_number_sign, strokes_of

WIPE_SIGN = "<"
PAUSE = " "  # between the parts of a name or phrase, too brief to end a word
_TURNED_LETTERS = "ghpq"
_FINGERS_OVER_THUMB = {"t": 1, "n": 2, "m": 3}
_LITTLE_FINGER_UP, _THUMB_OUT = "iyj", "ly"
_WAYS_TO_DOUBLE = ("slide", "glide", "bounce", "reform")


@dataclass(frozen=True)
class Mark:
    """A letter, "again" or a wipe, which can be told from `start` on, and is over at `end`."""

    sign: str
    start: float
    end: float
    named: bool = False  # by the decoder itself, if it has a token of this name


class Spelling:
    def __init__(
        self,
        moves: Choreography,
        letters_per_second: float,
        durations: np.ndarray | None = None,
        traced: dict[str, list[np.ndarray]] | None = None,
    ) -> None:
        """`durations` are real letters' lengths against their word's usual one, and `traced` real takes of J and Z."""
        self.moves, self.period = moves, 1 / letters_per_second
        self.marks: list[Mark] = []
        self.holds: list[tuple[float, float]] = []
        self._durations, self._traced = durations, traced or {}
        self._random = random = moves.random
        self._fluent = self.period < 0.5
        self._change = min(
            self.period * random.uniform(0.35, 0.7 if self.period > 0.2 else 0.9),
            random.uniform(0.1, 0.3) + 0.15 * self.period,
        )
        self._steadiness = random.uniform(0, 1) * (1 if self._fluent else random.random())
        self._liveliness = min(random.lognormal(-2.7, 0.9), 0.45)  # how far the hand strays for each letter, in palms
        self._bounce = moves.one_of([0, 0, 1, 1.5]) * self._liveliness
        self._drift = np.array([random.normal(-0.03, 0.06), random.normal(0, 0.03), 0])
        self._unevenness = random.uniform(0.3, 1) if self._fluent else random.uniform(0.15, 0.65)
        self._anticipation = random.uniform(0, 0.3) * self._fluent
        self._ways = random.dirichlet([0.8, 0.8, 0.5, 0.5] if self._fluent else [0.8, 0.05, 0.7, 0.7])
        self._wandering = moves.one_of([0, 0, random.uniform(0, 0.35)]) * (not self._fluent)  # palms a second
        # Some make the first letter on the way up and the last on the way down, and stop for neither.
        self._rises, self._sinks = random.random(2) < np.array([0.45, 0.4]) * (self.period < 0.6)
        self._place = np.zeros(3)

    def spell(self, word: Sequence[str], last_hold: float = 0.0, numeric: bool = False) -> None:
        random = self._random
        forms = [self._form(sign) for sign in word]
        # A number's digits are often set side by side, the arm still on its way as the fingers arrive.
        stride = random.uniform(0, 1.3 if len(word) == 2 else 0.9) * (numeric and random.random() < 0.7)
        way = ""
        for number, sign in enumerate(word):
            before, after = word[number - 1] if number else "", word[number + 1] if number + 1 < len(word) else ""
            hold = self._hold_seconds(first=not before, last=not after) + last_hold * (not after)
            if sign == PAUSE:
                self._pause()
            elif is_number_sign(sign):
                self._place[0] -= stride * bool(before)
                self._number_sign(sign, hold, first=not before)
            elif sign == before and sign not in "jz" + WIPE_SIGN:
                self._repeat(hold, way)
            elif sign in ("j", "z", WIPE_SIGN):
                self._trace(sign, forms[number], hold, not before, not after, twice=after == sign)
            else:
                key = self._placed(self._blended(forms, word, number) if before and after else forms[number], sign)
                if before and after and self.period < 0.22 and random.random() < 0.04:  # hardly made at all
                    key, hold = key.shaped_towards(forms[number + 1], random.uniform(0.3, 0.6)), 0.005
                if numeric and len(word) == 2 and stride:  # Two digits often rock from one side to the other.
                    key = key.moved(yaw=random.normal(-10, 18), roll=random.normal(-12 if before else 8, 14))
                if after == sign:
                    way = _WAYS_TO_DOUBLE[random.choice(len(self._ways), p=self._ways)]
                    hold *= random.uniform(0, 1) ** (3 if way == "glide" else 1) if before else 1
                hold += self.period * random.uniform(0, 1.5) * (after == PAUSE)
                self._still(sign, key, hold, stride, first=not before, last=not after)

    def _still(self, sign: str, key: Key, hold: float, stride: float, first: bool, last: bool) -> None:
        moves, random = self.moves, self._random
        stride *= not first
        late = np.array([stride * random.random(), 0])  # how far the arm has still to go when the fingers arrive
        if first and not last and self._rises:
            late = np.array([random.normal(0, 0.2), random.uniform(0.1, 1)])
        elif not first and not stride and self._fluent and random.random() < 0.025:  # as in a word turned into a sign
            stride = random.uniform(0.5, 2)
            late[0] = 0.15 * stride * random.random()
        self._place[0] -= stride
        self._reach(key.moved(late[0] - stride, late[1]), first, sign)
        start = moves.now
        if late.any():
            moves.go(moves.keys[-1].moved(*-late), random.uniform(0.06, 0.2) + 0.1 * (not first) * random.random())
            self.holds.append((start, moves.now))
        if sign in _TURNED_LETTERS and not (first and last) and random.random() < 0.25 + 0.35 * self._fluent:
            hold = self._swing(sign, hold)
        elif last and not first and self._sinks:
            sunk = moves.keys[-1].moved(random.normal(0, 0.12), random.uniform(0.15, 1), pitch=random.uniform(0, 25))
            moves.go(sunk, random.uniform(0.12, 0.45))
            self.holds.append((start, moves.now))
        self._hold(hold)
        self.marks.append(Mark(sign, start, moves.now))

    def _swing(self, sign: str, hold: float) -> float:
        """The wrist goes on turning and dropping through a turned letter. Gives what is left of its hold."""
        moves, random = self.moves, self._random
        key, start = moves.keys[-1], moves.now
        turned = key.moved(*random.uniform((-0.45, 0, 0, -70, 0), (0.05, 0.7, 0, 10, 35)) * random.uniform(0.3, 1))
        moves.go(turned, random.uniform(0.06, 0.18) + 0.3 * min(hold, 1))
        if sign == "p" and random.random() < 0.5:
            moves.go(turned.towards(key, random.random()), random.uniform(0.05, 0.15) + 0.3 * min(hold, 1))
        if moves.rough and sign in "pq" and random.random() < 0.35:
            moves.garbled.append((start + random.uniform(0.2, 0.7) * (moves.now - start), moves.now + 0.08))
        self.holds.append((start, moves.now))
        return max(hold - (moves.now - start), 0.01)

    def _pause(self) -> None:
        moves, random = self.moves, self._random
        shift = random.uniform(0, 1.4)
        self._place[0] -= shift
        slack = moves.keys[-1].shaped_towards(moves.form(moves.one_of("cceo5")), random.uniform(0.2, 0.7))
        moves.go(
            slack.moved(-shift * random.uniform(0.3, 1), random.normal(0, 0.3)), random.uniform(0.15, 0.35), stop=False
        )

    def _number_sign(self, sign: str, hold: float, first: bool) -> None:
        moves, random = self.moves, self._random
        goes_on = sign[0] == "0"
        (start_key, _), *strokes = strokes_of(sign, moves)
        place = np.zeros(3) if goes_on else self._place
        if not goes_on:
            self._reach(start_key.moved(*place), first)
            moves.wait(random.uniform(0, 0.45 if first else 0.1) * random.random() ** 0.5)
        start, beat = moves.now, random.uniform(0.09, 0.24) * np.clip(self.period / 0.4, 0.85, 3) ** 0.5
        for key, beats in strokes:
            moves.go(key.moved(*place), beat * beats * random.uniform(0.85, 1.15))
        known = start + 0.75 * (moves.now - start)
        if moves.rough and sign[0] == sign[-1] != "1" and not goes_on and random.random() < 0.4:  # palm down
            moves.garbled.append((start + 0.3 * (moves.now - start), moves.now + random.uniform(0, 0.4)))
        self._place = moves.keys[-1].place.copy()
        if strokes and random.random() < 0.3:  # The arm comes to rest after the fingers.
            moves.go(moves.keys[-1].moved(*random.normal((-0.15, 0.15), 0.15)), random.uniform(0.15, 0.4))
        self._hold(hold * random.uniform(0.1, 1) if strokes else hold, shown=not strokes and sign != ALONE + "2")
        self.marks.append(Mark(sign.removeprefix(ALONE), known, moves.now, named=True))

    def _hold_seconds(self, first: bool, last: bool) -> float:
        random = self._random
        usual = random.lognormal(0, 0.35) if self._durations is None else self.moves.one_of(self._durations)
        hold = max(self.period * usual**self._unevenness - self._change, 0.01, 0.12 * self.period)
        if (first and not self._rises) or (last and not self._sinks):
            hold += random.uniform(0.05, 0.7) * min(4 * self.period, 1) + (random.random() < 0.08) * random.random() * 2
        return float(hold)

    def _form(self, sign: str) -> Key:
        shape = {"j": "i", "z": self.moves.one_of("11111ddxk"), WIPE_SIGN: "5", PAUSE: "c"}.get(sign, sign[-1])
        return self.moves.own_form(shape, bent=self._fluent and self._random.random() < 0.4)

    def _blended(self, forms: list[Key], word: Sequence[str], number: int) -> Key:
        """At speed, each finger keeps some of the letter before or starts on the next, the little one most of all."""
        key, random = forms[number], self._random
        for other in (number - 1, number + 1):
            shares = random.random(5) ** 2 * self._anticipation
            if (
                word[other] in _LITTLE_FINGER_UP
                and word[number] not in "asmnt"
                and random.random() < self._anticipation
            ):
                shares[4] = random.random()
            if word[other] in _THUMB_OUT and word[number] in "ij" and random.random() < 0.3 * self._fluent:
                shares[0] = random.uniform(0.3, 0.95)
            key = key.with_fingers(forms[other], shares)
        return key

    def _placed(self, key: Key, sign: str) -> Key:
        random = self._random
        self._place = self._place + self._drift + random.normal(0, (0.03, 0.03, 0.01))
        place = self._place + random.normal(0, self._liveliness * np.array([1, 1, 0.2]))
        if sign in _TURNED_LETTERS:  # The wrist stays, so the palm swings; and some drop the arm too.
            swing = ((0, 0.7) - (key.turn @ key.shape[0])[:2]) * random.uniform(0, 1.2)
            dip = self.moves.one_of([0, 0, random.uniform(0, 1.3 if sign in "pq" else 0.6)])
            return replace(key, place=place + np.array([swing[0], swing[1] + dip, 0]))
        homeward = self._steadiness * rotation_vector(self.moves.home @ key.turn.T)
        return Key(key.shape, rotation(homeward + random.normal(0, 0.6 * self._liveliness, 3)) @ key.turn, place)

    def _hold(self, seconds: float, shown: bool = True) -> None:
        moves, random = self.moves, self._random
        key, start = moves.keys[-1], moves.now
        while seconds - (moves.now - start) > 0.8 and random.random() < 0.6:  # A long hold shifts now and then.
            moves.wait(random.uniform(0, min(seconds - (moves.now - start) - 0.6, 1.5)))
            shift = random.normal(0, (0.25, 0.18, 0.05, 9, 9, 7)) * random.uniform(0.3, 1.2)
            moves.go(key := self._loosened(key.moved(*shift), random.normal(0, 0.03)), random.uniform(0.25, 0.6))
        seconds -= moves.now - start
        settling = random.normal(0, self._liveliness * np.array([0.5, 0.5, 0.1, 25, 25, 15])) * min(4 * seconds, 1)
        settling[:2] += random.normal(0, self._wandering * min(seconds, 1.5), 2)
        # The fingers may go on closing, or begin to open.
        moves.go(self._loosened(key.moved(*settling), random.normal(0, 0.03)), seconds)
        if shown:
            self.holds.append((start - 0.15 * self._change, moves.now + 0.15 * self._change))

    def _reach(self, key: Key, first: bool, sign: str = "") -> None:
        moves, random = self.moves, self._random
        if first:
            self._arrive(key)
            return
        last = moves.keys[-1]
        turning = float(np.linalg.norm(rotation_vector(key.turn @ last.turn.T)))
        seconds = self._change * random.lognormal(0, 0.2) * (1 + 0.3 * turning)
        # Fingers open to let the thumb by, and learners often relax between letters, or falter.
        opening = moves.one_of([0, random.uniform(0, 0.3), random.uniform(0, min(0.15 + self.period, 0.8))])
        # The wrist may turn before the fingers change, or after.
        shares = random.beta(1.1, 1.1, 5) if random.random() < 0.4 else np.full(5, random.beta(2, 2))
        via = replace(_halfway(last, key), shape=last.with_fingers(key, shares).shape)
        if turning > 0.9 and random.random() < 0.4:
            via = replace(moves.one_of([last, key]), shape=moves.one_of([last, key]).shape, place=via.place)
            via = _halfway(via, _halfway(via, _halfway(last, key)))
        via = via.shaped_towards(moves.form(moves.one_of(list("55cb"))), opening)
        lifted = max(_FINGERS_OVER_THUMB.get(each, 0) for each in (sign, self.marks[-1].sign if self.marks else ""))
        if lifted and random.random() < 0.5:  # The fingers that cover the thumb lift, alone, to let it in or out.
            lift = random.uniform(0.2, min(0.35 + self.period, 1))
            via = via.with_fingers(moves.form("5"), lift * (np.arange(5) <= lifted) * (random.random(), 1, 1, 1, 1))
            seconds *= 1 + 0.6 * lift
        via = via.moved(0, -self._bounce, -0.1 * self._bounce)
        falters = self.period > 0.7 and random.random() < 0.15
        moves.go(via, seconds / 2, stop=falters)
        if falters:
            moves.go(via.shaped_towards(key, random.uniform(0, 0.5)), random.uniform(0.05, 0.25) * self.period)
        moves.go(key, seconds / 2)

    def _arrive(self, key: Key) -> None:
        """A first letter may be made on the way up, or only after a moment in some idle shape. The arm may settle."""
        moves, random = self.moves, self._random
        slowness = max(self.period, 0.4) ** 0.6
        near = key.moved(*random.normal(0, (0.4, 0.4, 0.1, 12, 12, 8))) if random.random() < 0.25 else key
        target = near
        if idles := random.random() < (0.06 if self._fluent else 0.3):
            idle = moves.form(moves.one_of([*"eeoocsamn5b", "none"]))
            target = replace(near, shape=idle.shaped_towards(moves.form("c"), random.uniform(0.1, 0.5)).shape)
            target = _halfway(target, replace(target, turn=moves.home))
        if moves.keys:
            last, seconds = moves.keys[-1], random.uniform(0.25, 0.7) * max(slowness, 1)
            via = _halfway(last, target).shaped_towards(moves.one_of([last, target, target]), random.random())
            moves.go(via, seconds / 2, stop=False)
            moves.go(target, seconds / 2, stop=idles or near is key)
        else:
            moves.go(target, 0)
        if idles:
            moves.go(
                target.shaped_towards(key, random.uniform(0, 0.3)), random.uniform(0.01, 0.2) * min(self.period, 2)
            )
            moves.go(near, self._change)
        if near is not key:
            moves.go(key, random.uniform(0.2, 0.9) * slowness)

    def _repeat(self, hold: float, way: str) -> None:
        moves, random = self.moves, self._random
        key, start = moves.keys[-1], moves.now
        seconds = min(max(self._change, 0.15), 0.4) * random.uniform(0.8, 1.8)
        plainness = np.clip(self.period / 0.35, 1, 4) ** 0.45  # A slow signer makes sure of being seen.
        if way in ("slide", "glide"):  # Mostly outwards. A glide never stops, and is all that there is of the letter.
            x = moves.one_of([-1] * 7 + [1]) * random.lognormal(-0.4 if way == "slide" else -0.6, 0.35) * plainness
            self._place = self._place + np.array([x * moves.one_of([1, 1, 0.3]), 0, 0])
            arc = moves.one_of([0, 0, random.uniform(0, 0.3)])
            end = key.moved(x, random.normal(0, 0.08), 0, random.normal(0, 8), 0, x * random.uniform(0, 18))
            via = _halfway(key, end).moved(0, -arc * abs(x))
            if way == "glide":
                seconds, hold = seconds * random.uniform(1, 1.6), hold * random.uniform(0, 0.6)
            if random.random() < 0.3:
                via = self._loosened(via, random.uniform(0, 0.2))
        else:
            end = key.moved(random.normal(-0.08, 0.14))
            if way == "bounce":
                size = moves.one_of([-1, 1]) * random.uniform(0.45, 1) * plainness
                nod = size * random.uniform(-20, 35)
                sideways = moves.one_of([0, 0, random.normal(0, 0.6)])
                via = key.moved(
                    size * sideways, size * random.uniform(0.25, 0.6), size * random.uniform(0, 0.2), pitch=nod
                )
            else:
                via = self._loosened(key, random.uniform(0.11, 0.3) * plainness**0.5)
        if moves.rough and self.period > 0.8 and random.random() < 0.3:  # The shape is given up, and made afresh.
            dropped = key.moved(*random.normal((0, 0.6, 0, 0, 40, 0), (0.3, 0.5, 0.05, 25, 35, 20)))
            via, end = dropped.shaped_towards(moves.form(moves.one_of("coq5a")), random.uniform(0.4, 1)), key
        moves.go(via, seconds * 0.55, stop=False)
        moves.go(end, seconds * 0.55)
        self._hold(hold)
        self.marks.append(Mark("again", start + 0.3 * seconds, moves.now))

    def _loosened(self, key: Key, palms: float) -> Key:
        slack = self.moves.form("5").shaped_towards(self.moves.form("c"), self._random.uniform(0, 0.8))
        return key.shaped_towards(slack, min(palms / lengths(slack.shape - key.shape).mean(), 1))

    def _trace(self, sign: str, form: Key, hold: float, first: bool, last: bool, twice: bool) -> None:
        moves, random = self.moves, self._random
        if self.marks and self.marks[-1].sign == "again" and sign == "z" and not first:
            return  # Both were traced at once.
        at_once = twice and sign == "z" and random.random() < 0.5
        if sign in self._traced and not at_once and self.period > 0.35 and random.random() < 0.35:
            take = moves.one_of(self._traced[sign])
            lead = self._change + 0.2 * first
            start = moves.now + lead * bool(moves.keys)
            moves.replay(take, len(take) / random.uniform(0.7, 2.2), lead)
            self.marks.append(Mark(sign, start + 0.3, moves.now))
            return
        key = self._placed(moves.form("v") if at_once else form, sign)
        if sign == "j" and not first and self.marks[-1].sign == "i" and random.random() < 0.7:
            moves.go(self._loosened(moves.keys[-1], random.uniform(0.1, 0.25)), self._change / 2, stop=False)
        pointing = moves.one_of([random.uniform(0, 50), random.uniform(30, 90)])
        self._reach(key := key.moved(pitch=pointing, roll=random.uniform(0, 30)) if sign == "z" else key, first)
        moves.wait(hold * random.uniform(0, 1 if first else 0.7))
        start, seconds = moves.now, np.clip(self.period, 0.22, 1.5) ** 0.6 * random.uniform(0.6, 1.9)
        {"j": self._trace_j, "z": self._trace_z, WIPE_SIGN: self._wipe}[sign](seconds)
        known = start + 0.7 * (moves.now - start)
        if moves.rough and sign != WIPE_SIGN and random.random() < 0.5:
            moves.garbled.append((start + 0.15 * (moves.now - start), moves.now + random.uniform(0, 0.25)))
        if sign == "j" and last and random.random() < 0.25:  # The hand turns back as it leaves.
            moves.go(key, random.uniform(0.2, 0.5))
            moves.wait(random.uniform(0, 0.1))
        else:
            moves.wait(min(hold, 2.5) * random.uniform(0, 1 if last else 0.6))
        self.marks.append(Mark(sign, known, moves.now))
        if at_once:
            self.marks.append(Mark("again", known, moves.now + 0.07))

    def _trace_j(self, seconds: float) -> None:
        moves, random = self.moves, self._random
        key = moves.keys[-1]
        reach, dip, twist = random.uniform(0, 1.4) ** 2, random.uniform(0, 130), random.uniform(70, 175)
        lean = random.uniform(0, 85)
        if random.random() < 0.15:  # drawn with the arm
            reach, dip, twist, lean = random.uniform(1, 2.2), 0.4 * dip, 0.3 * twist, 0.3 * lean
        if random.random() < 0.4:
            key = key.moved(0, -random.uniform(0.1, 0.6), pitch=-10)
            moves.go(key, 0.25 * seconds)
        low = key.moved(random.normal(0, 0.25) * reach, 0.2 + reach, yaw=-0.4 * twist, pitch=dip, roll=0.4 * lean)
        if random.random() < 0.4:  # Blurred and end-on, the little finger is often lost.
            key = replace(key, shape=moves.form(moves.one_of(list("iiiysaq"))).shape)
            low = replace(low, shape=moves.form(moves.one_of(list("samqo"))).shape)
        moves.go(low, 0.5 * seconds, stop=False)
        across, height = random.uniform(0.2, 0.9) * reach, random.uniform(0, 0.7) * reach
        moves.go(key.moved(across, height, yaw=-twist, pitch=random.uniform(0, 0.7) * dip, roll=lean), 0.5 * seconds)

    def _trace_z(self, seconds: float) -> None:
        moves, random = self.moves, self._random
        key, size, wrist = moves.keys[-1], np.exp(random.uniform(-1, 1.2)), random.uniform(0, 1)
        across = np.array([-size * (1 - 0.8 * wrist), 0, 0, 20 * wrist, 0, -35 * wrist])
        across *= moves.one_of([1] * 9 + [-1])  # Some draw it for the listener.
        down = np.array([0, size * (1 - 0.8 * wrist), 0, 0, 35 * wrist, 0]) * random.uniform(0.4, 1.1)
        end_on = random.random() < 0.35  # A finger that points at the camera is taken for many things.
        for corner in (across, down, across + down):
            reached = key.moved(*corner * random.normal(1, 0.15, 6))
            if end_on:
                reached = reached.shaped_towards(moves.form(moves.one_of(list("xxgqpl"))), random.random())
            moves.go(reached, 0.4 * seconds * random.uniform(0.8, 1.2))

    def _wipe(self, _: float) -> None:
        moves, random = self.moves, self._random
        x = moves.one_of([-1, 1]) * random.uniform(1.5, 3.2)
        wiped = moves.keys[-1].moved(x, random.normal(0, 0.2), yaw=random.normal(0, 20), roll=x * random.uniform(0, 15))
        moves.go(wiped, random.uniform(0.22, 0.6))


def _halfway(first: Key, second: Key) -> Key:
    return first.towards(second, 0.5)
