"""Finds the values in a seed that an agent could offer in place of the right answer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from posixpath import basename
from typing import Any

from pytest_rea.decisions.discovery.responses import list_answer_values
from pytest_rea.grading.answer_tokens import contains_phrase, tokenize_answer
from pytest_rea.grading.checks.layout_checks import is_hidden_path
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.verdicts import Failure
from pytest_rea.tasks.case import Case

MAX_FILES = 50
MAX_TEXTS_PER_FILE = 50_000
MAX_CANDIDATE_TOKENS = 8
FIELD_SEPARATOR_PATTERN = re.compile(r"\s*(?:[,;:](?!\d)|(?<!\d)[,;:]|[\t|()]|\s[-–—]\s|\s\s)\s*")
SENTENCE_START_PATTERN = re.compile(r"(?:^|[.!?]\s)\W*\w+")

# The path to a value, without the index that varies along its column.
type ColumnKey = tuple[str | int, ...]


def get_column_key(path: ColumnKey) -> ColumnKey:
    """Return `path` without its row index, or without its last index if it is not in a table."""
    positions = [position for position, key in enumerate(path) if isinstance(key, int)]
    row_positions = [position for position in positions if path[position - 1] == "rows"]
    if not positions:
        return path
    position = (row_positions or positions)[-1]
    return path[:position] + path[position + 1 :]


def iterate_texts(value: Any, path: ColumnKey = ()) -> Iterator[tuple[ColumnKey, str]]:
    """Yield each text and number in the view `value`, with the key of its column."""
    if isinstance(value, str | int | float):
        yield get_column_key(path), str(value)
    elif isinstance(value, Mapping):
        for name, member in value.items():
            yield from iterate_texts(member, (*path, str(name)))
    elif isinstance(value, Sequence):
        for index, member in enumerate(value):
            yield from iterate_texts(member, (*path, index))


def read_texts(case: Case, file: str) -> list[tuple[ColumnKey, str]]:
    """Return the start of `iterate_texts` for the seed's `file`, or nothing if it is unreadable."""
    with suppress(Failure, RecursionError):
        if document := open_document(case.seed, file, case.seed[file]["best_reading"]):
            return list(islice(iterate_texts(document.view), MAX_TEXTS_PER_FILE))
    return []


def group_columns(texts: Sequence[tuple[ColumnKey, str]]) -> list[list[str]]:
    """Return the columns of `texts`. A text with separators also gives one column for each of its fields."""
    columns: defaultdict[ColumnKey, list[str]] = defaultdict(list)
    for key, text in texts:
        fields = FIELD_SEPARATOR_PATTERN.split(text.strip())
        for index, field in enumerate(fields):
            columns[*key, f"{index}/{len(fields)}"].append(field)
    return [column for column in columns.values() if len(column) > 1]


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def find_column_candidates(columns: Sequence[list[str]], value: str) -> list[str]:
    """Return the members of each column that has `value`, or the headers if `value` is one."""
    has_headers = any(not has_digit(column[0]) and all(map(has_digit, column[1:])) for column in columns)
    groups = [column[has_headers:] for column in columns]
    if has_headers:
        groups.append([column[0] for column in columns if all(map(has_digit, column[1:]))])
    expected = tokenize_answer(value)
    return [member for group in groups if expected in map(tokenize_answer, group) for member in group]


def find_name_candidates(texts: Sequence[str], value: str) -> list[str]:
    """Return the capitalized names in `texts` that have as many words as `value`, if that occurs there too."""
    if not value[:1].isupper() or not any(contains_phrase(text, value) for text in texts):
        return []
    word_count = len(value.split())
    # A single word may be capitalized only because it starts a sentence.
    searched_texts = texts if word_count > 1 else [SENTENCE_START_PATTERN.sub(" ", text) for text in texts]
    names = (name for text in searched_texts for name in list_answer_values(text))
    return [name for name in names if len(name.split()) == word_count and name[0].isupper()]


def list_candidates(case: Case, values: Sequence[str]) -> list[str]:
    """Return the texts of the seed that are of the same kind as one of `values`. Numbers are left to the check."""
    text_values = [value for value in values if any(map(str.isalpha, value))]
    if not text_values:
        return []
    paths = [path for path in case.seed if not is_hidden_path(path) or case.capture.roles.get(path) == "document"]
    paths = [path for path in paths if path not in case.withheld_files]
    paths.sort(key=lambda path: case.capture.roles.get(path) != "document")
    file_names = list(map(basename, paths))
    candidates = file_names.copy() if any(value in file_names for value in text_values) else []
    for path in paths[:MAX_FILES]:
        texts = read_texts(case, path)
        columns = group_columns(texts)
        for value in text_values:
            column_candidates = find_column_candidates(columns, value)
            candidates += column_candidates or find_name_candidates([text for _, text in texts], value)
    return [
        candidate
        for candidate in dict.fromkeys(candidates)
        if any(map(str.isalpha, candidate)) and len(tokenize_answer(candidate)) <= MAX_CANDIDATE_TOKENS
    ]
