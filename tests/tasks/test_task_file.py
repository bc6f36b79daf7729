import json
import os
import subprocess
import sys
from importlib.resources import files

import jsonschema_rs
import pytest

from pytest_rea.errors import ReaError, Refused
from pytest_rea.grading import evaluate
from pytest_rea.tasks.json_schema import build_json_schema
from pytest_rea.tasks.schema import KINDS
from pytest_rea.tasks.task import find_check_errors, load_task
from tests.captures.support import EGGS, EXAMPLES, MILK, task_text
from tests.grading.support import as_bytes

SHIPPED_SCHEMA = json.loads((files("pytest_rea") / "task.schema.json").read_bytes())
EDITOR = jsonschema_rs.Draft202012Validator(SHIPPED_SCHEMA)


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content):
        (tmp_path / "task.json").write_bytes(as_bytes(content))
        return load_task("task.json")

    return load


@pytest.fixture
def get_error_message(load):
    def get_error_message(content, error=Refused):
        with pytest.raises(error) as raised:
            load(content)
        return str(raised.value)

    return get_error_message


def make_check(kind, **fields):
    return {"kind": kind, "file": "a", **fields}


def test_the_shipped_schema_is_current():
    command = "python -m pytest_rea.tasks.json_schema > pytest_rea/task.schema.json"
    assert build_json_schema() == SHIPPED_SCHEMA, f"run: {command}"
    jsonschema_rs.meta.validate(SHIPPED_SCHEMA)
    comparing_kinds = ("unchanged", "matches_end", "legible", "seed_order")
    assert set(KINDS) == {*evaluate.KINDS, *evaluate.LAYOUT_KINDS, *comparing_kinds, "any_of"}


def test_the_shipped_schema_takes_the_examples():
    assert [file for file in EXAMPLES.glob("*/task.json") if not EDITOR.is_valid(json.loads(file.read_bytes()))] == []


def test_the_shipped_schema_looks_inside_alternatives():
    def is_valid(*alternatives):
        return EDITOR.is_valid(json.loads(task_text({"kind": "any_of", "checks": alternatives})))

    assert is_valid(MILK, [MILK, MILK])
    assert not is_valid(MILK, make_check("lines_present"))
    assert not is_valid(MILK, [make_check("lines_present")])


