"""The listener that serves the page, from an event loop on a thread of its own."""

import asyncio
import contextlib
import itertools
import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import IOStream
from tornado.netutil import bind_sockets
from tornado.web import Application

from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.settings import WebSettings
from handspell.appliance.status import Status
from handspell.events import Event
from handspell.hardware.camera import Frame
from handspell.web import box, controls, conversation, joining, lessons, practice, streams, talking, teaching
from handspell.web.pairing import LOOPBACK
from handspell.web.site import Site
from handspell.web.welcome import Welcome

TICK_SECONDS = 0.5
TICKS_A_HEARTBEAT = 20
MAX_CONNECTIONS = 800  # Within the usual limit of 1,024 open files, which the camera and the speaker share.
MAX_CONNECTIONS_AN_ADDRESS = 250
MAX_HEADER_BYTES = 16_000
EVERY_INTERFACE = "0.0.0.0"  # Not IPv6, whose addresses can often be reached from the internet.
_DRAIN_SECONDS = 0.3
ROUTES = {
    "/events": streams.Events,
    r"/transcript\.(txt|vtt)": streams.Transcript,
    "/api/hello": streams.Hello,
    "/api/bones": controls.Bones,
    "/api/preview": controls.Preview,
    "/api/checks": controls.Checks,
    "/api/delays": controls.Delays,
    "/api/speech": controls.Speech,
    "/api/words": controls.Words,
    "/api/share(?:/(renew|display))?": controls.Share,
    **box.ROUTES,
    **conversation.ROUTES,
    **joining.ROUTES,
    **talking.ROUTES,
    **teaching.ROUTES,
    **lessons.ROUTES,
    **practice.ROUTES,
    "/(.*)": streams.Static,
}
log = logging.getLogger(__name__)


class _LimitedServer(HTTPServer):
    def initialize(self, *args: Any, **kwargs: Any) -> None:
        super().initialize(*args, **kwargs)
        self.peers: dict[IOStream, str] = {}

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        crowded = address[0] != LOOPBACK and Counter(self.peers.values())[address[0]] >= MAX_CONNECTIONS_AN_ADDRESS
        if crowded or len(self.peers) >= MAX_CONNECTIONS:
            stream.close()
        else:
            self.peers[stream] = address[0]
            super().handle_stream(stream, address)

    def on_close(self, server_conn: Any) -> None:
        del self.peers[server_conn.stream]
        super().on_close(server_conn)


class CaptionServer(Listener):
    """`show_link` puts the viewer's link on the box's display, and tells whether there is one."""

    wants_hand = True

    def __init__(
        self,
        service: Service,
        settings: WebSettings,
        show_link: Callable[[str], bool] | None = None,
        welcome: Welcome | None = None,
    ) -> None:
        # Tornado's messages quote what clients send, keys included.
        logging.getLogger("tornado").setLevel(logging.CRITICAL)
        self.site = Site(service, settings, show_link, welcome)
        self.address: str | None = None
        """Where it is listening now."""
        self._frame: Frame | None = None
        self._peers: dict[IOStream, str] = {}
        self._server: HTTPServer | None = None
        self._loop, self._stopped = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, name="web", daemon=True)
        self._thread.start()

    def on_event(self, event: Event) -> None:
        self._hand_over(self.site.publish, event)

    def on_status(self, status: Status) -> None:
        frame = self.site.service.modes.frame
        if frame and frame is not self._frame and status.hand is not None:
            arrived, read = (round(1000 * (at - frame.captured), 1) for at in (frame.delivered, time.monotonic()))
            self.site.delays.append((arrived, read))
        self._frame = frame
        if self.site.signers:
            self._hand_over(self.site.wake, True)

    def close(self) -> None:
        self._hand_over(self._stopped.set)
        self._thread.join()

    def _hand_over(self, work: Callable[..., None], *arguments: object) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(work, *arguments)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        site = self.site
        application = Application([(path, handler, {"site": site}) for path, handler in ROUTES.items()])
        for tick in itertools.count(1):
            site.reload_pairing()
            site.look_at_files()
            self._listen(application, EVERY_INTERFACE if site.pairing and site.pairing.network else LOOPBACK)
            if tick % TICKS_A_HEARTBEAT == 0:
                site.requests.clear()
                for stream in list(site.streams):
                    stream.beat()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), TICK_SECONDS)
                break
        await self._hang_up()

    def _listen(self, application: Application, address: str) -> None:
        """Follows the pairing, and keeps trying a port that is taken. Streams that are open stay open."""
        if address == self.address:
            return
        self._stop_listening()
        port = self.site.settings.port
        try:
            sockets = bind_sockets(port, address, backlog=MAX_CONNECTIONS)
        except OSError as error:
            self.site.complain("port", f"No captions page yet: port {port}: {error.strerror}. Set web.port to another.")
            return
        # Without keep-alive a phone holds one connection, its stream, and not a browser's usual six.
        self._server = server = _LimitedServer(
            application,
            no_keep_alive=True,
            max_header_size=MAX_HEADER_BYTES,
            idle_connection_timeout=10,
            body_timeout=20,
        )
        server.peers = self._peers
        server.add_sockets(sockets)
        self.address = address
        who = "this machine only. `handspell pair --network` opens it" if address == LOOPBACK else "the network"
        log.info("The captions page is on port %d, for %s.", port, who)

    def _stop_listening(self) -> None:
        if self._server:
            self._server.stop()
        self._server = self.address = None

    async def _hang_up(self) -> None:
        """Viewers get the last word first."""
        self._stop_listening()
        self.site.closing = True
        self.site.keep_bookmark()
        self.site.wake()
        deadline = time.monotonic() + _DRAIN_SECONDS
        while self.site.streams and time.monotonic() < deadline:
            await asyncio.sleep(0.005)
        for stream in list(self._peers):
            stream.close()
        await asyncio.sleep(0.005)
