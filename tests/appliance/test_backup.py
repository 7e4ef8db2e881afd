import io
import itertools
import shutil
import zipfile
from pathlib import Path

import pytest
from fakes.appliance import air, appliance  # noqa: F401 (fixtures)
from fakes.power import killed_at

from handspell.appliance import backup, reset
from handspell.appliance.settings import load_settings
from handspell.errors import HandspellError
from handspell.system import client

STORED = Path(__file__).parents[1] / "stored/version-1"
SAVED = ["models/greek.json", "models/greek.tflite", "phrases.txt", "profiles/anna.json", "settings.toml", "words.txt"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def lay_out(folder, files):
    shutil.rmtree(folder)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def packed(files, manifest=b'{"format": 1}', folder=""):
    with zipfile.ZipFile(result := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in ({"handspell-backup.json": manifest} | files).items():
            archive.writestr(folder + name, content)
    return result.getvalue()


@pytest.fixture
def owned(home):
    files = contents(STORED) | {"phrases.txt": b"Thank you\n", "speech/model.onnx": b"large"}
    files["settings.toml"] = b"# Mine\n[speech]\nrate = 200\n"
    lay_out(home, files)
    return files


def test_a_backup_has_no_key_and_restores_every_byte_beside_what_is_there(home, owned):
    made = backup.make_backup()
    assert zipfile.ZipFile(io.BytesIO(made)).namelist() == ["handspell-backup.json", *SAVED]
    others = {"pairing.json": b"new keys", "profiles/ben.json": b"his"}
    lay_out(home, others | {"words.txt": b"replaced"})
    assert backup.restore(made) == (SAVED, [])
    assert contents(home) == others | {name: owned[name] for name in SAVED}


def test_one_that_was_packed_again_by_hand_works_and_only_personal_files_are_taken(home):
    strays = ["../escaped.txt", "pairing.json", "profiles/../pairing.json", "erasing", "models/.hidden.json"]
    made = packed(dict.fromkeys(strays, b"x") | {"words.txt": b"anna"}, folder="My box/")
    assert backup.restore(made) == (["words.txt"], [])
    assert contents(home) == {"words.txt": b"anna"}


def test_another_boxs_settings_cannot_lock_the_owner_out(home):
    theirs = (
        b'[web]\nenabled = false\nport = 9000\n[speech]\nrate = 90\ncard = "file:|id"\n[camera]\nsource = "a.mp4"\n'
    )
    backup.restore(packed({"settings.toml": theirs}))
    now = load_settings()
    assert (now.web.enabled, now.web.port, now.speech.card, now.camera.source) == (True, 8355, "auto", "auto")
    assert now.speech.rate == 90


def test_a_damaged_file_is_named_and_replaces_nothing(home, owned):
    damaged = {"profiles/anna.json": b"{", "settings.toml": b"[web\n", "words.txt": b"\0\0\x01"}
    assert backup.restore(packed(damaged)) == ([], list(damaged))
    assert contents(home) == owned


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"words", "no Handspell back-up"),
        (lambda: packed({"words.txt": b"anna"})[:-30], "damaged"),
        (lambda: packed({"words.txt": b"anna"}).replace(b"K\xcc\xcbK", b"K\xcc\xcbL"), "damaged"),
        (lambda: packed({}, b"[]"), "damaged"),
        (lambda: packed({}, b'{"format": 2}'), "newer Handspell"),
        (lambda: packed({"words.txt": bytes(backup.MAX_BYTES + 1)}), "at most 64 MB"),
    ],
)
def test_what_is_no_whole_backup_changes_nothing(home, owned, make, message):
    with pytest.raises(HandspellError, match=message):
        backup.restore(make())
    assert contents(home) == owned


def test_killed_at_each_step_of_a_restore_the_next_start_has_all_the_old_or_all_the_new(home, owned):
    made, old = backup.make_backup(), dict.fromkeys(owned, b"# old") | {"speech/model.onnx": b"large"}
    new, outcomes = old | {name: owned[name] for name in SAVED}, []
    for step in itertools.count():
        lay_out(home, old)
        if not killed_at(step, lambda: backup.restore(made)):
            break
        killed_at(step % 5, backup.finish_restore)
        backup.finish_restore()
        outcomes.append([old, new].index(contents(home)))
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1} and step > 20


def test_killed_at_each_step_of_a_reset_the_next_start_has_everything_or_nothing(home, owned, appliance):  # noqa: F811
    outcomes = []
    for step in itertools.count():
        lay_out(home, owned)
        password = appliance.hotspot
        was_killed = killed_at(step, reset.begin_reset)
        reset.finish_reset()
        outcomes.append([owned, {"speech/model.onnx": b"large"}].index(contents(home)))
        assert (appliance.hotspot != password) == outcomes[-1]
        if not was_killed:
            break
    assert outcomes == sorted(outcomes) and set(outcomes) == {0, 1}


def test_a_reset_that_cannot_restart_the_box_erases_nothing(home, owned, monkeypatch, tmp_path):
    monkeypatch.setattr(client, "SOCKET", tmp_path / "none")
    with pytest.raises(HandspellError):
        reset.begin_reset()
    reset.finish_reset()
    assert contents(home) == owned
