import json
import shutil
from pathlib import Path

import pytest

from pytest_rea import ReaError, open_case, open_environment
from pytest_rea.desktop.solution import load_solution
from tests.bundles.support import INTERRUPTION_PROMPT, write_interrupting_task

pytestmark = pytest.mark.desktop

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
TWO_TURNS = EXAMPLES / "mousepad-two-turns"
SAVE = {"action": "key", "keys": ["Control", "s"]}


def read_response(home):
    return json.loads((home / ".rea/response.json").read_text())


def test_done_ends_the_episode_and_the_first_answer_is_final(tmp_path):
    capture = EXAMPLES / "mousepad-largest-claim"
    with open_environment(capture) as environment:
        assert environment.reset().ending is None
        assert environment.grade().score == 0
        assert environment.step({"action": "done", "answer": "It was Tomas Lindqvist."}).ending
        for step in ({"action": "type", "text": "x"}, SAVE, {"action": "fail"}):
            environment.step(step)
        assert environment.grade().passed
        environment.save_home(tmp_path / "home")
    assert read_response(tmp_path / "home") == {"status": "done", "answer": "It was Tomas Lindqvist."}
    assert open_case(capture).grade(tmp_path / "home").passed


def test_each_turn_is_graded_as_it_ended(tmp_path):
    case = open_case(TWO_TURNS)
    steps = [{"action": step.action, **step.arguments} for step in load_solution(TWO_TURNS / "solution.json")]
    boundary_index = steps.index({"action": "done"})
    with open_environment(case) as environment:
        environment.reset()
        for step in steps[:boundary_index]:
            assert environment.step(step).prompt == case.task.prompt
        assert environment.grade().score == 0.5
        observation = environment.step(steps[boundary_index])
        assert (observation.turn, observation.prompt, observation.ending) == (
            2,
            *case.task.follow_up_prompts,
            None,
        )
        for step in steps[boundary_index + 1 :]:
            observation = environment.step(step)
        assert observation.ending
        assert environment.grade().passed
        environment.save_home(tmp_path / "home")
        assert environment.reset().prompt == case.task.prompt
        assert environment.step({"action": "fail"}).ending
        assert environment.grade().score == 0
    assert "umbrella" in (tmp_path / "home/.rea/turns/1/Documents/packing.txt").read_text()
    assert case.grade(tmp_path / "home").passed


def test_an_interruption_arrives_after_its_steps_or_at_done_and_stores_no_snapshot(tmp_path):
    case = open_case(TWO_TURNS, write_interrupting_task(tmp_path / "task.json", after_steps=2))
    steps = [{"action": step.action, **step.arguments} for step in load_solution(TWO_TURNS / "solution.json")]
    with open_environment(case) as environment:
        environment.reset()
        assert environment.step({"action": "screenshot"}).turn == 1
        observations = [environment.step(step) for step in steps]
        assert [observation.turn for observation in observations[:5]] == [1, 2, 2, 3, 3]
        assert observations[1].prompt == INTERRUPTION_PROMPT
        assert observations[-1].ending
        assert environment.grade().passed
        environment.reset()
        observation = environment.step({"action": "done", "answer": "Which hat?"})
        assert (observation.turn, observation.prompt, observation.ending) == (2, INTERRUPTION_PROMPT, None)
        environment.save_home(tmp_path / "home")
    assert not (tmp_path / "home/.rea").exists()


@pytest.mark.parametrize("has_task_file", [False, True])
def test_a_seed_and_a_prompt_are_enough(tmp_path, has_task_file):
    capture = tmp_path / "capture"
    shutil.copytree(TWO_TURNS / "seed", capture / "seed")
    shutil.copy(EXAMPLES / "mousepad-two-turns/capture.json", capture)
    if has_task_file:
        (capture / "task.json").write_text('{"name": "explore", "prompt": "Look around."}')
    with open_environment(capture, prompt=None if has_task_file else "Look around.") as environment:
        assert environment.reset().prompt == "Look around."
        environment.step({"action": "fail"})
        with pytest.raises(ReaError, match="has no checks"):
            environment.grade()
        environment.save_home(tmp_path / "home")
    assert read_response(tmp_path / "home") == {"status": "infeasible", "answer": ""}
