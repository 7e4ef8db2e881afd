import wave

import pytest
from click.testing import CliRunner
from media.samples import ffmpeg

from handspell.cli import demo, main
from handspell.hardware.speaker import Speaker, SpeechError
from handspell.speech.voice import Voice

SPELLED = "hi world"


def run(*arguments):
    return CliRunner().invoke(main, ["demo", *map(str, arguments)], catch_exceptions=False)


def fail_to_play(self, wav):
    raise SpeechError("Cannot play.")


def test_it_prints_and_says_what_the_clip_spells(monkeypatch):
    played = []
    monkeypatch.setattr(Speaker, "play", lambda self, wav: played.append(wav))
    result = run()
    assert (result.stdout, result.exit_code) == (SPELLED + "\n", 0)
    assert "rendered" in result.stderr
    assert played == [Voice().wav(word, spelled=True) for word in SPELLED.split()]


def test_wav_needs_no_speaker(tmp_path, monkeypatch):
    monkeypatch.setattr(Speaker, "play", fail_to_play)
    assert run("--wav", tmp_path / "a.wav").exit_code == 0
    with wave.open(str(tmp_path / "a.wav")) as sound:
        assert sound.getnframes() > sound.getframerate() / 2
        assert any(sound.readframes(sound.getnframes()))


@pytest.mark.parametrize(("card", "status", "message"), [(False, 0, "--wav"), (True, 1, "Cannot play.")])
def test_a_failure_to_play_is_an_error_only_with_a_sound_card(monkeypatch, card, status, message):
    monkeypatch.setattr(Speaker, "play", fail_to_play)
    monkeypatch.setattr(demo, "has_sound_card", lambda: card)
    result = run()
    assert (result.stdout, result.exit_code) == (SPELLED + "\n", status)
    assert message in result.stderr


def test_a_missing_voice_is_an_error_even_with_no_sound_card(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(demo, "has_sound_card", lambda: False)
    result = run()
    assert (result.stdout, result.exit_code) == (SPELLED + "\n", 1)
    assert "espeak-ng" in result.stderr


def test_the_words_come_from_the_clip(tmp_path, monkeypatch):
    ffmpeg("-f", "lavfi", "-i", "color=gray:s=64x64:d=0.3", tmp_path / "blank.mp4")
    monkeypatch.setattr(demo, "DEMO_CLIP", tmp_path / "blank.mp4")
    result = run()
    assert (result.stdout, result.exit_code) == ("", 1)
