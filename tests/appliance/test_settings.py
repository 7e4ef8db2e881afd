import dataclasses
import tomllib
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handspell.appliance.settings import Settings, load_settings, parse_settings

SHIPPED = (files("handspell") / "assets/settings.toml").read_text()


def test_the_shipped_file_gives_every_setting_its_default():
    defaults = dataclasses.asdict(Settings())
    del defaults["problems"]
    assert tomllib.loads(SHIPPED) == {"version": 1, **defaults}
    assert parse_settings(SHIPPED) == Settings() == load_settings()


def test_a_file_from_notepad_reads_like_a_clean_one(home):
    text = '\ufeff[Speech]\r\n\r\nSPEAK = "Letters"\r\ncard = "MAX98357A"\r\n[camera]\r\nsource = "Auto"\r\n'
    (home / "settings.toml").write_bytes(text.encode())
    assert load_settings() == Settings().changed("speech", speak="letters", card="MAX98357A")


@pytest.mark.parametrize(
    ("text", "named", "allowed"),
    [
        ("[speech]\nvolum = 3", "speech.volum", "volume"),
        ("[speech]\nvolume = 300", "speech.volume is 300", "from 0 to 200"),
        ("[speech]\nvolume = true", "speech.volume is true", "whole number"),
        ('[speech]\nspeak = "loud"', 'speech.speak is "loud"', '"words", "letters"'),
        ('[spelling]\nalways = "yes"', "spelling.always", "true or false"),
        ("[spelling]\nidle_seconds = nan", "spelling.idle_seconds", "from 2 to 3600"),
        ("[camera]\nrotation = 45", "camera.rotation", "0, 90, 180, 270"),
        ("[camera]\nsource = -1", "camera.source", "number"),
        ("[button]\npin = 2", "button.pin", "from 4 to 27"),
        ("[button]\npin = 22", "lights.green and button.pin", "its own"),
        ("[sound]\nvolume = 3", "sound", "[speech]"),
        ("volume = 3", "volume", "[speech]"),
        ("[speech]\nvoice = en-gb", "line 2", "quotes"),
        ("version = 2", "version is 2", "version 1"),
    ],
)
def test_a_mistake_is_named_with_what_is_allowed_and_spoils_nothing_else(text, named, allowed):
    settings = parse_settings(text + "\n[display]\nflip = true")
    [problem] = settings.problems
    assert named in problem and allowed in problem
    assert dataclasses.replace(settings, problems=()) == Settings().changed("display", flip=True)


@given(st.integers(0, len(SHIPPED)), st.integers(0, 40), st.text(max_size=10))
def test_no_damage_to_the_file_raises(start, length, junk):
    settings = parse_settings(SHIPPED[:start] + junk + SHIPPED[start + length :])
    assert len({settings.button.pin, *dataclasses.astuple(settings.lights)}) == 4


@pytest.mark.parametrize("make", [lambda path: path.mkdir(), lambda path: path.write_bytes(b"#" * 200_000)])
def test_an_unreadable_file_gives_the_defaults_and_a_problem(home, make):
    make(home / "settings.toml")
    settings = load_settings()
    assert "settings.toml" in settings.problems[0] and settings.lights == Settings().lights


@pytest.mark.parametrize("slip", ["card = 'usb", 'card = """usb', "card = ["])
def test_something_left_open_loses_only_its_line(slip):
    settings = parse_settings(f"[button]\npin = 5\n[speech]\nrate = 200\n{slip}\n")
    assert (settings.button.pin, settings.speech.rate) == (5, 200)
    assert len(settings.problems) == 1 and "line 5" in settings.problems[0]


@pytest.mark.parametrize("heading", ["[web]", "[web"])
def test_keys_under_a_repeated_or_broken_heading_do_not_join_the_section_above(heading):
    settings = parse_settings(f'[web]\nenabled = false\n[mqtt]\nhost = "broker"\n{heading}\nport = 9000\n')
    assert (settings.mqtt.host, settings.mqtt.port, settings.web.enabled) == ("broker", 1883, False)
    assert len(settings.problems) == 1 and "line 5" in settings.problems[0]
