"""A state folder that commit 38daaeb stored opens whole, and still reads. make_version_1.py tells what is in it."""

import base64
import json
import shutil
import tomllib
from pathlib import Path

import pytest
from fakes.pupil import FPS, SIZE, handspell, showing
from rendered_hand import spell
from signs.acting import chained, joints, play, signed

from handspell.appliance.checks import file_checks
from handspell.appliance.readers import build_photo_reader, build_reader
from handspell.appliance.settings import load_settings, save_settings
from handspell.events import transcript
from handspell.profiles import store
from handspell.user_words import load_words

STORED = Path(__file__).with_name("version-1")


@pytest.fixture(autouse=True)
def upgraded(home):
    shutil.copytree(STORED, home, dirs_exist_ok=True)


def stored_json(name):
    return json.loads((STORED / name).read_bytes())


def read(settings, text):
    reader = build_reader(settings)
    events = [event for frame in spell(text, fps=FPS, size=SIZE) for event in reader.feed(*frame)]
    return transcript(events + reader.finish())


def test_every_setting_keeps_its_value_and_the_checks_pass():
    stored = tomllib.loads((STORED / "settings.toml").read_text("utf-8"))
    del stored["version"]
    save_settings("web", {"conversation_minutes": 0})
    settings = load_settings()
    assert {name: {key: getattr(getattr(settings, name), key) for key in stored[name]} for name in stored} == stored
    assert [check for check in file_checks(settings) if check.result == "failed"] == []


def test_the_words_are_all_there():
    assert load_words() == ("jose", "oneil", "zyx")


def test_the_keys_stay_the_same_and_the_page_stays_closed():
    stored, paired = stored_json("pairing.json"), json.loads(handspell("pair", "--json").stdout)
    assert paired["owner_url"] == f"http://127.0.0.1:9000/#{stored['owner_key']}"
    assert (paired["viewer_key"], paired["network"]) == (stored["viewer_key"], False)


def test_the_profile_holds_every_take_also_once_saved_again():
    def floats(packed):
        return base64.b64decode(packed)[:-4]

    stored = stored_json("profiles/anna.json")
    store.update("anna", lambda profile: profile)
    anna = store.load("anna")
    assert [(take.label, take.correction) for take in anna.letters] == [("a", 0), ("a", 0), ("k", 1)]
    assert [take.points.tobytes() for take in anna.letters] == [floats(take["points"]) for take in stored["letters"]]
    assert [(sign.text, sign.is_command) for sign in anna.signs] == [("repeat", True), ("Water, please", False)]
    assert [(take.times.tobytes(), take.hands.tobytes()) for sign in anna.signs for take in sign.takes] == [
        (floats(take["times"]), floats(take["hands"])) for sign in stored["signs"] for take in sign["takes"]
    ]


def test_the_profile_still_reads_its_letters_and_signs():
    assert read(load_settings(), "bwg") == "bag"
    arbiter = build_reader(load_settings()).arbiter
    assert transcript(play(arbiter, joints(chained(signed("shake"))))) == "Water, please"
    assert "repeat" in [event.kind for event in play(arbiter, joints(chained(signed("knock"))))]


def test_the_trained_model_still_reads_photos_and_video():
    settings = load_settings().changed("spelling", model="models/greek.tflite", profile="")
    reader = build_photo_reader(settings)
    assert "".join(reader.read(showing(shape)).text for shape in "blwa") == "βλψω"
    assert read(settings, "bwla") == "βψλω"
