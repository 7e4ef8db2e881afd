"""Teaching from the page, in real Chromium."""

import itertools
import threading
import time
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from fakes import wait_for
from fakes.browsing import audit, button, double_tap, downloaded, press, stop_following
from fakes.pupil import SIZE, showing
from playwright.sync_api import expect
from rendered_hand import spell

from handspell.appliance.active_profile import use_profile
from handspell.appliance.service import Command
from handspell.appliance.settings import load_settings
from handspell.evaluation.landmark_files import takes
from handspell.hardware.camera import Frame
from handspell.profiles import store
from handspell.profiles.encoding import decode
from handspell.profiles.profile import LetterTake, Profile
from handspell.signs.sign import Sign

SAVED = Path(__file__).parents[1] / "profiles" / "format-1.json"


@pytest.fixture
def box(unserved):
    """It has the real reader, and sees only the frames that a test plays."""
    unserved.boot = partial(unserved.boot, real_reader=True)
    box = unserved.serve().pair()
    box.service.capture.take = lambda: None
    box.frame_times = itertools.count(time.monotonic() + 1, 1 / 30)
    return box


def play(box, pictures, until=lambda: False):
    """Gives the reader every frame of a 30 fps clip, however busy the machine is."""
    service, seen = box.service, threading.Semaphore(0)
    for rgb in itertools.takewhile(lambda _: not until(), pictures):
        frame = Frame(rgb, next(box.frame_times), time.monotonic(), time.monotonic())
        service.call(partial(service.modes.see, frame))
        service.call(seen.release)
        assert seen.acquire(timeout=30)


def pose(box, shape, seconds=60):
    """Until the lesson ends."""
    play(box, [showing(shape)] * 30 * seconds, until=lambda: box.service.modes.lesson.done)


@pytest.fixture
def page(phone):
    page = phone("Teach")
    page.get_by_label("Name of a new profile").fill("Anna")
    double_tap(page, button(page, "Add"), lambda: expect(page.get_by_label("Whose hand")).to_have_value("anna"))
    expect(page.get_by_role("alert")).to_be_empty()
    return page


def begin(page, name="Teach the alphabet"):
    press(page, name)
    expect(page.locator("#cue")).to_have_text("Get ready: 3")


def taught(name, *corrections):
    """Gives a profile the letter A, these corrections, and a sign."""
    points = np.ones((1, 21, 3), np.float32)
    letters = tuple(LetterTake(label, points, number) for number, label in enumerate(("a", *corrections)))
    profile = Profile(letters, decode(SAVED.read_bytes(), SAVED).signs)
    return store.update(name, lambda _: profile)


def spell_bwg(box):
    play(box, (rgb for rgb, _ in spell("bwg", size=SIZE)))
    box.service.send(Command.STOP)
    box.service.send(Command.START)


def test_a_letter_is_taught_and_its_profile_exported_deleted_and_imported(box, page, tmp_path):
    begin(page, "Teach A")
    expect(page.locator("#usual-form")).to_have_js_property("naturalWidth", 192)
    audit(page)
    pose(box, "w")
    box.service.send(Command.DISCARD)  # Cuts short the rest that follows a lesson.
    expect(page.locator("#verdict")).to_contain_text("Learned A.")
    press(page, "Close")
    expect(page.get_by_role("button", name="Redo A")).to_be_visible()
    audit(page)

    (tmp_path / "Bo.json").write_text(downloaded(page, "Export")[1])
    press(page, "Delete", "#teach > :first-child")
    press(page, "Delete", "#ask")
    expect(page.get_by_role("button", name="Teach A")).to_be_disabled()
    spell_bwg(box)
    page.locator("#profile-file").set_input_files(tmp_path / "Bo.json")
    expect(page.get_by_label("Whose hand")).to_have_value("bo")
    spell_bwg(box)
    wait_for(lambda: box.words() == ["bwg", "bag"])
    assert (load_settings().spelling.profile, store.names()) == ("bo", ["bo"])

    (tmp_path / "new.json").write_text('{"format": 3}')
    page.locator("#profile-file").set_input_files(tmp_path / "new.json")
    expect(page.locator("#notice")).to_contain_text("new: format 3")


