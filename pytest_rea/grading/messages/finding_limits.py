"""How many findings a failure message lists. The limit never affects an outcome or a score."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

FINDING_LIMIT = ContextVar("FINDING_LIMIT", default=4)


def get_finding_limit() -> int:
    return FINDING_LIMIT.get()


@contextmanager
def override_finding_limit(limit: int) -> Iterator[None]:
    """List up to `limit` findings in each message that is built in this context."""
    token = FINDING_LIMIT.set(limit)
    try:
        yield
    finally:
        FINDING_LIMIT.reset(token)
