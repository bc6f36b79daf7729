import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_rea.tasks.merging import merge_checks
from pytest_rea.tasks.rewriting import with_checks

VALUE = {"id": "title", "kind": "value_equals", "file": "a.json", "pointer": "/title", "value": 1}
GUARD = {"id": "guard-rest", "kind": "unchanged", "file": "a.json", "except": ["/title", "/a"]}


@pytest.mark.parametrize(
    ("authored", "drafted", "merged", "has_conflict"),
    [
        ([VALUE | {"weight": 2}], [VALUE | {"value": 2}], [VALUE | {"weight": 2, "value": 2}], False),
        ([VALUE | {"id": "mine"}], [VALUE | {"value": 2}], [VALUE | {"id": "mine", "value": 2}], False),
        ([VALUE], [GUARD], [GUARD], False),
        ([VALUE | {"weight": 2}], [VALUE | {"reading": "data"}], [VALUE | {"reading": "data", "weight": 2}], False),
        ([], [VALUE], [], False),
        ([VALUE | {"value": True}], [VALUE | {"value": 2}], [VALUE | {"value": True}], True),
        ([VALUE | {"reading": "data"}], [VALUE | {"value": 2}], [VALUE | {"reading": "data"}], True),
        ([VALUE | {"weight": 2}], [], [VALUE | {"weight": 2}], True),
        ([], [VALUE | {"value": 2}], [], True),
        ([VALUE, GUARD], [VALUE, GUARD | {"except": []}], [VALUE, GUARD], True),
    ],
)
def test_each_sides_change_is_taken_and_the_authors_wins(authored, drafted, merged, has_conflict):
    found = merge_checks([VALUE], authored, drafted)
    assert (json.dumps(found.checks, sort_keys=True), bool(found.conflicts)) == (
        json.dumps(merged, sort_keys=True),
        has_conflict,
    )


def test_tolerances_are_merged_one_by_one():
    base, own, drafted = ({"near": near} for near in ({"/a": 1, "/b": 1}, {"/a": 5, "/b": 1}, {"/a": 2, "/c": 3}))
    found = merge_checks([GUARD | base], [GUARD | own], [GUARD | drafted])
    assert (found.checks[0]["near"], found.conflicts) == ({"/a": 5, "/c": 3}, [])


def test_exemptions_are_merged_one_by_one():
    found = merge_checks([GUARD], [GUARD | {"except": ["/title", "/own"]}], [GUARD | {"except": ["/a", "/new"]}])
    assert (found.checks, found.conflicts) == ([GUARD | {"except": ["/own", "/new"]}], [])


def checks_named(*ids):
    fields = {"value": st.integers(0, 1), "except": st.lists(st.sampled_from("ab"), unique=True, min_size=1)}
    check = st.fixed_dictionaries({"id": st.sampled_from(ids)}, optional=fields)
    return st.lists(check.map(lambda fields: fields | {"file": fields["id"]}), unique_by=lambda fields: fields["id"])


@settings(max_examples=40)
@given(checks_named(*"xyz"), checks_named(*"xyz"), checks_named(*"xyz"))
def test_no_edit_is_lost_and_a_second_merge_changes_nothing(base, authored, drafted):
    merged = merge_checks(base, authored, drafted).checks
    old, own, now = ({check["id"]: check for check in checks} for checks in (base, authored, merged))
    assert not (old.keys() - own.keys()) & now.keys()
    for name, check in own.items():
        if name not in old or check.get("value") != old[name].get("value"):
            assert now[name].get("value") == check.get("value")
    assert merge_checks(drafted, merged, drafted).checks == merged
    assert merge_checks(base, merged, drafted).checks == merged


@pytest.mark.parametrize("layout", [{}, {"indent": 4}, {"indent": "\t"}, {"separators": (",", ":")}])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_checks_that_changed_are_written_again(layout, line_end):
    task = {"checks": [VALUE, GUARD], "prompt": '"checks": [{}]', "name": "checks"}
    text = json.dumps(task, **layout).replace("\n", line_end).replace('"/title"', '"\\/title"', 1)
    new = [VALUE, GUARD | {"except": []}, VALUE | {"id": "new"}]
    rewritten = with_checks(text, [VALUE, GUARD], new)
    assert json.loads(rewritten) == task | {"checks": new}
    assert rewritten.startswith(text[: text.index("}") + 1])
    assert rewritten.count("\n") == rewritten.count(line_end)
