"""The steps of scripts/check-first-start. This is the phone, in a network namespace that holds only it and the box."""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from mdns import address_of
from playwright.sync_api import expect, sync_playwright

sys.path.append(str(Path(__file__).parents[1]))
from fakes.browsing import button, press

WORK, CGROUP, *SHOTS = map(Path, sys.argv[1:])
ROOT = WORK / "root"
STATE, PROGRAM = ROOT / "var/lib/handspell", ROOT / "opt/handspell"
ROUTER = 'Ann\'s "net" $(id) <b>', ' it\'s "$(id)" `id` '
RESTART_STATUS = 133  # How systemd-nspawn says that the container wants to reboot.
BEGAN = time.monotonic()
assert [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))] == [], (
    "Run scripts/check-first-start."
)


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def step(text):
    print(f"== {text} ({time.monotonic() - BEGAN:.0f}s)", flush=True)


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while True:
        with contextlib.suppress(OSError):
            if value := condition():
                return value
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.3)


class Box:
    def boot(self):
        subprocess.run(["ip", "link", "delete", "phone"], stderr=subprocess.DEVNULL)
        run("ip", "link", "add", "phone", "up", "type", "veth", "peer", "wlan0")
        for address in "10.42.0.5/24", "192.168.77.5/24":
            run("ip", "address", "add", address, "dev", "phone")
        options = ["--network-interface=wlan0", "--resolv-conf=off", f"--hostname={self.name}", "--"]
        self.process = subprocess.Popen([Path(__file__).with_name("boot.sh"), ROOT, CGROUP, *options])

    def kill(self):
        """Every process in the control group that the script made for it, at once."""
        (CGROUP / "cgroup.kill").write_text("1")
        self.process.wait()
        eventually(lambda: "populated 0" in (CGROUP / "cgroup.events").read_text())
        run("find", CGROUP, "-mindepth", "1", "-depth", "-type", "d", "-delete")

    def cut_power(self):
        self.kill()
        self.boot()

    @property
    def name(self):
        return (ROOT / "etc/hostname").read_text().strip()

    @property
    def files(self):
        init = next(CGROUP.rglob("init.scope"), CGROUP / "none")
        return Path("/proc", (init / "cgroup.procs").read_text().partition("\n")[0] or "none", "root/run/handspell")

    def scan(self, beginning):
        """Reads a QR code from the OLED's pixels."""

        def read():
            assert self.process.poll() is None, "the box is off"
            picture = np.kron(
                np.pad(np.load(self.files / "oled.npy")[:, 27:101], 8, constant_values=1), np.ones((6, 6))
            )
            text = cv2.QRCodeDetector().detectAndDecode(255 * picture.astype(np.uint8))[0]
            return text.startswith(beginning) and text

        return eventually(read)

    def press(self, seconds):
        (self.files / "pressed").touch()
        time.sleep(seconds)
        (self.files / "pressed").unlink()


def shot(page, name):
    for folder in SHOTS:
        page.screenshot(path=folder / f"{name}.png", full_page=True)


def open_phone(playwright, link):
    """This machine has no mDNS resolver, so the browser is told what the box has announced."""
    own = "10.42.0.5" if "10.42.0.1" in link else "192.168.77.5"
    address = eventually(lambda: address_of(f"{box.name}.local", own))
    options = ["--disable-gpu", "--no-proxy-server", f"--host-resolver-rules=MAP {box.name}.local {address}"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=options)
    page = browser.new_page(viewport={"width": 360, "height": 740})
    page.set_default_timeout(240_000)
    page.goto(link)
    return page


def says(page, text):
    page.get_by_text(text).and_(page.locator(":visible")).first.wait_for()


def sign_until(page, text):
    """Plays the demo to the camera, and again if a busy machine has missed it."""
    eventually(lambda: (box.files / "sign").touch() or page.get_by_text(text).is_visible())


def guided_set_up(page):
    says(page, "Aim the camera")
    sign_until(page, "It sees your hand.")
    expect(page.locator("#picture")).to_be_visible()
    shot(page, "camera")
    eventually(lambda: not (box.files / "sign").exists())
    press(page, "Next")
    (box.files / "played").unlink(missing_ok=True)
    press(page, "Play it")  # Its sentence is longer than any word that the demo may still owe.
    eventually(lambda: max(map(int, (box.files / "played").read_text().split()), default=0) > 30_000)
    press(page, "Next")
    speech = run("espeak-ng", "-s", "140", "--stdout", "Good morning, how can I help you?")
    run("ffmpeg", "-v", "0", "-i", "-", "-f", "s16le", "-ar", "16000", box.files / "said", input=speech)

    def talk_again():  # The box is deaf until it has finished speaking.
        if not (box.files / "talk").exists():
            (box.files / "talk").hardlink_to(box.files / "said")

    eventually(lambda: page.get_by_text("help you").is_visible() or talk_again())
    press(page, "Next")
    (box.files / "lights").unlink()
    press(page, "Light them")
    eventually(lambda: {"22", "23", "24"} == set((box.files / "lights").read_text().split()))
    expect(button(page, "Light them")).not_to_have_attribute("aria-busy", "true")
    press(page, "Next")
    says(page, "Waiting for a tap")
    eventually(lambda: page.get_by_text("The button works.").is_visible() or box.press(0.5))
    press(page, "Next")
    sign_until(page, re.compile("It read “(hi|world)”"))
    press(page, "Next")


