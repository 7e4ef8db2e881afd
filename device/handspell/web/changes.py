"""How every change from the page is made: once, and only to the thing that the page showed.

A request names its target in its path or body. `If-Match` is the version of it that was seen, percent-encoded; one
that is out of date gets 412. `Idempotency-Key` is the same each time a request is sent again, and a repeat gets the
first one's answer. As in any HTTP service, a program may leave either out, and do without that protection.
"""

import asyncio
from typing import Any
from urllib.parse import unquote

from handspell.revisions import StaleError
from handspell.web.guard import Handler

ANSWERS_KEPT = 1000
type Answer = dict[str, Any] | None


class Change(Handler):
    async def apply(self, *path: Any) -> Answer:
        """Checks the target with `expect`, or by passing `seen` to whatever saves it, and then makes the change."""
        raise NotImplementedError

    async def post(self, *path: Any) -> None:
        answers, key = self.site.answers, self.request.headers.get("Idempotency-Key", "")
        answer = answers.get(key) or asyncio.ensure_future(self.apply(*path))
        if key:
            answers[key] = answer
            if len(answers) > ANSWERS_KEPT:
                del answers[next(iter(answers))]
        try:
            self.write(await answer or {})
        except Exception:
            answers.pop(key, None)  # What was refused may be tried again.
            raise
        finally:
            self.site.refresh()

    @property
    def seen(self) -> str | None:
        version = self.request.headers.get("If-Match")
        return None if version is None else unquote(version.strip('"'))

    def expect(self, version: object, otherwise: str) -> None:
        if self.seen not in (None, str(version)):
            raise StaleError(otherwise)
