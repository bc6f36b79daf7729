"""Errors whose message is meant for the user, and is shown without a traceback."""


class ReaError(Exception):
    """Input that cannot be read or used. The message names the file and the cause."""


class Refused(ReaError):
    """A `ReaError` for a task or capture that was read, but that breaks a rule."""


class ReaderError(ReaError):
    """A `ReaError` for a fault in a reader or one of its libraries. There is no verdict."""
