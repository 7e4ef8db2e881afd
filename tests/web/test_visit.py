"""Both sides of a conversation, in real Chromium."""

import re

import pytest
from fakes import wait_for
from fakes.browsing import PHONE, audit, button, press
from fakes.microphone import Microphone
from playwright.sync_api import expect

from handspell.appliance.settings import save_settings
from handspell.events import Event
from handspell.phrases import STARTERS, load_phrases
from handspell.web.completions import completions

WARNING = "Do not take the blue tablets with food."
START_IS_SHOWN = """element => {
  const [own, frame] = [element, document.getElementById("scroller")].map((x) => x.getBoundingClientRect());
  return own.top >= frame.top - 1 && own.top + 45 < Math.min(frame.bottom, innerHeight);
}"""


def hear(box, text, kind="heard"):
    box.service.call(lambda: box.service.modes.set_listening(True))
    box.service.call(lambda: box.service.modes.hear(Event(kind, text, 0)))


def test_a_whole_visit(speech_models, spoken, unserved, visit):
    save_settings("speech", {"natural": "off"})
    microphone, box = Microphone(unserved.card.folder), unserved.serve().pair()
    page, audience = visit(box.owner.link, PHONE), visit(box.viewer.link)
    expect(page.locator("#listen")).to_have_text("Listen")
    box.show("ana ")
    expect(page.locator("#listen")).to_have_text("Listening")
    wait_for(lambda: box.service.speech.idle)
    microphone.hear(spoken[1])
    expect(page.locator("#log .heard")).to_have_text(re.compile("What is your date of birth"))

    box.card.fail("hung")
    press(page, "Please write that down.")
    expect(page.locator("#voice-state")).to_have_text("Speaking")
    box.service.speech.cut_off()
    expect(page.locator("#voice-state")).to_have_text("Finished")
    expect(audience.get_by_role("log")).to_have_text("ana Please write that down.")
    assert box.said == ["ana", "<Please write that down.>"]
    assert re.fullmatch(r"ana\nHeard: What is your date of birth.\nPlease write that down.\n", box.transcripts()[0])

    press(page, "Clear", "#controls")
    press(page, "Clear", "#ask")
    for screen in page, audience:
        expect(screen.get_by_role("log")).to_be_empty()
    wait_for(lambda: not microphone.is_on)
    assert box.transcripts() == ("", "") and "birth" not in page.content() and box.status.reply is None


def test_viewers_get_replies_only_once_asked(box):
    stream = box.viewer.follow()
    hear(box, "priv", "hearing")
    hear(box, "private")
    wait_for(lambda: "private" in box.transcripts()[0])
    save_settings("web", {"share_replies": True})
    wait_for(lambda: box.service.settings.web.share_replies)
    hear(box, "pub", "hearing")
    wait_for(lambda: stream.texts("hearing"))
    hear(box, "public")
    wait_for(lambda: stream.texts("heard"))
    assert [x["text"] for x in stream.messages] == ["pub", "public"] and box.transcripts()[1] == "Heard: public\n"


def test_typing_completions_lines_and_phrases(box, phone):
    page = phone()
    press_switch = lambda name: page.get_by_role("switch", name=name).press("Enter")  # noqa: E731
    press_switch("Listen")
    expect(page.locator("#notice")).to_contain_text("handspell download")
    page.get_by_label("Type to speak").fill("It is <b>$5</b>")
    page.keyboard.press("Enter")
    wait_for(lambda: box.said)
    box.show("pharm")
    press(page, "Complete as pharmacy")
    wait_for(lambda: len(box.said) == 2)
    box.show(" hosp")
    expect(button(page, "Complete as hospital")).to_be_visible()
    box.show(" ")
    expect(page.get_by_role("log")).to_contain_text("hosp")
    press(page, "Complete as hospital")
    expect(page.get_by_role("log")).to_have_text("It is <b>$5</b> pharmacy hospital")

    press_switch("Lines")
    wait_for(lambda: box.status.drafting)
    box.show("my cat x ")
    expect(page.locator("#line-text")).to_have_text("my cat x")
    press(page, "Delete")
    expect(page.locator("#line-text")).to_have_text("my cat")
    audit(page)
    press(page, "Speak")
    expect(page.locator("#line")).to_be_hidden()
    expect(page.locator("#live :focus")).to_have_count(1)
    assert box.said == ["<It is <b>$5</b>>", "<pharmacy>", "hosp", "<hospital>", "my cat"]

    press(page, "Edit the phrases")
    page.get_by_role("textbox", name="Your phrases").fill("Thank you.\n\n No  bag, thanks. ")
    press(page, "Save the phrases")
    expect(page.locator("#phrase-list button")).to_have_text(["Thank you.", "No bag, thanks."])
    button(page, "Thank you.").focus()
    box.owner.post("phrases", text="Hello.\nThank you.")
    expect(button(page, "Hello.")).to_be_visible()
    expect(button(page, "Thank you.")).to_be_focused()


