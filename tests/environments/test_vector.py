import io
import signal

import pytest
from PIL import Image

from pytest_rea import Bubblewrap, ReaderError, ReaError, open_environment, open_vector_environment
from pytest_rea.desktop.processes.process_group import wait_for
from pytest_rea.desktop.processes.reaper import is_alive
from pytest_rea.environments.seeds import expand_seeds
from tests.docs.pages import ROOT, blocks

ENTER = {"action": "key", "keys": "Return"}
WAIT = {"action": "wait", "ms": 0}
SOLVE = "echo buy milk >>Documents/todo.txt"


@pytest.fixture
def make_script_capture(make_capture):
    """Return a function that makes a capture whose application runs a shell script when it gets Enter."""

    def make(name, script):
        command = ["sh", "-c", f"xmessage -default okay start; {script}"]
        return make_capture(name, application={"command": command, "window_class": "Xmessage"})

    return make


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda vector: vector.step([ENTER]), "one entry for each of the 2 episodes, not 1"),
        (lambda vector: vector.step(ENTER), "steps must be a list"),
        (lambda vector: vector.step([None, ENTER]), r"episode 1 has not started; call reset\(\) first"),
        (lambda vector: vector.grade(), "episode 0 has not started"),
        (lambda vector: vector.reset([2]), "an integer from 0 to 1, not 2"),
        (lambda vector: vector.reset(1), "indices must be a list of integers, not 1"),
        (lambda vector: vector.reset([1, 1]), "contains 1 more than once"),
        (lambda vector: vector.reset(seed=[1]), "seed must have one entry for each of the 2 episodes"),
        (lambda vector: vector.reset(seed=[1, "2"]), "seed must be None or an integer"),
        (lambda vector: (vector.close(), vector.reset()), "is closed"),
    ],
)
def test_a_mistake_of_the_caller_raises(make_capture, call, message):
    vector = open_vector_environment(make_capture(application={"command": ["sh"]}), 2)
    with pytest.raises(ReaError, match=message):
        call(vector)


def test_tasks_are_assigned_in_rotation(make_capture):
    captures = [make_capture(name, application={"command": ["sh"]}, prompt=name) for name in ("a", "b")]
    assert [environment.prompt for environment in open_vector_environment(captures, 3).environments] == ["a", "b", "a"]
    with pytest.raises(ReaError, match="count must be an integer of at least 2, the number of captures, not 1"):
        open_vector_environment(captures, 1)
    with pytest.raises(ReaError, match="captures is empty"):
        open_vector_environment([])


def test_a_prompt_applies_to_every_capture_or_to_one(make_capture):
    capture = make_capture(application={"command": ["sh"]}, prompt="own")
    for prompt, expected_prompts in ("a", ["a", "a", "a"]), (["a", None], ["a", "own", "a"]):
        vector = open_vector_environment([capture] * 2, 3, prompt=prompt)
        assert [environment.prompt for environment in vector.environments] == expected_prompts
    with pytest.raises(ReaError, match="prompt must have one entry for each of the 1 captures, not 2"):
        open_vector_environment(capture, 2, prompt=["a", "b"])


@pytest.mark.desktop
def test_a_task_without_checks_runs_and_its_grading_is_a_mistake_of_the_caller(desktop, make_script_capture):
    capture = make_script_capture("no-task", "exit 0")
    (capture / "task.json").unlink()
    with open_vector_environment(capture, prompt="Look around.") as vector:
        [result] = vector.reset()
        assert (result.observation.prompt, result.crash) == ("Look around.", None)
        with pytest.raises(ReaError, match="the task of episode 0 has no checks"):
            vector.grade()


def test_an_integer_seed_expands_to_consecutive_seeds():
    assert [expand_seeds(seed, 2) for seed in (5, None, [9, None])] == [[5, 6], [None, None], [9, None]]


@pytest.mark.desktop
def test_the_documented_loop_rewards_only_the_right_episode(desktop, monkeypatch, capsys):
    snippet, _ = blocks("docs/many-episodes.md", "python")
    monkeypatch.chdir(ROOT)
    exec(snippet, {})
    assert capsys.readouterr().out == "[(1.0, None), (0.0, None)]\n"


