import threading

import pytest
from fakes import wait_for
from fakes.box import Recorder
from fakes.reader import NO_HAND, PAUSE, picture

from handspell.appliance.listeners import QUEUE_LIMIT, Broadcast, Listener
from handspell.appliance.service import MAX_WAITING_COMMANDS, Command
from handspell.appliance.settings import Settings
from handspell.appliance.speech import voice_for
from handspell.appliance.status import Mode, Status
from handspell.errors import HandspellError
from handspell.events import Event
from handspell.media.videos import read_frames

wav = voice_for(Settings().speech).wav


def in_order(wanted, seen):
    remaining = iter(seen)
    return all(item in remaining for item in wanted)


def test_press_spell_press_says_the_word_in_a_real_video(box, data):
    box.boot(real_reader=True)
    wait_for(lambda: box.card.sounds() and box.status.lights == ("ready",))
    green, yellow, red = (box.pins.pin(number) for number in (22, 23, 24))

    box.tap()
    wait_for(lambda: box.status.lights == ("watching",) and green.state and not yellow.state)
    yellow.clear_states()
    box.sensor.clip.extend(rgb for rgb, _ in read_frames(data / "videos/v02/word-bear.mp4"))
    wait_for(lambda: not box.sensor.clip)
    box.tap()
    wait_for(lambda: len(box.card.sounds()) == 2 and box.status.lights == ("ready",))

    assert box.card.sounds() == [wav("ready"), wav("bear")]
    box.service.broadcast.wait_until_read(30)
    signals = [name for status in box.seen.statuses for name in status.lights]
    assert in_order(
        ["speaking", "ready", "wait", "watching", "letter taken", "hand seen", "speaking", "ready"], signals
    )
    assert in_order([True, False, True, False], [state.state for state in yellow.states])
    assert not any(state.state for state in red.states)


def test_when_ready_the_camera_is_off_and_no_picture_is_analysed(box):
    box.boot()
    wait_for(lambda: box.sensor.frames_sent and not box.sensor.camera)
    assert box.reader.frames_fed == 1  # The blank one that warms the networks up.
    box.tap()
    box.show("a")
    box.tap()
    wait_for(lambda: box.status.mode is Mode.READY and not box.sensor.camera)


def test_spelling_goes_on_while_it_speaks_and_a_hold_cuts_it_off(box):
    box.boot(always=True)
    wait_for(box.card.sounds)
    box.card.fail("hung")
    box.show("hi" + PAUSE)
    wait_for(lambda: len(box.card.sounds()) == 2)
    box.show("yo" + PAUSE + "no")
    assert wait_for(lambda: box.status.partial == "no") and box.status.speaking

    box.pins.pin(17).drive_low()
    wait_for(lambda: box.service.speech.idle and not box.status.partial)
    assert box.card.sounds()[1:] == [wav("hi")]
    assert box.status.mode is Mode.SPELLING and not box.status.faults


def test_commands_from_another_thread(box):
    box.boot()
    box.service.send(Command.START)
    box.show("cax")
    box.service.send(Command.DELETE)
    wait_for(lambda: box.status.partial == "ca")
    box.show("t")
    box.service.send(Command.STOP)
    box.service.send(Command.REPEAT)
    box.service.say("Thank you")
    wait_for(lambda: len(box.card.sounds()) == 4)
    assert box.card.sounds() == [wav("ready"), wav("cat"), wav("cat"), wav("Thank you")]


def test_a_slow_reader_gets_the_newest_frame_and_a_flood_of_commands_is_refused(box):
    box.boot(always=True)
    box.show("a")
    blocked, go_on = threading.Event(), threading.Event()
    box.service.call(lambda: (blocked.set(), go_on.wait()))
    blocked.wait()
    box.sensor.clip.extend([picture("b")] * 5 + [picture(NO_HAND)] * 3)
    box.sensor.scene = picture("c")
    wait_for(lambda: not box.sensor.clip)
    with pytest.raises(HandspellError, match="Too many"):
        for _ in range(MAX_WAITING_COMMANDS + 1):
            box.service.send(Command.REPEAT)
    go_on.set()
    assert wait_for(lambda: box.status.partial.endswith("c")) and box.status.partial == "ac"
    assert box.service.capture.dropped >= 5


def test_text_past_the_limit_is_refused(box):
    with pytest.raises(HandspellError, match="1,000 characters"):
        box.boot().service.say("a" * 1001)


def test_a_stalled_listener_holds_up_nobody_and_loses_no_word():
    go_on = threading.Event()

    class Stalled(Recorder):
        def refresh(self):
            go_on.wait()

    broadcast, stalled, lively = Broadcast(), Stalled(), Recorder()
    broadcast.add(stalled)
    broadcast.add(lively)
    wait_for(lambda: stalled.statuses)
    for number in range(10 * QUEUE_LIMIT):
        broadcast.send_event(Event("partial" if number % 100 else "word", str(number), 0))
        broadcast.send_status(Status(partial=str(number)))
    wait_for(lambda: lively.statuses and lively.statuses[-1] == broadcast.status)
    go_on.set()
    assert broadcast.close(30)
    assert len(stalled.events) + len(stalled.statuses) <= QUEUE_LIMIT + 1
    assert [int(event.text) for event in stalled.events if event.kind == "word"] == list(range(0, 2560, 100))
    assert stalled.statuses[-1] == broadcast.status


def test_a_listener_that_raises_goes_on_and_logs_no_text(caplog):
    calls = []

    class Faulty(Listener):
        def on_event(self, event):
            calls.append(event)
            raise KeyError(event.text)

    broadcast = Broadcast()
    broadcast.add(Faulty())
    for text in ("secret", "other"):
        broadcast.send_event(Event("word", text, 0))
    assert broadcast.close(30) and len(calls) == 2
    assert caplog.text.count("Faulty failed with KeyError") == 1 and "secret" not in caplog.text


def test_only_listeners_that_ask_get_every_move_of_the_hand(box):
    skeleton = Recorder()
    skeleton.wants_hand = True
    box.boot(always=True).service.broadcast.add(skeleton)
    box.show(PAUSE)
    wait_for(lambda: len(skeleton.statuses) > len(box.seen.statuses) + 5)
    assert skeleton.statuses[-1].hand.shape == (21, 3) and skeleton.statuses[-1].size == (640, 360)
