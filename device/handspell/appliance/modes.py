"""The rules of the box: what a tap, a hold, a frame or the passing of time does. No threads, hardware or clock."""

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from handspell.appliance.button import Gesture, Presses, Trail
from handspell.appliance.conversation import Conversation
from handspell.appliance.draft import Draft
from handspell.appliance.replies import Replies
from handspell.appliance.settings import Settings
from handspell.appliance.status import BLINK_CODES, Mode, Status, with_lights
from handspell.errors import HandspellError
from handspell.events import Event, Partial, Word
from handspell.hardware.camera import Frame
from handspell.symbols import SYMBOL_NAMES

if TYPE_CHECKING:
    from handspell.appliance.tutor import Tutor
    from handspell.teaching.lesson import Lesson

LETTER_FLASH_SECONDS = 0.12
OFFER_SECONDS = 5.0
"""For how long a tap says an unsure word."""
REACTION_SECONDS = 0.5
"""A press that begins sooner was on its way before the word was shown, and is what ended it."""
_FIRST_TYPED_ID = 10**9  # Apart from the reader's own.


class Speaks(Protocol):
    def say(self, text: str, skippable: bool = False, spelled: bool = False) -> None: ...

    def cut_off(self) -> None: ...


class Modes:
    """`now` is the time of whatever is being handled; `advance` moves it on."""

    def __init__(self, settings: Settings, speech: Speaks, emit: Callable[[Event], None]) -> None:
        self.settings = settings
        self.reader: Tutor | None = None
        self.mode = Mode.STARTING
        self.digits = False
        """Number mode, which lasts no longer than the spelling."""
        self.now = -math.inf
        self.frame: Frame | None = None
        """The frame last analysed, while watching."""
        self.presses = Presses(settings.button.hold_seconds)
        self.lesson: Lesson | None = None
        """The latest, which is told why if something here cuts it short."""
        self.on_long_press: Callable[[], None] = lambda: None
        self._speech, self._emit = speech, emit
        self._conversation = Conversation()
        self._trail = Trail()
        self.draft, self.drafting = Draft(), False
        self._typed_ids = itertools.count(_FIRST_TYPED_ID)
        self.replies = Replies()
        self._hand: np.ndarray | None = None
        self._partial = ""
        self._offer: Word | None = None
        # For a second tap, which undoes what the first did.
        self._digits_before_tap = False
        self._accepted_by_tap: Word | None = None
        self._hand_at = self._letter_at = self._offered_at = self._seconds = -math.inf
        self._clock_offset = self._event_time = 0.0

    def begin(self) -> None:
        """At boot, and when the hardware comes back from a borrower."""
        self.mode = Mode.READY
        if self.settings.spelling.always:
            self.watch()

    def start(self) -> None:
        """By the signer, and so also the start of listening."""
        self.watch()
        if self.mode is Mode.SPELLING and not self.in_lesson:
            self.replies.signer_at = self.now

    def watch(self) -> None:
        if self.mode is Mode.READY and self.reader:
            self.mode, self._hand_at = Mode.SPELLING, self.now

    def stop(self) -> None:
        """Says the word in progress."""
        self.interrupt_lesson("spelling was stopped from another screen")
        if self.reader and self.mode is Mode.SPELLING:
            self._stop(self.reader.finish())

    def discard(self) -> None:
        self.interrupt_lesson("it was cancelled from another screen")
        self._offer = None
        self.draft.take()
        self._speech.cut_off()
        self.lose_sight()

    def delete(self) -> None:
        if self.reader and self.mode is Mode.SPELLING:
            self._handle(self.reader.delete_letter())

    def space(self) -> None:
        if self.reader and self.mode is Mode.SPELLING:
            self._handle(self.reader.end_word())

    def enter(self, symbol: str) -> None:
        """As a word of its own, after the one in progress. It needs no camera."""
        if self.reader:
            self._handle(self.reader.enter(symbol, self._event_time))

    def set_digits(self, digits: bool) -> None:
        """Ends the word in progress as it was begun. Turning it on starts spelling, and a lesson is left alone."""
        if digits == self.digits or self.in_lesson:
            return
        self.start()
        if self.mode is Mode.SPELLING:
            self.space()
            self._use_digits(digits)
            self._hand_at = self.now
            if self._conversation.active_at is not None:  # Its end would end the mode too.
                self.prolong_conversation()

    def switch_digits(self) -> None:
        self.set_digits(not self.digits)

    def repeat(self) -> None:
        if last := self._conversation.last("word"):
            self.speak(last.word.text, last.spelled)

    def say(self, text: str) -> None:
        """Says written text, and shows it on the display."""
        if text.strip() and self.mode is not Mode.SUSPENDED:
            self._conversation.add(Word("word", text, self._event_time, 0, self.now, 1.0, (), ()), self.now)
            self._offer = None
            self.speak(text, spelled=False)

    def type_out(self, text: str) -> None:
        """Says what the signer typed or tapped, and makes it a word of the conversation."""
        if self.mode is Mode.SUSPENDED:
            raise HandspellError("Nothing was said, as another command has borrowed the box.")
        self.space()
        self._utter([self._typed(text)])

    def complete(self, text: str, seen: str | None) -> bool:
        """Puts a word in place of the one in progress, or of the line's last. False if they are no longer `seen`."""
        letters = self._partial or (self.draft.words[-1].text if self.draft.words else "")
        if not self.reader or not letters or not (letters == seen or text.startswith(letters)):
            return False
        if self._partial:
            self.reader.end_word()
        else:
            self.draft.drop_last()
        self._handle([self._typed(text)])
        return True

    def set_drafting(self, drafting: bool) -> None:
        """A line that was not spoken is dropped."""
        self.drafting = drafting
        if not drafting:
            self.draft.take()

    def speak_draft(self) -> None:
        """The signer has checked it, so its unsure words are accepted too."""
        if words := self.draft.take():
            self._utter([dataclasses.replace(word, kind="word") for word in words])
            if self._partial:  # To listeners, those words ended it.
                self._emit(Partial("partial", self._partial, self._event_time, 0.0))

    @property
    def wants_to_listen(self) -> bool:
        return self.in_conversation and not self.replies.muted and not self.in_lesson

    @property
    def in_conversation(self) -> bool:
        """One that the signer started, and has not walked away from."""
        return self.mode is not Mode.SUSPENDED and self.replies.signer_is_there(self.now)

    def set_listening(self, listening: bool) -> None:
        """Off lasts until the conversation ends."""
        self.replies.muted = not listening
        if listening:
            self.replies.signer_at = self.now

    def hear(self, event: Event) -> None:
        """`hearing` or `heard`, from the recogniser."""
        if self.wants_to_listen and (event.text or self.replies.in_mid_sentence):
            self.reply(event.text, event.kind)

    def reply(self, text: str, kind: str = "reply") -> None:
        event = Event(kind, text, self.now + self._clock_offset)
        self.replies.latest = event if text else None
        if kind != "hearing":
            self.prolong_conversation()
        self._emit(event)

    def speak(self, text: str, spelled: bool) -> None:
        if self.mode is not Mode.SUSPENDED:
            self._speech.say(text, spelled=spelled)

    def revise(self, word: Word, text: str, spelled: bool, accept: bool) -> None:
        """Gives a word new text, or none. To `accept` it is to say it, and to make it a `word` if it was unsure."""
        if self._offer and self._offer.id == word.id:
            self._offer = None
        self.prolong_conversation()
        if accept:
            self.replies.signer_goes_on(self.now)
            self.speak(text, spelled)
        self._emit(self._conversation.revise(word, text, spelled, accept))

    def prolong_conversation(self) -> None:
        self._conversation.active_at = self.now

    def end_conversation(self) -> None:
        self._use_digits(False)
        self._stop_hearing()
        self.draft.take()
        self.replies.latest = None
        self.replies.signer_has_gone()
        if self._conversation.active_at is not None:
            self._conversation.end()
            self._offer = None
            self._emit(Event("clear", "", self._event_time))

    @property
    def in_lesson(self) -> bool:
        return self.lesson is not None and not self.lesson.done

    def follow_lesson(self, lesson: "Lesson") -> None:
        self.lesson, self._offer = lesson, None

    def interrupt_lesson(self, cause: str) -> None:
        if self.lesson:
            self.lesson.stop(f"Stopped, as {cause}.")

    def suspend(self) -> None:
        self.interrupt_lesson("another command borrowed the camera")
        self.discard()
        self._use_digits(False)
        self.mode = Mode.SUSPENDED
        self.presses = Presses(self.settings.button.hold_seconds)

    def lose_sight(self) -> None:
        """Drops the word in progress: with letters missing from it, it would be a word that nobody spelled."""
        self.interrupt_lesson("the camera gave no picture")
        if self.reader and self.mode is Mode.SPELLING:
            self._handle(self.reader.discard())
        self._look_away()
        self._seconds = -math.inf

    def edge(self, down: bool, at: float) -> None:
        self.advance(at)
        if self.mode is not Mode.SUSPENDED:
            self.presses.edge(down, at)
            if self.presses.active:
                self._look_away()

    def advance(self, now: float) -> None:
        self.now = max(now, self.now)
        # The button keeps the times of its own edges, so a loop that runs late cannot turn a tap into a hold.
        while gesture := self.presses.gesture(now):
            self.interrupt_lesson("the box's button was pressed")
            if gesture is Gesture.HOLD:
                self.discard()
            elif gesture is Gesture.LONG_PRESS:
                self.on_long_press()
            elif gesture is Gesture.SECOND_TAP:
                self._second_tap()
            else:
                self._tap(self.presses.began)
        if self._is_idle(now):
            if not self.settings.spelling.always:
                self.stop()
            self._use_digits(False)  # Even a box that never stops must not keep it for the next person.
        minutes, active_at = self.settings.web.conversation_minutes, self._conversation.active_at
        if minutes and active_at is not None and now - active_at >= 60 * minutes:
            self.end_conversation()
        elif active_at is None and now - self.replies.signer_at >= 60 * (minutes or math.inf):
            self.replies.signer_has_gone()  # Started, and nothing came.
        if not self.wants_to_listen:
            self._stop_hearing()

    def see(self, frame: Frame) -> None:
        if not self.reader or self.mode is not Mode.SPELLING:
            return
        if self.presses.hand_on_button(frame.captured) or frame.seconds <= self._seconds:
            return
        events = self.reader.feed(frame.rgb, frame.seconds)
        self.frame, self._seconds, self._clock_offset = frame, frame.seconds, frame.seconds - frame.captured
        self._event_time = frame.seconds
        self._hand = None if self.reader.hand is None else self.reader.hand.points.copy()
        if self._hand is not None:
            self._hand_at = self.now
            self._trail.add(frame.seconds, self._hand)
        self._handle(events)

    def status(
        self,
        speaking: bool,
        faults: dict[str, str],
        slow: bool = False,
        listening: bool = False,
        deafness: str | None = None,
    ) -> Status:
        hint = self.reader.hint if self.reader and self.frame else None
        faults = {part: faults[part] for part in BLINK_CODES if part in faults}
        last = self._conversation.last("word", "unsure")
        unsure = last.word if last and last.word.kind == "unsure" else None
        status = Status(
            mode=self.mode,
            digits=self.digits,
            partial=self._partial,
            word=last.word.text if last else "",
            unsure=bool(unsure),
            alternatives=unsure.alternatives if unsure else (),
            offered=self._is_offering,
            speaking=speaking,
            listening=listening,
            deafness=deafness,
            reply=self.replies.latest,
            drafting=self.drafting,
            line=self.draft.text,
            hint=hint,
            slow=slow and self.mode is Mode.SPELLING,
            faults=faults,
            size=(self.frame.rgb.shape[1], self.frame.rgb.shape[0]) if self.frame else None,
            hand=self._hand,
        )
        return with_lights(status, letter_taken=self.now < self._letter_at + LETTER_FLASH_SECONDS)

    @property
    def _is_offering(self) -> bool:
        return bool(self._offer) and not self._partial and self.now - self._offered_at < OFFER_SECONDS

    def _stop_hearing(self) -> None:
        if self.replies.in_mid_sentence:
            self.reply("", "hearing")

    def _typed(self, text: str) -> Word:
        at = self.now + self._clock_offset
        return Word("word", text, at, next(self._typed_ids), at, 1.0, (), ())

    def _utter(self, words: list[Word]) -> None:
        self.replies.signer_goes_on(self.now)
        self._offer = None
        self.speak(" ".join(word.text for word in words), spelled=all(word.letters for word in words))
        for word in words:
            self._conversation.add(word, self.now)
            self._emit(word)

    def _is_idle(self, now: float) -> bool:
        waits = self.in_lesson or self.presses.hand_on_button(now)
        return not waits and now - self._hand_at > self.settings.spelling.idle_seconds

    def _use_digits(self, digits: bool) -> None:
        self.digits = digits
        if self.reader:
            self.reader.digits = digits

    def _tap(self, at: float) -> None:
        self._digits_before_tap, self._accepted_by_tap = self.digits, None
        offer = self._offer if REACTION_SECONDS <= at - self._offered_at < OFFER_SECONDS else None
        if offer and not self._partial:
            self._accept(offer)
        elif self.draft.words and not self._partial:
            self.speak_draft()
        elif self.reader and self.mode is Mode.SPELLING:
            events, pressed_at = self.reader.finish(), at + self._clock_offset
            if offer and self._only_reached(offer, events, pressed_at):
                self._handle([Event("partial", "", self._event_time)])
                self._accept(offer)
            else:
                self._stop([self._trail.without_reach(event, pressed_at) for event in events])
        else:
            self.start()

    def _accept(self, offer: Word) -> None:
        self._accepted_by_tap = offer
        self.revise(offer, offer.text, bool(offer.letters), accept=True)

    def _second_tap(self) -> None:
        """Whoever asks for numbers just after an unsure word is more likely to have seen it wrong than right."""
        if self._accepted_by_tap:
            self._speech.cut_off()
            self._emit(self._conversation.withdraw(self._accepted_by_tap))
        self.start()
        self.set_digits(not self._digits_before_tap)

    def _only_reached(self, word: Word, events: list[Event], pressed_at: float) -> bool:
        """Whether every letter since this word was a hand on its way to the button."""
        later = [event for event in events if isinstance(event, Word)]
        if not word.letters or len(later) != 1 or not later[0].letters:
            return False
        joined = dataclasses.replace(word, letters=(word.letters[-1], *later[0].letters))
        kept = self._trail.without_reach(joined, pressed_at)
        return not isinstance(kept, Word) or len(kept.letters) == 1

    def _stop(self, last_events: list[Event]) -> None:
        self._handle(last_events)
        self._use_digits(False)
        self.mode, self._seconds = Mode.READY, -math.inf
        self._look_away()

    def _look_away(self) -> None:
        self.frame = self._hand = None

    def _handle(self, events: list[Event]) -> None:
        speak = self.settings.speech.speak
        for event in events:
            if event.kind == "partial":
                if not self._partial.startswith(event.text):
                    self._letter_at = self.now
                    if speak in ("letters", "both") and not self.drafting:
                        self._speech.say(event.text[-1], skippable=True, spelled=True)
                self._partial = event.text
            elif isinstance(event, Word) and self.drafting:
                self.replies.signer_goes_on(self.now)
                self.prolong_conversation()
                self.draft.add(event)
                self._partial, event = "", Partial("partial", "", event.time, 0.0)
            elif isinstance(event, Word):
                if event.kind == "word":
                    self.replies.signer_goes_on(self.now)
                self._conversation.add(event, self.now)
                self._partial, self._offer, self._offered_at = "", event if event.kind == "unsure" else None, self.now
                if event.kind == "word" and (speak in ("words", "both") or event.text in SYMBOL_NAMES):
                    self.speak(event.text, spelled=bool(event.letters))
            elif event.kind == "repeat":
                self.repeat()
                continue
            self._emit(event)
