"""The page that sets the box up and looks after it. What needs root is only passed on to the helper."""

import contextlib
import dataclasses
import math
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import msgspec

from handspell.appliance import backup, reset
from handspell.appliance.hardware_lock import acquire_hardware
from handspell.appliance.settings import Settings
from handspell.appliance.status import COLOURS
from handspell.errors import HandspellError
from handspell.hardware.pins import Pins, has_pins
from handspell.state import state_dir
from handspell.system import actions, client
from handspell.system.actions import Action, Description
from handspell.web.changes import Answer, Change
from handspell.web.first_start import load_progress, note_progress
from handspell.web.guard import Handler, Refusal
from handspell.web.settings_form import SettingsForm
from handspell.web.threads import between_frames, in_thread

LIGHT_SECONDS = 1.0
UPLOAD_SECONDS = 1800
REPORT_SECONDS = 300
VERSION = version("handspell")


async def _ask(action: Action, file: IO[bytes] | None = None) -> Description:
    return await in_thread(partial(client.ask, action, file))


class Pair(Handler):
    """Trades the code that the box is showing for the owner's key, for a phone that cannot scan."""

    allowed = (None,)

    def post(self) -> None:
        code, welcome, pairing = "".join(self.line("code", 20).split()), self.site.welcome, self.site.pairing
        if not (welcome and pairing and welcome.redeem(code)):
            raise Refusal(401, "That is not the code. For a new one, hold the box's button for five seconds.")
        self.write({"key": pairing.owner_key})


class Arrival(Change):
    """The owner's page asks what is due, and tells a box that is showing its link that it can stop."""

    def get(self) -> None:
        welcome = self.site.welcome
        self.write({"awaited": bool(welcome and welcome.is_waiting), "guide": not load_progress().guided})

    async def apply(self) -> None:
        if welcome := self.site.welcome:
            await in_thread(welcome.claim)


class Guided(Change):
    async def apply(self) -> None:
        await in_thread(partial(note_progress, guided=True))
        await self.site.end_conversation()  # The trial's words go, and the microphone is off again.


class Box(Handler):
    async def get(self) -> None:
        helper = msgspec.to_builtins(await _ask(actions.Describe())) if client.is_appliance() else None
        self.write({"version": VERSION, "helper": helper})


class Trial(Change):
    """Works one part, for the owner to watch. A press of the button shows as a change in `pressed`."""

    def get(self, part: str) -> None:
        began = self.site.service.modes.presses.began
        self.write({"pressed": began if math.isfinite(began) else None})

    async def apply(self, part: str) -> None:
        service = self.site.service
        if part == "speaker":
            if service.settings.speech.speak == "nothing":
                raise HandspellError("Speech is off in the settings.")
            service.speech.say("testing the speaker", skippable=True)
        elif part == "lights":
            async with self.site.checking:
                await in_thread(partial(_light_in_turn, service.settings))


def _light_in_turn(settings: Settings) -> None:
    if not has_pins():
        raise HandspellError("This computer has no pins for lights.")
    lights = dataclasses.asdict(settings.lights)
    with acquire_hardware(), contextlib.closing(Pins(settings.button.pin, lights, lambda down: None)) as pins:
        for lit in COLOURS:
            pins.show({colour: colour == lit for colour in COLOURS})
            time.sleep(LIGHT_SECONDS)


class Network(Change):
    """The version is the box's start and its count of changes, so that a late repeat cannot move it again."""

    async def apply(self, wish: str) -> None:
        if wish == "scan":
            await _ask(actions.Scan())
            return
        action = self.decoded(actions.Join) if wish == "join" else actions.StayHotspot()
        box = await _ask(actions.Describe())
        self.expect(f"{box.boot} {box.network.changes}", "Nothing was changed, as the network had changed meanwhile.")
        await _ask(action)


class Speaker(Change):
    async def apply(self) -> None:
        action = self.decoded(actions.ChooseSpeaker)
        self.expect((await _ask(actions.Describe())).speaker, "The speaker had been changed on another screen.")
        await _ask(action)


