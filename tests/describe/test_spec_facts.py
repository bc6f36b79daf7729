"""`describe` reads the same kind of facts as a draft does, paired as the specification says."""

import random

import pytest

from pytest_rea.changes.locations import Location
from pytest_rea.changes.value_changes import find_changes_between
from pytest_rea.describe.locations import SpecLocation
from pytest_rea.describe.tree_changes import spec_changes
from pytest_rea.grading.documents import open_document
from pytest_rea.grading.values import json_equal
from pytest_rea.tasks.case import open_case
from tests.describe.drafting import write_capture
from tests.describe.test_generated_edits import EDITS


def documents(folder, name, before, after):
    case = open_case(write_capture(folder, {name: before}, {name: after}))
    return open_document(case.seed, name), open_document(case.end, name)


def described(seed, end):
    return spec_changes(SpecLocation(None, "view", end.format, seed.view, end.view))


@pytest.mark.parametrize("name", ["a.xml", "a.json", "a.zip"])
def test_each_fact_lies_where_its_locations_say(name, tmp_path):
    kinds = set()
    for number in range(40):
        seed, end = documents(tmp_path / str(number), name, *EDITS[name](random.Random(number)))
        for fact in described(seed, end):
            kinds.add(fact.kind)
            for document, locations in ((seed, (fact.before, fact.within[0])), (end, (fact.after, fact.within[1]))):
                for location in filter(None, locations):
                    assert json_equal(Location(document.view).at(*location.trail).value, location.value), number
    assert kinds == {"added", "removed", "changed", "moved"}


def test_members_with_different_names_are_not_paired_however_alike(tmp_path):
    markup = '<list><item id="1">bread</item><item id="{}" shop="corner" unit="litre">{} milk</item></list>'
    seed, end = documents(tmp_path, "a.xml", markup.format(2, "oat"), markup.format(3, "soy"))
    assert [fact.kind for fact in described(seed, end)] == ["removed", "added"]
    assert {fact.kind for fact in find_changes_between(seed, end)} == {"changed"}
