"""Where sentences start and end, with a script in place of the detector and the recogniser."""

import numpy as np

from handspell.media.sound import BLOCK_BYTES, BLOCK_SECONDS
from handspell.speech.detector import Voicing
from handspell.speech.sentences import LONGEST, Sentences

TALK, NOISE, QUIET = 1000, 2000, 0


def captions(*script, confidence=0.9):
    """Each step is a sound and its seconds; None is the box's own voice. A text counts the blocks of talk in it."""

    def detect(block):
        sound = np.frombuffer(block, "<i2")[0]
        return Voicing({TALK: 0.9, NOISE: 0.1, QUIET: 0.5}[sound], sound != QUIET)

    sentences, events = Sentences(lambda x: (f"{(x == TALK).sum() * 2 // BLOCK_BYTES}.", confidence), detect), []
    for sound, seconds in script:
        for _ in range(round(seconds / BLOCK_SECONDS)):
            if sound is None:
                events += sentences.skip()
            else:
                events += sentences.feed(np.full(BLOCK_BYTES // 2, sound, "<i2").tobytes()) + sentences.guess()
    return events + sentences.finish()


def heard(*script):
    return [event.text for event in captions(*script) if event.kind == "heard"]


def test_words_show_as_they_come_and_a_breath_does_not_end_the_sentence():
    first, *_, last = captions((QUIET, 1), (TALK, 1), (QUIET, 0.3), (TALK, 1), (QUIET, 2))
    assert (first.kind, last.kind, last.text) == ("hearing", "heard", "100.")
    assert first.time <= 1.6 and 3.3 < last.time <= 3.8


def test_a_first_guess_ends_in_silence_and_one_that_fails_is_soon_made_again():
    answers, asked = iter([("", 0.0), ("Do not", 0.9)]), []
    sentences = Sentences(lambda sound: asked.append(sound) or next(answers), lambda _: Voicing(0.9, True))
    talk = np.full(BLOCK_BYTES // 2, TALK, "<i2").tobytes()
    (shown,) = (event for _ in range(50) for event in sentences.feed(talk) + sentences.guess())
    assert shown.text == "Do not" and shown.time <= 0.8
    assert [(sound[0], sound[-1]) for sound in asked] == [(TALK, QUIET)] * 2


def test_a_sentence_ends_in_noise_and_noise_alone_or_a_poor_guess_is_no_caption():
    assert heard((TALK, 1), (NOISE, 1), (QUIET, 2), (TALK, 2)) == ["50.", "100."]
    assert captions((NOISE, 5)) == captions((TALK, 2), confidence=0.2) == []


def test_talk_with_no_pause_is_cut_up_with_nothing_lost_or_repeated():
    lengths = [int(text.rstrip(".")) for text in heard((TALK, 40))]
    assert sum(lengths) == 2000 and max(lengths) <= LONGEST


def test_words_lost_under_the_boxs_own_voice_are_marked():
    assert heard((TALK, 1), (None, 1), (TALK, 2), (QUIET, 1), (None, 1), (QUIET, 1), (TALK, 1)) == [
        "50…",
        "…100.",
        "50.",
    ]


def test_a_short_sound_that_the_slow_detector_missed_counts_only_if_it_is_surely_a_word():
    burst = (QUIET, 2), (NOISE, 0.4), (QUIET, 2)
    assert [event.kind for event in captions(*burst)] == ["heard"] and captions(*burst, confidence=0.7) == []