def test_a_correction_is_learned_and_undone(box, page):
    press(page, "Captions")
    spell_bwg(box)
    press(page, "bwg")
    page.get_by_label("The right word").fill("bag")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Learned your A")
    spell_bwg(box)
    press(page, "Teach")
    press(page, "Undo the last correction (bag)")
    expect(page.locator("#undo")).to_be_hidden()
    spell_bwg(box)
    expect(page.locator("#log")).to_have_text("bag bag bwg")


def test_a_sign_is_taught_with_its_phrase_as_text_and_a_lesson_can_be_stopped(box, page):
    phrase = "<b>Water</b>, please?"
    page.get_by_label("What the sign says").fill(phrase)
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_have_text(phrase)
    pose(box, "5")
    expect(page.locator("#cue")).to_have_text("Kept 3 of 3 takes.")
    press(page, "Close")
    press(page, f"Forget {phrase}")
    press(page, "Forget", "#ask")
    expect(page.locator("#own-signs")).to_be_empty()

    begin(page)
    double_tap(page, button(page, "Skip"), lambda: expect(page.locator("#prompt")).to_have_text("B"))
    press(page, "Stop", "#lesson")
    wait_for(lambda: box.service.modes.lesson.done)
    assert box.service.modes.lesson.progress.number == 2


def practise_bwg(box, page, monkeypatch):
    monkeypatch.setattr("handspell.teaching.practice.words_for", lambda *_: ["bag"])
    press(page, "Practise")
    expect(page.locator("#prompt")).to_have_text("bag")
    play(box, [*(rgb for rgb, _ in spell("bwg", size=SIZE)), *[showing(None)] * 20])
    expect(page.locator("#verdict")).to_have_text("A was read as W.")


def test_a_practice_is_marked_learned_from_saved_and_listed(box, page, monkeypatch, tmp_path):
    practise_bwg(box, page, monkeypatch)
    expect(page.locator("#marks li")).to_have_text(["b✓", "a✗ w", "g✓"])
    expect(page.locator("#usual-form")).to_have_attribute("src", "letters/a.png")
    audit(page)
    press(page, "Stop", "#lesson")
    expect(page.locator("#verdict")).to_contain_text("Learned from 1 of 1 words.")
    page.get_by_label("A code for the signer").fill("S1")
    with page.expect_download() as download:
        press(page, "Save the joints")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert [(take.signer, take.text) for take in takes(tmp_path) if take.kind == "word"] == [("s1", "bag")]
    press(page, "Close")
    expect(page.locator("#practices tbody")).to_contain_text("67%")
    expect(page.locator("#weak")).to_have_text("To work on: A")
    expect(page.locator("#profile :checked")).to_have_text("Anna")
    audit(page)

    page.get_by_label("A letter to forget").select_option("b")
    press(page, "Forget the letter")
    press(page, "Forget", "#ask")
    expect(button(page, "Teach B")).to_be_visible()
    assert store.load("anna").labels == ["a", "g"]


def test_a_learners_mistakes_are_not_learned(box, page, monkeypatch):
    page.get_by_label("Learn my way of spelling").uncheck()
    practise_bwg(box, page, monkeypatch)
    press(page, "Stop", "#lesson")
    expect(page.locator("#verdict")).to_contain_text("Learning is off")
    assert not store.load("anna").words and len(store.load("anna").practices) == 1


