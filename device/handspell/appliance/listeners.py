"""Hands events and status to listeners, each on its own thread, so that none can hold up the frame loop."""

import logging
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from functools import partial

from handspell.appliance.status import Status
from handspell.events import Event

QUEUE_LIMIT = 256
log = logging.getLogger(__name__)


class Listener:
    """Override what you need. All four methods run on the listener's own thread, and may block."""

    interval: float | None = None
    """The longest time between calls of `refresh`."""
    wants_hand = False
    """Whether to get a status for each frame with a hand, and not only when something else changes."""
    holds_hardware = False
    """Whether a borrower must wait until this listener has seen the mode SUSPENDED."""

    def on_event(self, event: Event) -> None: ...

    def on_status(self, status: Status) -> None: ...

    def refresh(self) -> None:
        """Called once the queue is empty: the place for slow drawing."""

    def close(self) -> None: ...


class _Mailbox:
    def __init__(self, listener: Listener) -> None:
        self.listener = listener
        self._items: deque[Event | Status] = deque()
        self._changed = threading.Condition()
        self._busy = self._closed = self._has_failed = False
        self.thread = threading.Thread(target=self._serve, name=type(listener).__name__, daemon=True)
        self.thread.start()

    def put(self, item: Event | Status) -> None:
        with self._changed:
            if isinstance(item, Status) and self._items and self._items[-1] == item:
                self._items.pop()  # Only the hand has moved.
            elif len(self._items) == QUEUE_LIMIT:
                del self._items[min(range(QUEUE_LIMIT), key=lambda index: _worth(self._items[index]))]
            self._items.append(item)
            self._changed.notify_all()

    def wait_until_read(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._items and not self._busy, timeout)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _serve(self) -> None:
        closed = False
        while not closed:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._items or self._closed, self.listener.interval)
                items, closed, self._busy = list(self._items), self._closed, True
                self._items.clear()
            for item in items:
                if isinstance(item, Status):
                    self._guard(partial(self.listener.on_status, item))
                else:
                    self._guard(partial(self.listener.on_event, item))
            self._guard(self.listener.close if closed else self.listener.refresh)

    def _guard(self, work: Callable[[], None]) -> None:
        try:
            work()
        except Exception as error:
            if not self._has_failed:  # Once, and without the message, which could quote what was spelled.
                where = "".join(traceback.format_tb(error.__traceback__))
                log.error("%s failed with %s:\n%s", self.thread.name, type(error).__name__, where)
            self._has_failed = True


def _worth(item: Event | Status) -> int:
    """A listener that has fallen behind loses old statuses and partials, which later ones replace, before any word."""
    return 0 if isinstance(item, Status) or item.kind in ("partial", "hearing") else 1


class Broadcast:
    def __init__(self) -> None:
        self.status = Status()
        self._mailboxes: list[_Mailbox] = []
        self._lock = threading.Lock()

    def add(self, listener: Listener) -> None:
        """From any thread. The listener gets the present status first."""
        mailbox = _Mailbox(listener)
        with self._lock:
            mailbox.put(self.status)
            self._mailboxes = [*self._mailboxes, mailbox]

    def send_event(self, event: Event) -> None:
        for mailbox in self._mailboxes:
            mailbox.put(event)

    def send_status(self, status: Status) -> None:
        with self._lock:
            changed, moved = status != self.status, status.hand is not self.status.hand
            self.status = status
            for mailbox in self._mailboxes:
                if changed or (moved and mailbox.listener.wants_hand):
                    mailbox.put(status)

    def wait_until_read(self, timeout: float, hardware_only: bool = False) -> bool:
        deadline = time.monotonic() + timeout
        chosen = [mailbox for mailbox in self._mailboxes if mailbox.listener.holds_hardware or not hardware_only]
        return all(mailbox.wait_until_read(deadline - time.monotonic()) for mailbox in chosen)

    def close(self, timeout: float) -> bool:
        """Lets each listener finish its queue. False if one is stuck."""
        deadline = time.monotonic() + timeout
        for mailbox in self._mailboxes:
            mailbox.close()
        for mailbox in self._mailboxes:
            mailbox.thread.join(deadline - time.monotonic())
        return not any(mailbox.thread.is_alive() for mailbox in self._mailboxes)
