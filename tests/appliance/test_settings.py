import dataclasses
import json
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from fakes.pupil import handspell
from hypothesis import given
from hypothesis import strategies as st

from handspell.appliance.settings import Settings, load_settings, parse_settings, save_settings, settings_path
from handspell.errors import HandspellError
from handspell.revisions import StaleError, revision
from handspell.user_words import words_path
from handspell.web.pairing import pairing_path
from handspell.web.preferences import read_words, save_words

SHIPPED = (files("handspell") / "assets/settings.toml").read_text()
BROKER = '[mqtt]\nhost = "broker"\n'


def parts_on(settings):
    parts = {
        "web": settings.web.enabled,
        "mqtt": settings.mqtt.host,
        "speech": settings.speech.speak != "nothing",
        "signs": settings.signs.names,
        "display": settings.display.driver != "none",
    }
    return {name for name, on in parts.items() if on}


def test_the_shipped_file_gives_every_setting_its_default():
    defaults = dataclasses.asdict(Settings())
    del defaults["problems"], defaults["overrides"]
    assert tomllib.loads(SHIPPED) == {"version": 1, **defaults}
    assert parse_settings(SHIPPED) == Settings() == load_settings()
    assert Settings().web.conversation_minutes == 3


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_notepad_reads_and_saves_like_a_clean_one(encoding, newline):
    text = '# Søren\n[Speech]\n\nSPEAK = "Letters"\ncard = "MAX98357A"\n[camera]\nsource = "Auto"\n'
    text += '[web]\nenabled = false\n[spelling]\nprofile = "zoë"\n'
    settings_path().write_text(text, encoding, newline=newline)
    expected = Settings().changed("speech", speak="letters", card="MAX98357A")
    expected = expected.changed("web", enabled=False).changed("spelling", profile="zoë")
    assert load_settings() == expected
    save_settings("speech", {"rate": 200})
    assert load_settings() == expected.changed("speech", rate=200)
    assert settings_path().read_text("utf-8").startswith("# Søren\n")


@pytest.mark.parametrize(
    ("section", "line", "value"),
    [
        ("mqtt", "tls = True", True),
        ("mqtt", 'tls = "true"', True),
        ("mqtt", "tls = yes  # at last", True),
        ("mqtt", "tls = 1", True),
        ("mqtt", "tls: ON", True),
        ("web", "enabled = False", False),
        ("web", "enabled\u00a0=\u00a0off", False),
        ("web", 'port = "9000"', 9000),
        ("web", "conversation_minutes = 0", 0),
        ("mqtt", 'topic = "Handspell"', "Handspell"),
        ("mqtt", "topic = Home/Hall", "Home/Hall"),
        ("mqtt", "host = broker.local", "broker.local"),
        ("mqtt", "password = “Se#cret”", "Se#cret"),
        ("speech", "speak = Nothing", "nothing"),
        ("speech", "voice = no", "no"),
        ("spelling", r'model = "C:\Users\ana\new.tflite"', r"C:\Users\ana\new.tflite"),
        ("camera", 'rotation = "90"', 90),
        ("latency", 'budget_ms = "70"', 70),
    ],
)
def test_what_is_plain_is_understood_and_outlasts_a_save(section, line, value):
    settings_path().write_text(f"[{section}]\n{line}\n", "utf-8")
    expected = Settings().changed(section, **{line.split()[0].rstrip(":"): value})
    assert load_settings() == expected
    save_settings("speech", {"volume": 50})
    assert load_settings() == expected.changed("speech", volume=50)


@pytest.mark.parametrize(
    ("text", "named", "off"),
    [
        (f"{BROKER}tls = ture", 'mqtt.tls is "ture". It must be true or false', "mqtt"),
        (f"{BROKER}tsl = true", "mqtt.tsl is not a setting", "mqtt"),
        (f"{BROKER}tls true", "line 3", "mqtt"),
        (f"{BROKER}tls = false\nTLS = true", "mqtt.tls is given twice", "mqtt"),
        (f"{BROKER}password = a#b", "line 3", "mqtt"),
        (f'{BROKER}topic = "a/#"', "no + or #", "mqtt"),
        (f"{BROKER}enabled = false", "mqtt.enabled is not a setting", "mqtt web"),
        (f"{BROKER}[button]\ntls = true", "button.tls", "mqtt"),
        (f"{BROKER}[web]\nenabled = flase", "web.enabled", "web"),
        (f"{BROKER}[web]\nenable = false", "[web] has enabled", "web"),
        (f"{BROKER}[web]\nconversation_minutes = -1", "from 0 to 1440", "web"),
        (f"{BROKER}[web\nport = 9000", "line 3", "web"),
        (f"[web]\n{BROKER}[web]\nport = 9000", "line 4", "web"),
        (f"{BROKER}[wbe]\nenabled = false", "wbe is not a section", "web mqtt speech"),
        (f"enabled = false\n{BROKER}", "[web]", "web mqtt speech"),
        (f"version = 2\n{BROKER}", "version is 2, but this release reads version 1", "web mqtt speech"),
        (f'{BROKER}[speech]\nspeak = "none"', '"letters", "nothing", "words"', "speech"),
        (f"{BROKER}[speech]\nvolume = true", "whole number", "speech"),
        (f"{BROKER}[speech]\nvolume = -1", "from 0 to 200", "speech"),
        (f'{BROKER}[speech]\ncard = "a\\u0000"', "a name in quotes", "speech"),
        (f"{BROKER}[signs]\nno = never", "signs.no", "signs"),
        (f"{BROKER}[display]\ndriver = off", '"none"', "display"),
    ],
)
def test_a_mistake_is_named_and_turns_off_the_part_that_it_was_meant_for(text, named, off):
    settings = parse_settings(f"{text}\n[lights]\nred = 5")
    [problem] = settings.problems
    assert named in problem and "Off until it is mended" in problem
    assert parts_on(settings) == {"web", "mqtt", "speech", "signs", "display"} - set(off.split())
    assert settings.lights.red == 5


