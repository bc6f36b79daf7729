"""The stored series of each task, and the tasks that a report covers."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_rea.captures.discovery import VARIANTS, get_family_directory, is_variant
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.errors import ReaError
from pytest_rea.trials.storage.results import Series


class SeriesIndex:
    def __init__(self, all_series: Sequence[Series]) -> None:
        self.by_capture: defaultdict[Path, list[Series]] = defaultdict(list)
        self.by_digest: defaultdict[str | None, list[Series]] = defaultdict(list)
        # For each directory name of a variant that has trials, the names of the tasks that ran.
        self.variant_names: defaultdict[str, set[str]] = defaultdict(set)
        for series in all_series:
            self.by_capture[series.capture].append(series)
            self.by_digest[series.digest].append(series)
            if series.capture.parent.name == VARIANTS:
                self.variant_names[series.capture.name].add(series.task)

    def list_families(self) -> list[Path]:
        """Return the families that the series name, relative to the working directory."""
        return sorted({Path(os.path.relpath(get_family_directory(capture))) for capture in self.by_capture})

    def find_series(self, directory: Path, digest: str | None) -> list[Series]:
        """Return the series that ran on `directory`, or on a task with `digest` that has since moved."""
        found = [*self.by_capture.get(directory.resolve(), ()), *self.by_digest.get(digest, ())]
        return list({id(series): series for series in found}.values())

    def list_tried_variants(self, family: Path) -> Iterator[Path]:
        """Yield the variants of `family` that have trials, including trials from before the family moved."""
        names = []
        with suppress(OSError):
            names = sorted(variant.name for variant in (family / VARIANTS).iterdir())
        for name in names:
            variant = family / VARIANTS / name
            if name in self.variant_names and is_variant(variant):
                with suppress(ReaError):
                    if variant.resolve() in self.by_capture or read_task_name(variant) in self.variant_names[name]:
                        yield variant
