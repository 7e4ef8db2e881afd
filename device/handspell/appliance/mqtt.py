"""Publishes each event to an MQTT broker, and holds words for a while when the broker is away."""

import contextlib
import json
import logging
import threading
import time
from collections import deque
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from handspell.appliance.discovery import announcements
from handspell.appliance.listeners import Listener
from handspell.appliance.settings import MqttSettings
from handspell.events import REPLY_KINDS, Event

MAX_WAITING = 1000
STALE_SECONDS = 60.0  # A word that arrives later than this could set something off that nobody now expects.
KEEPALIVE_SECONDS = 15
_FLEETING = ("partial", "hearing")
log = logging.getLogger(__name__)


class Mqtt(Listener):
    interval = 0.5

    def __init__(self, settings: MqttSettings) -> None:
        self._settings = settings
        self._waiting: deque[tuple[float, Event]] = deque(maxlen=MAX_WAITING)
        self._unconfirmed: dict[int, tuple[float, Event]] = {}
        self._confirmed: deque[int] = deque()  # Filled by the client's thread.
        self._state = ""
        self._client = self._connect()

    def _connect(self) -> Client:
        settings, client = self._settings, Client(CallbackAPIVersion.VERSION2)
        if settings.username:
            client.username_pw_set(settings.username, settings.password)
        if settings.tls:
            client.tls_set()
        client.will_set(f"{settings.topic}/status", "offline", qos=1, retain=True)
        client.max_queued_messages_set(MAX_WAITING)
        client.reconnect_delay_set(1, 5)
        client.on_connect = self._on_connect
        client.on_publish = lambda client, userdata, number, *_: self._confirmed.append(number)
        client.on_connect_fail = lambda *_: self._note("cannot be reached, or its certificate is not trusted")
        client.connect_async(settings.host, settings.port, KEEPALIVE_SECONDS)
        client.loop_start()
        return client

    def on_event(self, event: Event) -> None:
        if event.kind in REPLY_KINDS and not self._settings.share_replies:
            return
        if event.kind not in _FLEETING or self._client.is_connected():
            self._waiting.append((time.monotonic(), event))

    def refresh(self) -> None:
        while self._confirmed:
            self._unconfirmed.pop(self._confirmed.popleft(), None)
        if self._unconfirmed and not self._client.is_connected():
            self._take_back()
        while self._waiting and self._client.is_connected():
            at, event = self._waiting.popleft()
            if time.monotonic() - at < STALE_SECONDS:
                topic, qos = f"{self._settings.topic}/{event.kind}", 0 if event.kind in _FLEETING else 1
                sent = self._client.publish(topic, json.dumps(event.as_dict()), qos)
                if qos:
                    self._unconfirmed[sent.mid] = at, event

    def _take_back(self) -> None:
        """A client sends again what the broker never confirmed, however late, so a new one takes its place."""
        self._client.disconnect()
        self._client.loop_stop()
        self._waiting.extendleft(reversed(self._unconfirmed.values()))
        self._unconfirmed.clear()
        self._confirmed.clear()
        self._client = self._connect()

    def close(self) -> None:
        self.refresh()
        with contextlib.suppress(RuntimeError, ValueError):  # Raised if it is not connected.
            self._client.publish(f"{self._settings.topic}/status", "offline", qos=1, retain=True).wait_for_publish(0.3)
        self._client.disconnect()
        # A client in mid-attempt would go on trying, with settings that are no longer wanted. Stopping it may be slow.
        threading.Thread(target=self._client.loop_stop, name="mqtt stop", daemon=True).start()

    def _on_connect(self, client: Client, userdata: Any, flags: Any, reason: ReasonCode, properties: Any) -> None:
        if reason.is_failure:
            self._note(f"refused the connection ({reason}). Check mqtt.username and mqtt.password")
        else:
            self._note("is connected")
            for topic, message in announcements(self._settings).items():
                client.publish(topic, message, qos=1, retain=True)
            client.publish(f"{self._settings.topic}/status", "online", qos=1, retain=True)

    def _note(self, state: str) -> None:
        if state != self._state:
            log.info("The MQTT broker at %s:%d %s.", self._settings.host, self._settings.port, state)
        self._state = state