@pytest.mark.desktop
def test_each_episode_has_the_options_and_its_own_turn(desktop, scratch):
    options = {"action_format": "pyautogui", "screen_size": (900, 600), "accessibility_tree": True}
    save = "pyautogui.hotkey('ctrl', 's')"
    first_edit = f"pyautogui.hotkey('ctrl', 'end'); pyautogui.write('sun hat'); {save}"
    second_edit = "pyautogui.hotkey('ctrl', 'home'); pyautogui.press('down'); pyautogui.hotkey('shift', 'down')"
    with open_vector_environment(ROOT / "example_tasks/mousepad-two-turns", 2, **options) as vector:
        for result in vector.reset():
            assert Image.open(io.BytesIO(result.observation.screenshot)).size == (900, 600)
            assert "umbrella" in result.observation.accessibility_tree
        assert [bool(result.refusal) for result in vector.step([first_edit, ENTER])] == [False, True]
        observations = [result.observation for result in vector.step(["DONE", None])]
        assert [(item.turn, "forecast" in item.prompt) for item in observations] == [(2, True), (1, False)]
        vector.step([f"{second_edit}; pyautogui.press('delete'); {save}", None])
        assert [bool(result.observation.ending) for result in vector.step(["DONE"] * 2)] == [True, False]
        assert [result.reward for result in vector.grade()] == [1, 0]
    scratch.assert_no_desktops()


@pytest.mark.desktop
def test_only_a_fault_is_a_crash(desktop, scratch, make_capture, make_script_capture):
    scripts = {
        "solved": f"{SOLVE}; exec xmessage finished",
        "closed": "exit 0",
        "exceeded-limit": "head -c 30M /dev/zero >/tmp/file; sleep 60",
        "crashed": "kill -SEGV $$",
        "solved-then-crashed": f"{SOLVE}; kill -SEGV $$",
    }
    captures = [make_script_capture(name, script) for name, script in scripts.items()]
    captures.append(make_capture("broken", application={"command": ["sh", "-c", "exit 3"]}))
    with open_vector_environment(captures, sandbox=Bubblewrap(disk_mib=8)) as vector:
        results = vector.reset()
        assert [result.crash for result in results[:5]] == [None] * 5
        assert (results[5].observation, "exited with status 3" in results[5].crash) == (None, True)

        results = vector.step([{"action": "fly"}, *[ENTER] * 5])
        assert [bool(result.refusal) for result in results] == [True, *[False] * 5]
        vector.step([ENTER, *[None] * 5])
        assert wait_for(lambda: all(result.observation.ending for result in vector.step([WAIT] * 6)[1:5]), 30)
        results = vector.grade()
        assert [result.reward for result in results] == [1, 0, 0, None, 1, None]
        assert [result.crash for result in results[:5]] == [None, None, None, *["sh was killed by signal 11"] * 2]
        assert "disk_mib" in results[2].observation.ending

        [result] = vector.reset([3])
        assert (result.index, result.crash, result.observation.ending) == (3, None, None)
        assert [result.reward for result in vector.grade([3, 0])] == [0, 1]
    assert (scratch.processes(), list(scratch.folder.iterdir())) == ([], [])


@pytest.mark.desktop
@pytest.mark.parametrize("program", ["xmessage", "Xvfb", "openbox", "dbus-daemon"])
def test_a_single_environment_names_the_program_that_died(desktop, scratch, make_capture, program):
    capture = make_capture(application={"command": ["xmessage", "ready"], "window_class": "Xmessage"})
    with open_environment(capture) as environment:
        assert (environment.reset().crash, environment.grade().crash) == (None, None)
        process = scratch.process(program)
        wrapper = process.parent()
        process.send_signal(signal.SIGKILL)
        assert wait_for(lambda: not is_alive(wrapper), 30)
        expected_crash = f"{program} was killed by signal 9"
        assert environment.step(ENTER).crash == expected_crash
        grade = environment.grade()
    assert (grade.crash, expected_crash in repr(grade), expected_crash in grade.explain()) == (
        expected_crash,
        True,
        True,
    )


@pytest.mark.desktop
def test_a_broken_reader_gives_no_reward(desktop, make_script_capture, monkeypatch):
    def raise_reader_error(*_):
        raise ReaderError("the reader is broken")

    with open_vector_environment(make_script_capture("idle", "exit 0")) as vector:
        vector.reset()
        with monkeypatch.context() as patch:
            patch.setattr("pytest_rea.readings.state.FileViews.__getitem__", raise_reader_error)
            [result] = vector.grade()
        assert (result.reward, result.crash) == (None, "the reader is broken")
        [result] = vector.grade()
        assert (result.reward, result.crash) == (0, None)