def test_ids_default_to_the_position(load):
    task = load(task_text(MILK, make_check("file_present"), prompt="  Do it.\n", **{"$schema": "task.schema.json"}))
    assert (task.name, task.prompt, [check["id"] for check in task.checks]) == (
        "add-milk",
        "Do it.",
        ["milk", "check-2"],
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_task_reads_the_same_however_it_was_saved(load, encoding, line_end):
    text = task_text(MILK, EGGS, prompt="PROMPT").replace("PROMPT", 'Café [{,\\"checks\\"')
    task = load(text.replace("\n", line_end).encode(encoding))
    assert (task.prompt, task.checks) == ('Café [{,"checks"', [MILK, EGGS])
    assert [task.location(where) for where in ("name", 0, 1)] == ["task.json:2", "task.json:5", "task.json:6"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("milk", "must be an object"),
        ({"file": "a"}, "needs a kind"),
        (make_check("line_present"), "did you mean lines_present?"),
        ({"kind": "screen_judge", "question": "?"}, "runs no model"),
        (make_check("value_absent", pointer="/a", reader="r"), "executes nothing"),
        (make_check("lines_present", line=["a"]), "did you mean lines?"),
        ({"kind": "file_present"}, "file is required"),
        *(
            (make_check("file_present", file=file), "file must be a path")
            for file in ("/a", "./a", "a/../b", "a//b", "a/", "")
        ),
        (make_check("file_present", id=""), "id"),
        (make_check("lines_present", lines=[]), "lines"),
        (make_check("lines_present", lines="a"), "lines"),
        (make_check("lines_absent", lines=["a", "a"]), "lines"),
        (make_check("lines_present", lines=list(map(str, range(101)))), "100"),
        (make_check("lines_present", lines=["a\n"]), "lines[0] must be one line"),
        (make_check("line_count", equals=1), "exactly one of exact and contains"),
        (make_check("line_count", exact="a", contains="a", equals=1), "exactly one of exact and contains"),
        (make_check("line_count", contains="", equals=1), "contains must be some text"),
        (make_check("line_count", exact="a"), "exactly one of equals, at_least and at_most"),
        (make_check("row_count", table="t", at_least=1, at_most=2), "exactly one of equals, at_least and at_most"),
        *((make_check("row_count", table="t", equals=count), "equals") for count in (-1, 1.5, True, "1")),
        (make_check("row_present", table="t", where={}), "at least one column"),
        (make_check("value_equals", pointer="/a"), "value is required"),
        (make_check("value_absent", pointer="a"), "must be a pointer"),
        (make_check("value_absent", pointer="/a~"), "must be a pointer"),
        (make_check("value_absent", pointer="/a", reading="cells"), "reading must be one of"),
        (make_check("value_absent", pointer="/a", let={"x": "a"}), "let.x must be a pointer"),
        (make_check("value_equals", pointer="/a", value="5", tolerance=0), "value must be a number, with tolerance"),
        (make_check("value_equals", pointer="/a", value=True, tolerance=0), "value must be a number, with tolerance"),
        (make_check("value_equals", pointer="/a", value=5, tolerance=-1), "tolerance"),
        (make_check("text_equals", pointer="/a", value=5), "value"),
        (make_check("text_equals", pointer="/a", value="", text_attribute=""), "text_attribute"),
        (make_check("text_contains", pointer="/a", value=""), "not empty"),
        (make_check("text_contains", pointer="/a", value=" \n", normalize_whitespace=True), "only whitespace"),
        (make_check("member_count", pointer="/a", matching="name=p", equals=1), "must be a selector"),
        (make_check("in_order", lines=["a"]), "lines"),
        (make_check("in_order", members=["[a=b]", "[a=c]"]), "pointer"),
        (make_check("in_order", lines=["a", "b"], pointer="/a"), "members"),
        (make_check("file_present", weight=None), "weight must be a valid number; found null"),
        (make_check("file_present", weight=True), "weight must be a valid number; found true"),
        (make_check("file_present", any_file=1), "any_file must be true or false; found 1"),
        (make_check("file_mode", mode="600\n"), "must be a mode"),
        (make_check("lines_present", lines=["a"], loose=["Case"]), "loose[0] must be 'case', "),
        (
            make_check("value_equals", pointer="/a", value="{a}\n", tolerance=1),
            "value must be a number, with tolerance",
        ),
        (
            make_check("value_absent", pointer="/a", let={"x": {"file": "b"}}),
            "let.x needs exactly one of pointer, sum and all",
        ),
        (make_check("sorted", pointer="/a", by=[{"key": "/b", "up": True}]), "by[0].up is an unknown key"),
        (make_check("sorted", pointer="/a", by=[{"key": ""}], matching="[a=b]", skip=1), "matching or skip, not both"),
        (make_check("every", scope=["/a"], meets="[a=b]", only=True), 'has "only", so it also needs "matching"'),
        (make_check("count", scope=["/a"]), "needs equals, at_least or at_most"),
        (make_check("count", scope=["/a"], equals=1, at_most=2), "takes equals or at_most, not both"),
        (make_check("count", scope=[""], equals=1), "scope[0] must be a pointer"),
        (make_check("unchanged", except_=["/a"]), "did you mean except?"),
        (make_check("unchanged", near={"a": 1}), "near has a key that must be a pointer"),
        (make_check("unchanged", folder="b"), "needs exactly one of file and folder"),
        (make_check("matches_end", any_file=True), 'has "any_file", so it also needs "end_file"'),
        ({"kind": "unchanged", "folder": "a", "unordered": []}, "unordered is for a check on a file"),
        ({"kind": "any_of", "checks": [MILK, []]}, "checks[1] must be a check, or a list of one or more checks"),
    ],
)
def test_a_bad_check_is_refused_by_name(get_error_message, bad, cause):
    text = task_text(MILK, bad)
    message = get_error_message(text)
    assert message.startswith("task.json:6: check-2: ")
    assert cause in message.removeprefix("task.json:6: check-2: ")
    assert not EDITOR.is_valid(json.loads(text))


