"""Changes to the captions act once, on what the page showed. In real Chromium."""

import json

from fakes import wait_for
from fakes.browsing import SlowLink, audit, button, double_tap, press, stop_following
from playwright.sync_api import expect


def retype(page, word, text):
    press(page, word, "#log")
    page.get_by_label("The right word").fill(text)
    page.keyboard.press("Enter")


def reply(page, text):
    page.get_by_label("Reply").fill(text)
    page.keyboard.press("Enter")


def test_an_unsure_word_is_said_once_it_or_an_alternative_is_tapped(box, phone, visit):
    page, audience, program = phone(), visit(box.viewer.link), box.viewer.follow()
    box.spell("cat", "bat", "rat", kind="unsure", alternatives=("hat", "mat"))
    expect(audience.locator("#log .alternative")).to_have_text(["hat", "mat"] * 3)
    assert (box.said, box.words(), box.transcripts()[1]) == ([], [], "")

    double_tap(page, page.locator("#log .unsure").first, lambda: button(page, "cat").wait_for())
    page.get_by_role("button", name="mat").first.click()
    press(page, "Correct rat")
    page.get_by_label("The right word").fill("Mrs")
    page.keyboard.press("Enter")
    for screen in page, audience:
        expect(screen.get_by_role("log")).to_have_text("cat mat Mrs")
    wait_for(lambda: box.words() == program.texts() == ["cat", "mat", "Mrs"])
    assert box.said == ["cat", "mat", "<Mrs>"] and box.transcripts()[1] == "cat mat Mrs\n"
    assert [each["ref"] for each in program.messages[:3]] == [each["ref"] for each in program.messages[3:]]
    assert wait_for(lambda: box.status.word == "Mrs") and not box.status.unsure


def test_a_word_accepted_with_the_button_changes_on_the_page(box, phone, monkeypatch):
    monkeypatch.setattr("handspell.appliance.modes.REACTION_SECONDS", 0)
    monkeypatch.setattr("handspell.appliance.modes.OFFER_SECONDS", 60)
    page = phone()
    box.spell("cat", kind="unsure", alternatives=("hat",))
    expect(page.locator("#red")).to_have_text("Tap to say it")
    box.tap()
    expect(page.get_by_role("log")).to_have_text("cat")
    assert box.said == ["cat"] and box.status.mode == "spelling" and box.transcripts()[1] == "cat\n"


def test_a_double_tap_on_a_word_only_opens_its_choices(box, phone):
    box.spell("cat", alternatives=("hat", "bat", "mat"))
    page = phone()
    # Wherever the word is, a choice comes up under it.
    page.evaluate("document.styleSheets[0].insertRule('#choices :last-child { position: fixed; inset: 0 }')")
    double_tap(page, button(page, "cat"), page.locator("#fix").wait_for)
    expect(page.locator("#fix")).to_be_visible()
    assert box.transcripts()[1] == "cat\n"


def test_on_a_slow_link_a_reply_is_sent_once_and_typing_goes_on(box, phone):
    page = phone()
    link = SlowLink(page, "reply")
    reply(page, "Hello")
    page.keyboard.press("Enter")
    page.keyboard.type("And then")
    expect(page.locator("#outbox")).to_have_text("Hello")
    link.deliver(lose_answers=True)
    expect(page.locator("#outbox")).to_be_empty()
    expect(page.get_by_role("log")).to_have_text("Hello")
    expect(page.get_by_label("Reply")).to_have_value("And then")
    assert box.transcripts()[0] == "Reply: Hello\n"


def test_a_reply_that_arrives_after_its_conversation_comes_back_to_be_read_again(box, phone):
    box.spell("hi")
    page = phone()
    link = SlowLink(page, "reply")
    reply(page, "Your results are in")
    box.owner.post("clear")
    link.deliver()
    expect(page.get_by_label("Reply")).to_have_value("Your results are in")
    expect(page.get_by_role("alert")).to_contain_text("that conversation had ended")
    assert box.transcripts()[0] == ""


