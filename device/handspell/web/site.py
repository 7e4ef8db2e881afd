"""What the page's requests share. Only the server's thread touches it."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from handspell.appliance.service import Service
from handspell.appliance.settings import WebSettings
from handspell.appliance.status import COLOURS, SIGNALS, Status
from handspell.errors import HandspellError
from handspell.events import Event
from handspell.web.captions import Captions, encode
from handspell.web.pairing import Pairing, load_pairing

if TYPE_CHECKING:
    from handspell.web.viewing import Events

DELAYS_KEPT = 600
log = logging.getLogger(__name__)


class Site:
    def __init__(self, service: Service, settings: WebSettings, show_link: Callable[[str], bool] | None) -> None:
        self.service, self.settings, self.show_link = service, settings, show_link
        self.captions = Captions()
        self.pairing: Pairing | None = None
        self.streams: set[Events] = set()
        self.signers: set[Events] = set()
        """The streams that also follow the status and the hand."""
        self.requests: Counter[str] = Counter()
        self.delays: deque[tuple[float, float]] = deque(maxlen=DELAYS_KEPT)
        """For each frame with a hand, the milliseconds from the sensor to this process, and to the result."""
        self.saving, self.checking = asyncio.Lock(), asyncio.Lock()
        self.closing = False
        self._problems: dict[str, str | None] = {}

    def publish(self, event: Event) -> None:
        self.captions.add(event)
        self.wake()

    def wake(self, signers_only: bool = False) -> None:
        for stream in self.signers if signers_only else self.streams:
            stream.news.set()

    def reload_pairing(self) -> None:
        before, self.pairing, problem = self.pairing, None, None
        try:
            self.pairing = load_pairing()
        except HandspellError as error:
            problem = f"The captions page accepts no key: {error}"
        self.complain("keys", problem)
        if self.pairing != before:
            for stream in list(self.streams):
                if not stream.find_role():
                    stream.hang_up()

    def complain(self, subject: str, problem: str | None) -> None:
        """Logs a problem once, however often it is met."""
        if problem and problem != self._problems.get(subject):
            log.warning("%s", problem)
        self._problems[subject] = problem

    def status_message(self, status: Status) -> bytes:
        lights = {colour: [name for name in status.lights if SIGNALS[name][0] == colour] for colour in COLOURS}
        hand = None if status.hand is None else status.hand[:, :2].round().astype(int).tolist()
        state = {name: getattr(status, name) for name in ("hint", "slow", "faults", "size")}
        event = Event("status", status.mode, self.captions.time)
        return encode(event.as_dict() | state | {"lights": lights, "hand": hand})
