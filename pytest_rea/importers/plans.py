"""What an importer will write for one definition, and what came of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pytest_rea.tasks.task import Task

type Status = Literal["imported", "inconsistent", "needs_recording", "unsupported"]
STATUSES: tuple[Status, ...] = ("imported", "needs_recording", "inconsistent", "unsupported")
# The source files of a home, by path under the home.
type HomeFiles = dict[str, Path]


class ImportedTask(NamedTuple):
    """The outcome of importing one definition.

    Attributes:
        id: The benchmark's id of the task, or the name of a definition that has none.
        status: `imported`, `needs_recording`, `inconsistent` or `unsupported`.
        problems: The causes of that status, and the ways in which the task may differ from the original.
        source: The definition's path, relative to the checkout.
        directory: The capture. It is None if there is none.
    """

    id: str
    status: Status
    problems: list[str]
    source: str
    directory: Path | None = None


@dataclass(frozen=True)
class TaskPlan:
    """A definition in this package's terms. Every source file in it exists inside the checkout."""

    id: str
    source: str
    # The name and the prompts, with no checks.
    outline: Task
    # The contents of capture.json, apart from the keys that describe the checkpoints.
    manifest: dict[str, Any]
    tags: list[str]
    difficulty: str | None
    seed_files: HomeFiles
    seed_directories: list[str]
    # Each is a right result: the files that replace or join the seed's. The first is the end.
    gold_variants: list[HomeFiles]
    is_infeasible: bool
    problems: list[str]
    # The intended differences from the definition, which need no action.
    adjustments: list[str]

    @property
    def has_end(self) -> bool:
        return self.is_infeasible or bool(self.gold_variants)
