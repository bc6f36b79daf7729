"""`--rea-select`, and the items that report a seed in two splits."""

import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pytest

from pytest_rea.catalog.entries import TaskEntry
from pytest_rea.catalog.selection import Catalog
from pytest_rea.catalog.splits import Leak, explain_leaks, find_leaks
from pytest_rea.catalog.trial_counts import DEFAULT_RESULTS, RESULTS_VARIABLE
from pytest_rea.errors import ReaError, Refused
from pytest_rea.plugin import get_selection_option
from pytest_rea.plugin.collector import TaskFile
from pytest_rea.plugin.fixtures import get_case_options


def create_catalog(config: pytest.Config) -> Catalog:
    """Return the catalog for this run's options. Raises `pytest.UsageError` if the selection is invalid."""
    is_default_elsewhere = not (os.environ.get(RESULTS_VARIABLE) or DEFAULT_RESULTS.is_dir())
    results = config.rootpath / DEFAULT_RESULTS if is_default_elsewhere else None
    try:
        return Catalog(get_selection_option(config, "select"), get_case_options(config), results)
    except ReaError as error:
        raise pytest.UsageError(f"--rea-select: {error}") from None


def create_entry(catalog: Catalog, collector: TaskFile) -> TaskEntry:
    return catalog.create_entry(Path(os.path.relpath(collector.directory)))


def deselect_items(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Remove the items of each task that does not match the selection. Other tests are kept."""
    catalog = create_catalog(config)
    collectors = {item.parent for item in items if isinstance(item.parent, TaskFile)}
    excluded = {collector for collector in collectors if not catalog.may_match(create_entry(catalog, collector))}
    config.hook.pytest_deselected(items=[item for item in items if item.parent in excluded])
    items[:] = [item for item in items if item.parent not in excluded]


def create_leak_items(config: pytest.Config, collectors: Iterable[TaskFile]) -> list[pytest.Item]:
    """Return a failing item for each of `collectors` that shares a seed with one of another split."""
    catalog = create_catalog(config)
    entries = {collector: create_entry(catalog, collector) for collector in collectors}
    leaks_by_family: defaultdict[Path, list[Leak]] = defaultdict(list)
    for leak in find_leaks(list(entries.values())):
        for occurrence in leak:
            leaks_by_family[occurrence.family].append(leak)
    return [
        collector.create_failing_item(Refused(explain_leaks(leaks_by_family[entry.directory])), "split")
        for collector, entry in entries.items()
        if entry.directory in leaks_by_family
    ]
