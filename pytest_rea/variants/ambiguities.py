"""The rules by which a family is refused because it is unclear which texts of the recording a parameter stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

from pytest_rea.desktop.solution import FILE_NAME
from pytest_rea.grading.messages.previews import preview
from pytest_rea.variants.family import Family, Occurrence, count_values
from pytest_rea.variants.rows import SEED_PREFIX
from pytest_rea.variants.substitution.tokens import (
    WORD_CHARACTER,
    build_token_pattern,
    contains_token,
    format_placeholder,
    parse_number,
)
from pytest_rea.variants.template_files import TEMPLATE_DIRECTORY

# A number or a shorter text may occur only once in each of the prompt, the solution and the seed.
MIN_DISTINCTIVE_LENGTH = 3
MAX_OCCURRENCE_COUNT = 20
MAX_OCCURRENCES_SHOWN = 8


def format_occurrences(occurrences: Sequence[Occurrence]) -> str:
    lines = [f"\n  {each.description}" for each in occurrences[:MAX_OCCURRENCES_SHOWN]]
    return "".join(lines) + ("\n  ..." if len(occurrences) > len(lines) else "")


def advise_placeholder(name: str) -> str:
    return (
        f"\nMark the intended ones: copy the prompt to {TEMPLATE_DIRECTORY}/prompt.txt, and {FILE_NAME} or a file of "
        f"{SEED_PREFIX} into {TEMPLATE_DIRECTORY}/, and write {format_placeholder(name)} there"
    )


def list_typed_texts(family: Family) -> str:
    steps = family.recorded_solution
    return "".join(step.arguments.get("text", "" if step.action == "wait" else "\n") for step in steps)


def is_distinctive(value: str) -> bool:
    return len(value) >= MIN_DISTINCTIVE_LENGTH and parse_number(value) is None


def list_words(text: str) -> list[str]:
    return re.findall(f"{WORD_CHARACTER}+", text)


def is_derived_from(text: str, value: str) -> bool:
    """Return whether `text` contains a word of `value` in any case, as a surname or a login does."""
    words = set(list_words(value.casefold()))
    has_long_word = any(len(word) >= MIN_DISTINCTIVE_LENGTH and word in text.casefold() for word in words)
    return has_long_word or not words.isdisjoint(list_words(text.casefold()))


def find_frequent_values(family: Family, name: str) -> Iterator[str]:
    value = family.recorded_values[name]
    for part in ("prompt", "solution", "seed"):
        occurrences = family.list_occurrences(name, part)
        if family.is_marked(name, part) or (part == "seed" and name in family.explicit_names):
            continue
        # No replay verifies the prompt, whose own wording may have an ordinary word, as in "Add list to my list".
        is_ordinary_word = part == "prompt" and value.isalpha() and value.islower()
        is_repeated = is_ordinary_word and any(list_words(each).count(value) > 1 for each in family.templates.prompts)
        must_be_unique = not is_distinctive(value) or is_repeated
        if len(occurrences) > (1 if must_be_unique else MAX_OCCURRENCE_COUNT):
            details = format_occurrences(occurrences) + advise_placeholder(name)
            yield f"{name} is {value!r}, which occurs {len(occurrences)} times in the {part}:{details}"


def find_coincidences(family: Family, name: str) -> Iterator[str]:
    """Yield a problem if the solution writes the value that the prompt gives, and another text of the seed has it."""
    value = family.recorded_values[name]
    in_prompt, in_solution, in_seed = (family.list_occurrences(name, part) for part in ("prompt", "solution", "seed"))
    if name in family.explicit_names or not family.is_written(name):
        return
    if not (in_prompt and in_solution and in_seed) or any(edit.response for edit in family.edits):
        return
    # A whole cell or line with a distinctive value is the same item, such as a category, and is renamed with it.
    is_in_longer_text = count_values(family.seed_leaf_counts, [value]).get(value, 0) > family.seed_leaf_counts[value]
    if is_in_longer_text or not is_distinctive(value):
        details = format_occurrences(in_seed) + advise_placeholder(name)
        yield f"{name} is {value!r}, which the edit writes, and which the seed has too, perhaps by chance:{details}"


def find_unmarked_typing(family: Family, name: str) -> Iterator[str]:
    """Yield a problem if a prompt's template keeps the recorded value, so that the solution may have to keep it."""
    value = family.recorded_values[name]
    is_kept = any(each.text == value for each in family.list_occurrences(name, "prompt"))
    in_solution = family.list_occurrences(name, "solution")
    if is_kept and family.is_marked(name, "prompt") and in_solution and not family.is_marked(name, "solution"):
        yield (
            f"{name} is {value!r}, which the prompt's template has beside {format_placeholder(name)}, so it is unclear "
            f"which one the solution types:{format_occurrences(in_solution)}\nCopy {FILE_NAME} into "
            f"{TEMPLATE_DIRECTORY}/, and write {format_placeholder(name)} there"
        )


