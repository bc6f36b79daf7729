"""Bringing what a new draft has learned into a task that its author has edited."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from pytest_rea.captures.capture import Attempt
from pytest_rea.captures.discovery import TASK_FILE, get_family_directory, is_variant
from pytest_rea.decisions.questions import Answer
from pytest_rea.drafting.inferred_bases import exempt_own_subjects, infer_base, is_safeguard, list_new_exemptions
from pytest_rea.drafting.summary import DraftSummary, some
from pytest_rea.drafting.task import Draft, draft_turns, draft_with_account
from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading.checks.layout_checks import VISIBLE_HOME
from pytest_rea.grading.evaluate import files_read
from pytest_rea.grading.host_names import Host
from pytest_rea.migrations.checks import Evidence
from pytest_rea.migrations.tasks import migrate_checks
from pytest_rea.readings.state import FileViews
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.merging import CheckFields, merge_checks, reads_the_same, same
from pytest_rea.tasks.rewriting import with_checks
from pytest_rea.tasks.task import load_task, parse_task
from pytest_rea.writing import write_all, write_whole


class Update(NamedTuple):
    checks: list[CheckFields]
    # Today's draft, which is the base of the next update.
    drafted: Draft
    # Whether the base was worked out, for want of a kept one.
    is_base_inferred: bool
    notes: list[str]
    conflicts: list[str]
    # The attempts that only the updated task grades as labelled, and why it still misgrades others.
    mended: list[str]
    misgraded: list[str]


def base_file(task_file: Path) -> Path:
    """Where `rea draft` keeps what it wrote, so that an author's edits can be told from it."""
    return task_file.with_name(f".{task_file.stem}.drafted.json")


def write_draft(drafted: Draft, capture: Path, output: Path, is_portable: bool) -> None:
    """Write the task to `output`. The capture's own task also gets its base for updates, and its decisions."""
    write_whole(output, drafted.as_json())
    if not is_portable and output.resolve() == (capture / TASK_FILE).resolve():
        write_all({base_file(output): drafted.as_json().encode()} | drafted.render_decisions_file(capture))
    elif base_file(output).is_file():
        # It belongs to the task that was overwritten.
        base_file(output).unlink()


class TaskFileWriter:
    """Rewrites the task file of `case`, unless another program changes it after this object is created."""

    def __init__(self, case: Case) -> None:
        if case.task.file is None:
            raise ReaError(f"the task {case.task.name} has no file to update; open the case with a task file")
        self.case = case
        self.file = case.task.file
        self.data = self.file.read_bytes()
        self.encoding = json.detect_encoding(self.data)
        self.text = self.data.decode(self.encoding)

    def render_task(self, update: Update) -> str:
        # A task that only needs migrating is left to `rea migrate`, which keeps its trials attached.
        if same(self.case.task.checks, update.checks):
            return self.text
        return with_checks(self.text, self.case.stored_task.checks, update.checks)

    def write_update(self, update: Update) -> None:
        if is_variant(self.file.parent):
            family = get_family_directory(self.file.parent)
            raise Refused(
                f"{self.file} is generated, so the next rea generate would discard this change. "
                f"Make it in the family, as with rea decide {family}, and then run: rea generate {family}"
            )
        if self.file.read_bytes() != self.data:
            raise ReaError(f"{self.file} changed during the update, so nothing was written; run this again")
        # The task comes first. With only the new base, the next update would take these changes for deletions.
        contents = {self.file: self.render_task(update).encode(self.encoding)}
        contents[base_file(self.file)] = update.drafted.as_json().encode()
        write_all(contents | update.drafted.render_decisions_file(self.case.capture.directory))


