import inspect
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_rea import open_case
from pytest_rea.desktop.maximizing import window_size
from pytest_rea.desktop.solution import ACTIONS, FORMAT, Step, dump_solution, load_solution, parse_solution
from pytest_rea.desktop.x11.keys import ALIASES, KEYSYMS, can_type
from pytest_rea.errors import ReaError

EXAMPLES = Path(__file__).parents[2] / "example_tasks"
WAIT = {"action": "wait", "ms": 1}


def make_solution(*steps, **members):
    return json.dumps({"format": FORMAT, "steps": steps, **members}).encode()


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"action": "shell", "command": "true"}, "an action among click, drag, hover, scroll, type, key, wait"),
        ({"action": ["key"]}, "an action among"),
        ("key Return", "an object with an action"),
        ({"action": "click", "x": 1}, "click needs y"),
        ({"action": "click", "x": 1280, "y": 0}, "x must be a whole number from 0 to 1279; found 1280"),
        ({"action": "click", "x": True, "y": 0}, "found true"),
        ({"action": "click", "x": 1, "y": 1, "button": 1}, "button must be 'left', 'middle', 'right', 'back' or"),
        ({"action": "drag", "path": [[0, 0]]}, "path must have at least 2 items, not 1"),
        ({"action": "drag", "path": [[0, 0], [0]]}, "path[1] must be a point [x, y]"),
        ({"action": "click", "x": 1.0, "y": 0}, "found 1.0"),
        ({"action": "click", "x": 1, "y": 0, "count": None}, "count must be a whole number from 1 to 3; found null"),
        ({"action": "drag", "path": [[0, 0], [0, 800]]}, "from 0 to 799"),
        ({"action": "key", "keys": ["ctrl+save"]}, "'save' is not a key"),
        ({"action": "key", "keys": ["Retrun"]}, 'did you mean "Enter"'),
        ({"action": "key", "keys": 13}, "keys must be a list; found 13"),
        ({"action": "key", "keys": ""}, "'' is not a key"),
        ({"action": "key", "keys": ["a"], "delay": 5}, "key takes keys, repeat, not 'delay'"),
        ({"action": "type", "text": ""}, "text of 1 to 10000 characters"),
        ({"action": "type", "text": "a\r\n"}, "no control character"),
        ({"action": "type", "text": "\ud800"}, "no control character"),
        ({"action": "pointer_down", "y": 1}, "pointer_down needs x"),
        ({"action": "scroll", "x": 1}, "scroll needs y and direction"),
        ({"action": "keyboard_down", "keys": "a", "hold_ms": 60_001}, "hold_ms must be a whole number from 0 to 60000"),
        ({"action": "keyboard_up", "keys": []}, "keys must have at least 1 item"),
        ({"action": "screenshot", "x": 1}, "screenshot takes no arguments, not 'x'"),
        ({"action": "zoom", "region": [0, 0, 1281, 800]}, "x1 <= 1280 and 0 <= y0 < y1 <= 800; found [0, 0, 1281"),
        ({"action": "zoom", "region": [5, 5, 5, 9]}, "region must be [x0, y0, x1, y1]"),
        ({"action": "zoom", "region": [5, 5]}, "region must be [x0, y0, x1, y1]"),
        ({"action": "wait", "ms": 60_001}, "from 0 to 60000"),
    ],
)
def test_a_bad_step_is_refused_by_its_number(step, message):
    with pytest.raises(ReaError, match=r"^step 2: ") as raised:
        parse_solution(make_solution(WAIT, step))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(b"", "not JSON", id="empty"),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        pytest.param(b"[]", "an object with format and steps", id="array"),
        pytest.param(make_solution(WAIT, format="pytest-rea.solution/2"), FORMAT, id="later-format"),
        pytest.param(make_solution(WAIT, setup="true"), "setup is an unknown key", id="extra-member"),
        pytest.param(make_solution(WAIT, maximized="yes"), "true or false", id="window"),
        pytest.param(make_solution(WAIT, screen_size=[0, 800]), "from 200 to 8192 pixels", id="screen-size"),
        pytest.param(make_solution(), "1 to 1000 steps", id="no-steps"),
        pytest.param(make_solution(*[WAIT] * 1001), "1 to 1000 steps", id="many-steps"),
        pytest.param(make_solution(*[{"action": "wait", "ms": 60_000}] * 11), "10 minutes", id="slow"),
        pytest.param(b" " * (1 << 20) + make_solution(WAIT), "1 MiB", id="large"),
    ],
)
def test_a_bad_file_is_refused_by_its_name(tmp_path, data, message):
    (tmp_path / "solution.json").write_bytes(data)
    with pytest.raises(ReaError, match=rf"solution\.json: .*{message}"):
        load_solution(tmp_path / "solution.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_loads(encoding):
    assert parse_solution(make_solution(WAIT).decode().encode(encoding)) == [Step("wait", {"ms": 1})]


def test_steps_are_validated_against_the_stored_screen_size():
    corner_click = {"action": "click", "x": 1919, "y": 599}
    solution = parse_solution(dump_solution(parse_solution(make_solution(corner_click, screen_size=[1920, 600]))))
    assert solution.screen_size == (1920, 600)
    with pytest.raises(ReaError, match="y must be a whole number from 0 to 599; found 600"):
        parse_solution(make_solution(corner_click | {"y": 600}, screen_size=[1920, 600]))


@given(st.text(st.characters().filter(can_type), min_size=1))
def test_text_survives_writing(text):
    steps = [Step("type", {"text": text})]
    assert parse_solution(dump_solution(steps)) == steps


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["ctrl", "s"], ["Control", "s"]),
        (["CTRL", "S"], ["Control", "s"]),
        (["ctrl+s"], ["Control", "s"]),
        ("Ctrl + Shift + S", ["Control", "Shift", "s"]),
        ("ctrl-z", ["Control", "z"]),
        ("ctrl++", ["Control", "+"]),
        ("ctrl+-", ["Control", "-"]),
        ("Control_L+Page_Down", ["Control", "PageDown"]),
        ("alt+F4", ["Alt", "F4"]),
        ("Return", ["Enter"]),
        (["Esc"], ["Escape"]),
        (["pgdn"], ["PageDown"]),
        (["page-up"], ["PageUp"]),
        (["shift", "down"], ["Shift", "ArrowDown"]),
        (["space"], [" "]),
        # What was taken before means what it meant.
        (["Control", "S"], ["Control", "S"]),
        (["Control", "+"], ["Control", "+"]),
        (["enter"], ["enter"]),
    ],
)
def test_key_aliases_that_models_emit_are_accepted(written, expected):
    assert parse_solution(make_solution({"action": "key", "keys": written})) == [Step("key", {"keys": expected})]


