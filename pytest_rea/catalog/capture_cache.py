"""Cache keys that identify everything on which a result about a capture depends."""

import os
import socket
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from pytest_rea.cache import get_or_compute
from pytest_rea.captures.digests import compute_directory_digest, compute_entries_digest, compute_variant_digest
from pytest_rea.captures.discovery import get_family_directory, is_capture
from pytest_rea.catalog.case_options import DEFAULT_OPTIONS, CaseOptions


class FamilyCache:
    """Cached results about a family and its variants. It hashes the family once, so keep it for one pass only."""

    def __init__(self, directory: Path, options: CaseOptions = DEFAULT_OPTIONS) -> None:
        self.family = get_family_directory(directory)
        self.options = options

    def compute_family_key(self) -> str:
        task = self.options.task
        task_digest = compute_entries_digest(task.parent, [task.name]) if task else None
        # Grading replaces an attempt's absolute path, and the name of this machine, with placeholders.
        location = [os.path.realpath(self.family), socket.gethostname()]
        return ascii([compute_directory_digest(self.family), task_digest, self.options, location])

    @cached_property
    def family_key(self) -> str | None:
        """None if the family must not be cached: a plugin's format may read files outside its directory."""
        return self.compute_family_key() if is_capture(self.family) else None

    def compute_member_key(self, directory: Path) -> str:
        # Messages contain the path as it was given.
        return str(directory) if directory == self.family else f"{directory}\0{compute_variant_digest(directory)}"

    def get_or_compute[Result](
        self,
        namespace: str,
        directory: Path,
        result_type: type[Result],
        compute: Callable[[], Result],
        key_parts: Sequence[str] = (),
    ) -> Result:
        """Return the result of `compute`, which depends only on the member `directory`, the options and `key_parts`."""
        try:
            family_key, member_key = self.family_key, self.compute_member_key(directory)
        except OSError, RecursionError:
            # `compute` reports the unreadable file, if it needs it.
            family_key = None
        if family_key is None:
            return compute()

        def is_key_current() -> bool:
            return (family_key, member_key) == (self.compute_family_key(), self.compute_member_key(directory))

        return get_or_compute(namespace, [family_key, member_key, *key_parts], result_type, compute, is_key_current)
