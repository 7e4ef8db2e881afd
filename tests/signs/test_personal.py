from unittest.mock import Mock, call

import numpy as np
import pytest
from rendered_hand import POSES, draw
from signs.acting import FPS, chained, joints, lowered, moved, play, signed, spelled, take_of, taught

from handspell import Reader
from handspell.appliance.modes import Modes, Speaks
from handspell.appliance.settings import Settings
from handspell.clips.replay import hand_of, replay
from handspell.events import transcript
from handspell.hardware.camera import Frame
from handspell.signs.personal import check_take
from handspell.signs.recording import SignRecorder
from handspell.signs.sign import MAX_SIGNS, Sign, SignError, SignTake
from handspell.spelling.classifier import Classifier

PHRASES = {"circle": "Could I have some water?", "knock": "Yes", "shake": "Same here", "horns": "I love you"}


@pytest.fixture(scope="module")
def signs():
    return [taught(name, text) for name, text in PHRASES.items()]


@pytest.fixture(scope="module")
def arbiter(signs):
    return Reader(signs=signs).arbiter


def said(arbiter, *parts, left=False, every=1):
    return transcript(play(arbiter, joints(chained(*parts), left), every=every))


@pytest.mark.parametrize("name", PHRASES)
@pytest.mark.parametrize(("pace", "left", "every"), [(1, False, 1), (0.7, True, 1), (1.3, False, 3)])
def test_a_sign_says_its_phrase_and_nothing_else(arbiter, name, pace, left, every):
    assert said(arbiter, signed(name, pace), left=left, every=every) == PHRASES[name]


@pytest.mark.parametrize("name", PHRASES)
@pytest.mark.parametrize("turn", [-20, 20])
def test_a_sign_is_read_from_an_angle_that_it_was_not_taught_from(arbiter, name, turn):
    assert said(arbiter, [moved(pose, turn=turn) for pose in signed(name)]) == PHRASES[name]


@pytest.mark.parametrize("name", PHRASES)
def test_a_sign_that_goes_on_is_said_once_before_the_hand_drops(arbiter, name):
    events = play(arbiter, joints(chained(signed(name, seconds=6))))
    assert [(event.text, event.time < 3) for event in events if event.kind != "partial"] == [(PHRASES[name], True)]


def test_signs_and_words_share_a_stream_and_its_ids(arbiter):
    events = play(arbiter, joints(chained(spelled("hi"), lowered(), signed("horns"), lowered(), spelled("bob"))))
    words = [event for event in events if event.kind == "word"]
    assert [word.text for word in words] == ["hi", "I love you", "bob"]
    assert len({word.id for word in words}) == 3
    assert words[1].letters == () and words[0].time <= words[1].start < words[1].time


@pytest.mark.parametrize("name", ["circle", "horns"])
def test_spelling_can_follow_a_sign_with_the_hand_still_up(arbiter, name):
    assert said(arbiter, signed(name), spelled("cab")) == f"{PHRASES[name]} cab"


@pytest.mark.parametrize("word", ["say", "lily", "bass", "jazz"])
def test_words_made_of_the_signs_shapes_read_as_they_do_with_no_signs(arbiter, word):
    assert said(arbiter, spelled(word)) == said(Reader().arbiter, spelled(word)) != ""


def test_no_phrase_in_mid_word(arbiter):
    assert PHRASES["knock"] not in said(arbiter, spelled("cab"), signed("knock", seconds=0.7))
    assert said(arbiter, signed("knock", seconds=0.7)) == PHRASES["knock"]


@pytest.mark.parametrize("name", ["circle", "horns"])
@pytest.mark.parametrize(("command", "text"), [("space", "cab le"), ("delete", "cale")])
def test_commands_edit_the_word_in_progress(name, command, text):
    arbiter = Reader(literal=True, signs=[taught(name, command, is_command=True)]).arbiter
    assert said(arbiter, spelled("cab"), signed(name), spelled("le")) == text


def test_a_traced_letter_before_a_space_keeps_its_confidence():
    arbiter = Reader(literal=True, signs=[taught("circle", "space", is_command=True)]).arbiter
    (word,) = (e for e in play(arbiter, joints(chained(spelled("jab"), signed("circle")))) if e.kind == "word")
    assert word.text == "jab" and word.letters[0].confidence > 0.5


