"""However many attempts of a task are graded, each recorded file is read once."""

import gc
import json
import weakref
from collections import Counter

import pytest
from click.testing import CliRunner

from pytest_rea import grade, open_case, readings
from pytest_rea.cli import main
from tests.bundles.support import write_files

FILE, ATTEMPTS = "Documents/orders.csv", 100
# The re-save drops a note that the seed has, so that a wrong attempt is held against all three.
RECORDED = {"seed": b"jars,2,\nnote,,x\n", "resaved": b"jars,2\nnote\n", "end": b"jars,2,4\nnote\n"}
WHERE = {"file": FILE, "reading": "spreadsheet/3"}
TOTALS = "/sheets/*/rows/*/cells/C"
CHECKS = [
    {"id": "total", "kind": "matches_end", **WHERE, "scope": [TOTALS]},
    {"id": "guard-rest", "kind": "unchanged", **WHERE, "ignore": [TOTALS]},
]


@pytest.fixture
def homes(pytester):
    """Right and wrong in turn, each with bytes of its own."""
    task = pytester.path / "task"
    for name, content in RECORDED.items():
        write_files(task / name, {FILE: content})
    (task / "task.json").write_text(json.dumps({"name": "total", "prompt": "Add a total.", "checks": CHECKS}))
    homes = [task / ("right", "wrong")[number % 2] / str(number) for number in range(ATTEMPTS)]
    for number, home in enumerate(homes):
        write_files(home, {FILE: b"jars,2,%d\nnote\n\n" % (4 + number % 2) + b"\n" * number})
    return homes


@pytest.fixture
def reads(monkeypatch):
    counts, read = Counter(), readings.read_file

    def counting(name, file):
        counts[file.data] += 1
        return read(name, file)

    monkeypatch.setattr(readings, "read_file", counting)
    return counts


def by_command(homes, pytester, run):
    arguments = ["grade", *map(str, homes), "--capture", "task", "--format", "json"]
    assert [row["passed"] for row in json.loads(CliRunner().invoke(main, arguments).stdout)] == [True, False] * 50


def by_function(homes, pytester, run):
    assert [each.passed for each in grade(homes, capture="task")] == [True, False] * 50


def by_case(homes, pytester, run):
    assert [each.passed for each in map(open_case("task").grade, homes)] == [True, False] * 50


def by_items(homes, pytester, run):
    run("task").assert_outcomes(passed=ATTEMPTS + 1)


def by_fixture(homes, pytester, run):
    pytester.makepyfile(
        test_homes=f"""
        def test_homes(rea_grade):
            assert [rea_grade("task", home).passed for home in {list(map(str, homes))}] == [True, False] * 50
        """
    )
    run("test_homes.py").assert_outcomes(passed=1)


@pytest.mark.parametrize("grade_all", [by_command, by_function, by_case, by_items, by_fixture])
def test_each_file_is_read_once(grade_all, homes, reads, pytester, run):
    grade_all(homes, pytester, run)
    assert reads.keys() >= set(RECORDED.values())
    assert list(reads.values()) == [1] * (ATTEMPTS + len(RECORDED))


def test_the_fixture_sees_a_recorded_file_change(homes, pytester, run):
    pytester.makepyfile(
        test_homes=f"""
        import shutil

        def test_homes(rea_grade):
            assert not rea_grade("task", "task/wrong/1")
            shutil.copy("task/wrong/3/{FILE}", "task/end/{FILE}")
            assert rea_grade("task", "task/wrong/1")
        """
    )
    run("test_homes.py").assert_outcomes(passed=1)


def test_a_run_lets_go_of_a_task_after_its_last_item(homes, pytester):
    class Watcher:
        def pytest_runtest_call(self, item):
            self.case = weakref.ref(item.parent.case)

        def pytest_sessionfinish(self):
            gc.collect()
            self.is_kept = self.case() is not None

    watcher = Watcher()
    pytester.inline_run("task", "-k", "right-0", plugins=[watcher]).assertoutcome(passed=1)
    assert not watcher.is_kept
