"""The MQTT output against a real Mosquitto, on loopback."""

import getpass
import json
import os
import shutil
import signal
import subprocess

import pytest
from fakes import Clock, wait_for
from fakes.visitor import answers, free_port
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from handspell.appliance import mqtt
from handspell.appliance.listeners import Broadcast
from handspell.appliance.settings import MqttSettings, settings_path
from handspell.events import Event

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
pytestmark = pytest.mark.skipif(not MOSQUITTO, reason="mosquitto is not installed")


class Broker:
    """With one subscriber, whose session outlives a restart."""

    def __init__(self, folder):
        self.port, self.received, self.configuration = free_port(), [], folder / "mosquitto.conf"
        subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "users", "box", "Secret"], check=True)
        self.configuration.write_text(
            f"listener {self.port} 127.0.0.1\nuser {getpass.getuser()}\npassword_file {folder}/users\n"
            f"persistence true\npersistence_location {folder}/\n"
        )
        self.start()
        self.subscriber = client = Client(CallbackAPIVersion.VERSION2, "subscriber", clean_session=False)
        client.username_pw_set("box", "Secret")
        client.reconnect_delay_set(0.1, 0.1)
        client.on_message = lambda _, __, message: self.received.append((message.topic, message.payload.decode()))
        client.on_subscribe = lambda *_: self.received.append(("subscribed", ""))
        client.connect("127.0.0.1", self.port)
        client.subscribe("handspell/#", qos=1)
        client.loop_start()
        wait_for(lambda: self.received)

    def start(self):
        self._process = subprocess.Popen([MOSQUITTO, "-c", self.configuration], stderr=subprocess.DEVNULL)
        wait_for(lambda: answers(self.port))

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def signal(self, number):
        self._process.send_signal(number)

    def on(self, topic):
        return [payload for name, payload in self.received if name == f"handspell/{topic}"]

    def words(self):
        """A message on its way when the broker stops may come twice."""
        return list(dict.fromkeys(json.loads(payload)["text"] for payload in self.on("word")))


@pytest.fixture
def broker(tmp_path):
    broker = Broker(tmp_path)
    yield broker
    broker.subscriber.disconnect()
    broker.stop()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(mqtt, "time", clock := Clock())
    return clock


@pytest.fixture
def connect(broker):
    broadcast = Broadcast()

    def connect(**changes):
        usual = {"host": "127.0.0.1", "port": broker.port, "username": "box", "password": "Secret"}
        broadcast.add(listener := mqtt.Mqtt(MqttSettings(**usual | changes)))

        def say(text, kind="word"):
            broadcast.send_event(Event(kind, text, 1.0))
            assert broadcast.wait_until_read(30)

        say.awaits_broker = lambda: bool(listener._unconfirmed)
        return say

    yield connect
    assert broadcast.close(10)


def test_run_publishes_its_events_and_the_broker_tells_of_its_death(broker, pi):
    login = 'username = "box"\npassword = "Secret"'
    settings_path().write_text(f'[web]\nenabled = false\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}\n{login}')
    run = pi.start("run", "--always")
    assert wait_for(lambda: broker.on("status")) == ["online"]
    pi.show("a")
    wait_for(lambda: broker.on("partial"))
    pi.show(" ")
    assert wait_for(broker.words) == ["a"]
    run.kill()
    wait_for(lambda: broker.on("status") == ["online", "offline"])


def test_run_follows_edits_and_sends_nothing_in_clear_after_a_slip(broker, pi):
    def edit(line):
        settings_path().write_text(f'[web]\nenabled = false\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}\n{line}')

    login = 'username = "box"\npassword = "Secret"'
    edit(login)
    pi.start("run", "--always")
    wait_for(lambda: broker.on("status") == ["online"])
    edit(f"{login}\ntls = ture")
    wait_for(lambda: broker.on("status") == ["online", "offline"])
    broker.subscriber.subscribe("Handspell/#", qos=1)
    edit(f'{login}\ntopic = "Handspell"')
    wait_for(lambda: ("Handspell/status", "online") in broker.received)
    assert broker.on("status") == ["online", "offline"]


def test_words_wait_for_a_broker_that_is_late_or_restarts(broker, connect):
    broker.stop()
    say = connect()
    say("one")
    broker.start()
    wait_for(broker.words)
    broker.stop()
    say("two"), say("three")
    broker.start()
    assert wait_for(lambda: len(broker.words()) == 3 and broker.words()) == ["one", "two", "three"]


def test_a_word_that_has_waited_too_long_is_dropped(broker, connect, clock):
    broker.stop()
    say = connect()
    say("stale")
    clock.skip(mqtt.STALE_SECONDS)
    broker.start()
    wait_for(lambda: broker.on("status"))
    say("fresh")
    assert wait_for(broker.words) == ["fresh"]


@pytest.mark.parametrize(("seconds", "expected"), [(61, ["fresh"]), (1, ["on its way", "fresh"])])
def test_a_word_lost_on_its_way_is_sent_again_unless_stale(broker, connect, clock, seconds, expected):
    broker.stop()  # Saves the subscriber's session, which a kill would not.
    broker.start()
    say = connect()
    wait_for(lambda: broker.on("status"))
    broker.signal(signal.SIGSTOP)
    say("on its way")
    wait_for(say.awaits_broker)
    clock.skip(seconds)
    broker.signal(signal.SIGKILL)
    broker.stop()
    wait_for(lambda: not say.awaits_broker())
    broker.received.clear()
    broker.start()
    wait_for(lambda: "online" in broker.on("status"))
    wait_for(lambda: say("fresh") or "fresh" in broker.words())
    assert broker.words() == expected


def test_a_wrong_password_is_reported_but_not_repeated(broker, connect, caplog):
    caplog.set_level("INFO")
    connect(password="hunter2")("word")
    wait_for(lambda: "refused the connection" in caplog.text)
    assert "hunter2" not in caplog.text and not broker.words()


def test_tls_sends_only_to_a_broker_whose_certificate_is_trusted(broker, connect, tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO")
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", "key", "-out", "cert"], cwd=tmp_path, check=True, capture_output=True)
    with broker.configuration.open("a") as file:
        file.write(f"listener {(port := free_port())} 127.0.0.1\ncertfile {tmp_path}/cert\nkeyfile {tmp_path}/key\n")
    broker.stop()
    broker.start()
    wait_for(lambda: answers(port))
    connect(port=port, tls=True)("untrusted")
    wait_for(lambda: "not trusted" in caplog.text)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
    connect(port=port, tls=True)("trusted")
    assert wait_for(broker.words) == ["trusted"]


@pytest.mark.parametrize("shared", [False, True])
def test_home_assistant_finds_the_box_and_gets_replies_only_if_asked(broker, connect, shared):
    say = connect(share_replies=shared)
    say("Any allergies?", "heard")
    say("no")
    wait_for(broker.words)
    assert len(broker.on("heard")) == shared
    broker.subscriber.subscribe("homeassistant/+/+/+/config", qos=1)  # Late, as after its own restart.
    found = lambda: [json.loads(text) for topic, text in broker.received if topic.endswith("/config")]  # noqa: E731
    wanted = {"status", "word", *(("heard", "reply") if shared else ())}
    wait_for(lambda: {entity["state_topic"].removeprefix("handspell/") for entity in found()} == wanted)
    assert len({entity["unique_id"] for entity in found()}) == len(wanted)
    assert len({entity["device"]["identifiers"][0] for entity in found()}) == 1
