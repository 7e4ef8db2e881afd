import pytest
from fakes.box import Box

from handspell.appliance import capture, hearing, lights, oled, service, speech
from handspell.hardware import camera


@pytest.fixture
def box(tmp_path, monkeypatch):
    """Not yet booted. It tries again sooner than a real one, so that recovery takes little time."""
    for module in (capture, hearing, lights, oled, speech):
        monkeypatch.setattr(module, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(service, "CHECK_SECONDS", 0.1)
    monkeypatch.setattr(service, "EDIT_SECONDS", 0.05)
    monkeypatch.setattr(camera, "FRAME_SECONDS", 0.2)
    monkeypatch.setattr(camera, "FIRST_FRAME_SECONDS", 0.2)
    box = Box(tmp_path, monkeypatch)
    yield box
    box.close()
