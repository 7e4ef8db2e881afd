import json

import pytest
from fakes.pupil import FPS, SIZE, handspell, save_clip, save_photo
from rendered_hand import spell

from handspell.appliance.settings import Settings
from handspell.appliance.tutor import Tutor
from handspell.labels import folder_name

pytest.importorskip("torch", reason="training needs the `train` extra")

# In ASL, J and Z would be left out, 0 would be read as O, and a word of O and W as digits.
SHAPES = {"ж": "a", "sch": "l", "j": "b", "0": "y", "o": "c", "w": "v", "/": "i"}


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr("handspell.training.handshapes._ROUND", 2048)


@pytest.fixture
def folder(tmp_path):
    for signer, turn in (("åsa", -8), ("bo", 8)):
        for label, shape in SHAPES.items():
            save_photo(tmp_path / "set" / signer / folder_name(label) / "1.jpg", shape, turn)
    return tmp_path / "set"


def test_a_new_alphabet_is_trained_scored_and_read(folder, tmp_path, home):
    empty = save_photo(folder / "bo" / "ж" / "empty.jpg", None)
    loose = save_photo(folder / "loose.jpg", "a")
    result = handspell("train", folder)
    assert result.exit_code == 0 and "Processed 15 new files" in result.stderr and "no `none`" in result.stderr
    model = home / "models" / "set.tflite"
    report = json.loads(model.with_suffix(".report.json").read_bytes())
    assert report["left_out"] == {str(loose): "not in a SIGNER/LABEL folder", str(empty): "no hand found"}
    assert report["scores"]["photos"]["by_letter"]["j"]["right"] == 2 and report["int8_agreement"] > 0.95

    photos = [save_photo(tmp_path / f"{shape}.jpg", shape) for shape in SHAPES.values()]
    lines = handspell("read", "--json", "--model", model, *photos).stdout.splitlines()
    assert [json.loads(line)["text"] for line in lines] == list(SHAPES)
    clip = save_clip(tmp_path / "words.avi", (rgb for rgb, _ in spell("laby vcv", fps=FPS, size=SIZE)))
    assert handspell("read", "--model", model, clip).stdout == "schжj0 wow\n"
    tutor = Tutor(Settings().changed("spelling", model="models/set.tflite"))
    assert not tutor.problem and "sch" in tutor.reader.speller.classifier.labels

    save_photo(folder / "bo" / "none" / "1.jpg", "relaxed", 15)
    result = handspell("train", folder, "--search", "--budget-ms", 100)
    assert "Processed 1 new files" in result.stderr and "no `none`" not in result.stderr
    report = json.loads(model.with_suffix(".report.json").read_bytes())
    accuracies = {size["width"]: size["accuracy"] for size in report["sizes"]}
    assert len(accuracies) == 4 and accuracies[report["width"]] == max(accuracies.values())


def test_saved_practices_are_enough_to_train_on(tmp_path):
    clip = save_clip(tmp_path / "camera.avi", (rgb for rgb, _ in spell("lab bay", fps=FPS, size=SIZE)))
    for signer in ("s1", "s2"):
        handspell("practice", "--words", "lab bay", "--camera", clip, "--save", tmp_path / "set", "--signer", signer)
    model = tmp_path / "own.tflite"
    assert handspell("train", tmp_path / "set", "--output", model).exit_code == 0
    photos = json.loads(model.with_suffix(".report.json").read_bytes())["scores"]["photos"]
    assert (photos["total"], sorted(photos["by_signer"])) == (12, ["s1", "s2"]) and photos["right"] >= 10
    assert handspell("read", "--model", model, save_photo(tmp_path / "photo.jpg", "y")).stdout == "y\n"


def test_a_budget_that_nothing_meets_writes_no_model(folder, tmp_path):
    result = handspell("train", folder, "--budget-ms", 1e-6, "--output", tmp_path / "out")
    assert result.exit_code == 1 and "budget" in result.stderr and not (tmp_path / "out").exists()


def test_no_other_file_is_overwritten_and_a_wrong_layout_is_explained(folder, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    assert "in the way" in handspell("train", folder, "--output", tmp_path / "notes.tflite").stderr
    assert "SIGNER/LABEL/FILE" in handspell("train", folder / "bo").stderr
