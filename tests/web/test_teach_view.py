"""Teaching from the page, in real Chromium."""

import threading
import time
from functools import partial

import pytest
from axe_playwright_python.sync_playwright import Axe
from fakes import wait_for
from fakes.pupil import SIZE, showing
from playwright.sync_api import expect
from rendered_hand import spell

from handspell.appliance.service import Command
from handspell.appliance.settings import load_settings
from handspell.hardware.camera import Frame
from handspell.spelling.profiles import store


@pytest.fixture
def box(unserved):
    """It has the real reader, and sees only the frames that a test plays."""
    unserved.boot = partial(unserved.boot, real_reader=True)
    box = unserved.serve().pair()
    box.service.capture.take = lambda: None
    return box


def play(box, pictures):
    """Gives the reader every frame of a 30 fps clip, however busy the machine is."""
    service, began, seen = box.service, time.monotonic(), threading.Semaphore(0)
    for index, rgb in enumerate(pictures):
        service.call(partial(service.modes.see, Frame(rgb, began + index / 30, time.monotonic(), time.monotonic())))
        service.call(seen.release)
        assert seen.acquire(timeout=30)
    service.send(Command.STOP)
    service.send(Command.START)


@pytest.fixture
def page(box, visit):
    page = visit(box.owner.link, (360, 740))
    expect(page.locator("#hint")).not_to_be_empty()
    press(page, "Teach")
    page.get_by_label("Name of a new profile").fill("Anna")
    press(page, "Add")
    expect(page.get_by_label("Whose hand")).to_have_value("anna")
    return page


def press(page, name, within="body"):
    page.locator(within).get_by_role("button", name=name, exact=True).first.click()


def spell_bwl(box):
    play(box, (rgb for rgb, _ in spell("bwl", size=SIZE)))


def test_a_letter_is_taught_and_its_profile_exported_deleted_and_imported(box, page, tmp_path):
    press(page, "Teach A")
    expect(page.locator("#cue")).to_have_text("Get ready: 3")
    expect(page.locator("#usual-form")).to_have_js_property("naturalWidth", 192)
    assert not Axe().run(page).response["violations"]
    play(box, [showing("w")] * 150)
    expect(page.locator("#verdict")).to_contain_text("Learned A.")
    press(page, "Close")
    expect(page.get_by_role("button", name="Redo A")).to_be_visible()
    assert not Axe().run(page).response["violations"]
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    with page.expect_download() as download:
        press(page, "Export")
    download.value.save_as(tmp_path / "Bo.json")
    press(page, "Delete", "#teach")
    press(page, "Delete", "#ask")
    expect(page.get_by_role("button", name="Teach A")).to_be_disabled()
    spell_bwl(box)
    page.locator("#profile-file").set_input_files(tmp_path / "Bo.json")
    expect(page.get_by_label("Whose hand")).to_have_value("bo")
    spell_bwl(box)
    wait_for(lambda: box.words() == ["bwl", "bal"])
    assert (load_settings().spelling.profile, store.names()) == ("bo", ["bo"])

    (tmp_path / "new.json").write_text('{"format": 2}')
    page.locator("#profile-file").set_input_files(tmp_path / "new.json")
    expect(page.locator("#notice")).to_contain_text("new: format 2")


def test_a_correction_is_learned_and_undone(box, page):
    press(page, "Captions")
    spell_bwl(box)
    press(page, "bwl")
    page.get_by_label("The right word").fill("bal")
    page.keyboard.press("Enter")
    expect(page.locator("#notice")).to_contain_text("Learned your A")
    spell_bwl(box)
    press(page, "Teach")
    press(page, "Undo the last correction (A)")
    expect(page.locator("#undo")).to_be_hidden()
    spell_bwl(box)
    expect(page.locator("#log")).to_have_text("bal bal bwl")


def test_a_sign_is_taught_with_its_phrase_as_text_and_a_lesson_can_be_stopped(box, page):
    phrase = "<b>Water</b>, please?"
    page.get_by_label("What the sign says").fill(phrase)
    page.keyboard.press("Enter")
    expect(page.locator("#prompt")).to_have_text(phrase)
    play(box, [showing("5")] * 560)
    expect(page.locator("#cue")).to_have_text("Kept 3 of 3 takes.")
    press(page, "Close")
    press(page, f"Forget {phrase}")
    press(page, "Forget", "#ask")
    expect(page.locator("#own-signs")).to_be_empty()

    press(page, "Teach the alphabet")
    press(page, "Skip")
    expect(page.locator("#prompt")).to_have_text("B")
    press(page, "Stop", "#lesson")
    wait_for(lambda: box.service.tutor.progress.phase == "done")


def test_a_viewer_cannot_teach_or_export(box):
    for path in ("profiles", "profile-file", "lesson"):
        assert box.viewer.ask(f"/api/{path}").status == box.viewer.post(path).status == 403
