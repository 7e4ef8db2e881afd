import json
import socket

import cv2
import numpy as np
import pytest

from handspell.system import actions, client, network
from handspell.system.actions import HelperError
from handspell.system.client import ask
from handspell.system.invitation import CARD_FILE

KEY, CODE = "k" * 22, "12345678"
INVITATION = {"action": "showinvitation", "place": "card", "port": 8355, "key": KEY, "code": CODE}


def send(request):
    with socket.socket(socket.AF_UNIX) as channel:
        channel.connect(str(client.SOCKET))
        channel.sendall((request if isinstance(request, bytes) else json.dumps(request).encode()) + b"\n")
        return json.loads(channel.makefile().readline())


@pytest.mark.parametrize(
    "request_",
    [
        b"",
        b"\xff",
        b"[" * 4000,
        b'{"action": "restart"' + b" " * actions.MAX_REQUEST_BYTES + b"}",
        b'{"action": "join", "name": "\\ud800"}',
        {"action": "run", "command": "id"},
        {"action": "restart", "unit": "ssh.service"},
        {"action": "choosespeaker", "speaker": "../x"},
        {"action": "join", "name": ""},
        {"action": "join", "name": "é" * 17},
        {"action": "join", "name": "a\n[connection]"},
        {"action": "join", "name": "a", "password": "short"},
        {"action": "join", "name": "a", "password": "x" * 64},
        {"action": "join", "name": "a", "password": "two\nlines here"},
        INVITATION | {"key": f"{KEY}<script>"},
        INVITATION | {"code": f"{CODE}\n"},
        INVITATION | {"place": "/etc/passwd"},
        {"action": "updatefromfile", "size": actions.MAX_RELEASE_BYTES + 1},
        {"action": "updatefromfile", "size": 1, "path": "/etc/shadow"},
        *({"action": "updatefromgit", "url": url} for url in ("ext::id", "file:///", "--upload-pack=id", "/var/lib")),
        {"action": "updatefromgit", "url": "https://anna:secret@localhost/"},
    ],
    ids=lambda request: str(request)[:50],
)
def test_all_but_its_own_actions_are_refused_and_it_goes_on(appliance, request_):
    assert list(send(request_)) == ["error"]
    assert ask(actions.Describe()).network.changes == 0
    assert appliance.ran == [] and not list(appliance.places.boot.iterdir())


@pytest.mark.parametrize(
    ("action", "command"),
    [
        (actions.Restart(), "systemctl reboot"),
        (actions.ShutDown(), "systemctl poweroff"),
        (actions.ChooseSpeaker("jack"), "maintain speaker jack"),
    ],
)
def test_an_action_runs_its_one_command_but_not_during_an_update(appliance, action, command):
    ask(action)
    appliance.write("var/lib/handspell-helper/update.json", '{"state": "running"}')
    (appliance.programs / "updating").touch()
    with pytest.raises(HelperError, match="update is under way"):
        ask(action)
    assert appliance.ran == [command]


def test_the_screen_has_both_codes_until_it_is_cleared(appliance):
    appliance.tick(network.FIRST_WAIT_SECONDS)
    ask(actions.ShowInvitation("screen", 8355, KEY, CODE))
    text = (console := appliance.places.root / "dev/tty8").read_text()
    assert appliance.hotspot[1] in text and "10.42.0.1:8355 and type 1234 5678" in text
    rows = [row for row in text.splitlines() if "█" in row]
    lit = np.array([[each in half for each in row] for row in rows for half in ("█▀", "█▄")], np.uint8)
    picture = np.kron(lit * 255, np.ones((8, 8), np.uint8))
    found = [cv2.QRCodeDetector().detectAndDecode(part)[0] for part in np.array_split(picture, 2, axis=1)]
    assert found == ["WIFI:T:WPA;S:{};P:{};;".format(*appliance.hotspot), f"http://10.42.0.1:8355/#{KEY}"]
    appliance.write("sys/class/tty/tty0/active", "tty8\n")
    ask(actions.HideInvitation("screen"))
    assert "1234" not in console.read_text() and appliance.ran == ["chvt 8", "chvt 1"]


def test_a_networks_name_is_text_in_the_file_on_the_card(appliance, air):
    air.add("<script>", "its password")
    ask(actions.Join("<script>", "its password"))
    appliance.tick()
    ask(actions.ShowInvitation("card", 8355, KEY, CODE))
    page = (appliance.places.boot / CARD_FILE).read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page and "its password" not in page


def test_with_no_helper_it_says_what_is_needed(monkeypatch, tmp_path):
    monkeypatch.setattr(client, "SOCKET", tmp_path / "none")
    with pytest.raises(HelperError, match="--appliance"):
        ask(actions.Restart())
