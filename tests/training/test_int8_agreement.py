import pytest

pytest.importorskip("torch", reason="training needs the `train` extra")


def test_the_int8_classifier_agrees_with_its_float_original(data, tmp_path):
    from handspell.training.examples import gather
    from handspell.training.handshapes import export, train
    from handspell.training.landmark_cache import LandmarkCache

    examples = gather(data, LandmarkCache(tmp_path), lambda signer: signer == "p14c")
    assert export(*train(examples, effort=0.05), examples, tmp_path / "toy.tflite") >= 0.985