def test_a_sign_is_redone_without_retyping_and_a_long_phrase_fits_a_small_phone(box, page):
    phrase = ("Could you please write down the name of my medicine? " * 4)[:200]
    takes = decode(SAVED.read_bytes(), SAVED).signs[0].takes
    store.update("anna", lambda profile: profile.with_sign(Sign(phrase, takes)))
    page.set_viewport_size({"width": 320, "height": 568})
    press(page, f"Redo {phrase}")
    expect(page.locator("#prompt")).to_have_text(phrase)
    for part in ("#prompt", "#cue", "#end-lesson"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_symbol_is_taught_in_a_lesson_that_number_mode_leaves_alone(box, page):
    box.owner.post("numbers", on=True)
    press(page, "@ At", "#teach")
    expect(page.locator("#prompt")).to_have_text("at")
    refused = box.owner.post("numbers", on=True)
    assert refused.status == 409 and "a lesson is running" in refused.text
    pose(box, "5")
    press(page, "Close")
    expect(page.locator("#own-signs")).to_contain_text("Command: at")
    assert not box.service.tutor.digits


def test_the_view_follows_another_profile_and_never_acts_on_one_that_it_did_not_show(box, page):
    (sign,) = {each.text for each in (taught("anna").signs[0], taught("ben", "c").signs[0])}
    for name in "Forget", "Redo A", "Export":
        use_profile("anna")
        expect(page.get_by_label("Whose hand")).to_have_value("anna")
        button(page, f"Forget {sign}").wait_for()
        stop_following(page)
        use_profile("ben")
        if name == "Export":
            saved_as, content = downloaded(page, name)
            assert (saved_as, decode(content.encode(), saved_as).labels) == ("Anna.json", ["a"])
            break
        if name == "Forget":
            press(page, f"Forget {sign}")
        with page.expect_response("**/events*"):
            press(page, name)
        expect(page.get_by_role("alert")).to_contain_text("anna is no longer the profile in use")
        expect(page.get_by_label("Whose hand")).to_have_value("ben")
    assert store.load("anna").sign(sign) and store.load("ben").sign(sign) and not box.service.modes.lesson


def test_a_double_tap_on_undo_undoes_one_correction_and_so_do_two_phones(box, page, phone):
    taught("anna", "b", "c", "d")
    other = phone("Teach")
    button(other, "Undo the last correction (D)").wait_for()
    stop_following(other)
    undone = page.locator("#teach:not([aria-busy]) #undo", has_text="(C)")
    double_tap(page, button(page, "Undo the last correction (D)"), undone.wait_for)
    press(other, "Undo the last correction (D)")
    expect(other.locator("#undo")).to_contain_text("(C)")
    assert store.load("anna").labels == ["a", "b", "c"]


def test_a_damaged_profile_is_named_and_can_be_deleted(box, page):
    store.path_of("anna").write_text('{"format": 1, "lett')
    expect(page.locator("#profile-note")).to_contain_text("cannot be read")
    audit(page)
    press(page, "Delete anna")
    press(page, "Delete", "#ask")
    expect(page.locator("#damaged")).to_be_empty()
    assert (store.names(), load_settings().spelling.profile) == ([], "")


def test_a_lesson_comes_back_after_a_reload_and_records_nothing_without_its_page(box, page):
    begin(page)
    press(page, "Skip")
    expect(page.locator("#prompt")).to_have_text("B")
    page.reload()
    expect(page.locator("#lesson[open] #prompt")).to_have_text("B")
    page.goto("about:blank")
    wait_for(lambda: not box.service.modes.lesson.is_watched())
    pose(box, "w", seconds=20)
    assert box.service.modes.lesson.done and not store.load("anna").letters
    page.goto(box.owner.link)
    expect(page.locator("#verdict")).to_contain_text("its page was closed")


def test_a_lesson_is_left_alone_by_another_phone_and_says_why_it_ended(box, page, phone):
    def ends_as(cause):
        expect(page.locator("#verdict")).to_contain_text(cause)
        press(page, "Close")

    begin(page)
    other = phone()
    expect(other.locator("#hint")).to_contain_text("A lesson is running")
    press(other, "Teach", "nav")
    other.keyboard.press("Escape")
    other.reload()
    expect(other.locator("#hint")).to_contain_text("A lesson is running")
    press(other, "Teach", "nav")
    assert not box.service.modes.lesson.done
    begin(other, "Teach B")
    ends_as("another screen began a lesson")
    assert not box.service.modes.lesson.done
    other.close()

    begin(page)
    box.let_pass(31)
    play(box, [np.zeros_like(showing(None))] * 1200, until=lambda: box.service.modes.lesson.done)
    ends_as("no hand was seen")
    begin(page)
    use_profile("")
    ends_as("anna is no longer the profile in use")
    use_profile("anna")
    begin(page)
    box.restart()
    ends_as("the box has restarted")
    begin(page)
    box.sensor.plugged_in = False
    ends_as("the camera gave no picture")


def test_a_viewer_cannot_teach_or_export(box):
    for path in ("profiles", "profile-file", "lesson", "lesson/any", "practice", "practice/any/set"):
        assert box.viewer.ask(f"/api/{path}").status == box.viewer.post(path).status == 403
