"""Builds one row: substitutes, replays, verifies and validates. Its request and its result are plain data."""

import json
import threading
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import NamedTuple

from pytest_rea.captures.discovery import RESAVED, TASK_FILE
from pytest_rea.captures.manifest import Manifest
from pytest_rea.desktop.cancellation import cancel_on
from pytest_rea.desktop.processes.programs import DesktopError
from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import Refused
from pytest_rea.grading.verdicts import Failure
from pytest_rea.sandbox.protocol import Sandbox
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.grades import expected_and_found
from pytest_rea.variants.candidate import Candidate, Checkpoint
from pytest_rea.variants.contrasts import contrast_with_recording
from pytest_rea.variants.errors import REPLAY_DIFFERS, RowRejected
from pytest_rea.variants.expectation.expected_edit import ExpectedEdit
from pytest_rea.variants.family import Family, list_turn_cases
from pytest_rea.variants.replaying import replay_candidate
from pytest_rea.variants.row_rules import validate_numbers, validate_seed, validate_targets
from pytest_rea.variants.task_building import build_task

MAX_REPLAY_COUNT = 3
MAX_DIFFERENCES_SHOWN = 4

# The checkpoints after the seed, by name.
type Ends = Mapping[str, Checkpoint]


class BuildRequest(NamedTuple):
    variant_id: str
    values: Mapping[str, str]
    replaced_files: Mapping[str, bytes]
    # What an earlier replay of the same inputs left.
    stored_ends: Ends | None
    sandbox: Sandbox | None
    hidden_paths: Sequence[Path] = ()


class BuiltVariant(NamedTuple):
    """The arguments of `write_variant`."""

    checkpoints: Mapping[str, Mapping[str, bytes]]
    own_files: Mapping[str, str]
    manifest: Manifest


class BuildResult(NamedTuple):
    # None for a rejected row, and for one that a desktop fault left undecided.
    variant: BuiltVariant | None = None
    reason: str | None = None
    ends: Ends | None = None
    replay_count: int = 0
    is_fault: bool = False


def list_differences(candidate: Candidate, case: Case, first_edit: ExpectedEdit) -> Iterator[str]:
    """Yield how the first turn of `case` that differs from its expected edit does so."""
    used_values = set()
    for recorded, turn_case in zip(candidate.family.edits, list_turn_cases(case), strict=True):
        turn = turn_case.capture.turn
        expected = ExpectedEdit(recorded, turn_case, first_edit.row) if turn and turn > 1 else first_edit
        used_values |= expected.used_values
        differences = [*expected.list_differences(turn_case), *list_order_failures(turn_case)]
        if differences:
            yield from (f"turn {turn}: {text}" if turn else text for text in differences)
            return
    validate_targets(candidate, used_values)


def list_order_failures(case: Case) -> list[str]:
    """Return the failures of the `sorted` checks of `case`, to which the expected edit leaves the order."""
    checks = [check | {"turn": 1} for check in case.task.checks if check["kind"] == "sorted"]
    if not checks:
        return []
    sorting_case = Case(case.capture, case.settings, case.task.replace_checks(checks))
    verdicts = sorting_case.grade_state(case.end).verdicts.values()
    return [" ".join(expected_and_found(verdict).split()[1:]) for verdict in verdicts if not verdict.passed]


def explain_differences(differences: Sequence[str]) -> str:
    lines = indent("\n".join(differences[:MAX_DIFFERENCES_SHOWN]), "  ")
    return f"{REPLAY_DIFFERS}:\n{lines}"


class RowBuilder:
    def __init__(self, family: Family, request: BuildRequest) -> None:
        self.family = family
        self.request = request
        self.ends = request.stored_ends
        self.replay_count = 0

    def replay_until_decided(self, candidate: Candidate, first_edit: ExpectedEdit) -> Case:
        """Return the case of a replay that matches. A difference counts once it repeats, since input can get lost.

        Raises:
            RowRejected: The replays differ from the expected edit.
            DesktopError: Too few replays ran to their end.
        """
        earlier_differences: list[list[str]] = []
        while True:
            if self.request.stored_ends is None:
                self.replay_count += 1
                try:
                    self.ends = replay_candidate(candidate, self.request.sandbox, self.request.hidden_paths)
                except DesktopError:
                    if self.replay_count == MAX_REPLAY_COUNT:
                        raise
                    continue
            case = candidate.open_case(self.ends)
            differences = list(list_differences(candidate, case, first_edit))
            if not differences:
                return case
            if self.replay_count in (0, MAX_REPLAY_COUNT) or differences in earlier_differences:
                raise RowRejected(explain_differences(differences))
            earlier_differences.append(differences)

    def build_variant(self) -> BuiltVariant:
        family, request = self.family, self.request
        candidate = Candidate(family, request.variant_id, request.values, request.replaced_files)
        validate_numbers(candidate)
        validate_seed(candidate)
        first_case = list_turn_cases(candidate.start_case)[0]
        first_edit = ExpectedEdit(family.edits[0], first_case, candidate.build_context())
        case = build_task(candidate, self.replay_until_decided(candidate, first_edit))
        contrast_with_recording(candidate, case)
        assert self.ends
        checkpoints = {family.checkpoint_names[0]: candidate.seed, **self.ends}
        files = {name: checkpoint.files for name, checkpoint in checkpoints.items()} | {
            RESAVED: candidate.resaved.files
        }
        task_text = json.dumps(case.task.to_fields(), indent=2, ensure_ascii=False) + "\n"
        own_files = {TASK_FILE: task_text, FILE_NAME: candidate.solution_text}
        return BuiltVariant(files, own_files, candidate.build_manifest(checkpoints))


def build_row(family: Family, request: BuildRequest, stop: threading.Event) -> BuildResult:
    """Return the outcome of `request`. Raises `ReaError` if `stop` is set during a replay."""
    builder = RowBuilder(family, request)
    try:
        with cancel_on(stop):
            variant = builder.build_variant()
        return BuildResult(variant, None, builder.ends, builder.replay_count)
    except (Refused, Failure) as refusal:
        return BuildResult(None, str(refusal), builder.ends, builder.replay_count)
    except DesktopError as error:
        return BuildResult(None, str(error), None, builder.replay_count, is_fault=True)
