"""Number mode, the symbols and joining words, in real Chromium."""

import pytest
from fakes import wait_for
from fakes.browsing import SlowLink, audit, button, press, stop_following
from playwright.sync_api import expect

ADDRESS = "anna", "@", "mail", ".", "com"


def switch(page):
    return page.get_by_role("switch", name="Numbers")


def refs_of(box, *texts, **options):
    box.spell(*texts, **options)
    captions = box.server.site.captions
    return [captions.ref(number) for number in range(captions.last - len(texts) + 1, captions.last + 1)]


def corrections(box):
    """As MQTT publishes them."""
    return [(event.id, event.text) for event in box.seen.events if event.kind == "correction"]


def transcript(box):
    """Without the line breaks that a slow machine's pauses make."""
    return " ".join(box.transcripts()[1].split())


def join(page, text):
    press(page, "Join")
    expect(page.locator("#joined")).to_have_text(text)
    press(page, "Join and say")


def test_the_switch_starts_spelling_shows_on_every_phone_and_ends_with_stop(box, phone):
    box.owner.post("stop")
    page, other = phone(), phone()
    switch(page).click()
    for screen in page, other:
        expect(switch(screen)).to_be_checked()
        expect(screen.get_by_text("Numbers only")).to_be_visible()
    audit(page)
    box.show("a24")
    press(other, "Stop")
    expect(switch(page)).not_to_be_checked()
    expect(page.get_by_role("log")).to_have_text("24")
    assert not box.reader.digits


def test_two_phones_that_both_turn_it_on_leave_it_on(box, phone):
    page = phone()
    link = SlowLink(page, "numbers")
    switch(page).press("Enter")
    box.owner.post("numbers", on=True)
    link.deliver()
    expect(switch(page)).not_to_have_attribute("aria-busy", "true")
    assert box.service.modes.digits
    switch(page).press("Enter")
    wait_for(lambda: not box.status.digits)
    assert box.status.mode == "spelling"


def test_the_switch_says_why_it_stays_off(box, phone):
    page = phone()
    assert box.service.suspend(30)
    switch(page).click()
    expect(page.get_by_role("alert")).to_contain_text("Number mode stays off")
    expect(switch(page)).not_to_be_checked()


def test_a_double_tap_of_the_button_takes_an_unsure_word_off_the_page(box, phone, monkeypatch):
    monkeypatch.setattr("handspell.appliance.modes.REACTION_SECONDS", 0)
    monkeypatch.setattr("handspell.appliance.modes.OFFER_SECONDS", 60)
    monkeypatch.setattr("handspell.appliance.button.DOUBLE_TAP_SECONDS", 60)
    page = phone()
    box.spell("room")
    box.spell("vw", kind="unsure")
    box.tap()
    expect(page.get_by_role("log")).to_have_text("room vw")
    box.tap()
    expect(page.get_by_role("log")).to_have_text("room")
    expect(switch(page)).to_be_checked()
    assert box.transcripts()[1] == "room\n"


def test_symbols_and_a_space_are_entered_once_and_in_order_on_a_poor_link(box, phone):
    page = phone()
    box.show("jo")
    press(page, "Space")
    expect(page.get_by_role("log")).to_have_text("jo")
    box.show("x")
    link = SlowLink(page, "symbol")
    for name in "@ At", ". Dot", "- Dash", "/ Slash":
        press(page, name)
    link.deliver(lose_answers=True)
    expect(page.get_by_role("log")).to_have_text("jo x @ . - /")
    assert box.said == ["jo", "x", "<@>", "<.>", "<->", "</>"]


def test_a_symbol_does_not_arrive_in_the_next_conversation(box, phone):
    box.spell("jo")
    page = phone()
    link = SlowLink(page, "symbol")
    press(page, "@ At")
    box.owner.post("clear")
    link.deliver()
    expect(page.get_by_role("alert")).to_contain_text("that conversation had ended")
    assert box.transcripts()[0] == ""