def join(page, password):
    page.locator("#nearby button").first.press("Enter")
    page.get_by_label("Password, if it has one").fill(password)
    press(page, "Join")
    says(page, "Wait a minute")


def update(page, name):
    page.locator("#release-file").set_input_files(WORK / f"{name}.release")
    press(page, "Update", "dialog")
    says(page, "Installing version 99.0")


def personal():
    return [(STATE / name).read_bytes() for name in ("settings.toml", "pairing.json")]


def live(playwright):
    step("the image holds no key, password or name")
    assert sorted(path.name for path in STATE.iterdir()) == ["settings.toml", "speech"]
    assert not (ROOT / "var/lib/handspell-helper").exists()
    (ROOT / "etc/router.json").write_text(json.dumps(ROUTER))

    step("the OLED gives the hotspot and the owner's link")
    box.boot()
    hotspot, link = box.scan("WIFI:"), box.scan("http://10.42.0.1:8355/#")
    assert box.name != "handspell" and f";S:{box.name};" in hotspot

    step("the guided set-up: camera, speaker, microphone, lights, button and a first word")
    guided_set_up(page := open_phone(playwright, link))

    step("a wrong Wi-Fi password brings the hotspot back")
    join(page, "not the password")
    says(page, f"The box could not join “{ROUTER[0]}”. Check the password.")
    shot(page, "network")

    step("with the right one the box moves, and its name follows it")
    join(page, ROUTER[1])
    eventually(lambda: address_of(f"{box.name}.local", "192.168.77.5") == "192.168.77.20")
    link = page.locator("#moved").get_attribute("href")
    page.context.browser.close()
    press(page := open_phone(playwright, link), "Finish")
    page.get_by_role("link", name="Settings").click()
    says(page, f"The box is on “{ROUTER[0]}”.")
    page.get_by_text("Built-in signs").click()
    page.get_by_label("Hello").check()
    says(page, "Saved.")
    with page.expect_download() as backup:
        press(page, "Back up")
    backup.value.save_as(WORK / "backup")
    shot(page, "settings")

    step("the report is made inside the service's sandbox")
    with page.expect_download() as report:
        press(page, "Make a report")
    assert json.loads(report.value.path().read_text())["benchmark"]["totals"]["frames_read"]

    step("a release that does not start is rolled back")
    before, first = personal(), (PROGRAM / "current").readlink()
    update(page, "broken")
    says(page, "did not start. The box has kept")
    assert (PROGRAM / "current").readlink() == first

    for when, due in {
        "while an update is built": lambda: len(list(PROGRAM.glob("releases/*"))) > 1,
        "once a release that does not start has been switched to": lambda: (PROGRAM / "current").readlink() != first,
    }.items():
        step(f"killed {when}, it starts as it was")
        update(page, "broken")
        eventually(due)
        box.cut_power()
        says(page, "The update was interrupted.")
        assert (PROGRAM / "current").readlink() == first and personal() == before

    step("a good release is installed, with no internet")
    update(page, "good")
    says(page, "Updated to version 99.0.")
    expect(page.locator("#version")).to_have_text("99.0")
    assert personal() == before and len(list(PROGRAM.glob("releases/*"))) == 1

    step("a long press shows the link again, and a second one renews it")
    key = link.partition("#")[2]
    box.press(4.5)
    assert box.scan("http://192.168.77.20:8355/#").endswith(key)
    box.press(4.5)
    says(page, "This screen needs a link")
    link = eventually(lambda: not (new := box.scan("http")).endswith(key) and new)
    page.goto(link)
    page.get_by_role("link", name="Settings").click()

    step("a reset makes it a new box, and the back-up restores the settings")
    press(page, "Erase everything")
    press(page, "Erase", "dialog")
    assert box.process.wait(120) == RESTART_STATUS
    page.context.browser.close()
    box.cut_power()
    assert box.scan("WIFI:") != hotspot and json.loads((ROOT / "etc/NetworkManager/saved.json").read_text()) == []
    assert not (STATE / "settings.toml").exists() and list((STATE / "speech").iterdir())
    page = open_phone(playwright, box.scan("http://10.42.0.1"))
    page.get_by_role("link", name="Skip").click()
    page.get_by_role("link", name="Settings").click()
    says(page, "Built-in signs")
    page.locator("#backup-file").set_input_files(WORK / "backup")
    press(page, "Restore", "dialog")
    says(page, "Restored: settings.toml.")
    assert personal()[0] == before[0]

    step("it shuts down")
    press(page, "Shut down")
    press(page, "Shut down", "dialog")
    assert box.process.wait(120) == 0


box = Box()
run("ip", "link", "set", "lo", "up")
expect.set_options(timeout=60_000)
try:
    with sync_playwright() as playwright:
        live(playwright)
except BaseException:
    subprocess.run(["chroot", ROOT, "journalctl", "--directory=/var/log/journal", "--lines=80", "--no-pager"])
    raise
finally:
    box.kill()
