"""Reading a finished word again at other speeds."""

import pytest
from rendered_hand import Performance

from handspell.events import transcript
from handspell.spelling.beam import Beam
from handspell.spelling.classifier import Classifier
from handspell.spelling.holds import Holds
from handspell.spelling.retiming import PLAYINGS, played_again
from handspell.spelling.speller import Speller
from handspell.vision.hand import Hand


@pytest.mark.parametrize("playing", PLAYINGS)
def test_each_playing_gives_the_letters_at_the_times_that_they_were_made(playing):
    performance, speller = Performance("jumpy", 2), Speller(Classifier(), None)
    for points, seconds in performance.joints(fps=15):
        speller.feed(None if points is None else Hand(points), seconds)
        if seconds > performance.letters[-1].end:
            break
    beam = Beam(speller.classifier.labels, lambda shapes: 0.0)
    for each in played_again(list(speller.steps), Holds(), playing, speller.decoder):
        beam.add(each.emission, each.time, each.letter_time)
    assert "".join(beam.best.shapes) == "jumpy"
    for time, letter in zip(beam.best.times[1:], performance.letters[1:], strict=True):
        assert letter.start - 0.15 < time < letter.end + 0.15


def test_a_first_letter_that_is_held_while_thinking_does_not_hurry_the_rest():
    performance, speller, events = Performance("lucky", 5), Speller(Classifier(), None), []
    formed, waited = (performance.letters[0].start + performance.letters[0].end) / 2, 0.0
    for points, seconds in performance.joints(fps=15):
        hand = None if points is None else Hand(points)
        while seconds > formed and waited < 12:
            events += speller.feed(hand, seconds + waited)
            waited += 1 / 15
        events += speller.feed(hand, seconds + waited)
    assert transcript(events + speller.finish()) == "lucky"
