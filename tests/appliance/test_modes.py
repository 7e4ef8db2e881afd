import dataclasses
import itertools
from types import SimpleNamespace

import pytest
from fakes.reader import DARK, DOUBT, NO_HAND, PAUSE, ScriptedReader, picture
from hypothesis import given
from hypothesis import strategies as st

from handspell.appliance.modes import Modes
from handspell.appliance.oled import PAGE_SECONDS, reply_screen, screen_for
from handspell.appliance.settings import Settings
from handspell.appliance.status import BLINK_CODES, SIGNALS, Blinker, Mode
from handspell.events import Event, Word
from handspell.hardware.camera import Frame
from handspell.hardware.display import Screen
from handspell.teaching.lesson import Lesson

COURSE = SimpleNamespace(prompts=["a"], instruction="", countdown_seconds=3, summary=str, prompt=str, title=str)


class Signer:
    """Drives the modes on a clock of its own, and notes what is said."""

    def __init__(self, speak="words", always=False, **web):
        self.said, self.events, self.now = [], [], 1000.0
        settings = Settings().changed("speech", speak=speak).changed("spelling", always=always).changed("web", **web)
        self.modes = Modes(settings, self, self.events.append)
        self.modes.reader = ScriptedReader()
        self.modes.advance(self.now)
        self.modes.begin()

    def say(self, text, skippable=False, spelled=False):
        self.said.append(text if spelled else f"<{text}>")

    def cut_off(self):
        self.said.append("<cut off>")

    def show(self, signs, seconds=0.5, wrist_x=100):
        for sign in signs:
            rgb = picture(sign, wrist_x)
            for _ in range(round(seconds / 0.05)):
                self.now += 0.05
                self.modes.advance(self.now)
                self.modes.see(Frame(rgb, self.now - 900, self.now, self.now))
        return self

    def press(self, seconds=0.15, hand=NO_HAND):
        self.modes.edge(True, self.now)
        self.show(hand, seconds)
        self.modes.edge(False, self.now)
        return self.show(hand, 0.55).show(NO_HAND, 0.2)

    def double_tap(self, gap=0.15):
        self.modes.edge(True, self.now)
        self.modes.edge(False, self.wait(0.1).now)
        return self.wait(gap).press()

    def wait(self, seconds):
        self.now += seconds
        self.modes.advance(self.now)
        return self

    def texts(self, kind):
        return [event.text for event in self.events if event.kind == kind]

    @property
    def status(self):
        return self.modes.status(speaking=False, faults={})


def test_each_word_is_said_as_it_ends_and_a_tap_says_the_rest():
    signer = Signer().show("xy").press().show("hi" + PAUSE)
    assert signer.said == ["hi"]
    signer.show("you").press().show("xy" + PAUSE)
    assert signer.said == ["hi", "you"] and signer.status.mode is Mode.READY


def test_a_hold_discards_the_word_and_goes_on_watching():
    signer = Signer().press().show("oops").press(1.0).show("ok" + PAUSE)
    assert signer.said == ["<cut off>", "ok"]


def test_a_hold_when_ready_does_not_start_spelling():
    assert Signer().press(1.0).status.mode is Mode.READY


@pytest.mark.parametrize(("always", "mode"), [(False, Mode.READY), (True, Mode.SPELLING)])
def test_spelling_ends_after_a_while_with_no_hand(always, mode):
    signer = Signer(always=always)
    signer.modes.start()
    assert signer.show(PAUSE, 40).show(NO_HAND, 29).status.mode is Mode.SPELLING
    assert signer.show(NO_HAND, 2).status.mode is mode


def test_the_hand_on_the_button_is_no_letter():
    signer = Signer().press(hand="d").show("cat").press(hand="d")
    assert signer.said == ["cat"] and not any("d" in event.text for event in signer.events)


def test_the_hand_on_its_way_to_the_button_is_no_letter():
    signer = Signer().press().show("cat").show("g", 0.3, wrist_x=180).show("d", 0.3, wrist_x=250).press()
    assert signer.said == ["cat"]
    assert [letter.text for letter in signer.events[-1].letters] == list("cat")


def test_the_reach_is_no_word_of_its_own():
    signer = Signer().press().show("cat" + PAUSE).show("g", 0.3).show("d", 0.3, wrist_x=200).press()
    assert signer.said == ["cat"] and signer.status.partial == ""


@pytest.mark.parametrize("word", ["thanks", "hi"])
def test_fast_last_letters_survive_a_press_by_the_other_hand(word):
    assert Signer().press().show(word, 0.2).press().said == [word]


