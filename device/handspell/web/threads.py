"""Waits for work on other threads, while captions keep flowing."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from handspell.appliance.service import Service
from handspell.errors import HandspellError

PATIENCE_SECONDS = 20


async def in_thread[T](work: Callable[[], T]) -> T:
    """For slow work. Unlike an executor's, this thread cannot hold up an exit."""
    outcome: Future[T] = Future()
    threading.Thread(target=_settle, args=(outcome, work), name="web work", daemon=True).start()
    return await asyncio.wrap_future(outcome)


async def between_frames[T](service: Service, work: Callable[[], T]) -> T:
    """On the frame thread. Work that has waited too long is not done later."""
    outcome: Future[T] = Future()
    service.call(partial(_settle, outcome, work))
    try:
        return await asyncio.wait_for(asyncio.wrap_future(outcome), PATIENCE_SECONDS)
    except TimeoutError:
        raise HandspellError("The box is busy. Try again in a moment.") from None


def _settle[T](outcome: Future[T], work: Callable[[], T]) -> None:
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