@pytest.mark.parametrize(
    "valid_check",
    [
        make_check("row_count", table="t", equals=2.0),
        make_check("value_equals", pointer="/[a~=b]", value=None),
        make_check("value_equals", pointer="", value=[1], tolerance=10**400),
        make_check("value_equals", pointer="/a", value="{n}", relative_tolerance=0, let={"n": {"sum": ["/b/*"]}}),
        make_check("file_present", id="😀" * 64, weight=1_000_000),
        make_check("unchanged", **{"except": ["/a"]}),
    ],
    ids=lambda valid_check: valid_check["kind"],
)
def test_a_valid_check_is_kept_as_written(load, valid_check):
    text = task_text(valid_check)
    assert json.dumps(load(text).checks) == json.dumps([{"id": "check-1"} | valid_check])
    assert EDITOR.is_valid(json.loads(text))


def test_field_errors_and_rule_errors_are_reported_together():
    assert list(find_check_errors(make_check("line_count", file=5, exact="a", loose=["case", "case"], x=1))) == [
        '"x" is no field of line_count; use one of id, kind, weight, turn, file, reading, reading_options, loose, '
        "equals, at_least, at_most, exact, contains",
        "file must be a path under the home, such as Documents/todo.txt, with no . or .. or slash at an end; found 5",
        "loose must not list an item twice",
        "needs exactly one of equals, at_least and at_most",
    ]


def test_a_check_built_in_python_is_validated_as_it_would_be_stored():
    assert list(find_check_errors(make_check("lines_present", lines=("a", "b")))) == []
    (message,) = find_check_errors(make_check("value_equals", pointer="/a", value={"name": "caf\udce9"}))
    assert r"caf\udce9" in message
    assert "is not Unicode text" in message


def test_only_the_kinds_in_use_are_built():
    script = f"""
from pytest_rea.tasks.task import KINDS, load_task
load_task({str(EXAMPLES / "add-milk/task.json")!r})
print(*(kind for kind, model in KINDS.items() if model.__pydantic_complete__))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "lines_present unchanged\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *(
            (task_text(MILK, name=name), "task.json:2: name must be")
            for name in ("smoke", "Milk", "a--b", "a-", "a\n", "12", "0xff", "com1", "a" * 64, "", 1)
        ),
        (task_text(MILK, prompt=" \n"), "task.json:3: prompt must be"),
        (task_text(), "task.json:4: checks must be a list of 1 to 1000"),
        (task_text(*[make_check("file_present")] * 1001), "task.json:4: checks must be a list of 1 to 1000"),
        (task_text(MILK, readers=[]), 'task.json:4: "readers" runs a command'),
        (task_text(MILK, guards=[]), 'task.json:4: "guards" is no field of a task'),
        (task_text(MILK, MILK), "task.json:6: milk: an earlier check has this id"),
        (task_text(MILK | {"id": "check-2"}, make_check("file_present")), "check-2: an earlier check has this id"),
        (task_text(MILK | {"id": "x" * 65}), "64"),
        (task_text(make_check("member_count", pointer="", matching="[p]", equals=1)), "[p] is no selector"),
        ("[]", "task.json:1: must contain an object"),
        ("{}", "task.json:1: name is required"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_task_is_refused(get_error_message, text, cause):
    assert cause in get_error_message(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "task.json:1: not valid JSON: the file is empty"),
        ('{"name":', "the file ends too soon"),
        ('{\n"name": "a",\n}', "comma before"),
        ("{\n// note\n}", "task.json:2: not valid JSON: JSON has no comments"),
        ("```json\n{}\n```", 'Expecting value at "```json"'),
        ('{"name": "a", "name": "b"}', '"name" is written twice'),
        ('{"name": NaN}', "NaN is no JSON value"),
        ('{"name": 1e999}', "too large"),
        ('{"prompt": "café"}'.encode("latin-1"), "save it as UTF-8"),
        (r'{"prompt": "\ud800"}', "not Unicode text"),
        ("[" * 101 + "]" * 101, "nested more than 100 deep"),
        ("[" * 100_000, "nested more than 100 deep"),
        (" " * (4 << 20) + "{}", "over the limit of 4 MiB"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_file_that_cannot_be_read_names_the_cause(get_error_message, content, cause):
    message = get_error_message(content, ReaError)
    assert message.startswith("task.json")
    assert cause in message


def test_a_pipe_is_not_opened(tmp_path):
    os.mkfifo(tmp_path / "task.json")
    with pytest.raises(ReaError, match="not a file"):
        load_task(tmp_path / "task.json")
