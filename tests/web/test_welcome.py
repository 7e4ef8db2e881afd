import re
from functools import partial

import pytest
from fakes import Clock, wait_for
from fakes.appliance import air, appliance  # noqa: F401 (fixtures)
from fakes.browsing import PHONE, press
from fakes.visitor import Visitor

from handspell.appliance.button import Gesture, Presses
from handspell.system import network
from handspell.system.invitation import CARD_FILE
from handspell.web import welcome
from handspell.web.pairing import Pairing, load_pairing, pairing_path


class Desk:
    """A box with an OLED or without, whose welcome moves on only at `look`."""

    def __init__(self, box, helper, monkeypatch):
        self.box, self.helper, self.has_oled, self.screen, self.clock = box.serve(), helper, True, None, Clock()
        self.card_file = helper.places.boot / CARD_FILE
        monkeypatch.setattr(welcome, "time", self.clock)
        monkeypatch.setattr("handspell.web.server.EVERY_INTERFACE", "127.0.0.1")
        helper.tick(network.FIRST_WAIT_SECONDS)
        wait_for(lambda: box.server.address)
        self.restart()

    def restart(self):
        self.welcome = self.box.server.site.welcome = welcome.Welcome(self.box.service, self._cover)

    def _cover(self, screen):
        self.screen = screen
        return self.has_oled

    def look(self, after=0):
        self.clock.skip(after)
        self.welcome.refresh()
        return self.screen

    def cards(self):
        screens = [self.look(welcome.CARD_SECONDS) for _ in range(3)]
        return " ".join(f"{each.heading} {each.link} {each.note}" for each in screens if each)

    def code(self):
        return re.search(r"code (\d{4} \d{4})", self.cards())[1]

    def hold(self):
        self.welcome.long_press()
        self.look()

    def guess(self, code, headers=()):
        wait_for(lambda: self.box.server.site.pairing)
        return Visitor(self.box.port).ask("/api/pair", f'{{"code": "{code}"}}'.encode(), headers)


@pytest.fixture
def desk(unserved, appliance, monkeypatch):  # noqa: F811
    return Desk(unserved, appliance, monkeypatch)


def test_the_oled_gives_the_hotspot_and_the_link_until_an_owner_comes(desk):
    cards, key = desk.cards(), load_pairing().owner_key
    assert "WIFI:T:WPA;S:{};P:{};;".format(*desk.helper.hotspot) in cards and f"http://10.42.0.1:8355/#{key}" in cards
    assert desk.box.said == [] and not desk.card_file.exists()
    desk.restart()
    assert key in desk.cards()
    Visitor(desk.box.port, key).post("box/arrival")
    assert desk.look() is None
    desk.restart()
    assert desk.cards() == ""


def test_a_box_that_was_paired_before_shows_nothing(desk):
    Pairing(network=True).save()
    assert desk.cards() == ""


def test_with_no_oled_an_hdmi_screen_has_it_for_a_while(desk):
    desk.has_oled, console = False, desk.helper.places.root / "dev/tty8"
    desk.helper.write("sys/class/drm/card1-HDMI-A-1/status", "connected\n")
    desk.helper.write("sys/class/tty/tty0/active", "tty8\n")
    assert desk.code() in console.read_text()
    assert desk.box.said == [] and not desk.card_file.exists()
    desk.look(welcome.FIRST_SECONDS)
    assert "password" not in console.read_text()


def test_with_neither_it_is_said_and_stays_on_the_card_until_an_owner_comes(desk):
    desk.has_oled = False
    code, said = desk.code().replace(" ", ""), "".join(desk.box.said).replace(", ", "").lower()
    assert code in said and desk.helper.hotspot[1] in said
    desk.look(welcome.FIRST_SECONDS)
    assert load_pairing().owner_key in desk.card_file.read_text()
    Visitor(desk.box.port, load_pairing().owner_key).post("box/arrival")
    desk.look()
    assert not desk.card_file.exists()


def test_the_code_pairs_a_phone_that_cannot_scan(desk, visit):
    code, page = desk.code(), visit(f"http://127.0.0.1:{desk.box.port}/", PHONE)
    page.get_by_label("The box's code").fill(code)
    press(page, "Pair")
    page.get_by_text("Aim the camera").wait_for()
    assert desk.look() is None and desk.guess(code).status == 401


def test_the_code_is_no_use_from_another_site_after_five_guesses_or_later_on(desk):
    code = desk.code()
    assert desk.guess(code, {"Origin": "http://other.localhost"}).status == 403
    assert {desk.guess(guess).status for guess in [*["wrong é"] * welcome.GUESSES, code]} == {401}
    desk.hold()
    assert load_pairing().owner_key in desk.guess(code := desk.code()).text
    desk.look(welcome.FIRST_SECONDS)
    assert desk.guess(code).status == 401


def test_a_long_press_shows_the_link_and_only_a_second_one_meanwhile_renews_it(desk):
    (keys := Pairing(network=True)).save()
    for _ in range(2):
        desk.hold()
        assert keys.owner_key in desk.cards()
        assert desk.look(welcome.PRESSED_SECONDS) is None
    desk.hold(), desk.hold()
    assert keys.owner_key != load_pairing().owner_key in desk.cards()
    assert keys.viewer_key == load_pairing().viewer_key


def test_a_long_press_replaces_damaged_keys_but_opens_no_page_that_was_closed(desk):
    pairing_path().write_text("{")
    desk.hold()
    assert load_pairing().owner_key in desk.cards()
    desk.restart()
    Pairing(network=False).save()
    desk.hold()
    assert desk.cards() == "" and not load_pairing().network


@pytest.mark.parametrize(("hold", "seconds", "is_long"), [(0.8, 3, 0), (0.8, 5, 1), (0.8, 12, 0), (5, 6, 0), (5, 8, 1)])
def test_a_long_press_is_neither_a_hold_nor_a_stuck_button(hold, seconds, is_long):
    presses = Presses(hold)
    presses.edge(True, 0)
    gestures = list(iter(partial(presses.gesture, seconds), None))
    presses.edge(False, seconds)
    gestures += iter(partial(presses.gesture, seconds + 1), None)
    assert gestures == [Gesture.HOLD, *[Gesture.LONG_PRESS] * is_long]
