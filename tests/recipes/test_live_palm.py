import pytest

pytest.importorskip("torch", reason="training needs the `train` extra")

from handspell.vision.model import MODELS
from handspell.vision.palms import FULL_PALM, LIVE_PALM

from models.recipes.build_live_palm import SHAPE, resized


def test_the_shipped_network_is_the_full_one_resized():
    assert resized((MODELS / FULL_PALM).read_bytes(), SHAPE) == (MODELS / LIVE_PALM).read_bytes()
