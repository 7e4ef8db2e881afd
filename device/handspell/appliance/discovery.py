"""The retained messages by which Home Assistant finds the box."""

import json
import re
import zlib
from importlib.metadata import version

from handspell.appliance.settings import MqttSettings

_SENSORS = {"word": "Last word", "heard": "Last heard", "reply": "Last typed reply"}
_MAX_STATE = 255  # Home Assistant refuses a longer one.


def announcements(settings: MqttSettings) -> dict[str, str]:
    """By topic. An empty one takes back what an earlier run announced."""
    if not settings.discovery:
        return {}
    # The topic is what tells two boxes on one broker apart.
    box = f"{re.sub('[^A-Za-z0-9]+', '_', settings.topic)}_{zlib.crc32(settings.topic.encode()):08x}"
    name = "Handspell" if settings.topic == MqttSettings.topic else f"Handspell ({settings.topic})"
    status = f"{settings.topic}/status"

    def entity(kind: str, **fields: object) -> str:
        device = {"identifiers": [box], "name": name, "model": "Handspell", "sw_version": version("handspell")}
        return json.dumps({"unique_id": f"{box}_{kind}", "device": device, **fields})

    def sensor(kind: str) -> str:
        return entity(
            kind,
            name=_SENSORS[kind],
            state_topic=f"{settings.topic}/{kind}",
            value_template=f"{{{{ value_json.text[:{_MAX_STATE}] }}}}",
            availability_topic=status,
            force_update=True,  # The same word twice is two events.
        )

    online = {"state_topic": status, "payload_on": "online", "payload_off": "offline"}
    return {
        f"{settings.discovery}/binary_sensor/{box}/status/config": entity(
            "status", name="Status", device_class="connectivity", **online
        ),
        **{
            f"{settings.discovery}/sensor/{box}/{kind}/config": (
                sensor(kind) if kind == "word" or settings.share_replies else ""
            )
            for kind in _SENSORS
        },
    }