@pytest.mark.parametrize(("command", "symbol"), [("at", "@"), ("dot", "."), ("dash", "-"), ("slash", "/")])
def test_a_symbol_ends_the_word_in_progress_and_is_a_word_of_its_own(command, symbol):
    arbiter = Reader(literal=True, signs=[taught("circle", command, is_command=True)]).arbiter
    events = play(arbiter, joints(chained(spelled("cab"), signed("circle"), spelled("le"))))
    assert [(event.id, event.text) for event in events if event.kind == "word"] == [(1, "cab"), (2, symbol), (3, "le")]
    assert said(arbiter, signed("circle")) == symbol


def test_in_number_mode_phrases_and_built_in_signs_are_silent_and_commands_work():
    reader = Reader(signs=[taught("circle", "Yes"), taught("knock", "dash", True)], built_in_signs=["i love you"])
    assert [said(reader.arbiter, signed(name)) for name in ("circle", "horns")] == ["Yes", "i love you"]
    reader.digits = True
    assert not any(char.isalpha() for name in ("circle", "horns") for char in said(reader.arbiter, signed(name)))
    assert said(reader.arbiter, spelled("34"), signed("knock"), spelled("78")) == "34 - 78"


def test_a_symbol_that_is_entered_ends_the_word_and_the_held_letter_is_not_read_again():
    reader, events, poses = Reader(literal=True), [], chained(spelled("cab"), [POSES["b"]] * 20, spelled("le"))
    pressed_at = len(chained(spelled("cab"))) - len(lowered())
    for number, points in enumerate(joints(poses)):
        events += reader.arbiter.feed(hand_of(points), number / FPS)
        if number == pressed_at:
            events += reader.enter("@", number / FPS)
    words = [event for event in events + reader.finish() + reader.enter(".", 0) if event.kind == "word"]
    assert [(word.id, word.text) for word in words] == [(1, "cab"), (2, "@"), (3, "le"), (4, ".")]


def test_the_repeat_sign_makes_the_box_say_the_last_word_again():
    speech, emitted = Mock(spec=Speaks), []
    modes = Modes(Settings().changed("spelling", always=True), speech, emitted.append)
    modes.reader = Reader(signs=[taught("circle", "repeat", is_command=True)])
    modes.advance(0)
    modes.begin()
    modes.say("hi")
    for number, pose in enumerate(chained(signed("circle"))[::2]):
        seconds = 2 * number / FPS
        modes.advance(seconds)
        modes.see(Frame(draw(pose), seconds, seconds, seconds))
    assert speech.say.call_args_list == [call("hi", spelled=False)] * 2
    assert {event.kind for event in emitted} <= {"partial"}


def test_repeat_is_an_event_of_its_own():
    events = play(
        Reader(signs=[taught("circle", "repeat", is_command=True)]).arbiter, joints(chained(signed("circle")))
    )
    assert [event.kind for event in events if event.kind != "partial"] == ["repeat"]


def test_discard_drops_a_sign_in_progress(signs):
    reader = Reader(signs=signs)
    for number, pose in enumerate(signed("circle", seconds=0.7)):
        assert transcript(reader.feed(draw(pose), number / FPS)) == ""
    assert transcript(reader.discard() + reader.finish()) == ""


def two_hands(pace):
    """A fist knocks beside a flat hand."""
    flat = draw(moved(POSES["b"], x=-2), (400, 480), True)
    for number, pose in enumerate(signed("knock", pace)[::2]):
        yield np.hstack([draw(moved(pose, y=3), (400, 480))[:, 50:-50], flat[:, 50:-50]]), 2 * number / FPS


def test_a_two_handed_sign_is_taught_and_read_from_pictures_and_needs_both_hands():
    reader = Reader()
    takes = tuple(SignRecorder(reader.finder).record(two_hands(pace)) for pace in (0.9, 1.1))
    assert all(take.seen(1).mean() > 0.7 for take in takes)
    reader.set_signs([Sign("Work", takes)])

    def read(frames):
        return transcript(replay(reader, frames))

    frames = list(two_hands(1))
    assert read(frames) == "Work"
    assert "Work" not in read((rgb[:, :300], seconds) for rgb, seconds in frames)