@given(st.lists(st.floats(0.0001, 0.02), max_size=8), st.lists(st.floats(0.0001, 0.02), max_size=8), st.booleans())
def test_bounce_on_the_way_down_and_up_changes_nothing(going_down, coming_up, hold):
    signer = Signer()
    gaps = [0, *going_down, *going_down, 1.0 if hold else 0.1, *coming_up, *coming_up]
    for down, at in zip(itertools.cycle([True, False]), itertools.accumulate(gaps)):
        signer.modes.edge(down, signer.now + at)
    signer.modes.advance(signer.now + 3)
    assert (signer.said, signer.status.mode) == ((["<cut off>"], Mode.READY) if hold else ([], Mode.SPELLING))


@pytest.mark.parametrize(("speak", "said"), [("letters", ["h", "i"]), ("both", ["h", "i", "hi"])])
def test_speaking_letters(speak, said):
    assert Signer(speak).press().show("hi" + PAUSE).said == said


def test_an_unsure_word_is_shown_and_not_said_or_repeated():
    signer = Signer().press().show("hi" + PAUSE + "xq" + DOUBT)
    assert "unsure" in signer.status.lights and signer.status.offered
    assert "unsure" not in signer.wait(5).status.lights and not signer.status.offered
    assert screen_for(signer.status) == Screen("hand seen", "xq?", "unsure, so not said")
    signer.modes.repeat()
    assert signer.said == ["hi", "hi"]


def test_a_tap_accepts_an_unsure_word_for_every_listener_and_spelling_goes_on():
    signer = Signer().press().show("xq" + DOUBT).wait(1).press()
    unsure, word = signer.events[-2:]
    assert word.as_dict() == unsure.as_dict() | {"kind": "word"}
    assert (signer.status.word, signer.status.unsure, signer.status.lights) == ("xq", False, ("watching",))
    assert signer.show("ok" + PAUSE).said == ["xq", "ok"]


def test_the_hand_on_its_way_to_accept_a_word_is_no_new_word():
    signer = Signer().press().show("xq" + DOUBT).wait(1).show("g", 0.3, wrist_x=200).press()
    assert signer.said == signer.texts("word") == ["xq"]
    assert (signer.status.mode, signer.status.partial) == (Mode.SPELLING, "")


@pytest.mark.parametrize(
    ("then", "said"),
    [
        (lambda signer: signer, []),  # The tap was already on its way.
        (lambda signer: signer.wait(5), []),
        (lambda signer: signer.wait(1).show("a", 0.3), []),
        (lambda signer: signer.wait(1).show("ok"), ["ok"]),
        (lambda signer: signer.show("ok" + PAUSE), ["ok"]),
        (lambda signer: signer.press(1.0), ["<cut off>"]),
    ],
)
def test_otherwise_a_tap_stops_and_the_unsure_word_stays_unsaid(then, said):
    signer = then(Signer().press().show("xq").show(DOUBT, 0.1)).press()
    assert (signer.said, signer.status.mode) == (said, Mode.READY)


def test_the_tap_that_ends_a_word_does_not_accept_it_and_the_next_does():
    signer = Signer().press().show("xq")
    finish = signer.modes.reader.finish
    signer.modes.reader.finish = lambda: [dataclasses.replace(word, kind="unsure") for word in finish()]
    assert signer.press().said == [] and signer.status.offered
    assert signer.press().said == ["xq"] and signer.status.mode is Mode.READY


def test_a_phrase_is_said_and_repeated_as_written_text():
    signer = Signer().press()
    signer.modes.reader.finish = lambda: [Word("word", "0.5 mg", 2.0, 1, 1.0, 0.9, (), ())]
    signer.modes.stop()
    signer.modes.repeat()
    assert signer.said == ["<0.5 mg>"] * 2


def test_three_quiet_minutes_end_the_conversation_on_the_display_and_for_repeat():
    signer = Signer(always=True).show("hi" + PAUSE).wait(170)
    signer.modes.prolong_conversation()  # As a reply does.
    assert signer.wait(179).status.word == "hi" and not signer.texts("clear")
    assert screen_for(signer.wait(2).status).large == ""
    signer.wait(600).modes.repeat()
    assert signer.said == ["hi"] and signer.texts("clear") == [""]


def test_a_lecture_is_one_conversation():
    assert Signer(always=True, conversation_minutes=0).show("hi" + PAUSE).wait(36_000).status.word == "hi"


