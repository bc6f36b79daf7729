"""Lets one thread abort the start of a desktop in another."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pytest_rea.errors import ReaError

_cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)


@contextmanager
def cancel_on(event: threading.Event) -> Iterator[None]:
    """Make `raise_if_cancelled` raise in this thread once `event` is set."""
    token = _cancelled.set(event)
    try:
        yield
    finally:
        _cancelled.reset(token)


def raise_if_cancelled() -> None:
    """Raise `ReaError` if the event of an enclosing `cancel_on` is set. Call it in each iteration of a long wait."""
    event = _cancelled.get()
    if event and event.is_set():
        raise ReaError("the start of the episode was cancelled")
