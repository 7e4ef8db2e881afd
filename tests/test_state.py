import errno
import os
import signal
import stat
import subprocess
import sys

import pytest

from handspell import state
from handspell.state import StateError, runtime_dir, state_dir, write_atomically


@pytest.fixture
def installed(tmp_path, monkeypatch):
    monkeypatch.delenv("HANDSPELL_HOME")
    monkeypatch.setattr(state, "INSTALLED", tmp_path / "installed")
    return state.INSTALLED


def test_the_users_folder_until_installed_then_the_services_unless_told(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert state_dir() == runtime_dir() == tmp_path / "handspell"
    installed.mkdir()
    assert (state_dir(), runtime_dir()) == (installed, state.INSTALLED_RUNTIME)
    monkeypatch.setenv("HANDSPELL_HOME", str(tmp_path / "chosen"))
    assert state_dir() == tmp_path / "chosen"


def test_without_permission_it_says_how_to_get_it(installed, monkeypatch):
    installed.mkdir()
    monkeypatch.setattr(os, "access", lambda *_: False)  # The tests may run as root.
    with pytest.raises(StateError, match="usermod -aG handspell"):
        state_dir()


def test_saved_files_are_shared_with_the_service_and_otherwise_private(installed, tmp_path):
    for path, file_mode, folder_mode in [(installed / "a/b", 0o660, 0o770), (tmp_path / "c/d", 0o600, 0o700)]:
        write_atomically(path, "é")
        assert path.read_bytes() == "é".encode()
        assert [stat.S_IMODE(p.stat().st_mode) & 0o777 for p in (path, path.parent)] == [file_mode, folder_mode]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_failed_save_keeps_the_old_file_and_names_the_cause(home, monkeypatch, code):
    def fail(_):
        raise OSError(code, os.strerror(code))

    write_atomically(home / "words.txt", "old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(StateError, match=os.strerror(code)):
        write_atomically(home / "words.txt", "new")
    assert [path.read_text() for path in home.iterdir()] == ["old"]


def test_a_kill_in_mid_write_keeps_the_old_file_and_the_draft_is_cleared_later(home):
    target = home / "settings.toml"
    target.write_text("old")
    script = (
        "import os, sys, pathlib, handspell.state as state; os.fsync = lambda _: os.kill(os.getpid(), 9);"
        "state.write_atomically(pathlib.Path(sys.argv[1]), 'new')"
    )
    assert subprocess.run([sys.executable, "-c", script, target]).returncode == -signal.SIGKILL
    assert target.read_text() == "old"
    [draft] = home.glob(".*.draft")
    os.utime(draft, (0, 0))
    write_atomically(target, "new")
    assert [path.read_text() for path in home.iterdir()] == ["new"]
