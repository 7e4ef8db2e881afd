"""Status and Share show the box as it is now. In real Chromium."""

import json
import re

from fakes import wait_for
from fakes.browsing import press, stop_following
from fakes.visitor import Visitor
from playwright.sync_api import expect

from handspell.appliance.checks import file_checks
from handspell.appliance.hardware_lock import serving_lock
from handspell.appliance.settings import load_settings, save_settings, settings_path
from handspell.user_words import MAX_BYTES, load_words, words_path
from handspell.web.pairing import load_pairing


def word_list(page):
    field = page.get_by_label("Names and terms")
    expect(field).to_be_enabled()
    return field


def test_the_status_view_checks_plots_and_saves(box, phone):
    box.show("ab ")
    page = phone("Status")
    expect(page.locator("#delay-note")).to_contain_text(re.compile(r"median \d+ ms"))
    word_list(page).fill("Anna")
    press(page, "Save the words")
    page.get_by_role("combobox").select_option("en-gb")
    page.get_by_label("Volume").fill("55")
    page.get_by_label("Volume").press("ArrowRight")
    wait_for(lambda: load_words() == ("anna",) and load_settings().speech.volume == 60)
    assert load_settings().speech.voice == "en-gb"
    with serving_lock(box.service, take_over=True):
        press(page, "Run the checks")
        expect(page.locator("#checks .ok", has_text="imx708")).to_be_visible()
    wait_for(lambda: box.status.mode == "spelling")


def test_the_checks_follow_the_files(box, phone):
    page = phone("Status")
    expect(page.locator("#checks .ok", has_text="settings")).to_be_visible()
    settings_path().write_text("[speech]\nvolume = 300\n")
    expect(page.locator("#status .failed")).to_have_text([re.compile("speech.volume")])
    expect(page.locator("#checks .message")).to_have_text([check.message for check in file_checks(load_settings())])
    page.get_by_label("Volume").fill("55")
    expect(page.locator("#status .failed")).to_have_count(0)


def test_two_phones_that_save_the_word_list_lose_nothing(box, phone):
    words_path().write_text("old\ngone\n")
    first, second = phone("Status"), phone("Status")
    word_list(first).fill("old\ngone\nanna\n")
    word_list(second).fill("old\nben\n")
    press(first, "Save the words")
    expect(first.locator("#words-note")).to_have_text("Saved: 3 in use.")
    press(second, "Save the words")
    expect(second.locator("#words-note")).to_contain_text("Not saved yet")
    assert load_words() == ("old", "gone", "anna")
    press(second, "Save the words")
    expect(word_list(first)).to_have_value("old\nanna\nben")


def test_a_voice_setting_that_changed_elsewhere_is_followed_and_not_overwritten_unseen(box, phone):
    page = phone("Status")
    save_settings("speech", {"volume": 20})
    expect(page.get_by_label("Volume")).to_have_value("20")
    stop_following(page)
    save_settings("speech", {"volume": 150})
    page.get_by_label("Volume").press("ArrowRight")
    expect(page.get_by_label("Volume")).to_have_value("150")
    assert load_settings().speech.volume == 150


def test_a_word_list_at_its_limit_is_accepted_and_no_other_limit_is_raised(box, phone):
    page, text = phone("Status"), "anna\n" * (MAX_BYTES // 5)
    word_list(page)
    # Laying out 200,000 lines is the browser's slowest part, and none of ours.
    page.evaluate("text => Object.assign(document.querySelector('textarea'), {hidden: true, value: text})", text)
    press(page, "Save the words")
    expect(page.locator("#words-note")).to_have_text("Saved: 1 in use.")
    assert words_path().read_text() == text
    page.close()
    assert "limit of 1 MB" in json.loads(box.owner.post("words", text=text + "a").text)["error"]
    large = {"Content-Length": "20000"}
    asks = (Visitor(box.port), "words"), (box.viewer, "words"), (box.owner, "reply")
    assert [visitor.ask(f"/api/{name}", b"", large).status for visitor, name in asks] == [401, 403, 413]


def test_share_follows_a_renewal_and_does_not_renew_a_link_that_it_never_showed(box, phone):
    page = phone("Share")
    expect(page.locator("#viewer-link")).to_have_text(box.viewer.link)
    press(page, "Renew")
    box.owner.post("share/renew")
    key = load_pairing().viewer_key
    expect(page.locator("#viewer-link")).to_contain_text(key)
    press(page, "Renew", "#ask")
    expect(page.get_by_role("alert")).to_contain_text("already been changed")
    assert load_pairing().viewer_key == key
