"""The running box and the checks follow the files as they are now, and agree."""

import pytest
from fakes import wait_for
from fakes.pupil import handspell
from fakes.reader import PAUSE
from fakes.visitor import answers, free_port

from handspell.appliance.checks import file_checks
from handspell.appliance.file_watch import FileWatcher
from handspell.appliance.settings import Settings, SpeechSettings, load_settings, save_settings, settings_path
from handspell.appliance.speech import voice_for
from handspell.appliance.status import Mode
from handspell.cli._parts import add_parts
from handspell.profiles import store
from handspell.user_words import words_path


def verdict(box):
    """What the running box says is wrong, once the checks say the same."""

    def failures():
        return " ".join(check.message for check in file_checks(box.service.settings) if check.result == "failed")

    expected = failures()
    wait_for(lambda: box.status.faults.get("settings", "") == expected)
    return expected


def test_a_mistake_comes_and_goes_with_the_file(box):
    settings_path().write_text("[speech]\nvolume = 300\n")
    box.boot(load_settings())
    assert "speech.volume is 300" in verdict(box)
    save_settings("speech", {"volume": 150})
    assert verdict(box) == ""
    settings_path().write_text("[speech\n")
    assert "line 1" in verdict(box)


def test_words_and_profiles_are_used_and_judged_as_they_are_now(box):
    settings_path().write_text('[spelling]\nprofile = "anna"\n')
    tutor = box.boot(load_settings(), real_reader=True).service.tutor
    assert "no profile called 'anna'" in verdict(box)
    store.update("anna", lambda profile: profile)
    assert verdict(box) == ""
    store.path_of("anna").write_text("{")
    assert "damaged" in verdict(box)
    assert handspell("profile", "delete", "anna").exit_code == 0
    assert verdict(box) == "" and not store.names()

    words_path().write_bytes(b"PK\3\4\0\0\0")
    assert "words.txt: not a text file" in verdict(box)
    words_path().write_text("Zyx")
    assert verdict(box) == "" and tutor.setup.words == ("zyx",)


def test_the_voice_and_hands_free_spelling_follow_an_edit(box):
    box.boot()
    settings_path().write_text("[spelling]\nalways = true\n[speech]\nrate = 300\n[latency]\nbudget_ms = 900\n")
    wait_for(lambda: box.status.mode is Mode.SPELLING)
    box.show("hi" + PAUSE)
    wait_for(lambda: voice_for(SpeechSettings(rate=300)).wav("hi") in box.card.sounds())
    assert box.service.budget.milliseconds == 900


def test_the_camera_follows_an_edit(box):
    box.boot(always=True).show("a")
    assert wait_for(lambda: box.status.size) == (640, 360)
    save_settings("camera", {"rotation": 90})
    wait_for(lambda: box.status.size == (360, 640))


def test_what_the_command_line_changed_outlasts_an_edit(box):
    box.boot(Settings().changed("spelling", always=True))
    save_settings("spelling", {"always": False, "idle_seconds": 5})
    wait_for(lambda: box.service.settings.spelling.idle_seconds == 5)
    assert box.service.settings.spelling.always


def test_the_page_and_the_lights_follow_an_edit(box):
    port = free_port()
    settings_path().write_text(f"[web]\nport = {port}\n")
    box.boot(load_settings(), parts=add_parts)
    wait_for(lambda: answers(port))
    settings_path().write_text(f"[web]\nport = {port}\nenabled = flase\n[lights]\nred = 5\n")
    wait_for(lambda: not answers(port) and box.pins.pin(5).state)
    settings_path().write_text(f"[web]\nport = {port}\nenabled = True\n")
    wait_for(lambda: answers(port))


@pytest.mark.parametrize("path", [settings_path, words_path])
def test_a_file_is_not_taken_up_while_an_editor_is_saving_it(path):
    edits, settings = FileWatcher(), Settings()
    assert [edits.settled(settings) for _ in range(3)] == [False, True, False]
    path().write_text("")
    assert not edits.settled(settings)
    path().write_text("# all of it")
    assert [edits.settled(settings) for _ in range(3)] == [False, True, False]
