import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.docs.pages import blocks
from tests.examples import ROOT

PROGRAM = """
import sys, warnings
import gymnasium, numpy

warnings.simplefilter("error")
ID = "pytest_rea.environments.gymnasium:pytest_rea/Desktop-v0"
envs = gymnasium.make_vec(ID, num_envs=4, capture=sys.argv[1:])
observations, infos = envs.reset(seed=1)
assert observations in envs.observation_space and envs.action_space.sample() in envs.action_space
print(infos["_crash"].tolist())
for action in {"action": "key", "keys": "Return"}, {"action": "wait", "ms": 0}:
    observations, rewards, terminations, truncations, infos = envs.step([action] * 4)
    print(rewards.tolist(), terminations.tolist(), truncations.tolist(), infos["_crash"].tolist())
observations, infos = envs.reset(options={"reset_mask": numpy.array([True, False, False, False])})
print(observations.any(axis=(1, 2, 3)).tolist())
envs.close()
"""
OPTIONS_PROGRAM = """
import sys
import gymnasium, pytest_rea

ID = "pytest_rea.environments.gymnasium:pytest_rea/Desktop-v0"
try:
    gymnasium.make_vec(ID, num_envs=2, capture=sys.argv[1:])
except pytest_rea.ReaError as error:
    print(error)
options = {"screen_size": (900, 600), "action_format": "pyautogui", "accessibility_tree": True}
envs = gymnasium.make_vec(ID, num_envs=2, capture=sys.argv[1:], **options)
observations, infos = envs.reset()
print(observations.shape, infos["_accessibility_tree"].tolist())
print(envs.step(["DONE", envs.action_space.sample()[1]])[2].tolist())
envs.close()
"""


@pytest.fixture
def run_program(desktop, scratch, missing):
    """Return a function that runs Python source with Gymnasium installed, and returns the lines that it prints."""
    python = sys.executable if find_spec("gymnasium") else ROOT / ".ci/tools/adapters/bin/python"
    if not Path(python).exists():
        missing("not installed: run .ci/install-adapters")

    def run(source, *arguments):
        output = subprocess.check_output([python, "-c", source, *arguments], cwd=ROOT, text=True)
        scratch.assert_tidy()
        return output.splitlines()

    return run


@pytest.mark.desktop
def test_the_documented_loop_rewards_only_the_right_episode(run_program):
    _, snippet = blocks("docs/many-episodes.md", "python")
    assert run_program(snippet) == ["[1. 0.]"]


@pytest.mark.desktop
def test_the_options_apply_to_every_episode(run_program, make_capture):
    application = {"command": ["xmessage", "ready"], "window_class": "Xmessage"}
    captures = [make_capture(name, application=application) for name in ("default", "small")]
    solution = {"format": "pytest-rea.solution/1", "screen_size": [900, 600], "steps": [{"action": "done"}]}
    (captures[1] / "solution.json").write_text(json.dumps(solution))
    assert run_program(OPTIONS_PROGRAM, *captures) == [
        "the tasks of capture have different screen sizes; pass one as screen_size",
        "(2, 600, 900, 3) [True, True]",
        "[True, False]",
    ]


@pytest.mark.desktop
def test_a_crashed_episode_is_truncated_with_nan_and_then_reset(run_program, make_capture):
    scripts = {
        "solved": "xmessage -default okay start; echo buy milk >>Documents/todo.txt",
        "closed": "xmessage -default okay start",
        "crashed": "xmessage -default okay start; kill -SEGV $$",
        "broken": "exit 3",
    }
    captures = []
    for name, script in scripts.items():
        captures.append(make_capture(name, application={"command": ["sh", "-c", script], "window_class": "Xmessage"}))
    assert run_program(PROGRAM, *captures) == [
        "[False, False, False, True]",
        "[1.0, 0.0, nan, nan] [True, True, False, False] [False, False, True, True] [False, False, True, True]",
        "[0.0, 0.0, 0.0, 0.0] [False, False, False, False] [False, False, False, False] [False, False, False, True]",
        "[True, True, True, False]",
    ]
