import json
import subprocess
import sys
from pathlib import Path

import pytest

from pytest_rea import ReaError, draft, open_case
from pytest_rea.desktop.recording.turns import convert_turns_to_steps, split_final_response
from pytest_rea.desktop.solution import Solution, Step, load_solution

TWO_TURNS = Path(__file__).parents[2] / "example_tasks/mousepad-two-turns"
DONE, FAIL = Step("done", {}), Step("fail", {})


def test_the_given_response_replaces_the_last_one_of_a_solution():
    assert split_final_response(Solution([DONE, DONE]), FAIL) == ([DONE, FAIL], FAIL)
    with pytest.raises(ReaError, match="steps after fail"):
        split_final_response(Solution([FAIL, DONE]), None)


def test_a_recording_without_input_still_has_its_responses():
    assert convert_turns_to_steps([], [(0, DONE), (0, FAIL)]) == [DONE, FAIL]


@pytest.mark.desktop
def test_a_replayed_solution_records_its_turns_and_its_answer(tmp_path):
    capture = tmp_path / "capture"
    options = ["--from", TWO_TURNS / "seed", "--replay", TWO_TURNS / "solution.json", "--answer", "3", "--no-resave"]
    command = [sys.executable, "-m", "pytest_rea", "capture", capture, *options]
    subprocess.run([*command, "--", "mousepad", "Documents/packing.txt"], check=True)
    assert json.loads((capture / "capture.json").read_text())["checkpoints"] == ["seed", "turn-1", "end"]
    assert json.loads((capture / "end/.rea/response.json").read_text()) == {"status": "done", "answer": "3"}
    assert load_solution(capture / "solution.json")[-1] == Step("done", {"answer": "3"})
    follow_up = 'Remove "umbrella". How many items are left?'
    (capture / "task.json").write_text(
        draft(open_case(capture), "pack", 'Add "sun hat".', follow_ups=[follow_up]).as_json()
    )
    case = open_case(capture)
    assert "answer-turn-2" in case.validate().failing_on_seed
    assert case.grade(capture / "replayed").passed
