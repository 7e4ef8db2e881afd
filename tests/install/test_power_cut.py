"""install.sh's own switch, rollback and recovery, in a folder, killed before each command that changes a file."""

import itertools
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(platform.system() != "Linux", reason="install.sh is for Linux")

# What builds and runs a release is replaced. A release "starts" unless its unit says that it is broken.
PRELUDE = r"""
source "$1/install.sh"
PREFIX=$2/opt STATE=$2/state COMMAND=$2/handspell SYSTEMD=$2/units SIGNERS=$2/signers MODULES=$2/modules
BOOT_CONFIG=$2/config.txt SETTLE_SECONDS=0 steps=$3 script=$$ appliance=true
step() { ((steps--)) || kill -KILL "$script"; }
for name in install ln mv rm; do eval "$name() { step; command $name \"\$@\"; }"; done
for name in install_packages set_up_user set_up_state set_up_appliance try_release sync journalctl remove_program; do
    eval "$name() { :; }"
done
fingerprint() { echo "$SOURCE"; }
build_release() {
    mkdir -p "$1/bin" && ln -s /bin/true "$1/bin/python" && add_system_files "$1" && fingerprint >"$1/fingerprint"
}
systemctl() {
    step
    case "$*" in
        "restart handspell.service") ! grep -q broken "$PREFIX/current/handspell.service" ;;
        show*) if grep -q crashing "$PREFIX/current/handspell.service"; then date +%N; else echo 7; fi ;;
    esac
}
"""


def source(folder, label):
    shutil.copytree(REPOSITORY / "systemd", folder / label / "systemd")
    shutil.copytree(REPOSITORY / "firmware_config", folder / label / "firmware_config")
    shutil.copy(REPOSITORY / "install.sh", folder / label)
    for unit in (folder / label).glob("systemd/handspell*"):
        unit.write_text(f"{unit.read_text()}# {label}\n")
    return folder / label


def call(function, tree, box, steps=-1):
    command = ["bash", "-c", PRELUDE + function, "test", tree, box, str(steps)]
    return subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).returncode


def running(box):
    """The release that would start, if it is whole and the units are its own."""
    units = {unit.name: unit.read_text() for unit in box.glob("units/*") if unit.suffix != ".new"}
    assert len(units) == 5 and units == {unit.name: unit.read_text() for unit in box.glob("opt/current/handspell*")}
    return Path((box / "opt/current/fingerprint").read_text().strip()).name


@pytest.mark.parametrize(
    ("label", "outcomes"), [("working", ["old", "working"]), ("broken", ["old"]), ("crashing", ["old"])]
)
def test_killed_at_each_step_of_an_update_the_box_boots_a_release_that_works(tmp_path, label, outcomes):
    old, new, box, seen = source(tmp_path, "old"), source(tmp_path, label), tmp_path / "box", []
    (box / "units").mkdir(parents=True)
    assert call("install_handspell", old, box) == 0
    shutil.copytree(box, tmp_path / "before", symlinks=True)
    for steps in itertools.count(0, 5 if label == "crashing" else 1):
        shutil.rmtree(box)
        shutil.copytree(tmp_path / "before", box, symlinks=True)
        status = call("install_handspell", new, box, steps)
        if (box / "opt/previous/maintain").exists():  # The condition in handspell-recover.service
            call("recover", box / "opt/previous", box, steps % 9)
            assert call("recover", old, box) == 0
        seen.append(running(box))
        if status >= 0:
            break
    assert [name for name, _ in itertools.groupby(seen)] == outcomes and steps > 20
    assert status == (label != "working") and len(list(box.glob("opt/releases/*"))) == 1


def test_maintain_changes_the_speaker_and_does_nothing_else(tmp_path):
    tree, config = source(tmp_path, "release"), tmp_path / "config.txt"
    config.write_text("camera_auto_detect=1\n")
    (tree / "install.sh").write_text((tree / "install.sh").read_text().replace("/boot/firmware", str(tmp_path)))
    maintain = shutil.copy(tree / "systemd/maintain", tree)
    assert subprocess.run([maintain, "speaker", "max98357a"]).returncode == 0
    assert subprocess.run([maintain, "speaker", "../display"], capture_output=True).returncode == 2
    assert config.read_text().startswith("camera_auto_detect=1\n") and "dtoverlay=max98357a" in config.read_text()
