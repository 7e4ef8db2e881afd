"""What can be checked without installing. scripts/check-install runs install.sh for real."""

import os
import platform
import pty
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

REPOSITORY = Path(__file__).parents[2]
STOCK = "dtparam=audio=on\ncamera_auto_detect=1\n\n[cm5]\ndtoverlay=dwc2,dr_mode=host\n"

pytestmark = pytest.mark.skipif(platform.system() != "Linux", reason="install.sh is for Linux")


def call(script, config):
    """Runs install.sh's functions with $config naming a file of this content."""
    prelude = 'source "$1"; config=$(mktemp); trap "rm $config" EXIT; cat >"$config"'
    command = ["bash", "-c", f"{prelude}; {script}", "test", REPOSITORY / "install.sh"]
    return subprocess.run(command, input=config.encode(), capture_output=True, check=True).stdout.decode()


def with_block(config, sound=""):
    return call(f'sound={sound}; wanted_boot_config "$config"', config)


def without_block(config):
    return call('replace_block "$config" ""', config)


def settings_of(config):
    return [line for line in config.splitlines() if line and not line.startswith("#")]


@pytest.fixture(scope="module")
def installer():
    """Runs a copy of install.sh without root, so that no mistake in it can change this machine. It sees Trixie."""
    with tempfile.TemporaryDirectory(suffix=" with space") as folder:
        Path(folder).chmod(0o755)
        Path(folder, "os-release").write_text("VERSION_CODENAME=trixie\n")
        script = (REPOSITORY / "install.sh").read_text().replace("/etc/os-release", '"$SOURCE/os-release"')
        Path(folder, "install.sh").write_text(script)
        shutil.copytree(REPOSITORY / "firmware_config", Path(folder, "firmware_config"))
        user = "nobody" if os.geteuid() == 0 else None
        yield lambda *options: subprocess.run(
            ["bash", Path(folder, "install.sh"), *options], user=user, cwd="/", capture_output=True, text=True
        )


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="shellcheck is not installed")
def test_scripts_pass_shellcheck():
    scripts = [
        "install.sh",
        ".ci/run",
        "systemd/maintain",
        *REPOSITORY.glob("scripts/*"),
        *REPOSITORY.glob("tests/**/*.sh"),
    ]
    subprocess.run(["shellcheck", "--external-sources", *scripts], cwd=REPOSITORY, check=True)


@pytest.mark.parametrize(
    ("sound", "lines"),
    [
        ("", []),
        ("usb", []),
        ("jack", ["dtparam=audio=on"]),
        ("max98357a", ["dtoverlay=max98357a,no-sdmode", "dtoverlay="]),
    ],
)
def test_block_applies_to_every_model_outside_any_overlay_and_fits_the_firmware(sound, lines):
    config = with_block(STOCK, sound)
    added = settings_of(config.removeprefix(STOCK))
    assert added == ["[all]", "dtoverlay=", "dtparam=i2c_arm=on", "dtparam=i2c_arm_baudrate=400000", *lines]
    assert max(map(len, config.splitlines())) <= 98


@given(st.lists(st.sampled_from(["", "# café \\n %s", "[pi4]", "gpu_mem=16", "x=1\r"]), max_size=6), st.booleans())
def test_rerun_changes_nothing_and_uninstall_restores_every_line(lines, ends_in_newline):
    config = "".join(f"{line}\n" for line in [*lines, "last=1"])
    installed = with_block(config if ends_in_newline else config[:-1], "max98357a")
    assert with_block(installed) == installed
    assert without_block(installed) == config


def test_new_speaker_replaces_the_old_even_after_an_edit_on_windows():
    edited = with_block(STOCK, "max98357a").replace("\n", "\r\n")
    assert settings_of(with_block(edited)) == settings_of(edited)
    assert settings_of(with_block(edited, "jack")) == settings_of(with_block(STOCK, "jack"))


def test_lines_added_below_the_block_keep_their_place_and_meaning():
    edited = with_block(STOCK) + "arm_freq=2000\n"
    assert with_block(edited) == edited
    assert without_block(edited) == STOCK + "[all]\narm_freq=2000\n"


def test_block_with_no_end_is_refused_rather_than_eating_the_file():
    damaged = with_block(STOCK).replace("# END Handspell\n", "arm_freq=2000\n")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        with_block(damaged)
    assert b"lost its last line" in refusal.value.stderr


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('refuse_overlay "$config"', b"overlay file system"),
        ('echo VERSION_CODENAME=trixie >"$config"; dpkg() { echo armhf; }; check_system "$config"', b"32-bit"),
        ('echo VERSION_CODENAME=bookworm >"$config"; check_system "$config"', b"needs Raspberry Pi OS Trixie"),
    ],
)
def test_system_where_it_cannot_work_is_refused(script, message):
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        call(script, "overlayroot=tmpfs console=tty1 rootwait\n")
    assert message in refusal.value.stderr


def test_dry_run_tries_the_release_before_it_switches_and_ends_with_doctor(installer):
    result = installer("--dry-run", "--sound=MAX98357A")
    assert result.returncode == 0, result.stderr
    steps = result.stdout
    assert steps.index("try_release") < steps.index("/opt/handspell/current") < steps.index("systemctl restart")
    assert steps.endswith("/usr/local/bin/handspell doctor\n")


@pytest.mark.parametrize(("typed", "pairs"), [("y", True), ("Yes", True), ("", False), ("no", False), (None, False)])
def test_it_pairs_only_after_a_yes_at_a_terminal(tmp_path, typed, pairs):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{typed}\n".encode())
    script = 'source "$1"; STATE=$2; run() { echo "$@"; }; offer_pairing'
    source = {"input": b"y\n"} if typed is None else {"stdin": terminal}
    command = ["bash", "-c", script, "test", REPOSITORY / "install.sh", tmp_path]
    result = subprocess.run(command, capture_output=True, check=True, timeout=30, **source)
    os.close(keyboard), os.close(terminal)
    assert result.stdout.endswith(b"handspell pair\n") == pairs


def test_an_image_starts_nothing_and_an_appliance_runs_no_command_of_ours_as_root(installer):
    plain, appliance, image = (installer("--dry-run", *more).stdout for more in ([], ["--appliance"], ["--image"]))
    assert "handspell download" not in plain and "systemctl restart" in appliance
    assert "install_units" in image and "systemctl" not in image and "handspell doctor" not in appliance + image


def test_uninstall_leaves_the_state(installer):
    result = installer("--uninstall", "--dry-run")
    assert result.returncode == 0, result.stderr
    assert "/opt/handspell" in result.stdout
    assert "/var/lib" not in result.stdout


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ([], 1, "Run it with sudo"),
        (["--uninstall"], 1, "Run it with sudo"),
        (["--dryrun"], 2, "no option --dryrun"),
        (["--sound"], 2, "usb, jack or max98357a"),
        (["--sound", "hdmi"], 2, "usb, jack or max98357a"),
    ],
)
def test_refusals_say_what_to_do(installer, options, status, message):
    result = installer(*options)
    assert (result.returncode, result.stdout) == (status, "")
    assert message in result.stderr


@pytest.mark.parametrize(("kilobytes", "file"), [(926_000, "pi.txt"), (1_890_000, "pi-speech.txt")])
def test_the_speech_libraries_go_on_a_board_with_the_memory(kilobytes, file):
    assert call("MEMORY_INFO=$config requirements", f"MemTotal: {kilobytes} kB\nMemFree: 9000000 kB\n").strip() == file
    assert ("onnxruntime" in (REPOSITORY / "requirements" / file).read_text()) == ("speech" in file)