class Power(Change):
    """The version is the box's start, so that a repeat after the restart does nothing."""

    async def apply(self, wish: str) -> None:
        self.expect((await _ask(actions.Describe())).boot, "Nothing was done, as the box had restarted meanwhile.")
        if wish == "reset":
            await in_thread(reset.begin_reset)
        else:
            await _ask(actions.Restart() if wish == "restart" else actions.ShutDown())


class _Upload(Change):
    """A large body, which goes to a nameless file on the card rather than into memory."""

    file: IO[bytes] | None = None
    _is_full = False

    def prepare(self) -> None:
        super().prepare()
        if self.request.method != "POST":
            return
        self.connection.set_body_timeout(UPLOAD_SECONDS)
        try:
            self.file = tempfile.TemporaryFile(dir=state_dir(), buffering=0)  # noqa: SIM115 (closed with the request)
        except OSError as error:
            raise HandspellError(f"The box cannot take the file: {error.strerror}.") from error

    def data_received(self, chunk: bytes) -> None:
        try:
            self._is_full |= not self.file or self.file.write(chunk) < len(chunk)
        except OSError:
            self._is_full = True

    def received(self) -> tuple[IO[bytes], int]:
        if self._is_full or not self.file:
            raise HandspellError("The card is too full to take that file.")
        if not (size := self.file.tell()):
            raise Refusal(400, "That file is empty.")
        self.file.seek(0)
        return self.file, size

    def on_finish(self) -> None:
        if self.file:
            self.file.close()


class Backup(_Upload):
    max_body_bytes = backup.MAX_BYTES + 1_000_000

    async def get(self) -> None:
        self.set_header("Content-Type", "application/octet-stream")
        self.write(await in_thread(backup.make_backup))

    async def apply(self) -> Answer:
        service, (file, _) = self.site.service, self.received()
        async with self.site.saving:
            restored, damaged = await in_thread(lambda: backup.restore(file.read(), self.seen))
        await between_frames(service, service.refresh)
        return {"restored": restored, "damaged": damaged}


_ALREADY_UPDATED = "Nothing was done, as the box had been updated meanwhile."


class UpdateFromFile(_Upload):
    max_body_bytes = actions.MAX_RELEASE_BYTES

    async def apply(self) -> None:
        self.expect(VERSION, _ALREADY_UPDATED)
        file, size = self.received()
        await _ask(actions.UpdateFromFile(size), file)


class UpdateFromGit(Change):
    async def apply(self) -> None:
        self.expect(VERSION, _ALREADY_UPDATED)
        await _ask(self.decoded(actions.UpdateFromGit))


class Report(Handler):
    """From a process of its own, so that the benchmark measures only itself."""

    async def post(self) -> None:
        if self.site.checking.locked():
            raise HandspellError("The checks are already running.")
        async with self.site.checking:
            report = await in_thread(_run_doctor)
        self.set_header("Content-Type", "application/json")
        self.write(report)


def _run_doctor() -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in ("NOTIFY_SOCKET", "WATCHDOG_USEC")}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        command = [sys.executable, "-m", "handspell", "doctor", "--json", "--report", str(path)]
        options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": REPORT_SECONDS}
        try:
            subprocess.run(command, cwd=folder, env=environment, **options)
            return path.read_bytes()
        except (OSError, subprocess.TimeoutExpired) as error:
            raise HandspellError("The report could not be made. See Status.") from error


ROUTES = {
    "/api/pair": Pair,
    "/api/settings": SettingsForm,
    "/api/box": Box,
    "/api/box/arrival": Arrival,
    "/api/box/guided": Guided,
    "/api/box/try/(speaker|lights|button)": Trial,
    "/api/box/(scan|join|hotspot)": Network,
    "/api/box/speaker": Speaker,
    "/api/box/(restart|shut-down|reset)": Power,
    "/api/box/backup": Backup,
    "/api/box/update/file": UpdateFromFile,
    "/api/box/update/git": UpdateFromGit,
    "/api/box/report": Report,
}
