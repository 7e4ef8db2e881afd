"""What either key may ask for: the stream of captions and the transcript. The page's own files need no key."""

import asyncio
import socket
from collections.abc import Sequence
from importlib.resources import files

from handspell.web.guard import Handler, Refusal
from handspell.web.lines import Line
from handspell.web.pairing import Role

MAX_STREAMS = {Role.VIEWER: 500, Role.OWNER: 20}
_SEND_BUFFER_BYTES = 32_000  # The kernel would otherwise hold megabytes for each viewer that stops reading.
_STATIC = {file.name: file for file in (files("handspell.web") / "static").iterdir()}
_TYPES = {
    "css": "text/css",
    "html": "text/html",
    "js": "text/javascript",
    "svg": "image/svg+xml",
    "txt": "text/plain",
    "vtt": "text/vtt",
}


class Static(Handler):
    allowed = (None,)

    def get(self, name: str) -> None:
        file = _STATIC.get(name or "index.html")
        if not file:
            raise Refusal(404, "There is no such page.")
        self.set_header("Content-Type", f"{_TYPES[file.name.rpartition('.')[2]]}; charset=utf-8")
        self.write(file.read_bytes())


class Hello(Handler):
    allowed = tuple(Role)

    def get(self) -> None:
        self.write({"role": self.role})


class Transcript(Handler):
    allowed = tuple(Role)
    max_body_bytes = 400_000  # A screenful of words.

    def post(self, form: str) -> None:
        """For a viewer's screen that has words from before a restart. It changes nothing on the box."""
        self.get(form, self.decoded(list[Line]))

    def get(self, form: str, kept: Sequence[Line] = ()) -> None:
        self.set_header("Content-Type", f"{_TYPES[form]}; charset=utf-8")
        self.set_header("Content-Disposition", f'attachment; filename="captions.{form}"')
        self.write(self.site.captions.transcript(form, self.role is Role.OWNER, kept))


class Events(Handler):
    """Each stream holds only its place in the log, so a slow one delays nobody and nothing piles up behind it."""

    allowed = tuple(Role)

    async def get(self) -> None:
        site = self.site
        assert self.role
        if sum(stream.role is self.role for stream in site.streams) >= MAX_STREAMS[self.role]:
            raise Refusal(503, f"The limit of {MAX_STREAMS[self.role]} screens has been reached.")
        self.news = asyncio.Event()
        self._beat_is_due = False
        site.streams.add(self)
        if self.role is Role.OWNER and self.get_query_argument("status", None) is not None:
            site.signers.add(self)
        try:
            await self._follow()
        finally:
            site.streams.discard(self)
            site.signers.discard(self)

    async def _follow(self) -> None:
        site, captions = self.site, self.site.captions
        is_owner, is_page = self.role is Role.OWNER, self.get_query_argument("page", None) is not None
        opening, place = captions.resume(self.request.headers.get("Last-Event-ID"))
        partial, hearing, state, status = b"", b"", b"", None
        self.set_header("Content-Type", "text/event-stream; charset=utf-8")
        self.connection.stream.set_nodelay(True)
        self.connection.stream.socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
        self.write(b"retry: 1000\n" + opening)
        await self.flush()
        while not self.connection.stream.closed():
            self.news.clear()
            messages, place = captions.after(place, is_owner, is_page)
            if place == captions.last and is_page and state != site.state_messages[is_owner]:
                messages += (state := site.state_messages[is_owner])
            if place == captions.last and partial is not captions.partial:
                messages += (partial := captions.partial)
            if place == captions.last and hearing is not captions.hearing:
                hearing = captions.hearing
                messages += hearing if is_owner or captions.share_replies else b""
            if self in site.signers and status is not site.service.status:
                messages += site.status_message(status := site.service.status)
            if messages or self._beat_is_due:
                self._beat_is_due = False
                self.write(messages or b":\n\n")
                await self.flush()
            if place == captions.last:
                if site.closing:
                    return
                await self.news.wait()

    def beat(self) -> None:
        """Lets the page tell silence from a lost connection. A stream that never sent the last beat is stuck."""
        if self._beat_is_due:
            self.hang_up()
        self._beat_is_due = True
        self.news.set()

    def hang_up(self) -> None:
        self.connection.stream.close()
        self.news.set()

    def on_connection_close(self) -> None:
        super().on_connection_close()
        if self in self.site.streams:
            self.news.set()
