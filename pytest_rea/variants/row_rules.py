"""The rules by which a row is rejected because its prompt would not mean what the recording's does."""

import re
from collections.abc import Collection, Iterable
from typing import Any

from pytest_rea.grading.values import as_decimal, is_number
from pytest_rea.variants.ambiguities import is_distinctive
from pytest_rea.variants.candidate import Candidate
from pytest_rea.variants.errors import RowRejected
from pytest_rea.variants.family import Family, count_values
from pytest_rea.variants.substitution.tokens import (
    build_token_pattern,
    contains_token,
    format_placeholder,
    parse_number,
)
from pytest_rea.variants.template_files import TEMPLATE_DIRECTORY

NUMERAL = re.compile(r"[-+]?[.,]?[0-9][0-9.,' \u00a0\u202f]*%?")


def list_case_variants(leaves: Iterable[Any], value: str) -> list[str]:
    """Return each occurrence of `value` in `leaves` that has another case."""
    pattern = re.compile(build_token_pattern(value), re.IGNORECASE)
    return [text for leaf in leaves if isinstance(leaf, str) for text in pattern.findall(leaf) if text != value]


def explain_collision(family: Family, name: str, value: str, count: int, recorded_count: int) -> str:
    recorded_value = family.recorded_values[name]
    reason = (
        f"{name} {value!r} is in this row's seed {count} times, and {recorded_value!r} in the recording's only "
        f"{recorded_count}, so the task would be ambiguous."
    )
    if name in family.explicit_names:
        return f"{reason} Choose another value"
    return (
        f"{reason} A row renames {recorded_value!r} in the seed, so choose a value that the seed lacks. To select "
        f"an existing item instead, write {format_placeholder(name)} in a copy of the prompt, "
        f"{TEMPLATE_DIRECTORY}/prompt.txt"
    )


def validate_seed(candidate: Candidate) -> None:
    """Raise `RowRejected` if a value is in the row's seed where the recorded one was not in its own, or the reverse."""
    family = candidate.family
    responses = [edit.response for edit in family.edits if edit.response]
    is_infeasible = any(response.status == "infeasible" for response in responses)
    values = [*candidate.values.values(), *family.recorded_values.values()]
    leaf_counts = family.count_seed_leaves(candidate.start_case)
    counts = count_values(leaf_counts, values)
    recorded_counts = count_values(family.seed_leaf_counts, values)
    for name, value in candidate.values.items():
        recorded_value = family.recorded_values[name]
        count, recorded_count = counts.get(value, 0), recorded_counts.get(recorded_value, 0)
        is_requested = bool(family.list_occurrences(name, "prompt"))
        is_answer = any(contains_token(response.answer, recorded_value) for response in responses)
        if is_infeasible and is_requested and count and not recorded_count:
            raise RowRejected(f"the seed has {name} {value!r}, so the request may not be infeasible")
        is_written = family.is_written(name)
        if parse_number(value) is not None or (is_written and is_requested and not is_answer):
            continue
        if recorded_count and not count and (is_requested or is_written):
            raise RowRejected(f"the recording's seed has {name} {recorded_value!r}, and this row's lacks {value!r}")
        # No expected edit shows that an answer has taken in the further items.
        is_count_fixed = recorded_count == 1 or bool(responses and not candidate.replaced_files)
        if is_count_fixed and count > recorded_count > 0 and (is_requested or is_answer):
            raise RowRejected(explain_collision(family, name, value, count, recorded_count))
        if not (is_requested and recorded_count) or value == recorded_value:
            continue
        if contains_token(family.prompt_wording, value) and is_distinctive(value):
            raise RowRejected(f"{name} {value!r} is in the rest of the prompt too, which may then contradict itself")
        spellings = list_case_variants(leaf_counts, value)
        if len(spellings) > len(list_case_variants(family.seed_leaf_counts, recorded_value)) and is_distinctive(value):
            raise RowRejected(
                f"{name} is {value!r}, and the seed also has {spellings[0]!r}, so the task would be ambiguous"
            )


def validate_numbers(candidate: Candidate) -> None:
    """Raise `RowRejected` if a number cell would get a numeral that is text, such as one with a decimal comma."""
    family = candidate.family
    numbers = {as_decimal(leaf) for leaf in (*family.seed_leaf_counts, *family.changed_leaf_counts) if is_number(leaf)}
    for name, value in candidate.values.items():
        recorded_value = family.recorded_values[name]
        if parse_number(recorded_value) in numbers and parse_number(value) is None and NUMERAL.fullmatch(value):
            raise RowRejected(f"{name} is the number {recorded_value} in the recording; write {value!r} as in 1234.5")


def explain_unused_value(family: Family, name: str, value: str) -> str:
    recorded_value = family.recorded_values[name]
    if recorded_value in family.result_counts:
        remedy = (
            f"The recording edits an item that has {recorded_value!r}, so give {name} the value that this row's item "
            f"has in the seed, or write {format_placeholder(name)} in a copy of the seed's file under "
            f"{TEMPLATE_DIRECTORY}/seed/"
        )
    else:
        remedy = (
            f"The recording neither writes {recorded_value!r} nor edits an item that has it, so keep {name} at "
            f"{recorded_value!r} in every row, and record another task for {value!r}"
        )
    return f"the prompt has {name} {value!r}, and nothing tells how that changes the recorded edit. {remedy}"


def validate_targets(candidate: Candidate, used_values: Collection[str]) -> None:
    """Raise `RowRejected` if the prompt names another item of the seed, and the expected edit does not follow it."""
    family = candidate.family
    for name, value in candidate.values.items():
        recorded_value = family.recorded_values[name]
        is_result = family.is_written(name) or any(edit.response for edit in family.edits)
        # Another item need not have the old value that the recorded one has.
        is_old_value = candidate.selects_other_item and family.result_counts.get(recorded_value, 0) < 0
        if is_result or (value == recorded_value and not is_old_value) or recorded_value in used_values:
            continue
        # Such a number may be a threshold, which the seed has only by coincidence.
        is_unedited_number = parse_number(recorded_value) is not None and recorded_value not in family.result_counts
        if family.is_selector(name) or (is_unedited_number and family.list_occurrences(name, "prompt")):
            raise RowRejected(explain_unused_value(family, name, value))
