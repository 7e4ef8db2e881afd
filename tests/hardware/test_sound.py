import threading

import pytest
from fakes import wait_for
from fakes.sound import SoundCard

from handspell.hardware import speaker
from handspell.hardware.speaker import Speaker, SpeechError, has_sound_card
from handspell.speech.voice import Voice

CARDS = {
    "vc4hdmi0": "vc4-hdmi - vc4-hdmi-0",
    "Headphones": "bcm2835_headpho - bcm2835 Headphones",
    "MAX98357A": "simple-card - MAX98357A",
    "Webcam": "USB-Audio - C270 HD WEBCAM",
    "UACDemoV10": "USB-Audio - UACDemoV1.0",
}


@pytest.fixture
def card(tmp_path, monkeypatch):
    card = SoundCard(tmp_path / "sound")
    monkeypatch.setenv("PATH", card.search_path)
    return card


@pytest.fixture
def fit(tmp_path, monkeypatch):
    """Lays out /proc/asound for the first `count` cards."""

    def fit(count):
        listing = ""
        for number, (name, about) in enumerate(list(CARDS.items())[:count]):
            listing += f"{number:2} [{name:15}]: {about}\n{'':22}{about}\n"
            (tmp_path / f"card{number}" / ("pcm0c" if name == "Webcam" else "pcm0p")).mkdir(parents=True)
        (tmp_path / "cards").write_text(listing or "--- no soundcards ---\n")

    monkeypatch.setattr(speaker, "ASOUND", tmp_path)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    return fit


def test_a_missing_program_is_named_with_its_package(tmp_path, monkeypatch):
    wav = Voice().wav("hello")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SpeechError, match="apt install alsa-utils"):
        Speaker().play(wav)


def test_the_real_aplay_takes_our_audio_and_its_failure_is_reported():
    Speaker("null").play(Voice().wav("hello"))
    with pytest.raises(SpeechError, match="sound card nosuchcard"):
        Speaker("nosuchcard").play(Voice().wav("hello"))


@pytest.mark.parametrize(
    ("count", "name"), list(enumerate(["vc4hdmi0", "Headphones", "MAX98357A", "MAX98357A", "UACDemoV10"], 1))
)
def test_auto_prefers_usb_then_the_amplifier_then_the_jack(fit, count, name):
    fit(count)
    assert Speaker().device() == f"plughw:CARD={name},DEV=0"
    assert Speaker("vc4hdmi0").device() == "plughw:CARD=vc4hdmi0,DEV=0"


def test_a_desktop_uses_its_sound_server(fit, tmp_path):
    fit(0)
    assert not has_sound_card()
    fit(5)
    (tmp_path / "pipewire-0").touch()
    assert has_sound_card() and Speaker().device() == "default"


def test_stop_cuts_playing_off_without_an_error(card):
    card.fail("hung")
    player = Speaker()
    threading.Thread(target=lambda: wait_for(card.players) and player.stop()).start()
    player.play(Voice().wav("hello " * 20))
    cancelled = threading.Event()
    cancelled.set()
    player.play(Voice().wav("hello"), cancelled)
    assert len(card.players()) == 1