@pytest.mark.parametrize(
    ("text", "named", "allowed"),
    [
        ("[speech]\nvolume = 300", "speech.volume is 300", "from 0 to 200"),
        ('[spelling]\nalways = "maybe"', "spelling.always", "true or false"),
        ("[spelling]\nidle_seconds = nan", "spelling.idle_seconds", "from 2 to 3600"),
        ("[camera]\nrotation = 45", "camera.rotation", "0, 90, 180, 270"),
        ("[camera]\nsource = -1", "camera.source", "a camera's number"),
        ("[latency]\nbudget_ms = 1", "latency.budget_ms", '"auto" or a number from 5 to 2000'),
        ("[button]\npin = 2", "button.pin", "from 4 to 27"),
        ("[button]\npin = 22", "lights.green and button.pin", "its own"),
    ],
)
def test_a_mistake_that_cannot_let_a_word_out_takes_the_default(text, named, allowed):
    settings = parse_settings(text + "\n[display]\nflip = true")
    [problem] = settings.problems
    assert named in problem and allowed in problem
    assert dataclasses.replace(settings, problems=()) == Settings().changed("display", flip=True)


@given(st.integers(0, len(SHIPPED)), st.integers(0, 40), st.text(max_size=10))
def test_no_damage_to_the_file_raises(start, length, junk):
    settings = parse_settings(SHIPPED[:start] + junk + SHIPPED[start + length :])
    assert len({settings.button.pin, *dataclasses.astuple(settings.lights)}) == 4


def test_no_one_character_slip_turns_a_protection_off():
    text = '[web]\nenabled = false\n[mqtt]\nhost = "b"\ntls = true\n[speech]\nspeak = "nothing"\n'
    for place in range(len(text)):
        for typed in ("", "x", " ", '"', "]", "\n", text[place].upper()):
            settings = parse_settings(slip := text[:place] + typed + text[place + 1 :])
            assert not parts_on(settings) & {"web", "speech"} and (settings.mqtt.tls or not settings.mqtt.host), slip


@pytest.mark.parametrize("content", [None, b"#" * 200_000, b"PK\3\4\0\0\0"])
def test_a_file_that_cannot_be_read_lets_no_word_out_and_is_not_saved_over(content):
    settings_path().write_bytes(content) if content else settings_path().mkdir()
    settings = load_settings()
    assert str(settings_path()) in settings.problems[0] and parts_on(settings) == {"signs", "display"}
    with pytest.raises(HandspellError, match="not saved"):
        save_settings("speech", {"rate": 200})


@pytest.mark.parametrize("slip", ["card = 'usb", 'card = """usb', "card = [", "card = " + "[" * 5000])
def test_something_left_open_loses_only_its_line(slip):
    settings = parse_settings(f"[speech]\nrate = 200\n{slip}\n[button]\npin = 5\n")
    assert (settings.button.pin, settings.speech.rate) == (5, 200)
    assert len(settings.problems) == 1 and "line 3" in settings.problems[0]


@pytest.mark.parametrize("line", ["password = 4711", 'host = "mqtt://me:4711@broker"', "port = 0x4711" + "0" * 9000])
def test_a_secret_or_endless_value_is_not_repeated(line):
    [problem] = parse_settings(f"[mqtt]\n{line}").problems
    assert f"mqtt.{line.split()[0]} is wrong" in problem and "4711" not in problem


def test_saves_at_the_same_time_lose_nothing():
    with ThreadPoolExecutor(6) as pool:
        for sign, on in dataclasses.asdict(Settings().signs).items():
            pool.submit(save_settings, "signs", {sign: not on})
    assert load_settings().signs.names == ["hello", "thank you", "please"]


def test_a_save_from_a_stale_view_is_refused():
    seen = revision(settings_path())
    save_settings("speech", {"rate": 200}, seen)
    with pytest.raises(StaleError):
        save_settings("speech", {"rate": 100}, seen)
    assert load_settings().speech.rate == 200


def test_a_stale_word_list_is_refused_but_the_same_one_twice_is_not():
    seen = revision(words_path())
    for _ in range(2):
        assert save_words("Anna", seen) == ("anna",)
    with pytest.raises(StaleError):
        save_words("Ben", seen)
    assert read_words() == "Anna"


def test_pair_keeps_the_last_choice_unless_told():
    def is_open(*options):
        return json.loads(handspell("pair", "--json", *options).stdout)["network"]

    runs = [(), ("--local",), (), ("--renew", "both"), ("--network",), (), ("--renew", "viewer")]
    assert [is_open(*options) for options in runs] == [True, False, False, False, True, True, True]
    pairing_path().write_text("{")
    assert not is_open("--renew", "both")
