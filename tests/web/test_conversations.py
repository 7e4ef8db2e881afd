"""Where a conversation ends, and what a restart leaves of it. In real Chromium, where a screen is concerned."""

import dataclasses
import datetime

import pytest
from fakes import wait_for
from fakes.browsing import downloaded, press
from fakes.visitor import Visitor
from playwright.sync_api import expect

from handspell.web.pairing import load_pairing, new_key


def renew_by_command(box):
    dataclasses.replace(load_pairing(), viewer_key=new_key()).save()


ENDINGS = {
    "clear": lambda box: box.owner.post("clear"),
    "renew": lambda box: box.owner.post("share/renew"),
    "renew by command": renew_by_command,
    "quiet": lambda box: box.let_pass(181),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_next_customer_gets_nothing_of_the_last_one(box, ending):
    staying = box.owner.follow()
    box.spell("secret")
    box.owner.post("reply", text="private")
    ENDINGS[ending](box)
    wait_for(lambda: staying.texts("clear") and not box.status.word)
    box.viewer = Visitor(box.port, load_pairing().viewer_key)
    box.owner.post("repeat")
    newcomers = box.viewer.follow(), box.owner.follow(), box.viewer.follow(headers={"Last-Event-ID": "guessed-0"})
    box.spell("next")
    assert [wait_for(stream.texts) for stream in newcomers] == [["next"]] * 3 and not newcomers[1].texts("reply")
    assert box.said == ["secret", "next"]
    assert box.transcripts() == ("next\n" if ending == "clear" else "secret\nReply: private\nnext\n", "next\n")


def test_a_screen_that_was_offline_at_the_end_is_emptied_even_after_a_restart(box, visit):
    box.spell("secret")
    page = visit(box.viewer.link)
    expect(page.get_by_role("log")).to_have_text("secret")
    box.cut_off(page)
    box.let_pass(181)
    wait_for(lambda: not box.status.word)
    box.spell("next")
    page.context.set_offline(False)
    expect(page.get_by_role("log")).to_have_text("next")

    box.cut_off(page)
    box.owner.post("clear")
    box.restart()
    box.spell("third")
    page.context.set_offline(False)
    expect(page.get_by_role("log")).to_have_text("third")


def test_a_screen_that_stays_offline_empties_itself_and_gets_back_what_still_stands(box, visit):
    box.spell("secret")
    page = visit(box.viewer.link)
    expect(page.get_by_role("log")).to_have_text("secret")
    box.cut_off(page)
    page.clock.set_fixed_time(datetime.datetime.now() + datetime.timedelta(seconds=181))
    expect(page.get_by_role("log")).to_be_empty()
    page.context.set_offline(False)
    expect(page.get_by_role("log")).to_have_text("secret")


def test_the_end_takes_a_word_out_of_an_open_dialog(box, phone):
    box.spell("secret")
    page = phone()
    press(page, "secret")
    box.let_pass(181)
    expect(page.locator("body")).not_to_contain_text("secret")


def test_after_a_restart_the_words_on_screen_are_corrected_repeated_and_downloaded(box, phone, visit, home):
    page, audience, program = phone(), visit(box.viewer.link), box.viewer.follow()
    box.spell("one", "twe")
    box.owner.post("reply", text="Go on")
    expect(audience.get_by_role("log")).to_have_text("one twe")
    expect(page.get_by_role("log")).to_have_text("one twe Go on")
    box.restart()
    resumed = box.viewer.follow(headers={"Last-Event-ID": program.last_id})
    box.spell("three")
    press(page, "twe")
    page.get_by_label("The right word").fill("two")
    page.keyboard.press("Enter")
    expect(audience.get_by_role("log")).to_have_text("one two three")
    assert box.transcripts() == ("one two\nReply: Go on\nthree\n", "one two three\n")
    expect(visit(box.viewer.link).get_by_role("log")).to_have_text("one two three")
    assert [(message["kind"], message["text"]) for message in resumed.messages] == [
        ("word", "three"),
        ("correction", "two"),
    ]
    assert box.said == ["three", "<two>"] and box.status.word == "three"
    assert wait_for(lambda: [event.id for event in box.seen.events if event.kind == "correction"]) == [0]
    assert not any(b"three" in file.read_bytes() or b"Go on" in file.read_bytes() for file in home.rglob("*.*"))


def test_with_no_owner_about_a_viewer_downloads_its_own_words_after_a_restart(box, visit):
    box.spell("one")
    page = visit(box.viewer.link)
    expect(page.get_by_role("log")).to_have_text("one")
    box.restart()
    box.spell("two")
    expect(page.get_by_role("log")).to_have_text("one two")
    assert downloaded(page, "Text") == ("captions.txt", "one two\n")
    assert box.transcripts() == ("two\n", "two\n")


def test_a_link_renewed_while_the_box_is_off_ends_the_conversation(box, phone):
    box.spell("secret")
    page = phone()
    expect(page.get_by_role("log")).to_have_text("secret")
    box.restart(meanwhile=lambda: renew_by_command(box))
    box.spell("next")
    expect(page.get_by_role("log")).to_have_text("next")
    assert Visitor(box.port, load_pairing().viewer_key).ask("/transcript.txt").text == "next\n"
