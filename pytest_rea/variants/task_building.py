"""A variant's task: the family's with the row's values, and drafted again only where that does not fit."""

from collections.abc import Hashable, Sequence
from contextlib import suppress

from pytest_rea.drafting.family_answers import draft_with_family_answers, number_keys
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.query.pointers import cell_or_value, resolve
from pytest_rea.grading.reading_keys import get_reading_key
from pytest_rea.grading.verdicts import Failure
from pytest_rea.tasks.case import Case
from pytest_rea.tasks.merging import CheckFields, merge_checks
from pytest_rea.tasks.task import is_guard, parse_task
from pytest_rea.tasks.validation import Validation
from pytest_rea.variants.candidate import Candidate
from pytest_rea.variants.errors import ALREADY_SOLVED, RowRejected
from pytest_rea.variants.family import list_turn_cases


def index_checks(checks: Sequence[CheckFields]) -> dict[Hashable, CheckFields]:
    fields = ("kind", "file", "folder", "reading", "turn")
    keys = number_keys((is_guard(check), *map(check.get, fields)) for check in checks)
    return dict(zip(keys, checks, strict=True))


def merge_with_draft(candidate: Candidate, case: Case) -> list[CheckFields]:
    """Return the checks of `case`, with whatever its own draft has differently from the family's."""
    with candidate.family.lock:
        family_draft = candidate.family.draft
    base = list(map(candidate.check_substitution.substitute_check, family_draft.task["checks"]))
    base_ids = {key: check["id"] for key, check in index_checks(base).items()}
    drafted = []
    for key, check in index_checks(draft_with_family_answers(case, family_draft).task["checks"]).items():
        own_id = f"{check['id']}-new" if check["id"] in base_ids.values() else check["id"]
        drafted.append(check | {"id": base_ids.get(key, own_id)})
    return merge_checks(base, case.task.checks, drafted).checks


def update_result(check: CheckFields, case: Case) -> CheckFields:
    """Return `check` with the variant's value, if it states the result of a formula, which the replay was held to."""
    if check["kind"] != "value_equals" or "let" in check:
        return check
    with suppress(Failure):
        turn_case = next(each for each in list_turn_cases(case) if check in each.task.checks)
        document = open_document(turn_case.end, check["file"], get_reading_key(check))
        if document and document.traits.has_cells:
            pointer = cell_or_value(check["pointer"])
            result = resolve(document, pointer)
            formula = resolve(document, pointer.removesuffix("/value") + "/formula")
            if pointer.endswith("/value") and not result.stopped and not formula.stopped:
                return check | {"value": result.value}
    return check


def replace_checks(case: Case, checks: list[CheckFields]) -> Case:
    """Return `case` with `checks`. Raises `Refused` if they do not fit the schema."""
    task, problems = parse_task(case.task.replace_checks(checks).to_fields())
    task.refuse(problems)
    new_case = Case(case.capture, case.settings, task)
    new_case.seed, new_case.resaved, new_case.end = case.seed, case.resaved, case.end
    return new_case


def find_solved_check(case: Case, validation: Validation, candidate: Candidate) -> str | None:
    """Return the id of a check that the row's seed and end both pass, and that the recording's seed fails."""
    for check in case.task.checks:
        # A check that quotes the recording's data says nothing about other data.
        is_applicable = check["kind"] == "sorted" or not candidate.replaced_files
        is_solved = check["id"] in validation.passing_on_seed and validation.end.verdicts[check["id"]].passed
        if is_applicable and is_solved and check["id"] in candidate.family.failing_on_seed:
            return str(check["id"])
    return None


def build_task(candidate: Candidate, case: Case) -> Case:
    """Return `case`, whose end was verified, with a valid task. Raises `Refused` if there is none."""
    case = replace_checks(case, [update_result(check, case) for check in case.task.checks])
    validation = case.validate()
    solved_id = find_solved_check(case, validation, candidate)
    # A check may quote other values of the recorded item. The row's own draft has those of the selected one.
    if solved_id and not candidate.selects_other_item:
        raise RowRejected(f"{ALREADY_SOLVED}: it passes the check {solved_id}")
    # Checks that were drafted from other data may be valid and still miss a part of this row's edit.
    if validation.passed and not (solved_id or candidate.replaced_files):
        return case
    case = replace_checks(case, merge_with_draft(candidate, case))
    validation = case.validate()
    if candidate.selects_other_item and (solved_id := find_solved_check(case, validation, candidate)):
        raise RowRejected(
            f"this row's seed passes the check {solved_id}, which the recording's seed fails. Either the row needs no "
            "such edit, or the check quotes a value of the recorded item; then add a column that gives each row's value"
        )
    if not validation.passed:
        raise RowRejected(f"its task is not valid:\n{validation.explain()}")
    return case
