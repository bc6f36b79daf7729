import pytest

from pytest_rea.tasks.case import open_case
from pytest_rea.trials.solutions import iterate_actions, save_solution
from pytest_rea.trials.traces import Message, ToolCall
from tests.trials.support import make_run


def call(tool, text="", failed=False, **arguments):
    return ToolCall(kind="tool", tool=tool, arguments=arguments, failed=failed, text=text)


def test_only_actions_are_kept_in_pixels_of_the_screen():
    trace = [
        Message(kind="say", text="Let me look."),
        call("computer_screenshot", "Captured f1: 1280×800 of the 1280×800 display"),
        call("computer_screenshot", "Captured f2: 640×400 of the 1280×800 display"),
        call("computer_click", x=100.4, y=50, button=None, screenshot=True),
        call("computer_click", x=100, y=50, frame_id="f1", count=2),
        call("computer_drag", path=[[0, 0], [100, 100]], space="norm", norm_scale=100),
        call("computer_key", failed=True, keys=["Save"]),
        call("computer_key", failed=None, keys=["Enter"]),
        call("bash", command="ls"),
        call("computer_wait"),
    ]
    assert list(iterate_actions(trace)) == [
        ("click", {"x": 201, "y": 100}),
        ("click", {"x": 100, "y": 50, "count": 2}),
        ("drag", {"path": [[0, 0], [1279, 799]]}),
        ("wait", {"ms": 1000}),
    ]


@pytest.mark.parametrize(
    ("status", "trace", "why"),
    [
        ("missed", [call("computer_wait")], "no trial passed"),
        ("passed", [call("bash", command="echo buy milk")], "no actions"),
        ("passed", [call("computer_type").model_copy(update={"arguments": {"text": "[redacted]"}})], "API key"),
        ("passed", [call("computer_click", x="left", y=1)], "cannot be read"),
    ],
)
def test_what_cannot_be_a_solution_is_not_saved(milk, status, trace, why):
    (milk / "solution.json").unlink()
    saved, note = save_solution(open_case(milk), [make_run(1, status, trace=trace)])
    assert (saved, why in note, (milk / "solution.json").exists()) == (False, True, False)


def test_a_solution_is_never_overwritten(milk):
    before = (milk / "solution.json").read_bytes()
    assert "is kept" in save_solution(open_case(milk), [make_run(1, "passed", trace=[call("computer_wait")])])[1]
    assert (milk / "solution.json").read_bytes() == before


@pytest.mark.desktop
def test_a_passing_trial_whose_actions_do_not_replay_is_not_saved(milk, require_programs):
    require_programs("Xvfb", "openbox", "xdotool", "dbus-daemon", "mousepad")
    (milk / "solution.json").unlink()
    trace = [call("bash", command="echo buy milk >> todo.txt"), call("computer_key", keys=["Control", "s"])]
    saved, note = save_solution(open_case(milk), [make_run(1, "passed", trace=trace)])
    assert (saved, (milk / "solution.json").exists()) == (False, False)
    assert "did not pass when replayed" in note


def test_points_in_a_crop_become_points_on_the_screen():
    trace = [
        call("computer_screenshot", "Captured f1: 1280×800 of the 1280×800 display"),
        call("computer_screenshot", "Cropped f2: 200×100 of f1 at (100, 300)"),
        call("computer_screenshot", "Cropped f3: 50×50 of f2 at (10, 20)"),
        call("computer_hover", x=500, y=500, space="norm", frame_id="f2"),
        call("computer_click", "Clicked left at (1, 2) in f3, then captured f4", x=1, y=2),
        call("computer_click", x=1, y=2),
    ]
    assert [[step.arguments[axis] for axis in "xy"] for step in iterate_actions(trace)] == [
        [200, 350],
        [111, 322],
        [1, 2],
    ]
