"""The page in real Chromium."""

import re
import shutil
import subprocess
from importlib.resources import files

import cv2
import numpy as np
import pytest
from fakes import wait_for
from fakes.browsing import HALL, PHONE, audit, press
from fakes.visitor import Visitor, answers, free_port
from playwright.sync_api import expect

from handspell.appliance import budget
from handspell.appliance.settings import WebSettings
from handspell.speech.voice import Voice
from handspell.web.pairing import Pairing
from handspell.web.server import CaptionServer

MARKUP = '<img src=x onerror="document.title=1"> <b>&amp;</b>'


def test_a_word_in_a_video_is_shown_corrected_said_and_answered(pi, visit, tmp_path):
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not installed")
    demo, clip, port, keys = files("handspell") / "assets/demo.mp4", tmp_path / "long.mp4", free_port(), Pairing()
    subprocess.run(["ffmpeg", "-v", "error", "-stream_loop", "30", "-i", demo, "-c", "copy", clip], check=True)
    keys.save()
    pi.start("run", "--camera", str(clip), "--always", "--port", str(port), real_reader=True)
    wait_for(lambda: answers(port))
    signer, audience = (
        visit(Visitor(port, keys.owner_key).link, PHONE),
        visit(Visitor(port, keys.viewer_key).link, HALL),
    )
    expect(signer.locator("#percent")).to_have_text(re.compile(r"[1-9]\d+%"))
    for page in signer, audience:
        expect(page.get_by_role("log")).to_contain_text("world")

    press(signer, "world")
    signer.get_by_label("The right word").fill("Wanda")
    signer.keyboard.press("Enter")
    expect(audience.get_by_role("log")).to_contain_text("Wanda")
    spoken = Voice().wav("Wanda")
    wait_for(lambda: spoken in pi.card.sounds())

    signer.get_by_label("Reply").fill(MARKUP)
    signer.keyboard.press("Enter")
    expect(signer.locator("#log .reply")).to_have_text(MARKUP)
    assert signer.locator("#log :is(img, b)").count() == 0 and signer.title() == "Handspell captions"
    assert keys.owner_key not in signer.url

    expect(audience.get_by_role("button", name=re.compile("Stop|Start|Clear|Share|Wanda"))).to_have_count(0)
    stop = "key => fetch('api/stop', {method: 'POST', headers: {Authorization: `Bearer ${key}`}}).then(r => r.status)"
    assert audience.evaluate(stop, keys.viewer_key) == 403
    with audience.expect_download() as download:
        press(audience, "Text")
    assert "Wanda" in (saved := download.value.path().read_text()) and MARKUP not in saved


def test_the_buttons_the_hand_and_the_preview(box, visit):
    page, pictures = visit(box.owner.link), []
    page.on("request", lambda request: "preview" in request.url and pictures.append(request))
    expect(page.locator("#hint")).to_have_text("Raise your hand into view")
    box.show("cab")
    expect(page.locator("#partial")).to_have_text("cab")
    expect(page.locator("#bones")).to_have_attribute("d", re.compile("^M100,200L"))
    expect(page.locator("#yellow")).to_have_text("Hand seen")
    press(page, "Delete")
    expect(page.locator("#partial")).to_have_text("ca")
    box.show("t #")
    expect(page.locator("#hint")).to_have_text("Too dark")
    press(page, "Repeat")
    cat = Voice().wav("cat", spelled=True)
    wait_for(lambda: box.card.sounds().count(cat) == 2)

    box.spell("bat", kind="unsure", alternatives=("hat",))
    page.locator("#log .unsure").press("ArrowLeft")
    expect(page.get_by_role("button", name="cat")).to_be_focused()
    for key in "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)
    expect(page.get_by_role("log")).to_have_text("cat hat")
    expect(page.locator("#log :focus:not(.pending)")).to_have_text("hat")
    press(page, "Delete")
    expect(page.get_by_role("log")).to_have_text("cat")

    assert not pictures
    page.get_by_label("Camera preview").check()
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 640)
    press(page, "Stop")
    expect(page.locator("#picture")).to_be_hidden()
    press(page, "Start")
    wait_for(lambda: box.status.mode == "spelling")
    press(page, "Clear", "#controls")
    press(page, "Clear", "#ask")
    expect(page.get_by_role("log")).to_be_empty()
    assert box.owner.ask("/transcript.txt").text == ""


def test_the_audience_misses_and_repeats_nothing_across_a_drop_and_a_restart(box, visit):
    page = visit(box.viewer.link)
    box.emit("one")
    expect(page.get_by_role("log")).to_have_text("one")
    (stream,) = box.server.site.streams
    stream.connection.stream.io_loop.add_callback(stream.hang_up)
    box.emit("two", "three")
    expect(page.get_by_role("log")).to_have_text("one two three")
    box.server.close()
    expect(page.get_by_role("alert")).to_have_text("Reconnecting…")
    box.server = CaptionServer(box.service, WebSettings(port=box.port))
    box.service.broadcast.add(box.server)
    box.emit("four")
    expect(page.get_by_role("log")).to_have_text("one two three four")
    expect(page.locator("#notice")).to_be_empty()
    box.owner.post("share/renew")
    expect(page.get_by_role("heading", name="This screen needs a link")).to_be_visible()


def test_the_overlay_is_clear_but_for_its_words(box, visit):
    box.emit("hello")
    page = visit(box.viewer.link.replace("#", "?overlay#"), color_scheme="dark")
    expect(page.get_by_role("log")).to_have_text("hello")
    alpha = cv2.imdecode(np.frombuffer(page.screenshot(omit_background=True), np.uint8), cv2.IMREAD_UNCHANGED)[..., 3]
    assert not alpha[:500].any() and 0 < alpha.mean() < 10


@pytest.mark.parametrize(("theme", "size"), [("light", PHONE), ("dark", (1280, 720))])
def test_every_view_fits_and_has_no_axe_finding(box, visit, theme, size):
    box.emit("hello", "x" * 60)
    box.spell("wrld", kind="unsure", alternatives=("world", "wild"))
    box.owner.post("reply", text="Hello!")
    page = visit(box.owner.link, size, color_scheme=theme, reduced_motion="reduce")
    expect(page.locator("#log .reply")).to_be_visible()
    audit(page)
    press(page, "hello")
    audit(page)
    press(page, "Cancel")
    for view, loaded in ("Status", "#status:has(#checks li) textarea:enabled"), ("Share", "#viewer-link[href]"):
        press(page, view)
        expect(page.locator(loaded)).to_be_visible()
        audit(page)
    page.goto(box.viewer.link)
    expect(page.locator("#log span.unsure")).to_be_visible()
    audit(page)


def test_the_owner_alone_is_told_while_the_box_cannot_keep_up(box, visit, monkeypatch):
    monkeypatch.setattr(budget, "RECOVER_SECONDS", 0)
    monkeypatch.setattr(budget, "WINDOW", 5)
    page, audience = visit(box.owner.link, PHONE), visit(box.viewer.link)
    box.service.budget.milliseconds = 0
    expect(page.get_by_text("Cannot keep up: spell more slowly")).to_be_visible()
    press(page, "Status")
    expect(page.locator("#faults")).to_contain_text("Check cooling and power")
    expect(audience.locator("body")).not_to_contain_text("Cannot keep up")
    box.service.budget.milliseconds = 60_000
    expect(page.locator("body")).not_to_contain_text("Cannot keep up")
