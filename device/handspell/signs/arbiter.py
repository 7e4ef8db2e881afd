"""Settles between a sign, spelling and nothing, in one stream of events."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from handspell.events import Event
from handspell.signs.rivals import Rivals
from handspell.signs.trace import LONGEST_SECONDS, Match, Resampler, Spotter
from handspell.spelling.features import states_of
from handspell.spelling.holds import Hold
from handspell.spelling.speller import Speller
from handspell.symbols import SYMBOLS
from handspell.vision.hand import Hand

_SETTLE_SECONDS = 0.4  # with no better match, before a sign is said
_LAPSE_SECONDS = 0.25  # with no more of a sign, before spelling resumes
_AGAIN_SECONDS = 1.0  # the same phrase sooner than this is one sign with a pause in it
_ALONE_SECONDS = 1.0  # in view before or after a sign, for a hand that was raised only to make it
_GLIMPSE_SECONDS = 0.8
# The longer a hand moves about, the likelier it resembles a sign by chance. Over this span it needs more confidence.
_VISIT_SECONDS = (2.0, 4.0)
_CHANCE_SECONDS = 0.55  # for which any hand may be somewhat like a sign
_EDGE_SECONDS = 0.1
_EDITS = ("space", "delete", *SYMBOLS)
_EDIT_SECONDS = 2.5  # that a word is kept open for what may be one of them

# Seconds of clearly held letters: that show a word has begun, and the most in a moving sign that is not likely.
_SPELLED, _MOST_SPELLED = 0.15, 1.4
_SURELY_SPELLED = 0.99  # by the decoder
_MOST_LETTERS = 3.3  # different ones, that the decoder may find in a sign
_MOST_SHAPES = 2  # that are clearly held in a sign that is not sure. Words of U, N and R open and close as NO does.
_TAIL_SECONDS = 2.0  # for which a hand may rest in a sign's last shape
_PASSING_SHARE = 0.45  # of a sign's time; letters that are held for more may yet turn out to be a word
# Confidence that a sign needs: to overrule letters at once, to count amid other movement, to overrule letters at all.
_SURE, _LIKELY, _PLAUSIBLE = 0.84, 0.79, 0.58
_OVER_NOTHING = 0.5, 0.68  # and to beat nothing at all: with a hand that has a shape, and with a loose one
_BETTER = 0.02  # a gain in confidence that is worth waiting for more of


def _edits_word(match: Match) -> bool:
    return match.is_command and match.text in _EDITS


def _needed_amid_movement(match: Match) -> float:
    """A resemblance that has gone on for seconds without convincing is how this person's hands move as they talk."""
    return _SURE if match.end - match.start > _VISIT_SECONDS[1] else _LIKELY


