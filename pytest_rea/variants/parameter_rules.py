"""The rules by which a family's parameters are refused before any row is replayed."""

import re
from collections import Counter
from collections.abc import Collection, Iterator

from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.errors import Refused
from pytest_rea.variants.ambiguities import (
    MIN_DISTINCTIVE_LENGTH,
    find_ambiguities,
    find_overlaps,
    is_derived_from,
    list_typed_texts,
)
from pytest_rea.variants.expectation.views import list_leaves, read_content
from pytest_rea.variants.family import Family, count_values
from pytest_rea.variants.rows import SEED_PREFIX
from pytest_rea.variants.substitution.file_contents import substitute_file
from pytest_rea.variants.substitution.sessions import substitute_solution
from pytest_rea.variants.substitution.tokens import (
    NUMBER,
    WORD_CHARACTER,
    Substitution,
    contains_token,
    format_placeholder,
    parse_number,
)
from pytest_rea.variants.template_files import TEMPLATE_DIRECTORY

FIRST_ROW_ADVICE = "The first row after the header must have the recording's own values"


def find_unbound_parameters(family: Family, name: str, has_other_data: bool) -> Iterator[str]:
    """Yield a problem if `name` changes the request but not the result, or the result but not the request."""
    value = family.recorded_values[name]
    in_prompt, in_solution = family.list_occurrences(name, "prompt"), family.list_occurrences(name, "solution")
    in_seed = bool(family.list_occurrences(name, "seed", "name") or count_values(family.seed_leaf_counts, [value]))
    responses = [edit.response for edit in family.edits if edit.response]
    is_written = family.is_written(name)
    # A column may state a result that follows from the other columns, such as an answer, a total or a surname.
    is_answer = any(contains_token(response.answer, value) for response in responses)
    other_values = [each for each in family.recorded_values.values() if each != value]
    is_derived = is_answer or any(is_derived_from(value, each) for each in other_values)
    may_be_computed = is_derived or has_other_data or not in_solution or re.search("[0-9]", value)
    is_misspelled = any(contains_token(edit.prompt.casefold(), value.casefold()) for edit in family.edits)
    subject = f"{name} is {value!r}, which"
    if not (in_prompt or in_solution or in_seed or is_written):
        yield (
            f"{subject} occurs nowhere in the prompt, the solution, the seed or the edit as a whole word. "
            + FIRST_ROW_ADVICE
        )
    elif in_prompt and not (in_seed or value in family.result_counts or responses):
        yield f"{subject} is in the prompt but not in the seed or the edit, so no check follows it"
    elif is_written and in_prompt and not (in_solution or in_seed):
        yield f"{subject} the edit writes, but {FILE_NAME} does not type it in consecutive steps"
    elif is_written and not in_prompt and ((is_misspelled and not is_derived) or not (in_seed or may_be_computed)):
        yield f"{subject} the edit writes, but the prompt does not have it in this spelling"


def has_match(path: str, data: bytes, values: Collection[str]) -> bool:
    search = Substitution({value: value for value in values}, records_matches=True)
    substitute_file(path, data, search)
    return bool(search.matches)


def find_unreachable_values(family: Family, replaced_paths: Collection[str]) -> Iterator[str]:
    """Yield a problem for each text that a seed file shows where it cannot be substituted, as in a sheet's name."""
    names = {value: name for name, value in family.recorded_values.items() if name not in family.explicit_names}
    texts = [value for value in names if not NUMBER.fullmatch(value) and not re.fullmatch("[0-9-]+", value)]
    eraser = Substitution(dict.fromkeys(texts, "_"))
    for path, data in family.seed_files.items():
        if family.seed_files.get(f"{path}-wal") and has_match(path, data, names):
            yield f"{path} has a value of the parameters, and a write-ahead log; close the database, and record again"
        elif texts and family.is_searched(path) and path not in replaced_paths:
            content = read_content(path, substitute_file(path, data, eraser))
            for value in count_values(Counter(list_leaves(content)), texts):
                if len(value) >= MIN_DISTINCTIVE_LENGTH:
                    yield (
                        f"{names[value]} is {value!r}, which {path} shows where it cannot be substituted, such as a "
                        f"sheet's name. Give each row its own file, in a column {SEED_PREFIX}{path}"
                    )


