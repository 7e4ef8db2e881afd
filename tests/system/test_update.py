"""What may reach install.sh. tests/install has what happens from there on."""

import functools
import http.server
import io
import os
import subprocess
import tarfile
import threading

import pytest

from handspell.system import actions, releases, update
from handspell.system.actions import HelperError
from handspell.system.client import ask


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    for name in "ours", "theirs":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", name, "-f", folder / name], check=True)
    return folder


@pytest.fixture
def box(appliance, keys):
    appliance.write("etc/handspell-signers", f"# A comment\n{(keys / 'ours.pub').read_text()}")
    return appliance


def files(box, version="99.0", name="handspell", status=0):
    return {
        "pyproject.toml": f'[project]\nname = "{name}"\nversion = "{version}"\n',
        "install.sh": f'#!/bin/sh\necho "install.sh {version} $*" >>"{box.programs}/ran"\nexit {status}\n',
    }


def signed(contents, key, namespace=releases.NAMESPACE):
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for name, text in contents.items():
            tar.addfile(_entry(name, text), io.BytesIO(text.encode()))
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", namespace, "-f", key]
    return archive.getvalue() + subprocess.run(command, input=archive.getvalue(), capture_output=True).stdout


def _entry(name, text):
    entry = tarfile.TarInfo(name)
    entry.size, entry.mode = len(text), 0o755
    return entry


def outcome(box, release):
    if isinstance(release, str):
        begun = ask(actions.UpdateFromGit(release))
    else:
        begun = ask(actions.UpdateFromFile(len(release)), io.BytesIO(release))
    assert begun.update.state == "running"
    update.perform(box.places)
    (box.programs / "updating").unlink()
    assert not (box.places.state / "inbox").exists()
    return ask(actions.Describe()).update


def installs(box):
    return [line for line in box.ran if line.startswith("install.sh")]


def test_a_signed_release_is_installed(box, keys):
    assert outcome(box, signed(files(box), keys / "ours")) == actions.Update("done", "Updated to version 99.0.")
    assert box.ran == [f"systemctl start {update.UNIT}", "install.sh 99.0 --appliance"]


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda box, keys: signed(files(box), keys / "theirs"), "not signed by a key"),
        (lambda box, keys: signed(files(box), keys / "ours", "file"), "not signed by a key"),
        (lambda box, keys: signed(files(box), keys / "ours").replace(b"99.0", b"98.0"), "damaged"),
        (lambda box, keys: signed(files(box), keys / "ours")[:10240], "only a part"),
        (lambda box, keys: signed(files(box, "0.0.1"), keys / "ours"), "already"),
        (lambda box, keys: signed(files(box, name="other"), keys / "ours"), "no release of Handspell"),
        (lambda box, keys: signed(files(box) | {"../escaped": "x"}, keys / "ours"), "no release of Handspell"),
    ],
)
def test_nothing_else_is_run(box, keys, make, message):
    result = outcome(box, make(box, keys))
    assert result.state == "failed" and message in result.message
    assert installs(box) == []


def test_an_install_that_fails_is_reported(box, keys):
    assert "The box has kept" in outcome(box, signed(files(box, status=1), keys / "ours")).message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_with_no_key_nothing_is_taken_until_one_is_put_on_the_card(appliance, keys, encoding):
    release = signed(files(appliance), keys / "theirs")
    appliance.write("etc/handspell-signers", f"# {(keys / 'theirs.pub').read_text()}")
    with pytest.raises(HelperError, match="trusts no key"):
        outcome(appliance, release + b" " * 3_000_000)
    key = (keys / "theirs.pub").read_text()
    (appliance.places.boot / releases.CARD_SIGNERS).write_text(key, encoding=encoding, newline="\r\n")
    assert outcome(appliance, release).state == "done"


def test_one_update_at_a_time_and_a_power_cut_is_owned_up_to(box):
    ask(actions.UpdateFromFile(1), io.BytesIO(b"x"))
    with pytest.raises(HelperError, match="already under way"):
        ask(actions.UpdateFromFile(1), io.BytesIO(b"y"))
    box.boot()
    assert "interrupted" in ask(actions.Describe()).update.message


@pytest.fixture
def repository(box, tmp_path):
    """Gives its address, and a function that tags a release in it."""
    (folder := tmp_path / "repository").mkdir()
    environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}

    def git(*arguments):
        settings = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "gpg.format=ssh"]
        subprocess.run(["git", *settings, *arguments], cwd=folder, env=environment, check=True, capture_output=True)

    def tag(version, key):
        for name, text in files(box, version).items():
            (folder / name).write_text(text)
            (folder / name).chmod(0o755)
        git("add", "."), git("commit", "-m", version)
        git("tag", *(["-u", key, "-m", version] if key else []), f"v{version}"), git("update-server-info")

    git("init"), git("update-server-info")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/.git", tag
        server.shutdown()


def test_from_git_only_the_newest_tag_is_taken_and_only_if_it_is_signed(box, keys, repository):
    url, tag = repository
    assert "Cannot fetch" in outcome(box, url + "/nothing").message
    assert "has no release" in outcome(box, url).message
    tag("9.0", keys / "ours"), tag("10.0", keys / "ours")
    assert outcome(box, url).state == "done"
    for version, key in ("11.0", keys / "theirs"), ("12.0", None):
        tag(version, key)
        assert f"v{version}, is not signed" in outcome(box, url).message
    assert installs(box) == ["install.sh 10.0 --appliance"]
