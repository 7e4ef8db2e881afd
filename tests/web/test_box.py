"""The routes that set the box up, and its page."""

import json
import re
import zipfile

import pytest
from fakes import wait_for
from fakes.appliance import air, appliance  # noqa: F401 (fixtures)
from fakes.browsing import PHONE, audit, press
from fakes.visitor import Visitor
from playwright.sync_api import expect

from handspell.appliance.settings import load_settings
from handspell.appliance.settings.schema import KEYS
from handspell.system import network
from handspell.web import box as routes
from handspell.web import settings_form
from handspell.web.first_start import load_progress, note_progress

ODD = 'Ann\'s "net" $(id) <b>', ' it\'s "$(id)" `id` '


def expanded(route):
    choice = re.search(r"\((.*)\)", route)
    return [route.replace(choice[0], each) for each in choice[1].split("|")] if choice else [route]


def set_to(box, name, value):
    return box.owner.ask("/api/settings", json.dumps({"name": name, "value": value}).encode())


@pytest.fixture
def helped(box, appliance, air):  # noqa: F811
    air.add(*ODD)
    appliance.tick(network.FIRST_WAIT_SECONDS)
    return appliance


def test_nothing_works_with_the_viewers_key_with_none_or_from_another_site(box, helped, home):
    paths = [path for route in routes.ROUTES for path in expanded(route) if path != "/api/pair"]
    body = json.dumps({"name": ODD[0], "password": ODD[1]}).encode()
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    callers = [
        (box.viewer, {}, 403),
        (Visitor(box.port), {}, 401),
        (Visitor(box.port, "k" * 22), {}, 401),
        (box.owner, {"Origin": "http://other.localhost"}, 403),
        (box.owner, {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 403),
        (box.owner, {"Host": "rebound.example"}, 403),
    ]
    for visitor, headers, status in callers:
        assert {visitor.ask(path, sent, headers).status for path in paths for sent in (None, body)} == {status}
    assert len(paths) == 18 and helped.ran == [] and helped.keeper.now.changes == 0
    assert before == {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


@pytest.mark.parametrize("path", ["restart", "shut-down", "reset", "hotspot", "speaker", "update/git", "update/file"])
def test_a_late_repeat_does_nothing(box, helped, path):
    body = json.dumps({"speaker": "jack"} if path == "speaker" else {"url": "http://127.0.0.1:1/"}).encode()
    assert box.owner.ask(f"/api/box/{path}", body, {"If-Match": '"boot-0"'}).status == 412
    assert helped.ran == [] and helped.keeper.now.changes == 0


def test_with_no_helper_the_page_says_what_is_needed(box):
    assert box.owner.get("box")["helper"] is None
    assert "--appliance" in box.owner.post("box/reset").text
    assert Visitor(box.port).post("pair", code="00000000").status == 401


def test_an_upload_past_its_limit_is_refused_unread(box, helped):
    for path, handler in ("backup", routes.Backup), ("update/file", routes.UpdateFromFile):
        assert box.owner.ask(f"/api/box/{path}", b"", {"Content-Length": handler.max_body_bytes + 1}).status == 413


def test_the_form_has_every_setting_but_a_few_and_takes_each_ones_value_back(box):
    fields = box.owner.get("settings")["fields"]
    every = {f"{section}.{key}" for section, keys in KEYS.items() for key in keys}
    assert every - {field["name"] for field in fields} == settings_form.ELSEWHERE | settings_form.WITHHELD
    before = load_settings()
    for field in fields:
        settings_form.save(field["name"], field["value"], None)
    assert load_settings() == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("web.enabled", False),
        ("camera.source", "/etc/passwd"),
        ("speech.card", "file:|id"),
        ("hearing.microphone", "/etc/passwd"),
        ("lights.red", 17),
        ("spelling.idle_seconds", 1),
        ("mqtt.host", 'a"\n[web]'),
        (["web.port"], 1),
    ],
)
def test_a_setting_that_is_wrong_or_could_lock_one_out_is_not_saved(box, home, name, value):
    assert set_to(box, name, value).status in (400, 409)
    assert not (home / "settings.toml").exists()


def test_the_brokers_password_is_saved_and_never_shown(box):
    assert set_to(box, "mqtt.password", ODD[1]).status == 200
    assert load_settings().mqtt.password == ODD[1] and "$(id)" not in box.owner.ask("/api/settings").text


def test_the_guided_set_up_on_a_phone(box, helped, air, visit):  # noqa: F811
    note_progress(guided=False)
    page = visit(box.owner.link, PHONE)
    result = page.locator("#result")
    expect(result).to_have_text("No hand yet.")
    box.show("h")
    expect(result).to_have_text("It sees your hand.")
    expect(page.locator("#picture")).to_be_visible()
    audit(page)
    press(page, "Next"), press(page, "Play it")
    wait_for(lambda: "<testing the speaker>" in box.said)
    press(page, "Next")
    expect(result).to_contain_text("handspell download")
    press(page, "Next"), press(page, "Next")
    expect(result).to_have_text("Waiting for a tap…")
    box.tap()
    expect(result).to_have_text("The button works.")
    press(page, "Next")
    box.show("ok ")
    expect(result).to_contain_text("ok”.")
    press(page, "Next")
    for password, outcome in ("not the password", f"could not join “{ODD[0]}”"), (ODD[1], f"is on “{ODD[0]}”"):
        page.locator("#nearby button").press("Enter")
        page.get_by_label("Password, if it has one").fill(password)
        press(page, "Join")
        expect(page.locator("#moved")).to_have_attribute("href", re.compile(rf"\.local:{box.port}/.*#{box.owner.key}"))
        helped.tick()
        expect(page.locator("#network")).to_contain_text(outcome)
    assert air["saved"] == [list(ODD)]
    press(page, "Next"), press(page, "Finish")
    page.get_by_role("link", name="Settings").wait_for()
    assert load_progress().guided and not box.service.modes.in_conversation


def test_settings_back_up_and_power_on_a_phone(box, helped, phone, tmp_path):
    page = phone()
    assert page.locator("nav").evaluate("nav => nav.scrollWidth <= nav.clientWidth")
    page.get_by_role("link", name="Settings").click()
    page.get_by_text("Built-in signs").click()
    page.get_by_label("Hello").check()
    wait_for(lambda: box.service.settings.signs.hello)
    audit(page)
    with page.expect_download() as download:
        press(page, "Back up")
    download.value.save_as(tmp_path / "backup")
    assert "settings.toml" in zipfile.ZipFile(tmp_path / "backup").namelist()
    with page.expect_response("**/api/settings"):
        page.get_by_label("Hello").uncheck()
    page.locator("#backup-file").set_input_files(tmp_path / "backup")
    press(page, "Restore", "dialog")
    expect(page.get_by_label("Hello")).to_be_checked()
    page.locator("#release-file").set_input_files(tmp_path / "backup")
    press(page, "Update", "dialog")
    expect(page.locator("#update-note")).to_contain_text("trusts no key")
    press(page, "Shut down"), press(page, "Shut down", "dialog")
    expect(page.locator("#power-note")).to_contain_text("Shutting down")
    assert helped.ran == ["systemctl poweroff"]


def test_a_viewer_is_sent_back_to_the_captions(box, visit):
    page = visit(box.viewer.link.replace("#", "box.html#"))
    page.wait_for_url(box.viewer.link)
