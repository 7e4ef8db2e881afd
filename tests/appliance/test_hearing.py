"""The service with the real recogniser, behind a fake microphone."""

import os
import sys

import pytest
from fakes import wait_for
from fakes.microphone import Microphone

from handspell.appliance import hearing, speech
from handspell.appliance.checks import run_checks
from handspell.appliance.settings import Settings
from handspell.speech.voice import Voice

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the fake is of ALSA's arecord")
SETTINGS = Settings().changed("speech", natural="off")


@pytest.fixture
def microphone(box, speech_models):
    return Microphone(box.card.folder)


def heard(box):
    return [event.text.lower().strip(".?") for event in box.seen.events if event.kind == "heard"]


def test_it_listens_only_in_a_conversation_and_never_to_itself(box, microphone, spoken):
    box.boot(SETTINGS)
    wait_for(lambda: box.service.hearing._is_ready and box.service.speech.idle)
    assert not microphone.is_on and not box.status.listening
    assert os.getpriority(os.PRIO_PROCESS, box.service.hearing._worker.process.pid) > os.getpriority(os.PRIO_PROCESS, 0)
    box.tap()
    wait_for(lambda: "listening" in box.status.lights)

    box.card.fail("hung")
    box.service.say("What is your date of birth? " * 10)
    wait_for(lambda: box.status.speaking)
    sent, worker = [], box.service.hearing._worker
    worker.send = lambda message, send=worker.send: (sent.append(message), send(message))
    microphone.hear(spoken[1])
    wait_for(lambda: len(sent) > len(spoken[1]) / 640 + 25)
    box.card.fail()
    box.service.speech.cut_off()
    microphone.hear(spoken[1])
    wait_for(lambda: heard(box))
    assert heard(box) == ["what is your date of birth"] and not any(isinstance(x, bytes) for _, x in sent[:100])

    box.service.call(box.service.modes.end_conversation)
    wait_for(lambda: not microphone.is_on and not box.status.listening)


def test_each_fault_is_named_and_clears_by_itself(box, microphone, spoken, monkeypatch):
    monkeypatch.setattr(hearing, "STALL_SECONDS", 1.5)
    box.boot(SETTINGS).tap()
    for how in "unplugged", "deaf":
        wait_for(lambda: box.status.listening and not box.status.faults)
        microphone.fail(how)
        wait_for(lambda: "unplugged" in box.status.faults.get("microphone", "") and not box.status.listening)
        microphone.fail()
    wait_for(lambda: box.status.listening and not box.status.faults)
    box.service.hearing._worker.process.kill()
    wait_for(lambda: any("crashed" in status.faults.get("recogniser", "") for status in box.seen.statuses))
    box.show("hi ")
    wait_for(lambda: box.status.listening and not box.status.faults and box.words() and box.service.speech.idle)
    microphone.hear(spoken[1])
    assert wait_for(lambda: heard(box)) == ["what is your date of birth"] and box.words() == ["hi"]


def test_a_box_with_no_microphone_has_no_fault_and_doctor_tells_of_it(box, microphone):
    microphone.fail("unplugged")
    found = {check.name: check.result for check in run_checks(SETTINGS)}
    assert (found["speech"], found["microphone"]) == ("ok", "warning")
    box.boot(SETTINGS).tap()
    wait_for(lambda: "microphone" in (box.status.deafness or ""))
    assert not box.status.faults


def test_a_sleepy_speaker_is_kept_awake_in_a_conversation_and_needs_its_lead_only_once(box):
    box.boot(Settings().changed("speech", lead_seconds=1))
    wait_for(lambda: box.card.sounds() and box.service.speech.idle)
    assert box.card.sounds() == [Voice(lead_seconds=1).wav("ready")]
    box.tap()
    wait_for(lambda: speech.hum() in box.card.sounds())
    box.show("hi yo ")
    wait_for(lambda: Voice().wav("yo", spelled=True) in box.card.sounds())
    assert Voice(lead_seconds=1).wav("hi", spelled=True) in box.card.sounds()
