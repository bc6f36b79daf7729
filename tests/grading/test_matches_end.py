"""Comparing with the recorded end and the re-save, in files and folders."""

import pytest

from tests.grading.support import compared

END = {"title": "new", "rows": [{"id": "a", "n": 1}, {"id": "b", "n": 2}], "zoom": 100}


def test_only_the_scope_is_compared():
    attempt = END | {"title": "old", "zoom": 80}
    assert compared(attempt, end=END, scope=["/rows"]).passed
    verdict = compared(attempt, end=END, scope=["/rows", "/title"], about="the title and rows")
    assert verdict.expected == "the title and rows to be as in the recorded end"
    assert verdict.found == '1 difference: /title: expected "new", found "old"'


@pytest.mark.parametrize(
    "rows", [[], [{"id": "a", "n": 1}], [{"id": "a"}, {"id": "b", "n": 2}], [*END["rows"], {"id": "c", "n": 3}], None]
)
def test_what_is_lost_or_added_in_the_scope_fails(rows):
    assert not compared(END | {"rows": rows}, end=END, scope=["/rows/*/n"]).passed


def test_unordered_members_keep_their_fields_together():
    options = {"scope": ["/rows/*/n"], "unordered": ["/rows/*"]}
    assert compared(END | {"rows": END["rows"][::-1]}, end=END, **options).passed
    assert not compared(END | {"rows": [{"id": "a", "n": 2}, {"id": "b", "n": 1}]}, end=END, **options).passed


def test_another_name_for_the_ends_file():
    options = {"end": {"n/1.txt": "x"}, "file": "n/*.txt", "any_file": True, "end_file": "n/1.txt"}
    assert compared({"n/2.txt": "x", "n/3.txt": "y"}, **options).passed
    assert not compared({"n/3.txt": "y"}, **options).passed


def test_a_value_may_be_the_seeds_or_the_resaves():
    states = {"seed": {"a": 1, "b": 1}, "resaved": {"a": 2, "b": 2}}
    assert compared({"a": 1, "b": 2}, **states).passed
    assert not compared({"a": 1, "b": 3}, **states).passed
    assert not compared({"a": 1}, **states).passed


def test_the_end_may_be_reached_without_what_saving_does_but_not_without_the_edit():
    states = {"seed": {"a": 1, "b": 1}, "resaved": {"a": 2, "b": 2}, "end": {"a": 2, "b": 3}}
    assert compared({"a": 1, "b": 3}, **states).passed
    assert not compared({"a": 2, "b": 1}, **states).passed


@pytest.mark.parametrize("state", ["seed", "end"])
def test_near(state):
    recorded = {state: {"x": 10, "y": 10}, "near": {"/x": 0.5}}
    assert compared({"x": 10.5, "y": 10}, **recorded).passed
    for attempt in ({"x": 10.6, "y": 10}, {"x": 10, "y": 10.1}, {"x": "10", "y": 10}, {"y": 10}):
        assert not compared(attempt, **recorded).passed


def test_numerals():
    assert compared('<a v="3.10"/>', seed='<a v="3.1"/>').passed
    assert not compared('<a v="3.10"/>', seed='<a v="3.1"/>', exact_numerals=True).passed
    assert compared('<a v="0.30000000000000004"/>', seed='<a v="0.3000000"/>', exact_numerals=True).passed
    assert not compared({"v": "3.10"}, seed={"v": "3.1"}).passed


def test_extra_blank_lines_may_split_nothing():
    options = {"seed": "a\nb\n\nc\n", "extra_blank_lines": True}
    assert compared("a\nb\n\n\nc\n\n", **options).passed
    assert compared("a\nb\n\nc\n\n\n", **options).passed
    assert not compared("a\n\nb\n\nc\n", **options).passed
    assert not compared("a\nb\nc\n", **options).passed


DIRECTORY = {"d/a.txt": "a", "d/in/b.txt": "b"}


@pytest.mark.parametrize(
    ("attempt", "found"),
    [
        ({"d/a.txt": "a"}, "d/in/b.txt was lost"),
        ({"d/a.txt": "a", "d/b.txt": "b"}, "d/in/b.txt was moved to d/b.txt"),
        (DIRECTORY | {"d/c.txt": "c"}, "d/c.txt was added"),
        (DIRECTORY | {"d/a.txt": "z"}, 'in d/a.txt: that line 1 changed from "a" to "z"'),
    ],
)
def test_a_folder_guard_says_what_happened(attempt, found):
    assert compared(attempt, seed=DIRECTORY, folder="d").found == f"1 difference: {found}"
    assert not compared(attempt, end=DIRECTORY, folder="d").passed


def test_what_a_folder_may_gain():
    leftovers = DIRECTORY | {"d/a.txt~": "", "d/.~lock.a.txt#": ""}
    assert compared(leftovers, seed=DIRECTORY, folder="d", ignore_leftovers=True).passed
    assert not compared(leftovers, seed=DIRECTORY, folder="d").passed
    assert compared(DIRECTORY | {"d/1.note": ""}, seed=DIRECTORY, folder="d", new_files=["/*.note"]).passed
    assert not compared(
        DIRECTORY | {"d/1.note": "", "d/2.note": ""}, seed=DIRECTORY, folder="d", new_files=["/*.note"]
    ).passed
    assert compared({"d/in/b.txt": "b"}, end=DIRECTORY, folder="d", scope=["/in"]).passed
