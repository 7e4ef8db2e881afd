"""What the page's requests share. Only the server's thread touches it."""

import asyncio
import dataclasses
import logging
import math
import time
import zlib
from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from handspell.appliance.service import Service
from handspell.appliance.settings import WebSettings, settings_path
from handspell.appliance.status import COLOURS, SIGNALS, Status
from handspell.errors import HandspellError
from handspell.events import Event
from handspell.phrases import phrases_path
from handspell.profiles import store
from handspell.revisions import stamp
from handspell.teaching.lesson import Lesson
from handspell.user_words import words_path
from handspell.web.bookmark import Bookmark, load_bookmark, save_bookmark
from handspell.web.captions import Captions, encode
from handspell.web.pairing import Pairing, Role, load_pairing, pairing_path
from handspell.web.threads import between_frames, in_thread
from handspell.web.welcome import Welcome

WATCH_SECONDS = 2.0
"""For how long a lesson counts as shown after its page last asked how it was going."""
DELAYS_KEPT = 600
_LISTENERS_SECONDS = 1.0
_SEND_FIRST_SECONDS = 0.02
_STATUS_FIELDS = ("digits", "hint", "slow", "faults", "size", "speaking", "listening", "deafness", "drafting", "line")
log = logging.getLogger(__name__)


@dataclasses.dataclass
class PageLesson:
    lesson: Lesson
    profile: str
    asked_at: float = -math.inf

    def is_watched(self) -> bool:
        return time.monotonic() - self.asked_at < WATCH_SECONDS


class Stream(Protocol):
    """One screen's open connection."""

    role: Role | None
    news: asyncio.Event

    def find_role(self) -> Role | None: ...

    def beat(self) -> None: ...

    def hang_up(self) -> None: ...


class Site:
    def __init__(
        self, service: Service, settings: WebSettings, show_link: Callable[[str], bool] | None, welcome: Welcome | None
    ) -> None:
        self.service, self.port, self.show_link, self.welcome = service, settings.port, show_link, welcome
        self.streams: set[Stream] = set()
        self.signers: set[Stream] = set()
        """The streams that also follow the status and the hand."""
        self.requests: Counter[str] = Counter()
        self.delays: deque[tuple[float, float]] = deque(maxlen=DELAYS_KEPT)
        """For each frame with a hand, the milliseconds from the sensor to this process, and to the result."""
        self.saving, self.checking = asyncio.Lock(), asyncio.Lock()
        self.closing = False
        self.answers: dict[str, asyncio.Future[Any]] = {}
        """To recent changes, by their Idempotency-Key."""
        self.lessons: dict[str, PageLesson] = {}
        self.state_messages = {False: b"", True: b""}
        """What a viewer's page and an owner's need in order to stay current."""
        self._problems: dict[str, str | None] = {}
        self._files = 0
        self.pairing = self._last_pairing = self._load_pairing()
        self.captions = self._resume_conversation()
        self._bookmarked: tuple[Bookmark | None, Pairing | None] = self.captions.bookmark, self.pairing

    @property
    def settings(self) -> WebSettings:
        return dataclasses.replace(self.service.settings.web, port=self.port)

    def publish(self, event: Event) -> None:
        self._update_state()
        self.captions.add(event)
        self.refresh()

    def refresh(self) -> None:
        """Call it after any change to the captions."""
        self._update_state()
        self.wake()
        if not self.captions.bookmark:
            self.keep_bookmark()
        elif self._bookmarked != (self.captions.bookmark, self.pairing):
            # A card takes a while to write to, and a conversation's first word should not wait for it.
            asyncio.get_running_loop().call_later(_SEND_FIRST_SECONDS, self.keep_bookmark)

    def look_at_files(self) -> None:
        """Owners' pages reload what they show when `files` changes, as it also does when the reader has started."""
        if self.signers:
            paths = settings_path(), words_path(), phrases_path(), pairing_path(), *store.files().values()
            self._files = zlib.crc32(
                repr([bool(self.service.tutor), *((path, stamp(path)) for path in paths)]).encode()
            )
        before = self.state_messages
        self._update_state()
        if self.state_messages != before:
            self.wake()

    def keep_bookmark(self) -> None:
        if self._bookmarked != (wanted := (self.captions.bookmark, self.pairing)):
            self._bookmarked = wanted
            save_bookmark(*wanted)

    async def end_conversation(self) -> None:
        """Returns once every word from before the end has arrived here."""
        await between_frames(self.service, self.service.modes.end_conversation)
        await in_thread(partial(self.service.broadcast.wait_until_read, _LISTENERS_SECONDS))

    def wake(self, signers_only: bool = False) -> None:
        for stream in self.signers if signers_only else self.streams:
            stream.news.set()

    def reload_pairing(self) -> None:
        before, self.pairing = self.pairing, self._load_pairing()
        if self.pairing == before:
            return
        for stream in list(self.streams):
            if not stream.find_role():
                stream.hang_up()
        old, new = self._last_pairing, self.pairing
        if old and new and (old.owner_key, old.viewer_key) != (new.owner_key, new.viewer_key):
            self.captions.end_conversation()
            self.service.call(self.service.modes.end_conversation)
        self._last_pairing = new or old
        self.refresh()

    def complain(self, subject: str, problem: str | None) -> None:
        """Logs a problem once, however often it is met."""
        if problem and problem != self._problems.get(subject):
            log.warning("%s", problem)
        self._problems[subject] = problem

    def status_message(self, status: Status) -> bytes:
        lights = {colour: [name for name in status.lights if SIGNALS[name][0] == colour] for colour in COLOURS}
        hand = None if status.hand is None else status.hand[:, :2].round().astype(int).tolist()
        state = {name: getattr(status, name) for name in _STATUS_FIELDS}
        event = Event("status", status.mode, self.captions.time)
        return encode(event.as_dict() | state | {"lights": lights, "hand": hand})

    def _update_state(self) -> None:
        captions = self.captions
        captions.share_replies = self.service.settings.web.share_replies
        state = Event("state", "", 0.0).as_dict() | {
            "conversation": captions.conversation,
            "minutes": self.service.settings.web.conversation_minutes,
            "run": captions.run_began,
            "share_replies": captions.share_replies,
        }
        lesson = any(not each.lesson.done for each in self.lessons.values())
        self.state_messages = {False: encode(state), True: encode(state | {"files": self._files, "lesson": lesson})}

    def _load_pairing(self) -> Pairing | None:
        pairing = problem = None
        try:
            pairing = load_pairing()
        except HandspellError as error:
            problem = f"The captions page accepts no key: {error}"
        self.complain("keys", problem)
        return pairing

    def _resume_conversation(self) -> Captions:
        captions = Captions(load_bookmark(self.pairing))
        # Unless this run is on disk too, the next would give other words the same refs.
        if not save_bookmark(captions.bookmark, self.pairing):
            return Captions()
        self.service.call(self.service.modes.prolong_conversation)
        return captions