@pytest.mark.parametrize(
    ("interrupt", "cause"),
    [
        (Signer.press, "the box's button was pressed"),
        (lambda signer: signer.modes.stop(), "spelling was stopped from another screen"),
        (lambda signer: signer.modes.suspend(), "another command borrowed the camera"),
        (lambda signer: signer.modes.lose_sight(), "the camera gave no picture"),
    ],
)
def test_a_lesson_outlasts_the_idle_time_and_is_told_what_cut_it_short(interrupt, cause):
    signer, lesson = Signer().press(), Lesson(COURSE)
    signer.modes.follow_lesson(lesson)
    assert not signer.wait(40).modes.lesson.done
    interrupt(signer)
    assert lesson.done and lesson.progress.verdict == f"Stopped, as {cause}."


def test_a_double_tap_switches_between_letters_and_numbers_and_says_the_word_in_progress():
    signer = Signer().double_tap().show("a24" + PAUSE + "789")
    assert screen_for(signer.status) == Screen("hand seen", "789_", "24", badge="numbers")
    assert not signer.double_tap().show("mg").status.digits
    assert signer.double_tap().show("b5" + PAUSE).said == ["24", "789", "mg", "5"]


def test_the_first_of_two_taps_is_not_kept_waiting_and_a_slow_second_is_a_tap():
    signer = Signer()
    signer.modes.edge(True, signer.now)
    signer.modes.edge(False, signer.wait(0.1).now)
    assert signer.wait(0.07).status.mode is Mode.SPELLING
    assert Signer().double_tap(gap=0.45).status.mode is Mode.READY


@pytest.mark.parametrize(
    ("lengths", "mode"), [((0.1, 1.0), Mode.SPELLING), ((1.0, 0.1), Mode.SPELLING), ((0.1, 0.1, 0.1), Mode.READY)]
)
def test_a_hold_beside_a_tap_is_no_double_tap_and_a_third_tap_stops(lengths, mode):
    signer = Signer()
    for seconds in lengths:
        signer.modes.edge(True, signer.now)
        signer.modes.edge(False, signer.wait(seconds).now)
        signer.wait(0.15)
    assert (signer.status.mode, signer.status.digits) == (mode, False)


@given(st.lists(st.floats(0.0001, 0.02), max_size=4), st.integers(1, 2))
def test_bounce_neither_makes_nor_spoils_a_double_tap(bounces, taps):
    signer, gaps = Signer(), [0.15, *bounces, *bounces, 0.1, *bounces, *bounces] * taps
    for down, at in zip(itertools.cycle([True, False]), itertools.accumulate(gaps)):
        signer.modes.edge(down, signer.now + at)
    assert (signer.wait(3).status.mode, signer.status.digits) == (Mode.SPELLING, taps == 2)


def test_a_double_tap_takes_back_the_unsure_word_that_its_first_tap_accepted():
    signer = Signer().press().show("hi" + PAUSE + "vw" + DOUBT).wait(1).double_tap()
    assert signer.said == ["hi", "vw", "<cut off>"] and (signer.status.word, signer.status.digits) == ("hi", True)
    accepted, withdrawn = signer.events[-2:]
    assert withdrawn.as_dict() == {"kind": "correction", "text": "", "time": accepted.time, "id": accepted.id}
    assert signer.show("26" + PAUSE).double_tap().said[3:] == ["26"]


@pytest.mark.parametrize("always", [False, True])
@pytest.mark.parametrize(
    "end",
    [
        Signer.press,
        lambda signer: signer.modes.stop(),
        lambda signer: signer.wait(31),
        lambda signer: (signer.modes.suspend(), signer.modes.begin()),
        lambda signer: signer.modes.end_conversation(),
    ],
)
def test_number_mode_never_reaches_the_next_person(always, end):
    signer = Signer(always=always).wait(3600)
    signer.modes.set_digits(True)
    assert signer.wait(29).status.digits
    end(signer)
    signer.modes.start()
    assert not signer.status.digits and signer.show("hi" + PAUSE).texts("word") == ["hi"]


def test_number_mode_outlasts_a_hold_a_lost_picture_and_the_quiet_before_it():
    signer = Signer().press().show("hi" + PAUSE).wait(175).double_tap().show("1").press(1.0)
    signer.modes.lose_sight()
    assert signer.wait(10).status.digits and signer.modes.reader.digits


def test_the_switch_ends_the_word_as_it_was_begun_and_does_nothing_twice():
    signer = Signer()
    signer.modes.set_digits(False)
    assert signer.status.mode is Mode.READY
    signer.press().show("bed").modes.set_digits(True)
    signer.show("1").modes.set_digits(True)
    assert signer.show("2" + PAUSE).said == ["bed", "12"]


