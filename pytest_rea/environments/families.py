"""The members of a task's family, among which `reset(seed=N)` chooses."""

from functools import cached_property
from pathlib import Path

from pytest_rea.captures.discovery import TASK_FILE, is_variant
from pytest_rea.captures.load import load_capture
from pytest_rea.captures.variants import list_variants
from pytest_rea.errors import ReaError
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.settings import load_settings


def get_variant_id(directory: Path) -> str | None:
    """Return the id of the variant in `directory`, or None for any other capture."""
    return directory.resolve().name if is_variant(directory) else None


def is_stored_task(case: Case) -> bool:
    """Return whether `case` is its capture's task.json between the checkpoints that the capture's rea.toml names."""
    directory = case.capture.directory
    if not isinstance(case.task_source, Path) or case.task_source.resolve() != (directory / TASK_FILE).resolve():
        return False
    stored = load_settings(directory)
    checkpoints = (case.settings.seed_checkpoint, case.settings.end_checkpoint)
    return checkpoints == (stored.seed_checkpoint, stored.end_checkpoint)


class Family:
    """A task and its variants. Member 0 is `case`, and the variants follow in row order.

    The variants are derived from the stored task. So a case with another prompt, task file or checkpoint has none.
    """

    def __init__(self, case: Case) -> None:
        self.case = case

    @cached_property
    def variant_directories(self) -> list[Path]:
        """Read on first use, so that a task can be run while its variants are stale. Raises `Refused` if they are."""
        return list_variants(self.case.capture.directory) if is_stored_task(self.case) else []

    def count_members(self) -> int:
        return 1 + len(self.variant_directories)

    def get_member_index(self, seed: int | None) -> int:
        """Return the index of the member that `seed` selects."""
        return 0 if seed is None else seed % self.count_members()

    def find_seed(self, variant_id: str) -> int:
        """Return the smallest seed that selects the variant `variant_id`. Raises `ReaError` if there is none."""
        for seed, directory in enumerate(self.variant_directories, 1):
            if directory.name == variant_id:
                return seed
        raise ReaError(f"{self.case.capture.directory} has no accepted variant {variant_id!r}; see rea generate")

    def open_member(self, index: int) -> Case:
        """Return the case of the member `index`. A variant's is not retained, since a case keeps what it reads."""
        if index == 0:
            return self.case
        settings = self.case.settings
        directory = self.variant_directories[index - 1]
        return Case(load_capture(directory, settings.seed_checkpoint, settings.end_checkpoint), settings)
