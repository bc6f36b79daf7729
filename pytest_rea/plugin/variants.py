"""The items of a family's variants."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from pytest_rea.captures.variants import load_index
from pytest_rea.catalog.cached_verdicts import validate_member
from pytest_rea.errors import ReaError, Refused
from pytest_rea.plugin.items import TaskItem
from pytest_rea.plugin.summary import REJECTED_PROPERTY

if TYPE_CHECKING:
    from pytest_rea.plugin.collector import TaskFile


def create_variant_item(collector: TaskFile, directory: Path) -> TaskItem:
    def test() -> None:
        if problems := validate_member(collector.family_cache, directory, with_attempts=True).problems:
            raise Refused("\n".join(problems))

    return collector.item("variant", test, variant=directory)


def create_variant_items(collector: TaskFile, task_item: TaskItem) -> Iterator[TaskItem]:
    """Yield an item for each variant, or one that says why there are none. `task_item` reports the rejected rows."""
    is_generated = True
    try:
        index = load_index(collector.directory)
        is_generated = index is not None
        directories = collector.list_variants()
    except (ReaError, OSError) as error:
        item = collector.create_failing_item(error, "variant", "variants")
        # As with a missing snapshot, nothing is known to be wrong.
        if not (is_generated or collector.config.getoption("rea_strict")):
            item.add_marker(pytest.mark.skip(reason=item.shorten_paths(str(error))))
        yield item
        return
    if index and index.rejected:
        task_item.user_properties.append((REJECTED_PROPERTY, len(index.rejected)))
    for directory in directories:
        yield create_variant_item(collector, directory)
