"""What `record_attempts` reports of a stored attempt."""

import json

import pytest

import pytest_rea
from pytest_rea.mcp.attempt_tools import review_attempt
from tests.variants.support import NOTES, write_files

STATE = ".config/editor/state.json"
SEED = {NOTES: "eggs\n", STATE: '{"thumbnail": "AAAA"}'}
END = SEED | {NOTES: "eggs\nmilk\n"}
OTHER_STATE = {STATE: '{"thumbnail": "BBBB"}'}
LINE_CHECK = {"id": "added", "kind": "lines_present", "file": NOTES, "lines": ["milk"]}


@pytest.fixture
def review(tmp_path):
    def review(name, files, checks=(LINE_CHECK,)):
        for directory, contents in {"seed": SEED, "end": END, name: files}.items():
            write_files(tmp_path / directory, contents)
        manifest = {"format": "pytest-rea.capture/1", "documents": [NOTES], "state_paths": [STATE]}
        task = {"name": "task", "prompt": "Add milk.", "checks": checks}
        write_files(tmp_path, {"capture.json": json.dumps(manifest), "task.json": json.dumps(task)})
        return review_attempt(pytest_rea.open_case(tmp_path), name)

    return review


def test_application_state_is_omitted(review):
    expected = "No document differs from the end.\n\nThe task passes right/a, as labelled."
    assert review("right/a", END | OTHER_STATE) == (expected, False)


def test_application_state_that_fails_a_check_is_shown(review):
    checks = [LINE_CHECK, {"id": "guard-state", "kind": "unchanged", "file": STATE}]
    report, _ = review("wrong/a", END | OTHER_STATE, checks)
    assert '"AAAA" → "BBBB"' in report
    assert report.endswith("as labelled: guard-state.")


def test_a_misgraded_attempt_has_a_wrong_label_or_task(review):
    report, is_misgraded = review("right/a", SEED | OTHER_STATE)
    assert is_misgraded
    assert "either its label or the task is wrong" in report
    assert f"{NOTES}: changed" in report
    assert "BBBB" not in report