def find_unsubstituted_forms(family: Family, name: str) -> Iterator[str]:
    """Yield a problem for each text that follows from the value of `name`, and that substitution would leave."""
    value = family.recorded_values[name]
    if not is_distinctive(value):
        return
    erase_values = family.eraser.substitute_text
    subject = f"{name} is {value!r}, and"
    match = re.search(build_token_pattern(value), family.prompt_wording, re.IGNORECASE)
    if match and family.list_occurrences(name, "prompt") and not family.is_marked(name, "prompt"):
        yield f"{subject} the prompt also has {match[0]!r}, which would not be replaced.{advise_placeholder(name)}"
    is_renamed = name not in family.explicit_names and bool(family.list_occurrences(name, "seed"))
    word_counts: Counter[str] = Counter()
    for leaf, count in family.changed_leaf_counts.items():
        if count and isinstance(leaf, str):
            text = erase_values(leaf)
            if is_renamed and count < 0 and text == leaf and value.casefold() in leaf.casefold():
                yield f"{subject} the edit changes {preview(leaf, 60)}, with another spelling; add a column with that"
                return
            for word in list_words(text):
                word_counts[word] += count
    prompt_words = {word.casefold() for word in list_words(family.prompt_wording)}
    for word in dict.fromkeys(list_words(erase_values(list_typed_texts(family)))):
        if word_counts[word] > 0 and word.casefold() not in prompt_words and is_derived_from(word, value):
            yield f"{subject} the edit also writes {word!r}, which may follow from it; add a column with that text"


def find_ambiguities(family: Family, name: str) -> list[str]:
    """Return the problems of the first rule that `name` violates."""
    rules = (find_frequent_values, find_coincidences, find_unmarked_typing, find_unsubstituted_forms)
    return next(filter(None, (list(rule(family, name)) for rule in rules)), [])


def find_overlaps(family: Family) -> Iterator[str]:
    texts = [*family.templates.prompts, list_typed_texts(family)]
    for (name, value), (other_name, other_value) in permutations(family.recorded_values.items(), 2):
        if value == other_value and value in family.result_counts:
            if name < other_name:
                yield f"{name} and {other_name} are both {value!r}, which the edit has; record it with two values"
        elif not family.explicit_names & {name, other_name} and (
            contains_token(other_value, value) or any(have_overlap(text, value, other_value) for text in texts)
        ):
            yield f"{name} is {value!r}, which overlaps {other_name}, {other_value!r}.{advise_placeholder(name)}"


def have_overlap(text: str, value: str, other_value: str) -> bool:
    """Return whether an occurrence of `other_value` in `text` starts in one of `value` and ends after it."""
    spans, other_spans = (list(re.finditer(build_token_pattern(each), text)) for each in (value, other_value))
    return any(one.start() < other.start() < one.end() < other.end() for one in spans for other in other_spans)
