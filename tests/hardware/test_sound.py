import io
import threading
import wave

import pytest
from fakes import wait_for
from fakes.sound import SoundCard

from handspell.hardware import alsa, portaudio, speaker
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

    monkeypatch.setattr(alsa, "ASOUND", tmp_path)
    monkeypatch.setattr(alsa, "BOOT_CONFIG", tmp_path / "config.txt")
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


def test_portaudio_plays_every_sample_and_names_a_missing_device(tmp_path, monkeypatch):
    """The real library, as on macOS and Windows, but here into an ALSA device that is a file."""
    heard = tmp_path / "heard"
    (tmp_path / "alsa.conf").write_text(f'pcm.default {{ type file; slave.pcm {{ type null }}; file "{heard}" }}')
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    monkeypatch.setattr(speaker, "SYSTEM", portaudio)
    Speaker().play(wav := Voice().wav("hello"))
    with wave.open(io.BytesIO(wav)) as sound:
        assert sound.readframes(sound.getnframes()).strip(b"\0") in heard.read_bytes()
    with pytest.raises(SpeechError, match=r"No output device matching 'nosuchcard'.*python -m sounddevice"):
        Speaker("nosuchcard").play(wav)


@pytest.mark.parametrize(("count", "name"), [(2, "Headphones"), (3, "MAX98357A"), (4, "MAX98357A"), (5, "UACDemoV10")])
def test_auto_prefers_usb_then_the_amplifier_then_a_jack_that_was_installed(fit, count, name):
    fit(count)
    alsa.BOOT_CONFIG.write_bytes(b"# caf\xe9\r\n# install.sh --sound jack\r\n")
    assert Speaker().device() == f"plughw:CARD={name},DEV=0"


@pytest.mark.parametrize("count", [1, 2])
def test_a_pi_that_has_lost_its_speaker_says_so_rather_than_use_its_empty_jack_or_hdmi(fit, card, count):
    fit(count)
    alsa.BOOT_CONFIG.write_text("dtparam=audio=on\n# install.sh --sound usb\n")
    with pytest.raises(SpeechError, match="No speaker is plugged in"):
        Speaker().play(Voice().wav("hello"))
    assert not has_sound_card() and not card.players()


def test_the_jack_and_hdmi_play_when_named(fit):
    fit(5)
    assert Speaker("Headphones").device() == "plughw:CARD=Headphones,DEV=0"
    assert Speaker("vc4hdmi0").device() == "default:CARD=vc4hdmi0"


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
