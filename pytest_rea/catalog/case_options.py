"""The options with which a command or a pytest run opens its cases, as a value that can be part of a cache key."""

from dataclasses import dataclass, field
from pathlib import Path

from pytest_rea.tasks.case import Case, open_case


@dataclass(frozen=True)
class CaseOptions:
    """The arguments of `open_case` after the directory."""

    task: Path | None = None
    seed_checkpoint: str | None = None
    end_checkpoint: str | None = None
    seed_rule: str | None = None
    view_limits: str | None = None
    defaults: dict[str, str] = field(default_factory=dict)

    def open_case(self, directory: Path) -> Case:
        return open_case(directory, **vars(self))


DEFAULT_OPTIONS = CaseOptions()