def test_on_a_slow_link_stop_shows_at_once_and_delete_takes_only_the_letter_that_was_seen(box, phone):
    page = phone()
    deleting, stopping = SlowLink(page, "delete"), SlowLink(page, "stop")
    box.show("ca")
    expect(page.locator("#partial")).to_have_text("ca")
    press(page, "Delete")
    box.show("t")
    expect(page.locator("#partial")).to_have_text("cat")
    deleting.deliver()
    expect(page.get_by_role("alert")).to_contain_text("Nothing was deleted")
    press(page, "Stop")
    button(page, "Stopping…").press("Enter")
    assert len(stopping.pending) <= 1
    stopping.deliver()
    expect(page.locator("#toggle")).to_have_text("Start")
    assert wait_for(box.words) == ["cat"]


def test_repeat_says_the_last_word_on_the_screen(box, phone):
    box.spell("no", "yes", "no")
    page = phone()
    page.get_by_role("button", name="no").first.press("Enter")
    press(page, "Remove the word")
    retype(page, "yes", "US")
    expect(page.get_by_role("log")).to_have_text("US no")
    wait_for(lambda: len(box.said) == 4)
    press(page, "Repeat")
    wait_for(lambda: len(box.said) == 5)
    assert box.status.word == "no"
    press(page, "Delete")
    wait_for(lambda: box.status.word == "US")
    box.owner.post("repeat")
    assert box.said[3:] == ["<US>", "no", "<US>"]


def test_delete_takes_the_last_thing_shown_and_can_be_undone(box, phone, visit):
    box.spell("hi", "there")
    page, audience = phone(), visit(box.viewer.link)
    reply(page, "Oops")
    expect(page.get_by_role("log")).to_have_text("hi there Oops")
    double_tap(page, button(page, "Delete"), page.get_by_text("Removed “Oops”").wait_for)
    expect(page.get_by_role("log")).to_have_text("hi there")
    assert box.transcripts()[0] == "hi there\n"
    press(page, "Delete")
    expect(page.locator("#removed-text")).to_have_text("Removed “there”")
    audit(page)
    box.spell("you")
    expect(audience.get_by_role("log")).to_have_text("hi you")
    double_tap(page, button(page, "Undo"), page.get_by_text("Removed “Oops”").wait_for)
    for screen in page, audience:
        expect(screen.get_by_role("log")).to_have_text("hi there you")
    press(page, "Undo")
    expect(page.get_by_role("log")).to_have_text("hi there Oops you")
    assert box.said == ["hi", "there", "you"] and box.transcripts()[0] == "hi there\nReply: Oops\nyou\n"


def test_a_blank_correction_changes_nothing(box, phone):
    stream = box.owner.follow()
    box.spell("cat")
    page = phone()
    retype(page, "cat", "  ")
    expect(page.locator("#fix input:invalid")).to_be_visible()
    assert box.owner.post("correct", ref=stream.last_id, text="  ").status == 400
    assert box.transcripts()[0] == "cat\n"


def test_a_correction_made_offline_waits_for_the_box_even_through_a_restart(box, phone):
    box.spell("cat")
    page = phone()
    button(page, "cat").wait_for()
    box.cut_off(page)
    retype(page, "cat", "hat")
    expect(page.locator("#log .pending")).to_have_text("hat")
    box.restart()
    page.context.set_offline(False)
    expect(page.locator("#log .word:not(.pending)")).to_have_text("hat")
    assert box.transcripts()[1] == "hat\n" and wait_for(lambda: box.said) == ["<hat>"]


def test_a_correction_of_a_word_that_has_changed_is_refused_and_the_page_catches_up(box, phone):
    stream = box.owner.follow()
    box.spell("cat")
    page = phone()
    button(page, "cat").wait_for()
    stop_following(page)
    box.owner.post("correct", ref=stream.last_id, text="hat")
    retype(page, "cat", "bat")
    expect(page.get_by_role("alert")).to_contain_text("changed on another screen")
    expect(page.get_by_role("log")).to_have_text("hat")
    assert box.transcripts()[1] == "hat\n"


def test_a_request_that_is_sent_again_gets_the_same_answer_and_does_nothing(box):
    stream = box.owner.follow()
    box.spell("cat")
    body = json.dumps({"ref": wait_for(lambda: stream.texts() and stream.last_id), "text": "hat"}).encode()
    first, again, other = (
        box.owner.ask("/api/correct", body, {"Idempotency-Key": key, "If-Match": '"0"'}) for key in "aab"
    )
    assert (first.status, again.status, other.status) == (200, 200, 412) and first.text == again.text
    box.spell("next")
    assert box.said == ["cat", "<hat>", "next"]
