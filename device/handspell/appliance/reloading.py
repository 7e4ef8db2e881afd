"""Keeps a listener in step with the settings that it was made from."""

from collections.abc import Callable

from handspell.appliance.listeners import Listener
from handspell.appliance.service import EDIT_SECONDS, Service
from handspell.appliance.settings import Settings
from handspell.appliance.status import Mode, Status
from handspell.events import Event


class Reloading[T: Listener](Listener):
    """Closes its listener and calls `make` again whenever `part` of the settings changes. `make` gives None for off."""

    def __init__(
        self, service: Service, part: Callable[[Settings], object], make: Callable[[Settings], T | None]
    ) -> None:
        self._service, self._part, self._make = service, part, make
        self.listener: T | None = None
        self._open(service.settings)

    def on_event(self, event: Event) -> None:
        self._follow()  # First, so that no word goes where it is no longer wanted.
        if self.listener:
            self.listener.on_event(event)

    def on_status(self, status: Status) -> None:
        if self.listener:
            self.listener.on_status(status)

    def refresh(self) -> None:
        self._follow()
        if self.listener:
            self.listener.refresh()

    def close(self) -> None:
        listener, self.listener = self.listener, None
        if listener:
            listener.close()

    def _follow(self) -> None:
        settings, status = self._service.settings, self._service.status
        # A new listener would claim pins that another command has.
        if self._part(settings) != self._made_from and not (self.holds_hardware and status.mode is Mode.SUSPENDED):
            self.close()
            self._open(settings)
            self.on_status(status)

    def _open(self, settings: Settings) -> None:
        self._made_from = self._part(settings)
        self.listener = self._make(settings)
        made = self.listener or Listener()
        self.interval = min(made.interval or EDIT_SECONDS, EDIT_SECONDS)
        self.wants_hand, self.holds_hardware = made.wants_hand, made.holds_hardware
