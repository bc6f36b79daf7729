"""Caches what is computed from a large recorded file, since a task is graded many times."""

import marshal
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from pytest_rea.grading.machine_faults import get_machine_fault_count

# A smaller file is read in less time than it takes to compute the digest of the installation.
MIN_CACHED_FILE_BYTES = 128 << 10


def get_or_compute_plain(namespace: str, key_parts: Sequence[str], compute: Callable[[], Any]) -> Any:
    """Like `get_or_compute`, for a result that consists of built-in types. Any other result is not stored.

    `marshal` is ten times as fast as a reader, and preserves the types of numbers and the sharing of equal cells.
    """
    from pytest_rea.cache import find_entry

    # `compute` may use a reading that is already in memory, so an earlier machine fault counts too.
    entry = None if get_machine_fault_count() else find_entry(namespace, key_parts)
    if entry is None:
        return compute()
    with suppress(OSError, ValueError):
        return marshal.loads(entry.read_payload(), allow_code=False)
    result = compute()
    if not get_machine_fault_count():
        with suppress(OSError, ValueError):
            entry.write_payload(marshal.dumps(result, allow_code=False))
    return result
