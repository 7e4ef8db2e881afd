"""Made the folder version-1, with the code of commit 38daaeb. It is a record: the folder must never be made again.

In a copy of that commit, with its `train` extra on Python 3.11: PYTHONPATH=.:tests python THIS_FILE FOLDER
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from fakes.pupil import FPS, SIZE, handspell, save_clip, save_photo
from rendered_hand import draw, spell
from signs.acting import chained, signed

from handspell.appliance.settings import load_settings, save_settings, settings_path
from handspell.spelling.profiles import store
from handspell.teaching.tutor import Tutor
from handspell.training import handshapes, own_model
from handspell.web.preferences import save_words

GREEK = {"β": "b", "λ": "l", "ψ": "w", "ω": "a"}
CHANGES = {
    "spelling": {"always": True, "idle_seconds": 45.5},
    "signs": {"hello": True, "i_love_you": False},
    "camera": {"source": 1, "rotation": 180, "focus_metres": 1},
    "latency": {"budget_ms": 80},
    "speech": {"speak": "both", "card": "MAX98357A", "voice": "en-gb", "rate": 140, "volume": 55, "lead_seconds": 0.3},
    "button": {"pin": 5, "hold_seconds": 1.5},
    "lights": {"green": 6, "yellow": 12, "red": 13},
    "display": {"driver": "sh1106", "bus": 3, "address": 0x3D, "flip": True},
    "web": {"port": 9000, "address": "box.local"},
    "mqtt": {
        "host": "localhost",
        "port": 8883,
        "topic": "Home/Hall",
        "username": "Box",
        "password": 'Pä"#s',
        "tls": True,
    },
}


def run(*arguments):
    result = handspell(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def teach(scratch):
    """Anna forms her A as a W, has corrected a V to a K, and has a sign and a command."""
    for turn in (-8, 8):
        save_photo(scratch / "a" / f"{turn}.jpg", "w", turn)
    for folder, move, paces in (("Water, please", "shake", (0.9, 1.1)), ("repeat", "knock", (1,))):
        for pace in paces:
            poses = chained(signed(move, pace))[::2]
            save_clip(scratch / folder / f"{pace}.avi", (draw(pose, SIZE) for pose in poses))
    run("teach", "--profile", "anna", "--from", scratch)
    run("profile", "use", "anna")
    tutor = Tutor(load_settings())
    events = [event for frame in spell("bvl", fps=FPS, size=SIZE) for event in tutor.feed(*frame)] + tutor.finish()
    assert tutor.learn_correction(next(event.id for event in events if event.kind == "word"), "bkl") == ["k"]


def train(scratch, home):
    own_model.WIDTH, handshapes._ROUND = 64, 4096  # Small and quick.
    for signer, turn in (("one", -8), ("two", 8)):
        for label, shape in GREEK.items():
            save_photo(scratch / signer / label / "1.jpg", shape, turn)
    run("train", scratch)
    shutil.rmtree(home / "sightings")
    for report in home.glob("models/*.report.*"):
        report.unlink()


def main(home):
    os.environ["HANDSPELL_HOME"] = str(home)
    home.mkdir()
    shutil.copyfile("firmware_config/settings.toml", settings_path())
    save_words("# family\nJosé, O'Neil\nZyx\n")
    run("pair", "--local")
    with tempfile.TemporaryDirectory() as scratch:
        teach(Path(scratch, "anna"))
        train(Path(scratch, "greek"), home)
    for section, changes in CHANGES.items():
        save_settings(section, changes)
    assert not load_settings().problems
    anna = store.load("anna")
    print(json.dumps([[(take.label, take.correction) for take in anna.letters], [sign.text for sign in anna.signs]]))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
