"""A capture's items: its task, its attempts, its draft, and whatever the flags add."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import cast

import pytest

from pytest_rea.captures.capture import Attempt, attempts_in
from pytest_rea.captures.discovery import CAPTURE_FILE, NEAR_MISS_PREFIX, REPLAYED, TASK_FILE, is_capture, mentions
from pytest_rea.captures.variants import list_variants
from pytest_rea.catalog.capture_cache import FamilyCache
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.decisions.answers import load_decisions
from pytest_rea.errors import ReaError, Refused
from pytest_rea.plugin import get_variant_sample_size
from pytest_rea.plugin.fixtures import get_case_options, open_configured_case
from pytest_rea.plugin.items import OrphanItem, TaskItem
from pytest_rea.plugin.marks import add_marks
from pytest_rea.plugin.snapshots import draft_item, keep_out_of_syrupys_session
from pytest_rea.plugin.summary import KIND_PROPERTY, TASK_PROPERTY, UNANSWERED_PROPERTY, VARIANT_PROPERTY
from pytest_rea.plugin.variants import create_variant_items
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.second_run import RECORD_FILE, load_second_run
from pytest_rea.tasks.settings import SETTINGS_FILE, load_settings
from pytest_rea.tasks.unchecked_tasks import needs_recording

# Each flag, with the module whose `items(collector)` it adds to a task.
OPTIONAL_ITEMS = {"rea_audit": "audits", "rea_replay": "replays", "rea_export": "exports"}


def as_item_name(text: str) -> str:
    # Brackets enclose a variant's id, and other punctuation breaks -k.
    return re.sub(r"[^\w.-]+", "-", text)[:100]


class TaskFile(pytest.File):
    """task.json, or capture.json where a capture has no task. Files are read only as the items run."""

    # Both are set during collection. A family that is stale or was never generated has no variants.
    split: str | None = None
    variant_directories: Sequence[Path] = ()

    @property
    def directory(self) -> Path:
        return self.path.parent

    @cached_property
    def has_task(self) -> bool:
        return self.path.name == TASK_FILE and self.path.is_file()

    @cached_property
    def task_name(self) -> str:
        return as_item_name(read_task_name(self.directory))

    def open_case(self, variant: Path | None = None) -> Case:
        """Open the capture, or its variant in the directory `variant`."""
        return open_configured_case(self.config, variant or self.directory)

    def list_variants(self) -> list[Path]:
        """Return the directories of the variants. Raises `ReaError` if they are stale or were never generated."""
        self.variant_directories = list_variants(self.directory)
        return self.variant_directories

    def list_sampled_variants(self) -> Sequence[Path]:
        """Return the variants that are audited and replayed, which takes too long for all of them."""
        return self.variant_directories[: get_variant_sample_size(self.config)]

    @cached_property
    def family_cache(self) -> FamilyCache:
        return FamilyCache(self.directory, get_case_options(self.config))

    @cached_property
    def case(self) -> Case:
        """The task's item, its attempts and its draft share one, so that the recorded files are read once."""
        return self.open_case()

    def teardown(self) -> None:
        # Or a run would keep the documents of every task in memory.
        vars(self).pop("case", None)
        vars(self).pop("family_cache", None)

    def item(
        self,
        kind: str,
        test: Callable[..., None],
        suffix: str | None = None,
        item_class: type[TaskItem] = TaskItem,
        variant: Path | None = None,
    ) -> TaskItem:
        """Return an item that runs `test`, whose arguments are fixtures.

        It is named TASK-SUFFIX, by default TASK-KIND, and then [ID] if it tests the directory `variant`. The item that
        validates a task or a variant has no suffix.
        """
        name = self.task_name
        if suffix or kind not in ("task", "variant"):
            name += f"-{suffix or kind}"
        item = item_class.from_parent(self, name=f"{name}[{variant.name}]" if variant else name, callobj=test)
        item.user_properties += [(TASK_PROPERTY, self.task_name), (KIND_PROPERTY, kind)]
        if variant:
            item.user_properties.append((VARIANT_PROPERTY, variant.name))
        item.add_marker(pytest.mark.rea(task=self.task_name, kind=kind))
        return item

    def has_no_capture(self) -> bool:
        if is_capture(self.directory) or any(
            (self.directory / name).exists() for name in (CAPTURE_FILE, "seed", "end")
        ):
            return False
        try:
            # A plugin may know its format.
            self.open_case()
        except ReaError:
            return True
        return False

    def task_item(self, item_class: type[TaskItem] = TaskItem) -> TaskItem:
        def test() -> None:
            if not (validation := self.case.validate()).passed:
                raise Refused(validation.explain())
            if stored := load_decisions(self.directory).get(self.task_name):
                item.user_properties.append((UNANSWERED_PROPERTY, len(stored.unanswered)))

        item = self.item("task", test, item_class=item_class)
        return item

    def create_failing_item(self, error: Exception, kind: str = "task", suffix: str | None = None) -> TaskItem:
        def test() -> None:
            raise error

        return self.item(kind, test, suffix)

    def attempt_item(self, attempt: Attempt) -> TaskItem:
        def test() -> None:
            if misgrading := self.case.misgrading(attempt):
                raise Refused(misgrading)

        return self.item(attempt.label, test, f"{attempt.label}-{as_item_name(attempt.name)}")

    def create_second_run_item(self) -> TaskItem:
        def test() -> None:
            if (run := load_second_run(self.case)) is None:
                pytest.skip(f"{REPLAYED}/ was played between other checkpoints than the task's seed and end")
            failure = run.explain_failure()
            # As with a missing snapshot, nothing is known to be wrong.
            if failure and run.is_stale and not self.config.getoption("rea_strict"):
                pytest.skip(failure)
            if failure:
                raise Refused(failure)

        return self.item("second-run", test)

    def list_near_misses(self) -> list[Attempt]:
        """Return the task's near miss, if any. Only a capture whose capture.json may name it is opened."""
        if not all(mentions(self.directory / CAPTURE_FILE, f'"{NEAR_MISS_PREFIX}{self.task_name}"')):
            return []
        try:
            near_miss = self.open_case().capture.find_near_miss(self.task_name)
        except ReaError:
            # The task's own item reports the error.
            return []
        return [near_miss] if near_miss else []

    def collect(self) -> Iterator[pytest.Item]:
        keep_out_of_syrupys_session(self.config)
        try:
            if (self.directory / SETTINGS_FILE).exists():
                settings = load_settings(self.directory)
                self.split = settings.split
                add_marks(self, settings)
            attempts = attempts_in(self.directory) if self.has_task else []
        except ReaError as error:
            # Raised during collection, the error would stop the whole run.
            yield self.create_failing_item(error)
            return
        if self.has_no_capture():
            yield self.task_item(OrphanItem)
            return
        if self.has_task and needs_recording(self.directory):
            item = self.task_item()
            if not self.config.getoption("rea_strict"):
                item.add_marker(pytest.mark.skip(reason="the task needs a recording; see rea capture --as end"))
            yield item
            return
        if self.has_task:
            task_item = self.task_item()
            yield task_item
            yield from map(self.attempt_item, [*attempts, *self.list_near_misses()])
            if (self.directory / REPLAYED / RECORD_FILE).exists():
                yield self.create_second_run_item()
        yield draft_item(self)
        if self.has_task:
            yield from create_variant_items(self, task_item)
        for option, module in OPTIONAL_ITEMS.items():
            if self.has_task and self.config.getoption(option):
                yield from import_module(f"pytest_rea.plugin.{module}").items(self)


class BareCapture(pytest.Directory):
    """seed/ and end/ alone, with no file for pytest to find."""

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        yield TaskFile.from_parent(self, path=self.path / TASK_FILE)
        # Dir is final, so its walk of the directory is borrowed.
        yield from pytest.Dir.collect(cast(pytest.Dir, self))
