"""The result cache stores the readings and workloads of large recorded workbooks, and never changes a grade."""

import json

import pytest

from pytest_rea import open_case
from pytest_rea.grading import machine_faults
from pytest_rea.readings import reading
from pytest_rea.readings.office.spreadsheet.formulas import engine
from pytest_rea.readings.office.spreadsheet.xlsx import workbook
from pytest_rea.tasks import cached_workloads
from tests.readings.office.formulas.workbooks import build_xlsx

FILE = "Documents/orders.xlsx"
CHECK = {"id": "totals", "kind": "matches_end", "file": FILE, "reading": "spreadsheet/3"}
TOTALS = {"E2": 1, "E3": 2, "E4": 3, "E5": 4}


def write_home(home, cells):
    (home / FILE).parent.mkdir(parents=True, exist_ok=True)
    (home / FILE).write_bytes(build_xlsx(cells))


def write_task(capture, check):
    (capture / "task.json").write_text(json.dumps({"name": "totals", "prompt": "Add the totals.", "checks": [check]}))


def grade_attempt(capture):
    grade = open_case(capture).grade(capture.with_name("attempt"))
    return grade.score, grade.explain()


@pytest.fixture
def capture(tmp_path, monkeypatch):
    monkeypatch.setenv("REA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("REA_DISABLE_CACHE", raising=False)
    monkeypatch.setattr(machine_faults, "machine_fault_count", 0)
    for module in (reading, cached_workloads):
        monkeypatch.setattr(module, "MIN_CACHED_FILE_BYTES", 0)
    write_home(tmp_path / "capture/seed", {})
    write_home(tmp_path / "capture/end", TOTALS)
    write_home(tmp_path / "attempt", {"E2": 1, "E3": 2, "E4": 3})
    write_task(tmp_path / "capture", CHECK)
    return tmp_path / "capture"


def test_a_second_grade_reads_only_the_attempt(capture, monkeypatch):
    first_result = grade_attempt(capture)
    assert first_result[0] == 0.75
    read_files, read_workbook = [], workbook.read
    monkeypatch.setattr(workbook, "read", lambda data: read_files.append(data) or read_workbook(data))
    monkeypatch.delattr(cached_workloads, "measure_workload")
    assert grade_attempt(capture) == first_result
    assert read_files == [(capture.with_name("attempt") / FILE).read_bytes()]


@pytest.mark.parametrize(
    "change_input",
    [
        pytest.param(lambda capture: write_home(capture / "seed", {"E2": 1, "E3": 2}), id="seed"),
        pytest.param(lambda capture: write_home(capture / "end", TOTALS | {"E6": 5}), id="end"),
        pytest.param(lambda capture: write_task(capture, CHECK | {"ignore": ["/sheets/0/rows/1"]}), id="check"),
    ],
)
def test_a_changed_input_gets_the_uncached_grade(capture, monkeypatch, change_input):
    previous_score, _ = grade_attempt(capture)
    change_input(capture)
    result = grade_attempt(capture)
    monkeypatch.setenv("REA_DISABLE_CACHE", "1")
    assert result == grade_attempt(capture)
    assert result[0] != previous_score


def test_nothing_is_stored_after_a_formula_timeout(capture, monkeypatch):
    monkeypatch.setattr(engine, "MIN_TIMEOUT", 0.05)
    slow = '=LEN(SUBSTITUTE(SUBSTITUTE(REPT("a",30000),"a",REPT("a",3000)),"a","b"))'
    write_home(capture / "end", TOTALS | {"E6": slow})
    assert grade_attempt(capture)[0] == 0.6
    assert machine_faults.get_machine_fault_count() == 1
    assert not capture.with_name("cache").exists()


def test_a_formula_error_is_no_machine_fault(capture):
    write_home(capture / "end", TOTALS | {"E6": "=EDATE(1,1E10)"})
    assert grade_attempt(capture)[0] == 0.6
    assert machine_faults.get_machine_fault_count() == 0
