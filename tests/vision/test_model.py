import json
import shutil

import pytest

from handspell import Reader
from handspell.errors import ModelError
from handspell.vision.model import MODELS, SHIPPED, check_models, read_model

MEASURED_ONLY = ("v01", "v02", "v03", "s06", "s07", "d01", "d02", "n01-108", "n01-208")


@pytest.fixture
def model(tmp_path):
    shutil.copy(MODELS / "classifier.json", tmp_path / "mine.json")
    return tmp_path / shutil.copy(MODELS / "classifier.tflite", tmp_path / "mine.tflite")


def test_the_shipped_models_match_their_manifests_and_saw_no_test_signer():
    check_models()
    for name in ("landmarks_live", "classifier", "decoder", "signs"):
        signers = json.loads((MODELS / f"{name}.json").read_text())["signers"]
        assert signers
        assert not [signer for signer in signers if signer.startswith(MEASURED_ONLY)]


@pytest.mark.parametrize("name", SHIPPED)
def test_no_model_is_older_than_those_that_fed_it(name):
    manifest = read_model(MODELS / name).manifest
    assert manifest["sources"]
    assert bool(manifest["fed_by"]) == (name not in ("palm.tflite", "landmarks.tflite", "language.npz"))
    assert manifest["fed_by"] == {other: read_model(MODELS / other).manifest["sha256"] for other in manifest["fed_by"]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda manifest: manifest.update(feature_version=99), "feature version 99"),
        (lambda manifest: manifest["labels"].reverse(), "labels_sha256"),
        (lambda manifest: manifest.update(format=2), "format 2"),
        (lambda manifest: manifest.pop("sha256"), "not a model manifest"),
    ],
)
def test_a_mismatched_manifest_is_refused_by_name(model, change, cause):
    manifest = json.loads(model.with_suffix(".json").read_text())
    change(manifest)
    model.with_suffix(".json").write_text(json.dumps(manifest))
    with pytest.raises(ModelError, match=f"mine.*{cause}"):
        Reader(model=model)


@pytest.mark.parametrize(("size", "cause"), [(1000, "sha256"), (70 * 2**20, "larger than the limit")])
def test_a_damaged_or_oversized_model_is_refused_by_name(model, size, cause):
    with model.open("r+b") as file:
        file.truncate(size)
    with pytest.raises(ModelError, match=f"mine.tflite.*{cause}"):
        Reader(model=model)
