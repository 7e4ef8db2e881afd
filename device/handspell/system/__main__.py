"""What the units and install.sh run. It is no part of the `handspell` command, as it is not for people."""

import logging
import os
import socket
import sys
import threading

from handspell.errors import HandspellError
from handspell.system import client, update
from handspell.system.actions import Describe
from handspell.system.helper import Helper
from handspell.system.identity import announce
from handspell.system.machine import Places

_SYSTEMD_SOCKET = 3


def _give_up(failure: threading.ExceptHookArgs) -> None:
    """Half a helper would go unnoticed. systemd starts a whole one."""
    threading.__excepthook__(failure)
    os._exit(1)


def serve() -> None:
    threading.excepthook = _give_up
    helper = Helper(Places())
    try:
        announce(helper.identity.now.name)
    except HandspellError as error:
        logging.warning("The box keeps its stock name: %s", error)
    threading.Thread(target=helper.keeper.keep, daemon=True).start()
    helper.serve(socket.socket(fileno=_SYSTEMD_SOCKET))


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["serve"]:
            serve()
        case ["update"]:
            update.perform(Places())
        case ["check"]:
            client.ask(Describe())
        case _:
            sys.exit("This takes serve, update or check.")
