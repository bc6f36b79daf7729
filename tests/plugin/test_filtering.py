"""`--rea-select`, the marks of tags and splits, and seeds that occur in two splits."""

import pytest

from tests.catalog.support import write_family, write_task
from tests.plugin.test_collection import names, outcomes


@pytest.fixture
def tasks(pytester):
    write_family(pytester.path / "a", ["tea"], settings='split = "train"\ntags = ["multi-app"]\ndifficulty = 2')
    write_task(pytester.path / "b", 'split = "test"\ntags = ["multi", "skip", "xfail"]')


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--rea-select", 'split == "train"'], ["a", "a[tea]"]),
        (["-o", 'rea_select="multi" in tags'], ["b"]),
        (["-o", 'rea_select="multi" in tags', "--rea-select", ""], ["a", "a[tea]", "b"]),
        (["-m", "train and multi-app and not rea(kind='draft')", "--strict-markers"], ["a", "a[tea]"]),
        (["-m", "multi and rea(kind='task')", "--strict-markers"], ["b"]),
        (["-m", "rea(tag='skip') and rea(split='test') and rea(kind='task')"], ["b"]),
        (["-m", "rea(difficulty=2) and rea(kind='variant')"], ["a[tea]"]),
    ],
)
def test_selection_by_metadata(tasks, run, arguments, expected):
    result = run(*arguments)
    assert names(result) == expected
    result.assert_outcomes(passed=len(expected))


def test_other_tests_and_tasks_with_unreadable_settings_stay_selected(pytester, tasks, run):
    pytester.makepyfile(test_other="def test_other(): pass")
    write_task(pytester.path / "c", 'split = ["train"]')
    result = run("--rea-select", 'split == "test"')
    assert outcomes(result) == {
        "b/task.json::b": "passed",
        "c/task.json::c": "failed",
        "test_other.py::test_other": "passed",
    }


@pytest.mark.parametrize(
    ("argument", "message"),
    [("--rea-select=splt == 1", "did you mean split?"), ("--rea-sample-variants=few", "a number or all, not 'few'")],
)
def test_an_invalid_option_is_a_usage_error(run, argument, message):
    result = run(argument)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert message in result.stderr.str()


@pytest.mark.parametrize("arguments", [[], ["-k", "nothing"], ["-m", "train"], ["--rea-select", 'split == "train"']])
def test_no_filter_hides_a_leak(pytester, tasks, run, arguments):
    write_task(pytester.path / "c", 'split = "test"', seed="list of a for tea\n")
    result = run(*arguments)
    failed = [node_id for node_id, outcome in outcomes(result).items() if outcome == "failed"]
    assert failed == ["a/task.json::a-split", "c/task.json::c-split"]
    result.stdout.fnmatch_lines(['*Documents/todo.txt of a/variants/tea (split "train")* of c (split "test")'])
    assert names(run("--lf")) == ["a-split", "c-split"]