def test_every_other_spelling_names_a_key():
    assert all(len(name) == 1 or name in KEYSYMS for name in ALIASES.values())


@pytest.mark.parametrize(
    ("step", "members", "maximized", "warned"),
    [
        ({"action": "key", "keys": "ctrl+End"}, {}, True, False),
        ({"action": "key", "keys": ["pagedown"]}, {}, False, True),
        ({"action": "click", "x": 1, "y": 1}, {}, False, True),
        ({"action": "click", "x": 1, "y": 1}, {"maximized": True}, True, False),
        (WAIT, {"maximized": False}, False, False),
    ],
)
def test_a_solution_keeps_the_window_that_it_was_made_in(step, members, maximized, warned):
    stored = parse_solution(dump_solution(parse_solution(make_solution(step, **members))))
    window = window_size(open_case(EXAMPLES / "add-milk"), stored)
    assert (window.maximized, bool(window.warning)) == (maximized, warned)


def test_a_task_that_compares_settings_is_maximised_only_once_a_solution_proves_it():
    case = open_case(EXAMPLES / "geany-template-author")
    assert "compares .config/geany/geany.conf" in window_size(case, None).warning
    assert window_size(case, parse_solution(make_solution(WAIT, maximized=True))).maximized


def test_the_examples_are_written_as_they_are_stored():
    files = sorted(EXAMPLES.glob("*/solution.json"))
    assert files
    assert [file for file in files if dump_solution(load_solution(file)) != file.read_bytes()] == []


def test_steps_that_would_not_load_are_not_written():
    with pytest.raises(ReaError, match="an action among"):
        dump_solution([Step("shell", {})])


def test_steps_and_keys_are_those_of_the_standard_tools(missing):
    try:
        from agentenv_protocol.computer import keys

        from pytest_rea.desktop.server.computer import Computer
    except ImportError:
        missing("not installed: agentenv-framework-protocol[computer]")
    assert set(KEYSYMS) <= set(keys.NAMED)
    method_names = {"hover": "hover", "zoom": "zoom", "done": "report_done", "fail": "report_infeasible"}
    for action, model in ACTIONS.items():
        tool = getattr(Computer, method_names.get(action, Step(action, {}).tool))
        assert set(model.model_fields) <= set(inspect.signature(tool).parameters)


def test_the_examples_have_solutions_in_several_applications():
    solved = [path.parent for path in EXAMPLES.glob("*/solution.json") if load_solution(path)]
    manifests = [json.loads((directory / "capture.json").read_bytes()) for directory in solved]
    packages = {manifest["application"]["package"] for manifest in manifests if "application" in manifest}
    packages.update(package for manifest in manifests for package in manifest.get("packages", ()))
    installed = (EXAMPLES.parent / ".ci/install-desktop").read_text()
    assert len(solved) >= 5
    assert len(packages) >= 4
    assert [package for package in packages if package not in installed] == []