class Updater:
    def __init__(self, case: Case, answers: Mapping[str, Answer] | None = None) -> None:
        """`answers` replace those that the capture stores."""
        self.case = case
        self.task = case.task
        attempts = case.capture.list_attempts(self.task.name)
        self.homes = {attempt: FileViews(case.capture.open_attempt(attempt), case.limits) for attempt in attempts}
        self.drafted, summaries = draft_turns(case, self.task, answers)
        self.summary: DraftSummary | None = summaries[0]
        self.drafted_checks = {check["id"]: check for check in self.drafted.task["checks"]}
        self.drafted_ids: dict[str, str] = {}
        self.notes: list[str] = []

    def with_checks(self, checks: list[CheckFields]) -> Case:
        """It shares the views that have been read."""
        trial = Case(self.case.capture, self.case.settings, self.task.replace_checks(checks))
        trial.seed, trial.resaved, trial.end = self.case.seed, self.case.resaved, self.case.end
        return trial

    def failing(self, checks: list[CheckFields], attempt: Attempt) -> list[str]:
        grade = self.with_checks(checks).grade_state(self.homes[attempt], Host(str(attempt.home.resolve())))
        return [check_id for check_id, verdict in grade.verdicts.items() if not verdict.passed]

    def misgraded(self, checks: list[CheckFields]) -> list[Attempt]:
        return [attempt for attempt in self.homes if bool(self.failing(checks, attempt)) == attempt.is_right]

    def load_base(self, file: Path) -> list[CheckFields]:
        """Return the checks of the kept draft `file`, migrated as the task's own were."""
        evidence = Evidence(self.case.baseline(), self.case.list_right_attempts)
        return migrate_checks(load_task(file).checks, evidence).checks

    def list_inferred_bases(self, misgraded: Sequence[Attempt]) -> list[list[CheckFields]]:
        """Return the bases to try in turn. The first, unlike the last, lets new options of a check arrive.

        They ignore the `misgraded` attempts, so that what today's draft learns from those arrives too.
        """
        drafted, summary = self.drafted, self.summary
        if misgraded and self.task.turn_count == 1:
            prompt = self.task.join_prompts()
            drafted, summary = draft_with_account(self.case, self.task.name, prompt, False, misgraded)
        assert summary
        checks = drafted.task["checks"]
        bases = [infer_base(checks, self.task.checks, None)]
        # A task with the guard on the home had today's options to choose from, so its author removed those it lacks.
        if all(check.get("folder") != VISIBLE_HOME for check in self.task.checks):
            bases.insert(0, infer_base(checks, self.task.checks, list_new_exemptions(summary)))
        return bases

    def adapt_safeguards(self, checks: list[CheckFields], misgraded: Sequence[Attempt]) -> list[CheckFields]:
        """Return `checks`, with each new safeguard fitted to the author's checks, or left out if it is too strict."""
        own_ids = {check["id"] for check in self.task.checks}
        own_checks = [check for check in checks if check["id"] in own_ids]
        passing = [attempt for attempt in self.homes if attempt.is_right and attempt not in misgraded]
        adapted_checks = []
        for check in checks:
            if check["id"] in own_ids or not is_safeguard(check):
                adapted_checks.append(check)
                continue
            safeguard = exempt_own_subjects(check, own_checks)
            if failed := [attempt.display_name for attempt in passing if self.failing([safeguard], attempt)]:
                self.notes.append(f"the draft's {check['id']} is left out, since it fails {some(failed)}")
            else:
                adapted_checks.append(safeguard)
        return adapted_checks

    def describe_own_exemptions(self, checks: list[CheckFields]) -> Iterator[str]:
        """Yield a note for each of `checks` that ignores more than the draft's check of the same id."""
        for check in checks:
            drafted = self.drafted_checks.get(check["id"])
            if drafted and reads_the_same(check, drafted) and "file" in check:
                patterns = [each for each in check.get("ignore", ()) if each not in drafted.get("ignore", ())]
                if patterns:
                    yield (
                        f"{check['id']} still ignores {some(patterns)}, which today's draft does not; "
                        f"if that was not your choice, give --take-draft {check['id']}"
                    )

    def counterpart(self, check_id: str) -> CheckFields | None:
        return self.drafted_checks.get(self.drafted_ids.get(check_id, check_id))

    def lacking(self, checks: list[CheckFields]) -> Iterator[CheckFields]:
        """The draft's checks of which the task has no version, each under an id that is free."""
        taken = {check["id"] for check in checks}
        for name, drafted in self.drafted_checks.items():
            versions = [check for check in checks if self.counterpart(check["id"]) is drafted]
            is_copied = any(same(check | {"id": name}, drafted) for check in checks)
            if not is_copied and not any(reads_the_same(check, drafted) for check in versions):
                numbered = (f"{name}-{number}" for number in count(2))
                free = name if name not in taken else next(each for each in numbered if each not in taken)
                yield drafted | {"id": free}

    def taken_from_draft(self, checks: list[CheckFields], check_id: str) -> list[CheckFields]:
        own, drafted = next((check for check in checks if check["id"] == check_id), None), self.counterpart(check_id)
        if own is None:
            return [*checks, drafted] if drafted else checks
        if drafted and reads_the_same(own, drafted):
            return [drafted | {"id": check_id} if check is own else check for check in checks]
        # The draft's checks of a file rest on each other: its guard exempts what the others require.
        others = [check for check in checks if check is not own]
        files = files_read(own)
        return others + [check for check in self.lacking(others) if set(files_read(check, files)) & set(files)]

    def with_catchers(self, checks: list[CheckFields]) -> list[CheckFields]:
        """Adds a drafted check for each wrong attempt that passes, if that fails no right attempt which passes."""
        misgraded = self.misgraded(checks)
        passing = [attempt for attempt in self.homes if attempt.is_right and attempt not in misgraded]
        for attempt in (attempt for attempt in misgraded if not attempt.is_right):
            for check in () if self.failing(checks, attempt) else self.lacking(checks):
                if self.failing([check], attempt) and not any(self.failing([check], right) for right in passing):
                    checks = [*checks, check]
                    self.notes.append(f"{check['id']} is added from the draft, to fail {attempt.display_name}")
                    break
        return checks

    def why_misgraded(self, checks: list[CheckFields], attempt: Attempt) -> str:
        caught_by = self.failing(list(self.drafted_checks.values()), attempt)
        if attempt.is_right:
            fault = f"{attempt.display_name} fails {', '.join(at_fault := self.failing(checks, attempt))}"
        else:
            fault = f"{attempt.display_name} passes"
            own_ids = {drafted: own for own, drafted in self.drafted_ids.items()}
            at_fault = [own_ids.get(check_id, check_id) for check_id in caught_by[:1]]
        if bool(caught_by) == attempt.is_right:
            return f"{fault}, and the draft misgrades it too; check its label, or see what `rea audit` suggests"
        return f"{fault}; edit the task, or give {' '.join(f'--take-draft {check_id}' for check_id in at_fault)}"

    def prove(self, checks: list[CheckFields], misgraded_before: Sequence[Attempt]) -> list[Attempt]:
        """Returns the attempts that are still misgraded."""
        heading = "the updated task is not written, since"
        task, problems = parse_task(self.task.replace_checks(checks).to_fields())
        try:
            task.refuse(problems)
            faults = self.with_checks(checks).validate().problems
        except Refused as refusal:
            faults = [str(refusal)]
        if faults:
            advice = "Mend such a check, or give --take-draft with its id"
            raise Refused("\n".join([f"{heading} it would not validate:", *faults, advice]))
        misgraded = self.misgraded(checks)
        if spoiled := [self.why_misgraded(checks, attempt) for attempt in misgraded if attempt not in misgraded_before]:
            raise Refused("\n".join([f"{heading} it would misgrade what the task now grades as labelled:", *spoiled]))
        return misgraded

    def update(self, kept_base: Path, take: Sequence[str]) -> Update:
        known = [*(check["id"] for check in self.task.checks), *self.drafted_checks]
        if unknown := [check_id for check_id in take if check_id not in known]:
            raise ReaError(f"--take-draft {unknown[0]}: neither the task nor the draft has a check with this id")
        misgraded = self.misgraded(self.task.checks)
        if kept_base.exists():
            return self.merge(self.load_base(kept_base), take, misgraded, is_base_inferred=False)
        *preferred_bases, last_base = self.list_inferred_bases(misgraded)
        for base in preferred_bases:
            with suppress(Refused):
                return self.merge(base, take, misgraded, is_base_inferred=True)
        return self.merge(last_base, take, misgraded, is_base_inferred=True)

    def merge(
        self, base: list[CheckFields], take: Sequence[str], misgraded: Sequence[Attempt], is_base_inferred: bool
    ) -> Update:
        """Return the task with the draft's changes since `base`. `misgraded` are the attempts that it now misgrades.

        Raises:
            Refused: The result would not validate, or would misgrade another attempt.
        """
        self.notes = []
        checks, conflicts, self.drafted_ids = merge_checks(base, self.task.checks, list(self.drafted_checks.values()))
        checks = self.adapt_safeguards(checks, misgraded)
        for check_id in take:
            checks = self.taken_from_draft(checks, check_id)
        checks = self.with_catchers(checks)
        still_misgraded = self.prove(checks, misgraded)
        if is_base_inferred:
            self.notes += self.describe_own_exemptions(checks)
            if lacking_ids := [check["id"] for check in self.lacking(checks) if check["id"] in self.drafted_checks]:
                self.notes.append(
                    f"today's draft also has {', '.join(lacking_ids)}, which may be stricter than you intend; "
                    "give --take-draft ID to add one, or see what `rea audit` says that the task lets through"
                )
        settled = {*take, *({check["id"] for check in checks} - {check["id"] for check in self.task.checks})}
        return Update(
            checks,
            self.drafted,
            is_base_inferred,
            self.notes,
            [f"{check_id}: {conflict}" for check_id, conflict in conflicts if check_id not in settled],
            [attempt.display_name for attempt in misgraded if attempt not in still_misgraded],
            [self.why_misgraded(checks, attempt) for attempt in still_misgraded],
        )
