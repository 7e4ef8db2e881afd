"""The checks that every request passes: its origin, its key, its size and its rate."""

import ipaddress
import json
import logging
import traceback
from types import TracebackType
from typing import Any, ClassVar

import msgspec
from tornado.http1connection import HTTP1Connection
from tornado.iostream import StreamClosedError
from tornado.web import HTTPError, RequestHandler, stream_request_body

from handspell.errors import HandspellError
from handspell.revisions import StaleError
from handspell.web.pairing import LOOPBACK, Role
from handspell.web.site import Site

MAX_REQUESTS = 600
"""From one address between two heartbeats."""
_LOCAL_DOMAINS = (".local", ".localhost", ".localdomain", ".lan", ".home", ".home.arpa", ".internal")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Server": "handspell",
    "X-Content-Type-Options": "nosniff",
}
log = logging.getLogger(__name__)


class Refusal(HTTPError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(status)
        self.message = message


@stream_request_body  # So that `prepare` can refuse a request before its body is read.
class Handler(RequestHandler):
    """For the owner alone, unless a subclass says otherwise. A HandspellError goes back as {"error": message}."""

    allowed: ClassVar[tuple[Role | None, ...]] = (Role.OWNER,)
    max_body_bytes = 10_000
    """A subclass's own limit applies only once the key has been accepted."""

    def initialize(self, site: Site) -> None:
        self.site = site
        self.body = bytearray()

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def compute_etag(self) -> None:
        return None

    @property
    def connection(self) -> HTTP1Connection:
        assert isinstance(self.request.connection, HTTP1Connection)
        return self.request.connection

    def prepare(self) -> None:
        self.connection.set_max_body_size(Handler.max_body_bytes)
        address = str(self.request.remote_ip)
        self.site.requests[address] += 1
        if self.site.requests[address] > MAX_REQUESTS:
            raise Refusal(429, "Too many requests. Try again in ten seconds.")
        if not self._is_our_name(self.request.host_name.removesuffix(".")):
            raise Refusal(403, "This box does not go by that name. Use its address, or set web.address.")
        if self._is_from_another_site():
            raise Refusal(403, "Requests from other sites are refused.")
        if None not in self.allowed:
            self.site.reload_pairing()
            self.role = self.find_role()
            if not self.role:
                raise Refusal(401, "This link is not valid, or has been renewed. `handspell pair` prints the links.")
            if self.role not in self.allowed:
                raise Refusal(403, "The viewer's key only reads captions.")
        length = self.request.headers.get("Content-Length", "0")
        if not length.isdecimal() or len(length) > 20 or int(length) > self.max_body_bytes:
            raise Refusal(413, f"That is larger than the limit of {self.max_body_bytes:,} bytes.")
        self.connection.set_max_body_size(self.max_body_bytes)

    def find_role(self) -> Role | None:
        pairing = self.site.pairing
        if not pairing or not (pairing.network or self.request.remote_ip == LOOPBACK):
            return None
        key = self.get_query_argument("key", "") or self.request.headers.get("Authorization", "")
        return pairing.role_of(key.removeprefix("Bearer "))

    def _is_our_name(self, name: str) -> bool:
        """Another site could point a public name of its own at this box, and so pass for the page."""
        try:
            ipaddress.ip_address(name)
        except ValueError:
            return "." not in name or name.endswith(_LOCAL_DOMAINS) or name == self.site.settings.address.lower()
        return True

    def _is_from_another_site(self) -> bool:
        headers, host = self.request.headers, self.request.host
        if headers.get("Origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return True
        follows_a_link = None in self.allowed and headers.get("Sec-Fetch-Mode") == "navigate"
        return headers.get("Sec-Fetch-Site") in ("cross-site", "same-site") and not follows_a_link

    def data_received(self, chunk: bytes) -> None:
        self.body += chunk

    def fields(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.body).items())
        except (AttributeError, RecursionError, ValueError):
            raise Refusal(400, "The body must be a JSON object.") from None

    def decoded[T](self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.DecodeError, RecursionError, UnicodeDecodeError) as error:
            raise Refusal(400, f"The body cannot be read: {error}.") from None

    def switch(self) -> bool:
        """The state that the body asks for."""
        if not isinstance(wanted := self.fields().get("on"), bool):
            raise Refusal(400, '"on" must be true or false.')
        return wanted

    def line(self, name: str, limit: int) -> str:
        """A text field of the body, as one line."""
        text = self.fields().get(name)
        if not isinstance(text, str) or len(text) > limit:
            raise Refusal(400, f"The {name} must be text of at most {limit:,} characters.")
        return " ".join(text.encode(errors="replace").decode().replace("\0", " ").split())

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs["exc_info"][1] if "exc_info" in kwargs else None
        if isinstance(error, HandspellError):
            self.set_status(412 if isinstance(error, StaleError) else 409)
            self.finish({"error": str(error)})
        else:
            self.finish({"error": error.message if isinstance(error, Refusal) else self._reason})

    def log_exception(
        self, typ: type[BaseException] | None, value: BaseException | None, tb: TracebackType | None
    ) -> None:
        # Tornado would log the address, which may hold a key, and the message, which may quote a caption.
        if not isinstance(value, HTTPError | HandspellError | StreamClosedError):
            where = "".join(traceback.format_tb(tb))
            log.error("%s failed with %s:\n%s", type(self).__name__, type(value).__name__, where)
