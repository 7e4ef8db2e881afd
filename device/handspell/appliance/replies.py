"""The other person's side: when the box may listen to them, and which of their words are on show."""

import math

from handspell.events import Event

LISTEN_SECONDS = 15 * 60
"""After the signer last did something. Other people's talk alone must not keep the microphone on."""


class Replies:
    def __init__(self) -> None:
        self.latest: Event | None = None
        self.signer_at = -math.inf
        """When the signer last did something."""
        self.muted = False

    def signer_is_there(self, now: float) -> bool:
        return now - self.signer_at < LISTEN_SECONDS

    @property
    def in_mid_sentence(self) -> bool:
        return self.latest is not None and self.latest.kind == "hearing"

    def signer_goes_on(self, now: float) -> None:
        self.signer_at = now
        if not self.in_mid_sentence:
            self.latest = None

    def signer_has_gone(self) -> None:
        self.signer_at, self.muted = -math.inf, False

    def withdraw(self, text: str) -> None:
        if self.latest and self.latest.text == text:
            self.latest = None
