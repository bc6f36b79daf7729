"""docs/tasks.md against the schema."""

import re

import pytest

from pytest_rea.grading.colours import FAMILIES
from pytest_rea.grading.texts import LOOSE_WAYS
from pytest_rea.tasks.check_bases import COUNT_FIELDS, BaseCheck
from pytest_rea.tasks.schema import KINDS
from pytest_rea.tasks.task import list_keys
from tests.docs.pages import ROOT

PAGE = (ROOT / "docs/tasks.md").read_text()
SHARED = {*list_keys(BaseCheck), "file", "reading", "reading_options", "let", "loose", "any_file"}


def named_in(text):
    return set(re.findall(r"`(\w+)`", text)) | (set(COUNT_FIELDS) if "COUNT" in text else set())


def rows_of(heading):
    section = PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [line.split("|")[1:] for line in section.splitlines() if line.startswith("| `")]


@pytest.mark.parametrize("kind", KINDS)
def test_a_kind_is_listed_with_its_own_fields(kind):
    (fields,) = (row[1] for row in rows_of("Check kinds") if kind in named_in(row[0]))
    own = set(list_keys(KINDS[kind])) - SHARED
    if "Comparisons" in fields:
        assert own - {"folder"} <= named_in("".join(row[0] for row in rows_of("Comparisons")))
    else:
        assert named_in(fields) - SHARED == own


def test_any_file_is_listed_for_the_kinds_that_take_it():
    (kinds,) = (row[1] for row in rows_of("Check kinds") if row[0].strip() == "`any_file`")
    listed = named_in(kinds.replace("the text kinds", "`text_equals` `text_contains`"))
    assert listed == {kind for kind, model in KINDS.items() if "any_file" in list_keys(model)}


def test_the_ways_and_the_families_are_listed():
    assert set(LOOSE_WAYS) <= named_in(PAGE)
    assert f"{', '.join(FAMILIES[:-1])} and {FAMILIES[-1]}" in PAGE
