"""Answers the service's requests, one at a time. It runs as root."""

import contextlib
import re
import socket
import threading
from io import BufferedIOBase

import msgspec

from handspell.errors import HandspellError
from handspell.system import actions, invitation, update
from handspell.system.actions import Action, Description, HelperError
from handspell.system.identity import StoredIdentity, host_name, new_password
from handspell.system.machine import Places, run
from handspell.system.network import ANSWER_SECONDS, Keeper

PATIENCE_SECONDS = 10


def _after_answering(*command: str) -> None:
    threading.Timer(ANSWER_SECONDS, run, command).start()


class Helper:
    def __init__(self, places: Places) -> None:
        self._places = places
        self.identity = StoredIdentity(places)
        self.keeper = Keeper(self.identity, places)

    def serve(self, listening: socket.socket) -> None:
        """Until the socket is shut down."""
        while True:
            try:
                channel = listening.accept()[0]
            except OSError:
                return
            channel.settimeout(PATIENCE_SECONDS)
            with channel, channel.makefile("rb") as request, contextlib.suppress(OSError):
                channel.sendall(msgspec.json.encode(self._answer(request)) + b"\n")

    def _answer(self, request: BufferedIOBase) -> dict[str, object]:
        try:
            action = msgspec.json.decode(request.readline(actions.MAX_REQUEST_BYTES), type=Action)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            return {"error": f"The helper has no such action: {error}."}
        try:
            self._do(action, request)
            return {"description": self._describe()}
        except HandspellError as error:
            return {"error": str(error)}
        except OSError as error:
            return {"error": f"The box could not do that: {error.strerror or 'it took too long'}."}

    def _do(self, action: Action, content: BufferedIOBase) -> None:
        match action:
            case actions.Scan():
                self.keeper.scan()
            case actions.Join() | actions.StayHotspot():
                self._refuse_during_update()
                self.keeper.ask(action)
            case actions.ShowInvitation(place, port, key, code):
                box = self._describe()
                shown = invitation.Invitation(box, invitation.address_of(box), port, key, code)
                invitation.show(place, shown, self._places)
            case actions.HideInvitation(place):
                invitation.hide(place, self._places)
            case actions.ChooseSpeaker(speaker):
                self._refuse_during_update()
                run(self._places.release / "maintain", "speaker", speaker)
            case actions.Restart() | actions.ShutDown():
                self._refuse_during_update()
                verb = "reboot" if isinstance(action, actions.Restart) else "poweroff"
                _after_answering("systemctl", verb)
            case actions.Erase():
                self.identity.change(erasing=True, stays_hotspot=False, password=new_password())
                self.keeper.scan()
            case actions.UpdateFromFile() | actions.UpdateFromGit():
                update.begin(action, content, self._places)

    def _refuse_during_update(self) -> None:
        if update.progress(self._places).state == "running":
            raise HelperError("An update is under way. Wait until it has ended.")

    def _describe(self) -> Description:
        places, identity = self._places, self.identity.now
        config = places.boot / "config.txt"
        chosen = re.search(rb"^# install.sh --sound (\w+)", config.read_bytes() if config.exists() else b"", re.M)
        return Description(
            host=f"{host_name()}.local",
            hotspot_name=identity.name,
            hotspot_password=identity.password,
            network=self.keeper.now,
            update=update.progress(places),
            has_screen=invitation.has_screen(places),
            speaker=chosen[1].decode() if chosen else "",
            boot=(places.root / "proc/sys/kernel/random/boot_id").read_text().strip(),
        )
