"""One family's metadata and state. Each value is computed when it is first read."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_rea.captures.capture import Application
from pytest_rea.captures.discovery import get_family_directory
from pytest_rea.captures.variants import list_variants, load_index
from pytest_rea.catalog.case_options import DEFAULT_OPTIONS, CaseOptions
from pytest_rea.catalog.family_validation import validate_family
from pytest_rea.catalog.task_names import read_task_name
from pytest_rea.catalog.trial_counts import TrialCount, TrialCounter
from pytest_rea.decisions.answers import load_decisions
from pytest_rea.errors import ReaError, Refused
from pytest_rea.tasks.settings import Settings, load_settings


class ApplicationName(str):
    """An application's title. `==` and `in` ignore case, and also match its program, package and window class."""

    aliases: set[str]

    @classmethod
    def from_application(cls, application: Application) -> ApplicationName:
        name = cls(application.title)
        name.aliases = {alias.casefold() for alias in (application.title, application.environment, *application.names)}
        return name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, str) and other.casefold() in self.aliases

    def __contains__(self, text: object) -> bool:
        return isinstance(text, str) and any(text.casefold() in alias for alias in self.aliases)

    __hash__ = str.__hash__


@dataclass
class TaskEntry:
    """The fields of the selection language for the capture `directory`. Each may raise `ReaError` or `OSError`."""

    directory: Path
    trial_counter: TrialCounter
    options: CaseOptions = DEFAULT_OPTIONS

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.directory)

    @cached_property
    def name(self) -> str:
        return read_task_name(self.directory)

    @property
    def path(self) -> str:
        return os.path.relpath(self.directory)

    @property
    def tags(self) -> tuple[str, ...]:
        return self.settings.tags

    @property
    def difficulty(self) -> str | int | None:
        return self.settings.difficulty

    @property
    def split(self) -> str | None:
        return self.settings.split

    @cached_property
    def application(self) -> ApplicationName | None:
        application = self.options.open_case(self.directory).capture.application
        return ApplicationName.from_application(application) if application else None

    @cached_property
    def problems(self) -> list[str]:
        """Why the task, an attempt or a variant does not validate."""
        try:
            # The task's pytest item fails too if these are unreadable.
            load_decisions(get_family_directory(self.directory))
        except (ReaError, OSError) as error:
            return [str(error)]
        results = validate_family(self.directory, self.options, with_attempts=True)
        return [problem for result in results for problem in result.problems]

    @property
    def valid(self) -> bool:
        return not self.problems

    @cached_property
    def unanswered_ids(self) -> list[str]:
        family = get_family_directory(self.directory)
        decisions = load_decisions(family).get(read_task_name(family))
        return decisions.unanswered if decisions else []

    @property
    def unanswered(self) -> int:
        return len(self.unanswered_ids)

    @cached_property
    def current_variants(self) -> list[Path] | None:
        """None if the variants are stale or were never generated."""
        try:
            return list_variants(self.directory)
        except Refused:
            return None

    @property
    def needs_generation(self) -> bool:
        return self.current_variants is None

    @property
    def variant_directories(self) -> list[Path]:
        return self.current_variants or []

    @property
    def variants(self) -> int:
        return len(self.variant_directories)

    @property
    def rejected_count(self) -> int:
        index = load_index(self.directory)
        return len(index.rejected) if index else 0

    @cached_property
    def trial_count(self) -> TrialCount:
        return self.trial_counter.count_trials([self.directory, *self.variant_directories], self.options)

    @property
    def trials(self) -> int:
        return self.trial_count.counted

    @property
    def solve_rate(self) -> float | None:
        return self.trial_count.solve_rate