def test_a_second_hand_is_looked_for_only_while_a_two_handed_sign_may_be_under_way(signs):
    def share_of_frames(own, *parts):
        arbiter, wanted = Reader(signs=own).arbiter, []
        for number, points in enumerate(joints(chained(*parts))):
            arbiter.feed(hand_of(points), number / FPS)
            wanted.append(arbiter.wants_other_hand)
        return np.mean(wanted)

    work = [Sign("Work", (pair(0, 0),) * 2)]
    assert share_of_frames(work, signed("knock")) > 0.4
    assert share_of_frames(work, spelled("ly")) == 0
    assert share_of_frames(work, spelled("ly"), signed("knock")) == 0
    assert share_of_frames([Sign("delete", work[0].takes, is_command=True)], spelled("ly"), signed("knock")) > 0.2
    assert share_of_frames(signs, signed("knock")) == 0


def pair(first, last, name="knock"):
    """Both hands make the sign, and go from `first` to `last` hundreds of pixels further apart."""
    poses = signed(name)
    gaps = 100 * np.linspace(first, last, len(poses)) + 250
    return take_of(
        *(
            [
                points + np.array([side * gap / 2, 0, 0])
                for points, gap in zip(joints(poses, side < 0), gaps, strict=True)
            ]
            for side in (1, -1)
        )
    )


def test_hands_that_meet_are_not_a_sign_in_which_they_part():
    arbiter = Reader(signs=[Sign("Large", (pair(0, 3, "horns"),) * 2)]).arbiter

    def read(take):
        return transcript(play(arbiter, *map(list, take.hands.swapaxes(0, 1))))

    assert read(pair(0, 2.5, "horns")) == "Large"
    assert "Large" not in read(pair(2.5, 0, "horns"))


def test_good_takes_pass_the_check(signs):
    for sign in signs:
        check_take(sign.takes[2], Classifier(), sign.takes[:2], [other for other in signs if other is not sign])


def test_the_check_names_what_is_wrong(signs):
    circle, knock, *_ = signs
    with pytest.raises(SignError, match="too like the sign for 'Yes'"):
        check_take(take_of(joints(chained(signed("knock")))), Classifier(), (), signs)
    with pytest.raises(SignError, match="unlike the earlier"):
        check_take(knock.takes[0], Classifier(), circle.takes)
    with pytest.raises(SignError, match="how L is spelled"):
        check_take(take_of(joints(chained([POSES["l"]] * FPS))), Classifier())


@pytest.mark.parametrize(
    ("seconds", "value", "message"),
    [(1, np.nan, "no hand"), (0.2, 1, "too briefly"), (11, 1, "at most 10 seconds"), (1, np.inf, "in the picture")],
)
def test_unusable_takes_are_refused(seconds, value, message):
    with pytest.raises(SignError, match=message):
        SignTake(np.linspace(0, seconds, 20), np.full((20, 2, 21, 3), value))


def test_a_take_that_is_absent_for_hours_costs_nothing_to_load(signs):
    take = signs[0].takes[0]
    hands = take.hands.copy()
    hands[:, 1] = hands[:, 0] + 100
    hands[-1, 1] = hands[len(hands) // 2, 1]  # The other hand, long after the first has gone.
    times = np.append(take.times[:-1], 1e9)
    assert said(Reader(signs=[Sign("Late", (SignTake(times, hands),))]).arbiter, spelled("hi")) == "hi"


@pytest.mark.parametrize("tip", [0, 9e5])
def test_a_take_of_a_hand_with_no_palm_harms_nothing(tip):
    hands = np.zeros((20, 2, 21, 3), np.float32)
    hands[::2, :, 8] = tip
    arbiter = Reader(signs=[Sign("Odd", (SignTake(np.arange(20) / 15, hands),) * 2)]).arbiter
    assert said(arbiter, spelled("hi")) == "hi"


@pytest.mark.parametrize(("text", "is_command"), [(" ", False), ("a\nb", False), ("x" * 201, False), ("quit", True)])
def test_unusable_phrases_are_refused(signs, text, is_command):
    with pytest.raises(SignError):
        Sign(text, signs[0].takes, is_command)


def test_too_many_signs_leave_the_reader_as_it_was(signs):
    reader = Reader(signs=signs)
    with pytest.raises(SignError, match=f"at most {MAX_SIGNS}"):
        reader.set_signs(signs[:1] * (MAX_SIGNS + 1))
    assert said(reader.arbiter, signed("circle")) == PHRASES["circle"]
