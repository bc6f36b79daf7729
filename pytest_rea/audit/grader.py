"""Which checks read which file, and what they say of a copy."""

from collections import defaultdict
from collections.abc import Iterable
from random import Random

from pytest_rea.audit.permissions import Decisions, Permissions
from pytest_rea.audit.text_sources import TextSources
from pytest_rea.captures.capture import ScrubbedFiles
from pytest_rea.decisions.literals import Literals
from pytest_rea.errors import ReaderError
from pytest_rea.grading.evaluate import evaluate, files_read
from pytest_rea.grading.host_names import Host
from pytest_rea.grading.verdicts import Check, State, Verdict
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.second_run import load_second_run


class MutationGrader:
    def __init__(self, case: Case, seed: int, decisions: Decisions) -> None:
        self.case = case
        self.decisions = decisions
        self.random = Random(seed)
        self.literals = Literals(case.task.join_prompts())
        self.text_sources = TextSources(case, self.literals)
        self.seed_paths, self.end_paths = set(case.seed), set(case.end)
        self.readers: defaultdict[str, list[Check]] = defaultdict(list)
        # These grade only the illegible copies. They would fail any other copy whose mutated value is malformed.
        self.legibility_guards: defaultdict[str, list[Check]] = defaultdict(list)
        for check in case.task.checks:
            checks_by_file = self.legibility_guards if check["kind"] == "legible" else self.readers
            for file in files_read(check, self.seed_paths | self.end_paths):
                checks_by_file[file].append(check)
        self.right_attempts: list[tuple[State, Host]] = []
        self.resaved: State = case.resaved
        for attempt in case.capture.attempts:
            files = case.capture.open_attempt(attempt)
            if (attempt.label, attempt.name) == ("wrong", "resave") and not case.resaved:
                # A capture without resaved/ may keep its re-save under this name.
                self.resaved = FileViews(ScrubbedFiles(files, case.capture.host), case.limits)
            if attempt.is_right:
                self.right_attempts.append((FileViews(files, case.limits), Host(str(attempt.home.resolve()))))
        if (run := load_second_run(case)) and not run.record.differs and not run.is_stale:
            self.right_attempts.append((run.state, case.capture.host))

    def build_permissions(self, file: str) -> Permissions:
        return Permissions(choice for choice in self.decisions.choices if choice.decision.file == file)

    def list_answer_checks(self, file: str) -> list[Check]:
        """Return the checks on `file` that the chosen options call for, and that the task lacks."""
        present = [{**check, "id": ""} for check in self.readers[file]]
        checks = [check for check in self.decisions.checks if check["kind"] != "legible"]
        return [check for check in checks if file in files_read(check, [file]) and {**check, "id": ""} not in present]

    def verdict(self, check: Check, state: State, *hosts: Host) -> Verdict:
        return evaluate(check, state, self.case.baseline(*hosts))

    def fails(self, check: Check, state: State, *hosts: Host) -> bool:
        try:
            return not self.verdict(check, state, *hosts).passed
        except ValueError, IndexError, ReaderError:
            # No file has a view such as a table with a row of another length, so no task passes one.
            # A derived reading of such a view raises `ReaderError`.
            return True

    def failing(self, checks: Iterable[Check], state: State) -> list[Check]:
        return [check for check in checks if self.fails(check, state)]

    def passes_all(self, checks: Iterable[Check], state: State, *hosts: Host) -> bool:
        return not any(self.fails(check, state, *hosts) for check in checks)

    def passes(self, file: str, state: State) -> bool:
        """Return whether `state`, which differs from the end only in `file`, passes the task."""
        return self.passes_all(self.readers[file], state)
