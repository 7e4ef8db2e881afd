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
