"""The real `handspell run` process."""

import itertools
import json
import os
import pty
import select
import signal
import socket
import subprocess
import sys
import termios
import time
from pathlib import Path

import pytest
from fakes import wait_for
from fakes.reader import FREEZE, PAUSE

from handspell.appliance.hardware_lock import HardwareLockError, acquire_hardware, socket_path

GREEN, YELLOW = "GPIO22", "GPIO23"
HANDSPELL = [sys.executable, "-m", "handspell"]


@pytest.fixture
def systemd(home):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.bind(str(home / "notify"))
        channel.settimeout(30)
        yield channel


def watching(pi, *arguments, **options):
    """A service that has seen a hand."""
    pi.show(PAUSE)
    service = pi.start("run", "--always", *arguments, **options)
    wait_for(lambda: pi.leds().get(GREEN) and pi.leds().get(YELLOW))
    return service


def is_reading(pi, service, letter):
    pi.show(letter)
    return any(json.loads(line)["text"].endswith(letter) for line in service.stdout)


def test_a_video_plays_in_real_time_with_no_hardware_and_stdin_closed(data, home):
    began = time.monotonic()
    command = [*HANDSPELL, "run", "--camera", data / "videos/v02/word-bear.mp4", "--always", "--json"]
    done = subprocess.run(["sh", "-c", 'exec "$@" <&-', "sh", *command], capture_output=True, text=True, timeout=60)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0 and time.monotonic() - began > 2
    assert all(list(event) == ["kind", "text", "time"] for event in events)
    assert [event["text"] for event in events if event["kind"] == "word"] == ["bear"]
    assert "bear" not in done.stderr and not list(home.iterdir())


@pytest.mark.parametrize("content", [None, b"no video"])
def test_a_bad_video_is_a_one_line_error(tmp_path, content):
    if content:
        (tmp_path / "clip.mp4").write_bytes(content)
    command = [*HANDSPELL, "run", "--camera", tmp_path / "clip.mp4"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "clip.mp4" in done.stderr and done.stderr.count("\n") == 1


def test_it_notifies_systemd_and_stops_pinging_when_the_loop_hangs(pi, systemd):
    service = pi.start("run", "--always", env={"NOTIFY_SOCKET": systemd.getsockname(), "WATCHDOG_USEC": "400000"})
    assert [systemd.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
    pi.show(FREEZE)
    wait_for((pi.folder / "frozen").exists)
    while select.select([systemd], [], [], 0)[0]:
        systemd.recv(100)
    assert not select.select([systemd], [], [], 1)[0] and service.poll() is None
    service.terminate()
    assert systemd.recv(100) == b"STOPPING=1" and service.wait(30) == 0


def test_broken_settings_still_give_ready_and_the_journal_holds_no_spelled_text(pi, systemd, home):
    (home / "settings.toml").write_text("[speech]\nvolume = 900")
    service = watching(pi, env={"NOTIFY_SOCKET": systemd.getsockname()})
    assert systemd.recv(100) == b"READY=1"
    signs = itertools.cycle(["7", PAUSE])
    wait_for(lambda: pi.show(next(signs)) or pi.card.sounds()[1:])
    service.terminate()
    out, err = service.communicate()
    assert out == "" and "7" not in err and "speech.volume is 900" in err


@pytest.mark.parametrize("stuck", [False, True])
def test_sigterm_ends_it_with_the_lights_off(pi, stuck):
    if stuck:
        pi.card.fail("hung")
        (pi.folder / "close_hangs").touch()
    service = watching(pi)
    wait_for(pi.card.players)
    service.terminate()
    assert service.wait(30) == 0 and not any(pi.leds().values())
    with pytest.raises(ProcessLookupError):
        os.kill(pi.card.players()[0], 0)


def test_on_a_laptop_keys_are_the_button_and_the_terminal_shows_all(pi):
    terminal, line = pty.openpty()
    pi.callback(os.close, terminal)
    pi.callback(os.close, line)
    shown = bytearray()

    def appears(text):
        while select.select([terminal], [], [], 0)[0]:
            shown.extend(os.read(terminal, 4096))
        return text.encode() in shown

    def own_terminal():
        os.setsid()
        os.close(os.open(os.ttyname(line), os.O_RDWR))

    service = pi.start("run", stdin=line, stdout=line, stderr=line, preexec_fn=own_terminal)
    wait_for(lambda: appears("Space: start") and appears("ready") and appears("●"))
    os.write(terminal, b" ")
    for sign, text in [("h", "[H]  h"), ("i", "[I]  hi"), (PAUSE, "[ ]  hi "), ("u", "hi u")]:
        pi.show(sign)
        wait_for(lambda text=text: appears(text))
    os.write(terminal, b"n")
    wait_for(lambda: appears("numbers [ ]  hi u"))
    os.write(terminal, b"q")
    assert service.wait(30) == 0
    assert termios.tcgetattr(line)[3] & termios.ECHO


def test_doctor_borrows_from_the_running_service(pi):
    service = watching(pi, "--json")
    doctor = pi.start("doctor", "--json")
    results = {check["name"]: check["result"] for check in map(json.loads, doctor.stdout)}
    assert [results[name] for name in ("service", "camera", "speaker", "lights", "button")] == ["ok"] * 5
    assert doctor.wait() == 0
    assert is_reading(pi, service, "k")


def test_the_service_gets_its_hardware_back_from_a_borrower_that_is_killed(pi):
    service = watching(pi, "--json")
    borrower = pi.start("run", "--always", "--json")
    assert is_reading(pi, borrower, "b")
    with pytest.raises(HardwareLockError, match="Another handspell command"), acquire_hardware():
        pass
    borrower.send_signal(signal.SIGKILL)
    borrower.wait()
    (pi.header.folder / "leds").write_text("")
    assert is_reading(pi, service, "k")
    wait_for(lambda: pi.leds().get(GREEN))


def test_a_killed_service_leaves_nothing_in_the_way(pi):
    first = watching(pi)
    wait_for(socket_path().exists)
    first.kill()
    first.wait()
    with acquire_hardware() as running:
        assert not running
    assert is_reading(pi, pi.start("run", "--always", "--json"), "k")
    with acquire_hardware() as running:
        assert running and not any(pi.leds().values())


def test_a_closed_pipe_ends_it_quietly(pi):
    service = watching(pi, "--json")
    service.stdout.close()
    pi.show("a")
    assert service.wait(30) == 0 and "Error" not in service.stderr.read()


def test_output_to_a_full_disk_is_an_error(pi):
    with Path("/dev/full").open("w") as full:
        service = watching(pi, "--json", stdout=full)
    pi.show("a")
    assert service.wait(30) == 1 and "Error: Cannot write the output: No space" in service.stderr.read()


def test_a_files_name_cannot_command_the_terminal(pi):
    error = pi.start("run", "--camera", "/missing/a\x1b]0;title\ab.mp4").communicate(timeout=60)[1]
    assert "a?]0;title?b.mp4" in error
