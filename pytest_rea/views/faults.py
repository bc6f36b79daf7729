"""Tells a fault in a reader from a defect in the file that it reads.

A defect in the file is `Unreadable`, and makes a check undecided. A fault in the reader is `ReaderError`, and ends the
command without a verdict.
"""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_rea.errors import ReaderError
from pytest_rea.grading.machine_faults import record_machine_fault
from pytest_rea.views.limits import Unreadable

# The built-in parsers validate a file by converting and looking up its values, as in `int(attributes["row"])`.
MALFORMED_VALUE_ERRORS = (ValueError, LookupError, ArithmeticError)
MAX_MESSAGE_LENGTH = 300


class ReaderFault(Exception):
    """A fault that was detected in a subprocess or by a self-test. The message describes the original exception."""


def describe_exception(error: BaseException) -> str:
    """Return the type and message of `error` on one line, such as `KeyError: 'row'`."""
    if isinstance(error, ReaderFault):
        return str(error)
    message = " ".join(str(error).split())[:MAX_MESSAGE_LENGTH]
    return f"{type(error).__name__}: {message}".removesuffix(": ")


def is_raised_within(error: BaseException, package: str) -> bool:
    """Return whether the traceback of `error` has a frame in `package`. A call with a wrong signature leaves none."""
    frames = (frame for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(frame.f_globals.get("__package__") == package for frame in frames)


@contextmanager
def convert_file_errors(error_types: tuple[type[Exception], ...] = MALFORMED_VALUE_ERRORS) -> Iterator[None]:
    """Convert `error_types`, and the exhaustion of memory or stack, to `Unreadable`."""
    try:
        yield
    except MemoryError:
        raise Unreadable(record_machine_fault("there is not enough memory to parse it")) from None
    except RecursionError:
        raise Unreadable("it is nested too deeply") from None
    except error_types as error:
        raise Unreadable(f"it is damaged: a value is missing or malformed ({describe_exception(error)})") from error


def build_reader_error(reader_name: str, path: str, error: Exception) -> ReaderError:
    """Return the error that reports `error` as a fault of the reader called `reader_name` on the file at `path`."""
    if isinstance(error, ReaderError):
        return ReaderError(str(error))
    return ReaderError(
        f"{path}: the {reader_name} reader failed: {describe_exception(error)}. "
        "The fault is in the reader or its libraries, not in the file: reinstall them, or report it as a bug"
    )