def find_computed_constants(family: Family, replaced_paths: Collection[str]) -> Iterator[str]:
    """Yield a problem for each result that the solution states, which may depend on data that rows change."""
    values = family.recorded_values
    prompts = "\n".join(edit.prompt for edit in family.edits)
    inputs = [name for name in values if family.list_occurrences(name, "prompt", "seed")]
    for response in (edit.response for edit in family.edits if edit.response and edit.response.status == "done"):
        if (inputs or replaced_paths) and not any(contains_token(response.answer, each) for each in values.values()):
            yield f"the answer {response.answer!r} may differ between rows; add a column that gives each row's"
    has_number_inputs = any(parse_number(values[name]) is not None for name in inputs)
    if not (has_number_inputs or replaced_paths):
        return
    tokens = re.findall(
        rf"[0-9]+(?:\.[0-9]+)?(?!{WORD_CHARACTER})|{WORD_CHARACTER}+",
        family.eraser.substitute_text(list_typed_texts(family)),
    )
    numbers_in_prompt = set(map(parse_number, re.findall(r"[0-9]+(?:\.[0-9]+)?", prompts)))
    tokens = [each for each in tokens if not contains_token(prompts.casefold(), each.casefold())]
    old_data = Counter(
        leaf for path in replaced_paths for leaf in list_leaves(read_content(path, family.seed_files[path]))
    )
    copied_tokens = count_values(old_data, tokens)
    leaves = family.count_changed_leaves(("format", "look", "relative"))
    for token, count in count_values(leaves, tokens).items():
        number = parse_number(token)
        if count > 0 and (token in copied_tokens if number is None else number not in numbers_in_prompt):
            yield (
                f"{FILE_NAME} types {token!r}, which is not in the prompt, so it may be taken or computed from data "
                "that rows change; add a column that gives each row's value, or enter a formula"
            )


def find_stale_templates(family: Family) -> Iterator[str]:
    """Yield a problem for each template that does not give the recording back with the recorded values."""
    templates = family.templates
    restore = Substitution({format_placeholder(name): value for name, value in family.recorded_values.items()})
    stale_names = []
    if list(map(restore.substitute_text, templates.prompts)) != [family.task.prompt, *family.task.follow_up_prompts]:
        stale_names.append("prompt.txt or a follow-up")
    if substitute_solution(templates.solution, restore) != family.recorded_solution:
        stale_names.append(FILE_NAME)
    for path, data in templates.seed_files.items():
        recorded = family.seed_files.get(path)
        leaves = list(list_leaves(read_content(path, substitute_file(path, data, restore)), ("text", "label")))
        texts = list(list_leaves(read_content(path, recorded or b""), ("text", "label")))
        if recorded is None or leaves != texts:
            stale_names.append(SEED_PREFIX + path)
    for name in stale_names:
        yield f"{TEMPLATE_DIRECTORY}/{name}, with the first row's values, differs from the recording's; copy it again"


def validate_parameters(family: Family, replaced_paths: Collection[str]) -> None:
    """Raise `Refused` with every problem of the parameters of `family`. Rows replace the seed's `replaced_paths`."""
    problems = [
        f"the column {SEED_PREFIX}{path} names no file of the seed"
        for path in replaced_paths
        if path not in family.seed_files
    ]
    if not problems:
        problems = [*find_stale_templates(family), *find_overlaps(family)]
    if not problems:
        for name in family.recorded_values:
            problems += [*find_ambiguities(family, name), *find_unbound_parameters(family, name, bool(replaced_paths))]
        problems += [*find_unreachable_values(family, replaced_paths), *find_computed_constants(family, replaced_paths)]
    if problems:
        raise Refused("\n".join(f"{family.directory}: {problem}" for problem in problems))