def test_number_mode_stays_off_in_a_lesson_and_while_suspended():
    signer = Signer().press()
    signer.modes.follow_lesson(Lesson(COURSE))
    signer.modes.set_digits(True)
    assert signer.modes.in_lesson and not signer.status.digits
    signer.modes.suspend()
    signer.modes.set_digits(True)
    assert (signer.status.mode, signer.status.digits) == (Mode.SUSPENDED, False)


@pytest.mark.parametrize(("speak", "said"), [("words", ["jo", "<@>"]), ("letters", ["j", "o", "<@>"])])
def test_a_symbol_follows_the_word_in_progress(speak, said):
    signer = Signer(speak).press().show("jo")
    signer.modes.enter("@")
    assert (signer.said, signer.texts("word"), signer.status.partial) == (said, ["jo", "@"], "")


def test_what_the_lights_and_the_screen_show():
    signer = Signer()
    assert (signer.status.lights, screen_for(signer.status)) == (("ready",), Screen("ready", "", "tap to spell"))
    assert signer.press().status.lights == ("watching",)
    assert signer.show("h", 0.05).status.lights == ("watching", "letter taken")
    assert signer.show("h").status.lights == ("watching", "hand seen")
    assert screen_for(signer.show("i" + PAUSE + "y").status) == Screen("hand seen", "y_", "hi")
    assert signer.show(DARK).status.lights == ("watching", "hint")
    assert screen_for(signer.status).note == "too dark"


def test_no_two_signals_on_one_light_share_a_pattern():
    assert len(set(SIGNALS.values())) == len(SIGNALS)


def test_two_faults_blink_in_turn_from_the_start_of_their_codes():
    blinker = Blinker()
    red = "".join("*" if blinker.lit(("camera", "disk"), 7.33 + tick / 10)["red"] else " " for tick in range(64))
    assert [len(group.split()) for group in red.strip().split(" " * 12)] == [BLINK_CODES["camera"], BLINK_CODES["disk"]]


def test_listening_waits_for_the_signer_and_ends_with_the_conversation():
    signer = Signer(always=True)
    signer.modes.hear(Event("heard", "overheard", 0))
    signer.modes.reply("typed by a passer-by")
    assert not signer.modes.wants_to_listen and not signer.texts("heard")
    signer.show("hi ").modes.hear(Event("heard", "Hello.", 0))
    signer.modes.hear(Event("hearing", "And", 0))
    assert signer.texts("heard") == ["Hello."]
    assert not signer.wait(181).modes.wants_to_listen and signer.texts("hearing") == ["And", ""]


def test_talk_alone_does_not_keep_the_microphone_on_and_off_stays_off():
    signer = Signer().press()
    for _ in range(16):
        signer.wait(60).modes.hear(Event("heard", "the radio", 0))
    assert len(signer.texts("heard")) == 14 and not signer.modes.wants_to_listen
    signer.modes.set_listening(False)
    signer.modes.type_out("Private")
    assert not signer.modes.wants_to_listen


def test_a_whole_line_is_neither_said_nor_sent_until_a_tap():
    signer = Signer(speak="both", always=True)
    signer.modes.set_drafting(True)
    signer.show("my ca?x ").modes.draft.drop_last()
    assert signer.modes.status(False, {}).line == "my ca?" and not signer.said and not signer.texts("word")
    signer.show(NO_HAND).press()
    assert signer.said == ["my ca"] and signer.texts("word") == ["my", "ca"] and not signer.modes.draft.words


def test_a_completion_replaces_only_the_letters_that_it_was_offered_for():
    signer = Signer(always=True).show("pho")
    assert not signer.modes.complete("pharmacy", "ph") and signer.modes.complete("phone", "ph")
    assert not signer.show(PAUSE).modes.complete("phone", "pho")
    assert signer.said == ["<phone>"] and signer.texts("word") == ["phone"]


def test_the_display_pages_through_a_long_reply_from_its_start():
    signer, text = Signer(always=True), "Do not take the blue tablets with food. " * 3 + "Goodbye."
    signer.modes.reply(text)
    screens = [reply_screen(signer.modes.status(False, {}), page * PAGE_SECONDS) for page in range(2)]
    assert screens[0].heading == "they typed 1/2" and " ".join(x.note for x in screens) == f'"{text}"'
    assert reply_screen(signer.show("ok ").modes.status(False, {}), 0) is None
