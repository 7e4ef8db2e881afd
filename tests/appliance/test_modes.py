import itertools

import pytest
from fakes.reader import DARK, DOUBT, NO_HAND, PAUSE, ScriptedReader, picture
from hypothesis import given
from hypothesis import strategies as st

from handspell.appliance.modes import Modes
from handspell.appliance.panel import screen_for
from handspell.appliance.settings import Settings
from handspell.appliance.status import BLINK_CODES, SIGNALS, Blinker, Mode
from handspell.hardware.camera import Frame
from handspell.hardware.display import Screen


class Signer:
    """Drives the modes on a clock of its own, and notes what is said."""

    def __init__(self, speak="words", always=False):
        self.said, self.events, self.now = [], [], 1000.0
        settings = Settings().changed("speech", speak=speak).changed("spelling", always=always)
        self.modes = Modes(settings, self, self.events.append)
        self.modes.reader = ScriptedReader()
        self.modes.advance(self.now)
        self.modes.begin()

    def say(self, text, skippable=False):
        self.said.append(text)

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


def test_an_unsure_word_is_shown_and_never_said():
    signer = Signer().press().show("hi" + PAUSE + "xq" + DOUBT)
    assert "unsure" in signer.status.lights
    assert screen_for(signer.status) == Screen("hand seen", "xq?", "unsure, so not said")
    signer.modes.repeat()
    assert signer.said == ["hi", "hi"]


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