def test_an_address_is_joined_and_split_again_for_every_listener(box, phone, visit):
    box.spell("it", "is", *ADDRESS)
    page, audience = phone(), visit(box.viewer.link)
    button(page, "com").wait_for()
    link = SlowLink(page, "join")
    join(page, "anna@mail.com")
    link.deliver(lose_answers=True)
    expect(page.locator("#removed-text")).to_have_text("Joined “anna@mail.com”")
    for screen in page, audience, visit(box.viewer.link):
        expect(screen.get_by_role("log")).to_have_text("it is anna@mail.com")
    wait_for(lambda: box.status.word == "anna@mail.com" and len(corrections(box)) == 5)
    assert corrections(box) == [(4, ""), (5, ""), (6, ""), (7, ""), (3, "anna@mail.com")]
    assert transcript(box) == "it is anna@mail.com"

    press(page, "Undo")
    for screen in page, audience, visit(box.viewer.link):
        expect(screen.get_by_role("log")).to_have_text("it is anna @ mail . com")
    expect(page.locator("#removed")).to_be_hidden()
    wait_for(lambda: corrections(box)[5:] == list(enumerate(ADDRESS, 3)))
    assert box.said[7:] == ["anna@mail.com"] and transcript(box) == "it is anna @ mail . com"


@pytest.mark.parametrize("size", [(320, 568), (1280, 720)])
def test_the_words_to_join_can_be_chosen_on_any_screen(box, visit, size):
    box.spell("call", "9", "206", "555")
    box.spell("ovo", kind="unsure")
    box.spell("0100")
    box.owner.post("numbers", on=True)
    page = visit(box.owner.link, size)
    expect(switch(page)).to_be_checked()
    for key in page.locator("#keys button, #reply button").all():
        expect(key).to_be_in_viewport(ratio=1)
    audit(page)
    press(page, "Join")
    expect(page.locator("#joined")).to_have_text("92065550100")
    expect(button(page, "ovo?", "#parts")).to_be_disabled()
    press(page, "9", "#parts")
    audit(page)
    press(page, "Join and say")
    expect(page.locator("#log .word:visible")).to_have_text(["call", "9", "2065550100"])


def test_joins_are_split_one_at_a_time_even_after_a_restart(box, phone):
    box.spell("mary", "jane")
    page = phone()
    button(page, "jane").wait_for()
    join(page, "maryjane")
    page.get_by_text("Joined “maryjane”").wait_for()
    box.spell("7")
    button(page, "7").wait_for()
    join(page, "maryjane7")
    page.get_by_text("Joined “maryjane7”").wait_for()
    box.restart()
    wait_for(lambda: box.transcripts()[1] == "maryjane7\n")
    for word, after in ("maryjane7", "maryjane 7"), ("maryjane", "mary jane 7"):
        expect(page.locator("#log .pending")).to_have_count(0)
        press(page, word, "#log")
        press(page, "Split it")
        expect(page.get_by_role("log")).to_have_text(after)
    assert transcript(box) == "mary jane 7"


def test_words_that_changed_on_another_phone_are_not_joined(box, phone):
    _, last = refs_of(box, "6", "9")
    page = phone()
    button(page, "9").wait_for()
    stop_following(page)
    box.owner.post("correct", ref=last, text="f")
    join(page, "69")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was joined")
    expect(page.get_by_role("log")).to_have_text("6 f")


def test_the_end_of_a_conversation_empties_the_choice_of_words(box, phone):
    box.spell("jo", "@")
    page = phone()
    button(page, "@", "#log").wait_for()
    press(page, "Join")
    box.owner.post("clear")
    expect(page.locator("#joining")).to_be_hidden()
    expect(page.locator("#joining")).not_to_contain_text("jo@")
    press(page, "Join")
    expect(page.get_by_role("alert")).to_contain_text("two words or more")


def test_an_entry_that_was_corrected_is_no_longer_split(box):
    refs = refs_of(box, "wrong", "@")
    box.owner.post("join", refs=refs)
    box.owner.post("correct", ref=refs[0], text="jo@")
    assert box.owner.post("split", ref=refs[0]).status == 400 and box.transcripts()[1] == "jo@\n"


def test_bad_requests_change_nothing(box):
    first, long = refs_of(box, "a", "b" * 100)
    (unsure,) = refs_of(box, "c", kind="unsure")
    choices = [], [first], [first, first], [first, unsure], [first, long], [first, 5], "ab"
    answers = [box.owner.post("join", refs=refs) for refs in choices]
    answers += [box.owner.post("symbol", text=text) for text in ("", "a", "@.", 5)]
    answers += [box.owner.post("numbers", on="yes"), box.owner.post("numbers"), box.owner.post("split", ref=first)]
    assert {answer.status for answer in answers} == {400}
    assert box.owner.post("join", refs=[first, "gone-1"]).status == 412
    assert box.transcripts()[0] == f"a {'b' * 100}\n" and not box.status.digits
