"""The error that rejects one row and leaves the others alone."""

from pytest_rea.errors import Refused

ALREADY_SOLVED = "the seed is already solved"
REPLAY_DIFFERS = "the replay differs from the recorded edit with this row's values"


class RowRejected(Refused):
    """A row that cannot become a verified variant. The message is the reason."""