class SignArbiter:
    """Spelling goes on while a sign is made, and its letters are taken back when the sign is recognised."""

    _best: Match | None

    def __init__(self, speller: Speller) -> None:
        self._speller, speller.arbiter = speller, self
        self._is_pair = False
        self.use(())

    def use(self, spotters: Sequence[Spotter]) -> None:
        self.spotters = spotters
        self.reset()

    def feed(self, hand: Hand | None, seconds: float, other: Hand | None = None) -> list[Event]:
        # In a sign of two hands the tracker may go over to the other, which the speller takes for a stranger's.
        self._is_pair = hand is not None and self._resampler.is_paired(seconds)
        events = self._speller.feed(hand, seconds)
        self._is_pair = False
        if self.spotters and hand is not None and (seen := self._speller.last_seen):
            other_state = None if other is None else states_of(other.points)
            for time, states in self._resampler.add(seconds, seen.state, other_state):
                for spotter in self.spotters:
                    spotter.add(time, states)
                events += self._step(time)
                self.wants_other_hand = any(self._may_count(half) for each in self.spotters for half in each.halves())
        return events

    def finish(self) -> list[Event]:
        return self._speller.finish()

    def end_word(self) -> list[Event]:
        """The shape that is still held is no part of the next word."""
        self._best = None
        return self._speller.end_word()

    def reset(self) -> None:
        if self._is_pair:
            return
        self.wants_other_hand = False  # Looking for it costs as much as all the rest.
        self._resampler: Resampler = Resampler()
        self._best = None
        self._said: Match | None = None
        self._improved_at = self._no_edit_at = -math.inf
        self._seen_since = math.inf
        self._word_ended_at = -math.inf
        self._ended_holds: list[Hold] = []
        for spotter in self.spotters:
            spotter.reset()

    def _step(self, time: float) -> list[Event]:
        said, self._seen_since = self._said, min(self._seen_since, time)
        if not any(map(self._is_near, _EDITS)):
            self._no_edit_at = time
        if said and time - said.end < _LAPSE_SECONDS and self._is_near(said.text):
            self._said = replace(said, end=time)
            return self._take_back(said)
        if self._best or self._no_edit_at < time or self._has_one_shape_at_most(time - LONGEST_SECONDS):
            for spotter in self.spotters:
                if match := spotter.match(said.end if said else -math.inf):
                    self._consider(match)
        best = self._best
        if best and self._was_no_sign(best, time):
            self._best = None
        elif best and time - self._improved_at > _SETTLE_SECONDS and self._cannot_be_spelling(best):
            return self._say(best)
        return []

    def _is_near(self, text: str) -> bool:
        return any(spotter.is_near(text) for spotter in self.spotters)

    def _consider(self, match: Match) -> None:
        best, said = self._best, self._said
        if best and best.text == match.text and match.start < best.end + _LAPSE_SECONDS:
            match = replace(match, start=min(match.start, best.start))
            best = self._best = replace(best, start=match.start, end=match.end)
        if not self._may_count(match) or not self._beats_nothing(match):
            return
        if said and said.text == match.text and not match.is_command and match.start - said.end < _AGAIN_SECONDS:
            self._said = replace(said, end=match.end)
        elif best is None or match.cost < best.cost:
            if best is None or best.text != match.text or match.confidence > best.confidence + _BETTER:
                self._improved_at = match.end
            self._best = match

    def _may_count(self, match: Match) -> bool:
        if self._speller.digits and not match.is_command:
            return False
        if _edits_word(match):
            return True
        ended = self._ended_holds if match.start < self._word_ended_at - _LAPSE_SECONDS else ()
        return not self._is_spelled_beside(match, lambda hold: hold.end <= match.start + _EDGE_SECONDS, ended)

    def _beats_nothing(self, match: Match) -> bool:
        if match.confidence > _LIKELY:
            return True
        needed = np.interp(Rivals(self._speller, match).looseness, (0, 1), _OVER_NOTHING)
        return bool(match.confidence >= needed) and match.end - match.start > _CHANCE_SECONDS

    def _has_one_shape_at_most(self, before: float) -> bool:
        """With more, a word is under way, and no phrase need be looked for."""
        return self._clear_shapes(lambda hold: hold.end <= before) < 2

    def _clear_shapes(self, when: Callable[[Hold], bool]) -> int:
        holds = self._speller.word.letter_holds
        return len({hold.label for hold in holds if when(hold) and hold.clear_seconds > _SPELLED})

    def _is_spelled_beside(self, match: Match, when: Callable[[Hold], bool], ended: Sequence[Hold] = ()) -> bool:
        """A likely sign accounts for a wait in one of its own shapes, before or after its movement."""
        if self._spelled(when, ended) <= _SPELLED:
            return False
        if match.confidence < _LIKELY or match.is_still or _edits_word(match):
            return True
        rivals = Rivals(self._speller, match)
        return self._spelled(lambda hold: when(hold) and not rivals.has_shape_of(hold), ended) > _SPELLED

    def _spelled(self, when: Callable[[Hold], bool], ended: Sequence[Hold] = ()) -> float:
        return sum(hold.clear_seconds for hold in (*self._speller.word.letter_holds, *ended) if when(hold))

    def _spelled_during(self, match: Match) -> float:
        return self._spelled(lambda hold: hold.end > match.start + _EDGE_SECONDS)

    def _was_no_sign(self, match: Match, time: float) -> bool:
        if match.confidence < _LIKELY and time - match.end > _ALONE_SECONDS:
            return True
        if not match.is_still:
            if match.confidence < _LIKELY and self._spelled_during(match) > _MOST_SPELLED:
                return True
            if match.confidence < _SURE and self._clear_shapes(lambda hold: hold.end > match.start) > _MOST_SHAPES:
                return True
            if Rivals(self._speller, match).letters > _MOST_LETTERS:
                return True
        return self._is_spelled_beside(match, lambda hold: hold.start > match.end)

    def _cannot_be_spelling(self, match: Match) -> bool:
        spelled = self._spelled_during(match)
        if spelled < _SPELLED:
            return match.confidence > _needed_amid_movement(match)
        in_passing = spelled < _PASSING_SHARE * (match.end - match.start)
        return match.confidence > _SURE and (in_passing or match.is_still or _edits_word(match))

    def before_word_ends(self, hand_left: bool) -> list[Event] | None:
        if (events := self._settle(hand_left)) is not None and (holds := self._speller.word.letter_holds):
            self._word_ended_at, self._ended_holds = self._speller.now, holds
        return events

    def _settle(self, hand_left: bool) -> list[Event] | None:
        speller, best = self._speller, self._best
        if not self.spotters or speller.last_seen is None:
            return []
        if hand_left and self._is_pair:
            return speller.take_back() if len(speller.word.text) < 2 else []
        if not hand_left and speller.spelling and _LAPSE_SECONDS < speller.now - self._no_edit_at < _EDIT_SECONDS:
            return None
        if best is None:
            if self._is_tail_of_sign():
                return speller.take_back()
            return None if not hand_left and self._may_be_head_of_sign() else []
        if not hand_left and speller.last_seen.time < speller.now and speller.word.spelled < 0.5:
            return None  # It is out of sight, and may have been raised for this sign alone.
        spelled = self._spelled_during(best) > _SPELLED
        patience = _LAPSE_SECONDS if spelled else _ALONE_SECONDS
        if not hand_left and not best.is_still and speller.now - best.end < patience:
            return None  # Its letters, once said, could not be taken back.
        if not hand_left and not spelled:  # A moving sign looks idle to the speller. A better match may come.
            return []
        visit = speller.last_seen.time - self._seen_since
        alone = hand_left and best.start - self._seen_since < _ALONE_SECONDS and visit > _GLIMPSE_SECONDS
        alone &= "z" not in speller.word.text
        needed = float(np.interp(visit, _VISIT_SECONDS, (0.5, _LIKELY))) if alone else _needed_amid_movement(best)
        if spelled and (best.is_still or speller.word.spelled > 0.5):  # Else there is no word to overrule.
            # The decoder has learned that the built-in signs are no spelling, but never saw a person's own.
            vouched = best.is_built_in and speller.word.spelled > _SURELY_SPELLED
            needed = max(needed, _SURE if best.is_still or vouched else _PLAUSIBLE)
        self._best = None
        return self._say(best) if best.confidence > needed else []

    def _is_tail_of_sign(self) -> bool:
        """The hand stops in a sign's last shape as it drops, and that may be a letter's."""
        said, speller = self._said, self._speller
        if said is None or said.is_command:
            return False
        if len(speller.word.text) > 1 or speller.now - said.end > _TAIL_SECONDS:
            return False
        holds = speller.word.letter_holds
        return speller.now - said.end < _ALONE_SECONDS or all(map(Rivals(speller, said).has_shape_of, holds))

    def _may_be_head_of_sign(self) -> bool:
        """A lone letter, from a hand that has only just come up and is now near some sign."""
        speller = self._speller
        if speller.digits or len(speller.word.text) != 1 or speller.now - self._seen_since > _VISIT_SECONDS[1]:
            return False
        return any(spotter.is_near() for spotter in self.spotters)

    def _take_back(self, match: Match) -> list[Event]:
        """Removes the letters that a sign was read as."""
        return self._speller.take_back(match.start + _EDGE_SECONDS if _edits_word(match) else None)

    def _say(self, match: Match) -> list[Event]:
        speller, now = self._speller, self._speller.now
        self._best, self._said = None, replace(match, end=now)
        events = self._take_back(match)
        if not match.is_command:
            return [*events, speller.enter(match.text, match.start, now, match.confidence)]
        if match.text == "repeat":
            return [*events, Event("repeat", "", now)]
        if match.text == "delete":
            return events + speller.delete_letter()
        events += speller.end_word(cut_short=False)
        if match.text in SYMBOLS:
            events.append(speller.enter(SYMBOLS[match.text], match.start, now, match.confidence))
        return events
