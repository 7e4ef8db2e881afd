import shutil
from itertools import islice

import pytest
from docs.manual import blocks
from PIL import Image
from rendered_hand import POSES, draw, spell

FPS, SIZE = 10, (320, 240)


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """The files that the manual's examples name. A video is told by its content, so an animation will do."""
    folder = tmp_path_factory.mktemp("samples")

    def place(name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        return folder / name

    def film(frames, name, *copies):
        first, *rest = (Image.fromarray(rgb) for rgb, _ in frames)
        first.save(place(name), "PNG", save_all=True, append_images=rest, duration=1000 // FPS, compress_level=1)
        for copy in copies:
            shutil.copy(folder / name, place(copy))

    for letter in "ab":
        Image.fromarray(draw(POSES[letter])).save(place(f"photos/{letter}.jpg"))
        shutil.copy(folder / f"photos/{letter}.jpg", place(f"mine/{letter}/1.jpg"))
    film(spell("hi", fps=FPS, size=SIZE), "clip.mp4", "recordings/nikos/1.mp4")
    film(islice(spell("~", fps=FPS, size=SIZE), 6, 13), "water-1.mp4", "water-2.mp4", "water-3.mp4")
    place("recordings/labels.csv").write_text(*blocks("docs/commands.md", "csv"))
    # These have only to exist, for commands that are parsed and not run.
    for name in "DATA", "greek", "our-set", "other-signers", ".cache/folds", ".cache/all-folds":
        place(name).mkdir()
    place("before.json").touch()
    return folder


@pytest.fixture
def among_samples(samples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(samples, tmp_path / "samples"))
