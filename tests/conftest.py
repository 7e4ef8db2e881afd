import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The real recordings, which are not ours to commit."""
    folder = Path(os.environ.get("HANDSPELL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"the real recordings are not at {folder}; set HANDSPELL_DATA")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Keeps every test away from the user's own settings and words."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HANDSPELL_HOME", str(folder))
    return folder


@pytest.fixture
def pi(tmp_path):
    from fakes.process import Pi  # Some checks run this file where there is no gpiozero.

    with Pi(tmp_path) as pi:
        yield pi


@pytest.fixture(scope="session")
def downloaded():
    """A state folder with the real speech models. They are fetched once, by `handspell download`, and then kept."""
    from click.testing import CliRunner
    from filelock import FileLock

    from handspell.cli import main

    folder = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "handspell", "tests")
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "download.lock"):
        result = CliRunner(env={"HANDSPELL_HOME": str(folder)}).invoke(main, ["download"])
    assert result.exit_code == 0, result.output
    return folder


@pytest.fixture
def speech_models(downloaded, home):
    from handspell.speech import natural

    (home / "speech").mkdir()
    for file in (downloaded / "speech").glob("[!.]*"):
        (home / "speech" / file.name).symlink_to(file)
    yield home / "speech"
    natural.process.close()


@pytest.fixture(scope="session")
def spoken(tmp_path_factory, downloaded):
    """A question in the male voice: its WAV file, and its samples as a microphone gives them."""
    from handspell.media.sound import read_sound
    from handspell.speech.catalogue import VOICES
    from handspell.speech.natural import phonemes_for
    from handspell.speech.synthesis import Synthesiser
    from handspell.speech.voice import as_wav

    synthesise = Synthesiser(*(downloaded / "speech" / file.name for file in VOICES["male"]))
    synthesise._noise = {"noise_scale": 0, "noise_w": 0}  # So that it is the same each time.
    path = tmp_path_factory.mktemp("spoken") / "question.wav"
    path.write_bytes(as_wav(synthesise.rate, synthesise(phonemes_for("What is your date of birth?"), gain=0.5), 0.5))
    return path, b"".join(read_sound(path))