def test_face_to_face_shows_the_signers_last_turn_to_the_person_opposite(box, visit):
    page = visit(box.owner.link.replace("#", "?desk#"), PHONE)
    press(page, "Face to face")
    box.emit("ana")
    hear(box, "And your last name?")
    expect(page.locator("#log .heard")).to_have_count(1)
    box.emit("de", "leon")
    expect(page.locator("#across")).to_have_text("de leon")
    expect(page.locator("#across")).to_have_css("rotate", "180deg")


@pytest.mark.parametrize(("size", "options"), [((320, 568), ""), ((568, 320), ""), ((1024, 600), "?desk")])
def test_a_reply_keeps_its_start_and_is_noticed_on_any_screen(box, visit, size, options):
    box.emit(*["word"] * 40)
    page = visit(box.owner.link.replace("#", f"{options}#"), size, reduced_motion="reduce")
    expect(button(page, STARTERS[0])).to_be_visible()
    for count, text in enumerate([WARNING, WARNING * 12, "Next."], 1):
        hear(box, text)
        expect(page.locator("#log .heard")).to_have_count(count)
        assert page.locator("#log .heard").last.evaluate(START_IS_SHOWN)
    assert page.evaluate("document.documentElement.scrollHeight") <= size[1]
    _, long, last = page.locator("#log .heard").all()
    expect(long).to_have_css("filter", re.compile("blur"))  # Only its end is in view.
    expect(last).to_have_css("filter", "none")
    audit(page)
    page.locator("#scroller").evaluate("scroller => (scroller.scrollTop = -1e6)")
    expect(long).to_have_css("filter", "none")
    hear(box, "Did you get that?")
    expect(page).to_have_title(re.compile("They answered"))
    press(page, "They answered ↓")
    expect(page.get_by_text("Did you get that?")).to_be_in_viewport()
    expect(page).to_have_title("Handspell captions")


def test_the_natural_voice_is_chosen_under_status(box, phone):
    page = phone("Status")
    expect(page.get_by_role("radio", name="Female")).to_be_checked()
    expect(page.locator("#hearing-note")).to_contain_text("handspell download")
    page.get_by_role("radio", name="Male", exact=True).check()
    wait_for(lambda: box.service.settings.speech.natural == "male")


def test_share_shows_no_link_that_would_not_open(box, phone):
    page = phone("Share")
    expect(page.locator("#viewer-link[href]")).to_be_visible()
    expect(page.locator("#code")).to_be_hidden()  # The page is closed to the network.
    box.owner.post("reply", text="Hello")
    expect(button(page, "They answered ↓")).to_be_visible()
    box.cut_off(page)
    expect(page.locator("#share a[href]")).to_have_count(0)


def test_text_past_its_limit_is_refused_and_changes_nothing(box):
    assert "500 characters" in box.owner.post("say", text="a" * 501).text
    assert "100 phrases" in box.owner.post("phrases", text="\n".join(map(str, range(101)))).text
    assert not box.said and load_phrases() == STARTERS


def test_the_signers_own_words_come_first_and_numbers_are_never_completed():
    assert completions("ph", ["I take Phenytoin.", "phenytoin ph"])[:2] == ["phenytoin", "phone"]
    assert completions("20", ["2065550100"]) == completions("p", []) == completions("(.", []) == []
