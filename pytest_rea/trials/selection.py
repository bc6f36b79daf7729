"""The cases that a command line names."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_rea.captures.discovery import TASK_FILE, VARIANTS, path_exists
from pytest_rea.captures.variants import list_variants, load_index
from pytest_rea.catalog.selection import select_captures
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.errors import ReaError, Refused
from pytest_rea.tasks.case import Case, find_captures
from pytest_rea.trials.execution.schedule import OpenCase


def task_directories(paths: Sequence[Path]) -> list[Path]:
    """Return the task directories at or under `paths`. A capture without a task is skipped, or an error if named."""
    directories = [
        directory for directory in find_captures(paths) if directory in paths or path_exists(directory / TASK_FILE)
    ]
    if paths and not directories:
        raise ReaError(f"no capture under {', '.join(map(str, paths))} has a {TASK_FILE}; write one with `rea draft`")
    return list({directory.resolve(): directory for directory in directories}.values())


def select_task_directories(paths: Sequence[Path], select: str | None, results_directory: Path) -> list[Path]:
    """Return those of `task_directories` that match `select`. Raises `Refused` if a seed occurs in two splits."""
    directories = task_directories(paths)
    selected = set(map(Path.resolve, select_captures(paths, select, results=results_directory)))
    return [directory for directory in directories if directory.resolve() in selected]


def list_stored_variants(family: Path) -> list[Path]:
    """Return the directories of the variants that were last generated for `family`, even if they are stale."""
    index = load_index(family)
    return [family / VARIANTS / variant_id for variant_id in index.accepted] if index else []


class CaseSelector:
    """Selects the members of each family by `patterns`, which match a task's name or its directory's.

    Args:
        patterns: With none, every task matches. A pattern that matches a family also matches its variants.
        variant_limit: The maximum number of a family's variants, in row order, or None for all. A variant that a
            pattern names exactly does not count towards it.
        open_case: Opens a task's directory.

    Attributes:
        omitted_variant_count: The number of matching variants that the limit has excluded so far.
    """

    def __init__(self, patterns: Sequence[str], variant_limit: int | None, open_case: OpenCase) -> None:
        self.patterns = set(patterns)
        self.variant_limit = variant_limit
        self.open_case = open_case
        self.unmatched_patterns = set(patterns)
        self.omitted_variant_count = 0

    def list_names(self, variant: Path) -> list[str]:
        return [read_task_name(variant), variant.name] if self.patterns else []

    def match_names(self, names: Sequence[str]) -> set[str]:
        """Return the patterns that match one of `names`, and record that they matched."""
        matching = {pattern for pattern in self.patterns if any(fnmatchcase(name, pattern) for name in names)}
        self.unmatched_patterns -= matching
        return matching

    def select_variants(self, family: Path, is_family_selected: bool) -> Iterator[Path]:
        try:
            variants = list_variants(family)
        except Refused:
            # Stale variants are an error only if they are requested.
            is_named = any(self.match_names(self.list_names(variant)) for variant in list_stored_variants(family))
            if is_named or (is_family_selected and self.variant_limit != 0):
                raise
            return
        selected_count = 0
        for variant in variants:
            names = self.list_names(variant)
            matching = self.match_names(names)
            if matching.intersection(names):
                yield variant
            elif matching or is_family_selected:
                if selected_count == self.variant_limit:
                    self.omitted_variant_count += 1
                    continue
                selected_count += 1
                yield variant

    def select_cases(self, families: Sequence[Path]) -> Iterator[Case]:
        """Yield the selected members of `families`. A pattern that matches nothing raises `ReaError` at the end."""
        known_names = []
        for family in families:
            case = self.open_case(family)
            names = [case.parsed_task[0].name, family.resolve().name]
            known_names.append(names[0])
            is_selected = bool(self.match_names(names)) or not self.patterns
            if is_selected:
                yield case
            yield from map(self.open_case, self.select_variants(family, is_selected))
        if self.unmatched_patterns:
            examples = ", ".join(known_names[:10]) + (", …" if len(known_names) > 10 else "")
            patterns = ", ".join(sorted(self.unmatched_patterns))
            raise ReaError(f"--case {patterns} matches no task; there are {examples}")
