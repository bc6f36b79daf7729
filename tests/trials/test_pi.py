"""The real Pi agent, runner, bundle and Mousepad, through `rea trials`. Only the model is scripted."""

import json
import threading
from pathlib import Path

import pytest
from PIL import Image

from pytest_rea.trials.scripted_model import Call, Cut, Reject, Say, Silence
from tests.trials.support import finish, list_child_processes, read_all_files

pytestmark = pytest.mark.desktop

PROMPT = "Add buy milk to my to-do list in Mousepad and save it."
KEY = "sk-test-5f1c0b7e9a3d4e62b8c7"


def build_solving_script(first_expect=PROMPT, **each):
    return [
        Call("computer_key", {"keys": ["Control", "End"]}, expect=first_expect, **each),
        Call("computer_type", {"text": "buy milk\n"}, expect="Pressed Control+End", **each),
        Call("computer_key", {"keys": ["Control", "s"]}, expect="Typed 9 characters", **each),
        Say("Milk is on the list.", expect="Pressed Control+s", tokens=each.get("tokens")),
    ]


@pytest.fixture
def start_pi(start_trials, rea_scripted_model, require_programs):
    require_programs("pi", "node")

    def start(steps, *arguments):
        model = rea_scripted_model(steps, api_key=KEY)
        options = ["--agent=pi", "--model=scripted", f"--base-url={model.url}", "--api-key-env=TEST_KEY"]
        return start_trials(*options, "--trials=1", "--retries=0", *arguments, TEST_KEY=KEY)

    return start


def test_solved_with_fragmented_arguments_and_saved_as_the_solution(start_pi, milk):
    (milk / "solution.json").unlink()
    look = Call("computer_screenshot", expect=PROMPT, tokens=(100, 7))
    click = Call("computer_click", {"x": 500, "y": 500, "space": "norm"}, expect="Captured", tokens=(100, 7))
    ran = finish(
        start_pi([look, click, *build_solving_script("Clicked", fragment=2, tokens=(100, 7))], "--save-solution")
    )
    assert (ran.status, ran.outcomes) == (0, [("passed", None)])
    (run,) = ran.series["runs"]
    assert run["tools"] == {"computer_screenshot": 1, "computer_click": 1, "computer_key": 2, "computer_type": 1}
    assert run["tokens"] == {"input": 600, "cached": 0, "output": 42, "total": 642}
    assert run["cost"] is None
    assert 0 < run["agent_seconds"] < run["seconds"]
    assert [(check["id"], check["result"]) for check in run["checks"]] == [("milk", True)]
    with Image.open(Path(ran.series["folder"], run["screen"])) as screen:
        assert screen.size == (1280, 800)
        assert screen.n_frames > 1
    assert json.loads((milk / "solution.json").read_text())["steps"] == [
        {"action": "click", "x": 640, "y": 400},
        {"action": "key", "keys": ["Control", "End"]},
        {"action": "type", "text": "buy milk\n"},
        {"action": "key", "keys": ["Control", "s"]},
    ]


def test_an_idle_agent_misses_whatever_it_claims_and_is_not_asked_again(start_pi):
    ran = finish(start_pi([Say("Done, and the task has passed.", expect=PROMPT)], "--retries=2"))
    assert (ran.status, ran.outcomes) == (1, [("missed", "agent")])
    assert (ran.series["successes"], ran.series["counted"], ran.series["tokens"]) == (0, 1, None)
    assert ran.series["runs"][0]["tool_calls"] == 0


def test_a_failing_tool_call_reaches_the_model_and_is_the_agents_own_miss(start_pi, tmp_path):
    steps = [
        Call("computer_type", {"text": "buy milk\n"}),
        Call("computer_key", {"keys": ["Ctrl+Save"]}),
        Say(f"I could not save, and my key is {KEY}.", expect="invalid_argument"),
    ]
    ran = finish(start_pi(steps))
    assert ran.outcomes == [("missed", "agent")]
    (run,) = ran.series["runs"]
    assert (run["tool_calls"], run["tool_errors"]) == (2, 1)
    assert run["trace"][-1]["text"] == "I could not save, and my key is [redacted]."
    assert KEY.encode() not in read_all_files(tmp_path)


def test_a_rejected_request_is_the_providers_and_its_echo_of_the_key_is_removed(start_pi, tmp_path):
    ran = finish(start_pi([Reject(401, f"Incorrect API key: {KEY}")]))
    assert (ran.status, ran.outcomes) == (1, [("failed", "provider")])
    assert (ran.series["counted"], ran.series["solve_rate"]) == (0, None)
    assert "Incorrect API key: [redacted]" in ran.stderr
    assert KEY.encode() not in read_all_files(tmp_path) + (ran.stdout + ran.stderr).encode()


def test_a_stream_that_keeps_breaking_is_the_providers(start_pi):
    # Pi itself asks three more times.
    ran = finish(start_pi([Call("computer_type", {"text": "buy"}), *[Cut(expect="Typed 3 characters")] * 4]))
    assert ran.outcomes == [("failed", "provider")]
    kinds = [entry["kind"] for entry in ran.series["runs"][0]["trace"]]
    assert (kinds.count("tool"), kinds.count("retry"), kinds.count("error")) == (1, 3, 4)


def test_a_silent_stream_is_incomplete(start_pi):
    ran = finish(start_pi([Silence(expect=PROMPT)], "--timeout=15"))
    assert ran.outcomes == [("failed", "incomplete")]
    assert "not finished within 15 s" in ran.series["runs"][0]["reason"]


def test_two_trials_at_once_have_a_desktop_each(start_pi):
    both = threading.Barrier(2, timeout=240)

    def meet(_request):
        both.wait()

    # On a shared desktop, the idle one would pass by the other's work.
    idling = [Call("computer_wait", {"ms": 0}, expect=meet), Say("Nothing to do.", expect=meet)]
    working = [*build_solving_script(meet)[:-1], Say("Saved.", expect=meet)]
    ran = finish(start_pi([*working, *idling], "--trials=2", "--jobs=2"))
    assert sorted(ran.outcomes) == [("missed", "agent"), ("passed", None)]
    assert (ran.series["pass_at_k"]["2"], ran.series["pass_hat_k"]["2"]) == (1, 0)


def test_an_application_that_crashes_is_not_held_against_the_agent(start_pi):
    def crash(_request):
        (mousepad,) = list_child_processes(process, "mousepad")
        mousepad.kill()

    process = start_pi([Say("The window is gone.", expect=crash)])
    ran = finish(process)
    assert (ran.outcomes, ran.series["counted"]) == ([("failed", "product")], 0)
