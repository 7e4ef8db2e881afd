"""`download`, `listen` and `say`, with the real models."""

import csv
import json
import re
import wave

import pytest
from click.testing import CliRunner
from rapidfuzz.distance import Levenshtein

from handspell.appliance.settings import SpeechSettings
from handspell.appliance.speech import voice_for
from handspell.cli import main
from handspell.media import DEMO_CLIP, sound
from handspell.speech import catalogue
from handspell.speech.voice import Voice


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def words(text):
    return re.findall("[a-z']+", text.lower())


def test_a_folder_gives_the_models_and_a_damaged_file_is_refused(downloaded, home, tmp_path):
    assert "has no encoder" in run("download", "--from", tmp_path).stderr
    first = catalogue.FILES[0]
    (tmp_path / first.name).write_bytes(bytes(first.size))
    result = run("download", "--from", tmp_path)
    assert result.exit_code == 1 and "damaged" in result.stderr and not first.path.exists()
    assert run("download", "--from", downloaded).exit_code == 0 and not catalogue.what_is_missing()
    assert run("download", "--from", tmp_path).stderr == ""


def test_without_the_models_or_libraries_it_says_how_to_get_them(tmp_path, monkeypatch):
    assert "handspell download" in run("listen", "a.wav").stderr
    monkeypatch.setattr(catalogue, "LIBRARIES", ("not_installed",))
    assert "[speech]" in run("listen", "a.wav").stderr
    assert run("say", "Hello", "--wav", tmp_path / "a.wav").exit_code == 0
    assert (tmp_path / "a.wav").read_bytes() == Voice().wav("Hello")


def test_what_the_natural_voice_says_is_heard_back(speech_models, tmp_path):
    text, path = "Please take a seat. The doctor will see you in a moment.", tmp_path / "said.wav"
    assert run("say", text, "--wav", path).stderr == "" and path.read_bytes() != Voice().wav(text)
    result = json.loads(run("listen", path, "--json").stdout)
    assert result["file"] == str(path) and Levenshtein.distance(words(result["text"]), words(text)) <= 1


def test_espeak_keeps_letters_another_voice_and_a_damaged_model(speech_models):
    assert voice_for(SpeechSettings()).wav("b", spelled=True) == Voice().wav("b", spelled=True)
    assert voice_for(SpeechSettings(voice="en-gb")).wav("hello") == Voice("en-gb").wav("hello")
    (damaged := catalogue.VOICES["male"][1].path).unlink()
    damaged.write_text("{}")
    assert voice_for(SpeechSettings(natural="male")).wav("hello") == Voice().wav("hello")


def test_real_speech_is_read_and_real_noise_is_not(speech_models, data):
    with (data / "speech/labels.csv").open() as labels:
        said = {str(data / "speech" / row["file"]): words(row["text"]) for row in csv.DictReader(labels)}
    heard = {
        x["file"]: words(x["text"])
        for x in map(json.loads, run("listen", data / "speech", "--json").stdout.splitlines())
    }
    wrong = sum(Levenshtein.distance(heard.pop(file), text) for file, text in said.items())
    assert wrong / sum(map(len, said.values())) <= 0.06
    assert heard and not any(heard.values())


def test_each_bad_file_is_named_and_the_rest_are_read(speech_models, tmp_path, monkeypatch):
    monkeypatch.setattr(sound, "MAX_HOURS", 1.5 / 3600)
    for name, seconds in ("long.wav", 2), ("quiet.wav", 1):
        with wave.open(str(tmp_path / name), "wb") as file:
            file.setparams((2, 2, 44100, 0, "NONE", ""))
            file.writeframes(bytes(4 * 44100 * seconds))
    (tmp_path / "text.wav").write_text("not sound")
    result = run("listen", tmp_path, DEMO_CLIP, tmp_path / "gone.wav", "--json")
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.exit_code == 1 and found.pop(1)["text"] == ""
    for record, cause in zip(found, ["the limit", "not a sound", "no sound", "no such file"], strict=True):
        assert cause in record["error"]


@pytest.mark.parametrize(("text", "cause"), [("a" * 1001, "1,000 characters"), (" ", "nothing to say")])
def test_a_text_that_cannot_be_said_is_refused(text, cause):
    result = run("say", text)
    assert result.exit_code == 1 and cause in result.stderr


def test_run_plays_a_sound_file_as_its_microphone(speech_models, spoken, pi, home):
    (home / "settings.toml").write_text('[speech]\nspeak = "nothing"\n[web]\nenabled = false')
    process = pi.start("run", "--camera", str(DEMO_CLIP), "--always", "--microphone", str(spoken[0]), "--json")
    events = [json.loads(line) for line in process.communicate(timeout=120)[0].splitlines()]
    assert [words(x["text"]) for x in events if x["kind"] == "heard"] == [words("What is your date of birth?")]
